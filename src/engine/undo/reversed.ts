import { kindOf, traitsOf } from "../../changes/change.ts";
import { reversals } from "../../journal/reversals.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import { isInForce } from "../../journal/state.ts";
import { watchChange } from "../apply/host-watch.ts";
import { receiptOf } from "../apply/open-changes.ts";
import type { Run } from "../run.ts";
import { targetOf } from "./order.ts";
import { ChangeOnHost } from "./undo.ts";

/** Whether the rest of the rollback needs the two undone, though they cancel out. */
function isNeeded(earlier: ChangeRecord, later: ChangeRecord, records: ChangeRecord[]): boolean {
  const [first, second] = [traitsOf(earlier.change), traitsOf(later.change)];
  const isProgram = [first, second].some(({ starts, loads }) => starts || loads);
  if (!isProgram && !first.creates && first.path === undefined) return false;
  return records.some((other) => {
    if (other.id >= later.id || other === earlier) return false;
    const { undoLine, reversible, onlyReloads, starts, loads } = traitsOf(other.change);
    // An undo line may use the script, or the service, that was there when its command ran.
    if (undoLine !== undefined && other.id > earlier.id) return true;
    // The program was started on something that now goes back.
    const isNear = first.identity !== undefined || targetOf(other) === targetOf(later);
    return isProgram && isNear && reversible && !onlyReloads && !starts && !loads;
  });
}

/** Of a rollback's changes, the pairs that it leaves alone, so as not to make the earlier one again. */
export function pairsToLeave(records: ChangeRecord[]): [earlier: ChangeRecord, later: ChangeRecord][] {
  return [...reversals(records.filter(isInForce))].filter(
    ([earlier, later]) => !isNeeded(earlier, later, records),
  );
}

/** A file that was changed and changed back may have lost something on the way, such as a capability. */
export async function isWhollyReversed(run: Run, earlier: ChangeRecord): Promise<boolean> {
  const { path, creates } = traitsOf(earlier.change);
  if (path === undefined || creates) return true;
  try {
    const { user, change } = new ChangeOnHost(run, earlier);
    return !(await kindOf(change).verify?.(
      user,
      receiptOf(run, earlier),
      change,
      watchChange(run, user, earlier),
    ));
  } catch {
    // Its undo says why.
    return false;
  }
}

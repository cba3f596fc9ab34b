import { kindOf, traitsOf } from "../../changes/change.ts";
import { reversals } from "../../journal/reversals.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import { isInForce, mayHaveActed } from "../../journal/state.ts";
import { watchChange } from "../apply/host-watch.ts";
import { receiptOf } from "../apply/open-changes.ts";
import type { Run } from "../run.ts";
import { targetOf } from "./order.ts";
import { ChangeOnHost } from "./undo.ts";

type Pair = [earlier: ChangeRecord, later: ChangeRecord];

/** Whether the undo of the run's other changes needs the two undone, though they cancel out. */
function isNeeded(earlier: ChangeRecord, later: ChangeRecord, records: ChangeRecord[]): boolean {
  const [first, second] = [traitsOf(earlier.change), traitsOf(later.change)];
  const isProgram = [first, second].some(({ starts, loads }) => starts || loads);
  if (!isProgram && !first.creates && first.path === undefined) return false;
  return records.some((other) => {
    if (other.id >= later.id || other === earlier) return false;
    const { path, paths, undoLine, reversible, onlyReloads, starts, loads } = traitsOf(other.change);
    const isBetween = other.id > earlier.id;
    // An undo line may use the script, or the service, that was there when its command ran.
    if (undoLine !== undefined && isBetween) return true;
    if (first.path !== undefined && isBetween && reversible && targetOf(other) === targetOf(later)) {
      // The undo of a path below it needs the link or folder as it was then.
      if (path?.startsWith(`${first.path}/`)) return true;
      if (paths?.().includes(first.path)) return true;
      // A service may need the unit file that was there only meanwhile.
      if (path === undefined && (first.creates || first.removes)) return true;
    }
    // The program was started on something that now goes back.
    const isNear = first.identity !== undefined || targetOf(other) === targetOf(later);
    return isProgram && isNear && reversible && !onlyReloads && !starts && !loads;
  });
}

/** Of a rollback's changes, the pairs that it leaves alone, so as not to make the earlier one again. */
export function pairsToLeave({ state }: Run, records: ChangeRecord[]): Pair[] {
  // What needs them may be undone by an earlier or a later rollback.
  const made = [...state.changes.values()].filter(mayHaveActed);
  return [...reversals(records.filter(isInForce))].filter(
    ([earlier, later]) => !isNeeded(earlier, later, made),
  );
}

/** A file that was changed and changed back may have lost something on the way, such as a capability. */
function needsLook({ change }: ChangeRecord): boolean {
  const { path, creates } = traitsOf(change);
  return path !== undefined && !creates;
}

async function isAsFound(run: Run, earlier: ChangeRecord): Promise<boolean> {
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

/** Records the pairs that one rollback leaves alone. */
export class ReversedPairs {
  /** By the later change, oldest first. */
  private readonly earlierOf: Map<ChangeRecord, ChangeRecord>;
  private readonly left = new Set<ChangeRecord>();

  constructor(
    private readonly run: Run,
    records: ChangeRecord[],
  ) {
    this.earlierOf = new Map(pairsToLeave(run, records).map(([earlier, later]) => [later, earlier]));
  }

  /** Those that need no look at the host. */
  leaveSureOnes(): ReadonlySet<ChangeRecord> {
    for (const [later, earlier] of this.earlierOf)
      if (!this.run.stopped && !needsLook(earlier)) this.leave([earlier, later]);
    return this.left;
  }

  /** For when the change is next to be undone: only then is its file as the pair left it. */
  async leaves(record: ChangeRecord): Promise<boolean> {
    const earlier = this.earlierOf.get(record);
    if (earlier && !this.left.has(record) && (await isAsFound(this.run, earlier)))
      this.leave([earlier, record]);
    return this.left.has(record);
  }

  /** With the pairs of that path between the two, whose state then never comes back. They go first, for a crash. */
  private leave([first, last]: Pair): void {
    const { path } = traitsOf(first.change);
    for (const [later, earlier] of path === undefined ? [] : this.earlierOf) {
      const isInside = earlier.id > first.id && later.id < last.id && targetOf(later) === targetOf(last);
      if (isInside && traitsOf(later.change).path === path) this.record([earlier, later]);
    }
    this.record([first, last]);
  }

  private record([earlier, later]: Pair): void {
    if (this.left.has(later)) return;
    const emit = ({ id }: ChangeRecord, message: string) =>
      this.run.emit({ type: "undone", id, outcome: "unchanged", message, reversed: true });
    // In this order, a crash between the two leaves a change that is found to be gone.
    emit(later, `it took back "${earlier.intent.task}"`);
    emit(earlier, `"${later.intent.task}" took it back`);
    this.left.add(earlier).add(later);
  }
}

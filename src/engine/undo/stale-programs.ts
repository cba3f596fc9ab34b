import { groupBy } from "../../base/group.ts";
import { sortedBy } from "../../base/order.ts";
import { traitsOf } from "../../changes/change.ts";
import type { Script } from "../../host/script.ts";
import { type ChangeRecord, logicalTime } from "../../journal/state.ts";
import type { Run } from "../run.ts";
import { type OtherChange, otherRuns } from "./history.ts";

/** A logical time at which a run, or its rollback, had a program read its files. */
interface Load {
  program: string;
  at: string;
  worked: boolean;
  age?: Script;
  by: OtherChange;
}

/** A program that was last loaded while `files` were as the run left them. */
export interface StaleProgram extends Load {
  files: ChangeRecord[];
}

function loadsBy(by: OtherChange): Load[] {
  const { change, intent, outcome, undone } = by;
  const { loads } = traitsOf(change);
  if (!loads || outcome === "not-done") return [];
  const { program, age, onApply, onUndo } = loads;
  const found: Load[] = [];
  if (onApply) found.push({ program, age, by, at: logicalTime(intent), worked: outcome === "done" });
  if (onUndo && (undone?.outcome === "restored" || undone?.outcome === "failed"))
    found.push({ program, age, by, at: logicalTime(undone), worked: undone.outcome === "restored" });
  return found;
}

/** Of a program's loads, newest first, those back to the last that worked: it has replaced what earlier ones read. */
function sinceLastGood(loads: Iterable<Load>): Load[] {
  const found: Load[] = [];
  for (const load of loads) {
    found.push(load);
    if (load.worked) break;
  }
  return found.reverse();
}

/**
 * A rollback repeats only the restarts and reloads that it undoes. Those of other runs, and of plays that
 * stay, may have taken up a file that is now restored. `restored` is a part of `ofHost`.
 */
export function stalePrograms(run: Run, ofHost: ChangeRecord[], restored: ChangeRecord[]): StaleProgram[] {
  const edits = restored.filter(({ change }) => traitsOf(change).path && !traitsOf(change).attributesOnly);
  if (!edits[0]) return [];
  const others = otherRuns(run).loads(edits[0], loadsBy).flatMap(sinceLastGood);
  const own = ofHost.flatMap((record) => loadsBy({ ...record, run: run.id }));
  const loads = sortedBy([...others, ...own], ({ at }) => at);
  return [...groupBy(loads, ({ program }) => program).values()].flatMap((ofProgram) => {
    const lastGood = ofProgram.findLast(({ worked }) => worked)?.at ?? "";
    const loadOf = ({ intent, undone }: ChangeRecord) =>
      undone && lastGood < logicalTime(undone)
        ? ofProgram.findLast(({ at }) => at > logicalTime(intent) && at < logicalTime(undone))
        : undefined;
    const files = edits.filter(loadOf);
    const last = files[0] && loadOf(files[0]);
    // What this rollback has to reload, it answers for itself.
    return last && !(last.by.run === run.id && last.by.undoCause) ? [{ ...last, files }] : [];
  });
}

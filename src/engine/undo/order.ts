import { isReload, isReversible, traitsOf } from "../../changes/change.ts";
import { reversals } from "../../journal/reversals.ts";
import {
  awaitsUndo,
  type ChangeRecord,
  isInForce,
  mayReloadAgain,
  type RunState,
} from "../../journal/state.ts";

/** The host that was changed, which under `delegate_to` is not the task's. */
export const targetOf = ({ intent }: ChangeRecord) => intent.route.name;

/** What is left to undo of these plays. A reload that was undone before is due again once an earlier change goes back. */
export function dueForUndo({ changes }: RunState, plays: string[]): ChangeRecord[] {
  const altered = new Set<string>();
  const reversed = reversals([...changes.values()].filter(isInForce));
  return [...changes.values()].filter((record) => {
    const { change, intent } = record;
    if (!plays.includes(intent.play)) return false;
    // It stays with the change that took it back, whose undo would otherwise bring it back for good.
    if (!plays.includes(reversed.get(record)?.intent.play ?? intent.play)) return false;
    if (!awaitsUndo(record)) return mayReloadAgain(record) && altered.has(targetOf(record));
    if (isReversible(change) && !isReload(change)) altered.add(targetOf(record));
    return true;
  });
}

function splitByStep(records: ChangeRecord[]): ChangeRecord[][] {
  const groups: ChangeRecord[][] = [];
  for (const record of records) {
    const last = groups.at(-1);
    if (last?.[0]?.intent.step === record.intent.step) last.push(record);
    else groups.push([record]);
  }
  return groups;
}

const starts = ({ change }: ChangeRecord) => traitsOf(change).starts === true;
const configures = ({ change }: ChangeRecord) => traitsOf(change).configures === true;

/**
 * A stopped service waits to be started for as long as the next steps only restore files on its host, so
 * that it need not start on the run's. It waits for nothing else: an undo line may need it, and under
 * `serial` the next batch must not be stopped while it is down.
 */
function startingLate(steps: ChangeRecord[][]): ChangeRecord[][] {
  const ordered: ChangeRecord[][] = [];
  let waiting: ChangeRecord[] = [];
  for (const step of steps) {
    const restoringFiles = new Set(step.every(configures) ? step.map(targetOf) : []);
    const mayWait = (record: ChangeRecord) => restoringFiles.has(targetOf(record));
    ordered.push(...splitByStep(waiting.filter((record) => !mayWait(record))));
    // Within the step, a start stays ahead of any other undo on its host.
    const lastOther = new Map(step.flatMap((record, at) => (starts(record) ? [] : [[targetOf(record), at]])));
    const isLate = (record: ChangeRecord, at: number) => at > (lastOther.get(targetOf(record)) ?? -1);
    ordered.push(...splitByStep(step.filter((record, at) => !isLate(record, at))));
    waiting = [...waiting.filter(mayWait), ...step.filter(isLate)];
  }
  return [...ordered, ...splitByStep(waiting)];
}

/**
 * The order of an undo: newest first, and then the reloads in their first order, so that they take up
 * the restored files. Reloads that start a program go ahead, as one may start a service that has to
 * stay stopped. Each group is one step's changes, whose hosts may go side by side.
 */
export function undoOrder(records: ChangeRecord[]): { undos: ChangeRecord[][]; reloads: ChangeRecord[][] } {
  const reloads = records.filter(({ change }) => traitsOf(change).reload);
  const goesAhead = (record: ChangeRecord) => isReload(record.change) || starts(record);
  return {
    undos: startingLate(splitByStep(records.filter(({ change }) => !isReload(change)).reverse())),
    reloads: [
      ...splitByStep(reloads.filter(goesAhead)),
      ...splitByStep(reloads.filter((record) => !goesAhead(record))),
    ],
  };
}

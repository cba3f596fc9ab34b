import { formatDuration } from "../base/text/duration.ts";
import { ifKnown } from "../engine/host-error.ts";
import type { Overview } from "../journal/history/overview.ts";
import type { RunStore } from "../journal/history/store.ts";
import { awaitsUndo, type ChangeRecord, isInForce, mayHaveActed } from "../journal/state.ts";
import type { Playbook } from "../playbook/model.ts";

export interface RepeatLimit {
  times: number;
  seconds: number;
  /** A run that was rolled back counts too. An alert that keeps firing would otherwise start it again without end. */
  countsUndone?: boolean;
}

/**
 * A change that was rolled back does not count, but one that expired was needed. So does what a failed run
 * could not undo, or a schedule whose fix fails would kill the same processes without end.
 */
function counts(record: ChangeRecord): boolean {
  if (record.undoCause === "request") return awaitsUndo(record);
  return record.undoCause === "failure" ? isInForce(record) : mayHaveActed(record);
}

/** Objects if the playbook has changed any of these hosts as often as the limit, in the site's `recent` runs. */
export function tooManyRepeats(
  store: RunStore,
  recent: Overview[],
  hosts: ReadonlySet<string>,
  playbook: Playbook,
  { times, seconds, countsUndone }: RepeatLimit,
): string | undefined {
  const changedOurs = (run: string) =>
    [...store.read(run).state.changes.values()].some(
      (record) => (countsUndone ? mayHaveActed : counts)(record) && hosts.has(record.intent.host),
    );
  let repeats = 0;
  for (const earlier of recent) {
    if (earlier.playbook !== playbook.name || earlier.changedHosts === 0) continue;
    if (ifKnown(() => changedOurs(earlier.run)) === false || ++repeats < times) continue;
    const often = times === 1 ? "once" : `${times} times`;
    return `${playbook.name} has already been needed ${often} in ${formatDuration(seconds)}, the limit that --max-repeats sets. Nothing was changed: look for the cause.`;
  }
  return undefined;
}

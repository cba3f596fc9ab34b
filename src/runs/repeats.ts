import { formatDuration } from "../base/text/duration.ts";
import { ifKnown } from "../engine/host-error.ts";
import { hostsOf } from "../engine/play/hosts.ts";
import type { Site } from "../engine/variables/site.ts";
import { listRuns } from "../journal/history/store.ts";
import { awaitsUndo, type ChangeRecord, isInForce } from "../journal/state.ts";
import type { Playbook } from "../playbook/model.ts";
import type { Runner } from "./runner.ts";

export interface RepeatLimit {
  times: number;
  seconds: number;
}

/**
 * A change that was rolled back does not count, but one that expired was needed. So does what a failed run
 * could not undo, or a schedule whose fix fails would kill the same processes without end.
 */
function counts(record: ChangeRecord): boolean {
  if (record.undoCause === "request") return awaitsUndo(record);
  return record.undoCause === "failure" ? isInForce(record) : record.outcome !== "not-done";
}

/** Objects if the playbook has changed any of these hosts, of this inventory, as often as the limit. */
export function tooManyRepeats(
  { store, clock }: Runner,
  site: Site,
  playbook: Playbook,
  { times, seconds }: RepeatLimit,
): string | undefined {
  const { inventory } = site;
  const hosts = new Set(
    playbook.plays.flatMap((play) => ifKnown(() => hostsOf(site, play).hosts) ?? [...inventory.hosts.keys()]),
  );
  const changedOurs = (run: string) =>
    [...store.read(run).state.changes.values()].some(
      (record) => counts(record) && hosts.has(record.intent.host),
    );
  const since = clock.now().getTime() - seconds * 1000;
  let repeats = 0;
  for (const earlier of listRuns(store)) {
    if (Date.parse(earlier.startedAt) < since) break;
    const same = earlier.playbook === playbook.name && earlier.inventory.join() === inventory.sources.join();
    if (!same || earlier.changedHosts === 0 || ifKnown(() => changedOurs(earlier.run)) === false) continue;
    if (++repeats < times) continue;
    const often = times === 1 ? "once" : `${times} times`;
    return `${playbook.name} has already been needed ${often} in ${formatDuration(seconds)}, the limit that --max-repeats sets. Nothing was changed: look for the cause.`;
  }
  return undefined;
}

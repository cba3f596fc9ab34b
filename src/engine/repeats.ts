import { formatDuration } from "../base/duration.ts";
import { listRuns, readRun } from "../journal/store.ts";
import type { Playbook } from "../playbook/model.ts";
import type { Stage } from "./job.ts";
import { forAll } from "./keywords.ts";
import { hostsOf } from "./play-hosts.ts";

export interface RepeatLimit {
  times: number;
  seconds: number;
}

/** Objects if the playbook has changed any of these hosts, of this inventory, as often as the limit. */
export function tooManyRepeats(
  stage: Stage,
  playbook: Playbook,
  { times, seconds }: RepeatLimit,
): string | undefined {
  const { inventory } = stage.site;
  const hosts = new Set(
    playbook.plays.flatMap((play) => forAll(() => hostsOf(stage, play).hosts) ?? [...inventory.hosts.keys()]),
  );
  const changedOurs = (run: string) =>
    [...readRun(run).state.changes.values()].some(
      ({ intent, outcome }) => outcome !== "not-done" && hosts.has(intent.host),
    );
  const since = Date.now() - seconds * 1000;
  let repeats = 0;
  for (const earlier of listRuns()) {
    if (Date.parse(earlier.startedAt) < since) break;
    const same = earlier.playbook === playbook.name && earlier.inventory.join() === inventory.sources.join();
    if (!same || earlier.changedHosts === 0 || forAll(() => changedOurs(earlier.run)) === false) continue;
    if (++repeats < times) continue;
    const often = times === 1 ? "once" : `${times} times`;
    return `${playbook.name} has already been needed ${often} in ${formatDuration(seconds)}, the limit that --max-repeats sets. Nothing was changed: look for the cause.`;
  }
  return undefined;
}

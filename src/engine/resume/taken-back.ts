import { groupBy } from "../../base/group.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { subjectOf, traitsOf } from "../../changes/change.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { type ChangeRecord, isInForce } from "../../journal/state.ts";
import { hostErrorOf } from "../host-error.ts";
import { Stopped } from "../operation.ts";
import type { Run } from "../run.ts";
import { targetOf } from "../undo/order.ts";
import { ChangeOnHost } from "../undo/undo.ts";
import { tellOnce } from "./tell-once.ts";

/** Of one host's changes to paths and settings, those that no later one has replaced or removed. */
function lastWords(ofHost: ChangeRecord[]): ChangeRecord[] {
  const last = [...new Map(ofHost.map((record) => [subjectOf(record.change), record])).values()];
  const removals = ofHost.filter(({ change }) => traitsOf(change).removes);
  const isRemoved = ({ id, change }: ChangeRecord) =>
    removals.some((later) => later.id > id && subjectOf(change).startsWith(`${subjectOf(later.change)}/`));
  return last.filter((record) => record.outcome === "done" && !isRemoved(record));
}

/** The host is read only if it has restarted since the change. */
async function lostOn(run: Run, ofHost: ChangeRecord[]): Promise<ChangeRecord[]> {
  const lost: ChangeRecord[] = [];
  try {
    for (const record of lastWords(ofHost)) {
      run.throwIfStopped();
      const onHost = new ChangeOnHost(run, record);
      if ((await onHost.user.boot()) === record.intent.boot) continue;
      if ((await onHost.compare(false)).as === "found") lost.push(record);
    }
  } catch (error) {
    // The task that needs the host reports it.
    if (!(error instanceof Stopped) && hostErrorOf(error).bug) throw error;
  }
  return lost;
}

/** Stops a resume, once, if a restart has taken back a change: the tasks to come may count on a stopped service. */
export async function stopIfRestartsUndid(run: Run): Promise<void> {
  const standing = [...run.state.changes.values()].filter(
    (record) => isInForce(record) && traitsOf(record.change).readable,
  );
  const lost: ChangeRecord[] = [];
  await new Semaphore(run.setup.forks).each(groupBy(standing, targetOf).values(), async (ofHost) => {
    lost.push(...(await lostOn(run, ofHost)));
  });
  const warnings = [...groupBy(lost, ({ change }) => subjectOf(change))].map(
    ([subject, alike]) =>
      `After a restart of ${foldHosts(alike.map(targetOf).sort())}, ${subject} is again as the run found it.`,
  );
  if (!run.stopped && tellOnce(run, warnings))
    run.stop(
      "needs-person",
      "A resume does not make a change twice. Make it again by hand, or roll back and apply again: another resume takes your word.",
    );
}

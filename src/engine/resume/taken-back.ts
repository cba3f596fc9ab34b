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
function latestOfEachSubject(ofHost: ChangeRecord[]): ChangeRecord[] {
  const last = [...new Map(ofHost.map((record) => [subjectOf(record.change), record])).values()];
  const removals = ofHost.filter(({ change }) => traitsOf(change).removes);
  const isRemoved = ({ id, change }: ChangeRecord) =>
    removals.some((later) => later.id > id && subjectOf(change).startsWith(`${subjectOf(later.change)}/`));
  return last.filter((record) => record.outcome === "done" && !isRemoved(record));
}

interface TakenBack {
  record: ChangeRecord;
  /** `run`: a later command or service of the run's own may have done it, on purpose. */
  by: "restart" | "run" | "others";
}

async function takenBackOn(run: Run, ofHost: ChangeRecord[]): Promise<TakenBack[]> {
  const found: TakenBack[] = [];
  const lastOther = ofHost.findLast(({ change }) => traitsOf(change).path === undefined)?.id ?? 0;
  try {
    for (const record of latestOfEachSubject(ofHost.filter(({ change }) => traitsOf(change).readable))) {
      run.throwIfStopped();
      const onHost = new ChangeOnHost(run, record);
      const { as, differs } = await onHost.compare(false);
      if (as !== "found" || differs) continue;
      const hasRestarted = (await onHost.user.boot()) !== record.intent.boot;
      found.push({ record, by: hasRestarted ? "restart" : lastOther > record.id ? "run" : "others" });
    }
  } catch (error) {
    // The task that needs the host reports it.
    if (!(error instanceof Stopped) && hostErrorOf(error).bug) throw error;
  }
  return found;
}

function warningsOf(found: TakenBack[]): string[] {
  return [...groupBy(found, ({ record, by }) => `${by} ${subjectOf(record.change)}`).values()].map(
    (alike) => {
      const [{ record, by }] = alike;
      const hosts = foldHosts(alike.map((one) => targetOf(one.record)).sort());
      const lead = by === "restart" ? `After a restart of ${hosts}` : `On ${hosts}`;
      const doubt = by === "run" ? ", perhaps through a later task" : "";
      return `${lead}, ${subjectOf(record.change)} is again as the run found it${doubt}.`;
    },
  );
}

/** Stops a resume, once, if a change has been taken back: the tasks to come may count on a stopped service. */
export async function stopIfTakenBack(run: Run): Promise<void> {
  const standing = [...run.state.changes.values()].filter(isInForce);
  const found: TakenBack[] = [];
  await new Semaphore(run.setup.forks).each(groupBy(standing, targetOf).values(), async (ofHost) => {
    found.push(...(await takenBackOn(run, ofHost)));
  });
  if (run.stopped) return;
  tellOnce(run, warningsOf(found.filter(({ by }) => by === "run")));
  if (tellOnce(run, warningsOf(found.filter(({ by }) => by !== "run"))))
    run.stop(
      "needs-person",
      "A resume does not make a change twice. Make it again by hand, or roll back and apply again: another resume takes your word.",
    );
}

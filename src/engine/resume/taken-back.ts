import { groupBy } from "../../base/group.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { atOrAbove } from "../../base/text/paths.ts";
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
  const lastRemoval = new Map(removals.map(({ id, change }) => [subjectOf(change), id]));
  const isRemoved = ({ id, change }: ChangeRecord) => {
    const { subject, paths } = traitsOf(change);
    return [subject, ...(paths?.() ?? [])].some((path) =>
      atOrAbove(path).some((above) => (lastRemoval.get(above) ?? 0) > id),
    );
  };
  return last.filter((record) => record.outcome === "done" && !isRemoved(record));
}

interface Warning {
  host: string;
  /** The warning, given the hosts that it is true of. */
  words(hosts: string): string;
  stops: boolean;
}

async function warningFor(run: Run, record: ChangeRecord, mayBeOurs: boolean): Promise<Warning | undefined> {
  const onHost = new ChangeOnHost(run, record);
  const { as, differs } = await onHost.compare(false);
  if (as !== "found" || differs) return undefined;
  const hasRestarted = (await onHost.user.boot()) !== record.intent.boot;
  const stops = hasRestarted || !mayBeOurs;
  const lead = hasRestarted ? "After a restart of" : "On";
  const doubt = stops ? "" : ", perhaps through a later task";
  return {
    host: targetOf(record),
    words: (hosts) => `${lead} ${hosts}, ${subjectOf(record.change)} is again as the run found it${doubt}.`,
    stops,
  };
}

async function warningsOn(run: Run, host: string, ofHost: ChangeRecord[]): Promise<Warning[]> {
  const warnings: Warning[] = [];
  // A later command or service of the run's own may have taken a change back on purpose.
  const lastOther = ofHost.findLast(({ change }) => traitsOf(change).path === undefined)?.id ?? 0;
  for (const record of latestOfEachSubject(ofHost.filter(({ change }) => traitsOf(change).readable))) {
    try {
      run.throwIfStopped();
      const warning = await warningFor(run, record, lastOther > record.id);
      if (warning) warnings.push(warning);
    } catch (error) {
      if (error instanceof Stopped) break;
      const { kind, message, bug } = hostErrorOf(error);
      if (bug) throw error;
      // A dead host must not hold up the others. The tasks that need it fail.
      const isDown = kind === "unreachable";
      const what = isDown ? "the run's changes" : subjectOf(record.change);
      const words = (hosts: string) => `On ${hosts}, ${what} could not be read back: ${message}`;
      warnings.push({ host, words, stops: !isDown });
      if (isDown) break;
    }
  }
  return warnings;
}

const folded = (warnings: Warning[]) =>
  [...groupBy(warnings, ({ words }) => words("")).values()].map((alike) =>
    alike[0].words(foldHosts(alike.map(({ host }) => host).sort())),
  );

/** Stops a resume, once, if a change has been taken back: the tasks to come may count on a stopped service. */
export async function stopIfTakenBack(run: Run): Promise<void> {
  const standing = [...run.state.changes.values()].filter(isInForce);
  const warnings: Warning[] = [];
  await new Semaphore(run.setup.forks).each(groupBy(standing, targetOf), async ([host, ofHost]) => {
    warnings.push(...(await warningsOn(run, host, ofHost)));
  });
  if (run.stopped) return;
  tellOnce(run, folded(warnings.filter(({ stops }) => !stops)));
  if (tellOnce(run, folded(warnings.filter(({ stops }) => stops))))
    run.stop(
      "needs-person",
      "A resume does not make a change twice. If it is gone, make it again by hand, or roll back and apply again: another resume takes your word.",
    );
}

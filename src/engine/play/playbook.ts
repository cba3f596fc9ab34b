import { Refusal } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import { awaitsUndo, findingsOf, hasLeftRun } from "../../journal/state.ts";
import type { Play, Playbook } from "../../playbook/model.ts";
import { answerForJobs } from "../apply/jobs.ts";
import { settleOpenChanges } from "../apply/open-changes.ts";
import type { RunContext } from "../executor.ts";
import { ifKnown } from "../host-error.ts";
import { resolve } from "../keywords/boundary.ts";
import { playKeywords, playScope } from "../keywords/play.ts";
import { Stopped } from "../operation.ts";
import { warnOfLateHosts } from "../resume/late-hosts.ts";
import { stopIfTakenBack } from "../resume/taken-back.ts";
import { prepareResume } from "../retry/reopen.ts";
import { StepLog } from "../retry/step-log.ts";
import { rollBack } from "../undo/rollback.ts";
import type { Site } from "../variables/site.ts";
import { expectAffected, noteAffected, warnIfHidden } from "./affected.ts";
import type { Batch } from "./batch.ts";
import { NOT_ALL_CHECKED, passedOver, whyNotAllClear } from "./coverage.ts";
import { destinationsToChange } from "./destinations.ts";
import { checkHosts, choosesHostsLater, hostsOf, patternScope } from "./hosts.ts";
import { countsAsEmpty } from "./missing-groups.ts";
import { runPlay } from "./play.ts";
import { unusedTags } from "./tags.ts";

/** All that can be found wrong without a host. Throws a `Refusal`. */
export function checkPlaybook(site: Site, playbook: Playbook): void {
  const { detect, plays } = playbook;
  expectAffected(site, playbook);
  checkHosts(site, [...detect, ...plays]);
  for (const play of [...detect, ...plays].filter((one) => !choosesHostsLater(site, one))) {
    const { hosts } = hostsOf(site, play);
    const scope = playScope(site, play, hosts);
    try {
      playKeywords(play, scope, hosts.length);
    } catch (error) {
      // What reads `hostvars` has no value yet.
      if (!(error instanceof Refusal && scope.reads.hostvars)) throw error;
    }
  }
}

function lockHostsOf({ run, executor }: RunContext, plays: Play[]): Promise<void> {
  return executor.lock(() => {
    const users = destinationsToChange(run.site, plays).map((destination) =>
      run.connections.user(destination),
    );
    return [...groupBy(users, ({ host }) => host).values()].map(([first]) => first);
  });
}

async function startPlay(
  context: RunContext,
  play: Play,
  readOnly: boolean,
  lostInDetect: Set<string>,
  log?: StepLog<Batch>,
): Promise<void> {
  const { run } = context;
  const { site } = run;
  const resolved = await resolve(run, patternScope(site, play), () => hostsOf(site, play));
  if (resolved.error) return run.stop("failed", `"${play.name}" could not begin: ${resolved.error.message}.`);
  const { hosts, matched, missing, unknown, volatile } = resolved.value;
  const isLate = choosesHostsLater(site, play);
  const hasGrown = site.inventory !== site.givenInventory;
  if (unknown) run.notice(`Where "${play.name}" runs ${unknown}.`);
  else if (site.groupsDependOn) run.notice(`Where "${play.name}" runs depends on ${site.groupsDependOn}.`);
  else for (const name of isLate ? missing : []) run.notice(countsAsEmpty(name));
  const outside = hasGrown
    ? matched.filter((host) => !hosts.includes(host) && !site.givenInventory.hosts.has(host))
    : [];
  if (outside.length > 0) run.notice(`--limit keeps these added hosts out of "${play.name}".`, outside);
  if (!readOnly && (isLate || hasGrown)) await lockHostsOf(context, [play]);
  const lostBefore = hosts.filter((host) => lostInDetect.has(host)).length;
  if (!run.stopped) await runPlay(context, play, hosts, { readOnly, lostBefore, volatile, log });
}

async function runPlays(
  context: RunContext,
  plays: Play[],
  readOnly: boolean,
  log?: StepLog<Batch>,
): Promise<void> {
  const { run } = context;
  const lost = new Set(
    readOnly ? [] : [...run.state.left.keys()].filter((host) => hasLeftRun(run.state, host)),
  );
  try {
    for (const play of plays) if (!run.stopped) await startPlay(context, play, readOnly, lost, log);
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
  }
}

/** Ends a rollback that an earlier process began, so that its play can start over. */
async function finishRollback(context: RunContext): Promise<void> {
  const { run } = context;
  const records = [...run.state.changes.values()].filter((record) => record.undoCause && awaitsUndo(record));
  if (records.length === 0 || run.stopped) return;
  run.emit({
    type: "rollback-started",
    cause: "failure",
    plays: [],
    hosts: [],
    changes: records.map(({ id }) => id),
  });
  await rollBack(context, records);
  if (records.some(awaitsUndo)) run.stop("needs-person", "A play that is half undone cannot start over.");
}

/** Runs the read-only plays, and says whether they found the incident or, in a dry run, could not tell. */
export async function detect(
  context: RunContext,
  playbook: Playbook,
  log?: StepLog<Batch>,
): Promise<boolean> {
  const { run } = context;
  const { state } = run;
  for (const [index, play] of playbook.detect.entries()) {
    noteAffected(run, playbook, playbook.detect.slice(0, index));
    await runPlays(context, [play], true, log);
  }
  const unsure = noteAffected(run, playbook);
  if (unsure.length > 0 && run.site.purpose === "dry-run")
    run.notice(
      "A dry run cannot tell whether these hosts have a finding, and counts them as affected.",
      unsure,
    );
  const steps = [...state.steps.values()].flatMap((ofHost) => [...ofHost.values()]);
  return findingsOf(state).length > 0 || steps.some(({ finished }) => finished?.status === "unknown");
}

/**
 * Runs a playbook from its start. Steps that the journal has are recalled, not run, so this is also how
 * a run is resumed. `guard` may give a reason not to fix what was found.
 */
export async function runPlaybook(
  context: RunContext,
  playbook: Playbook,
  guard?: () => Promise<string | undefined>,
): Promise<"done" | "nothing-to-fix"> {
  const { run } = context;
  const { site } = run;
  expectAffected(site, playbook);
  warnIfHidden(run, playbook);
  const task = playbook.detect.length > 0 ? "task of the fix" : "task";
  for (const tag of unusedTags(playbook.plays, site.options)) run.notice(`No ${task} has the tag "${tag}".`);
  for (const { message, advice } of passedOver(site, [...playbook.detect, ...playbook.plays]))
    run.notice(`${message} ${advice}`);
  const known = playbook.plays.filter((play) => !choosesHostsLater(site, play));
  for (const name of new Set(known.flatMap((play) => ifKnown(() => hostsOf(site, play).missing) ?? [])))
    run.notice(countsAsEmpty(name));
  await lockHostsOf(context, known);
  await finishRollback(context);
  await stopIfTakenBack(run);

  const log = new StepLog<Batch>(playbook.plays);
  const found = await detect(context, playbook, log);
  const begun = [...run.state.plays.values()].some(({ phase }) => phase === "fix");
  if (playbook.detect.length > 0 && !found && !begun && !site.options.force) {
    const gap = run.stopped ? undefined : whyNotAllClear(site, playbook.detect, run.state.plays.size > 0);
    // A resume has the run's own inventory and --limit, so it would pass over the same hosts.
    if (gap) run.stop("failed", `${NOT_ALL_CHECKED} ${gap}`, { final: true });
    return "nothing-to-fix";
  }
  const objection = run.stopped ? undefined : await guard?.();
  if (objection) run.stop("needs-person", objection);
  // A pattern such as `all:!affected` has gained hosts since the first lock.
  if (playbook.affectedNames.length > 0 && !run.stopped) await lockHostsOf(context, known);
  await runPlays(context, playbook.plays, false, log);
  // Patterns that read `hostvars` could not be checked before the run.
  const namesMissing = (play: Play) => ifKnown(() => hostsOf(site, play).missing.length);
  if (run.state.plays.size === 0 && !run.stopped && playbook.plays.some(namesMissing))
    run.stop("failed", "No play has a host.", { final: true });
  prepareResume(run, log);
  await settleOpenChanges(run);
  await answerForJobs(run);
  const doubt = warnOfLateHosts(run, log);
  if (doubt) run.stop("needs-person", doubt);
  return "done";
}

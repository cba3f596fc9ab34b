import { CLOCK_SLACK_MS, LogicalClock } from "../base/clock.ts";
import { Exit, type ExitCode, gravest, type Problem, Refusal } from "../base/errors/problem.ts";
import { currentOrigin, currentUser } from "../base/origin.ts";
import type { Dict } from "../base/values/value.ts";
import { destinationOfChange } from "../engine/keywords/route.ts";
import { changesOf, dueFixes, undoDueFixes } from "../engine/undo/expiry.ts";
import { foldHosts } from "../inventory/fold.ts";
import { PASSWORD_VARIABLES } from "../inventory/snapshot.ts";
import { deferredJournal } from "../journal/deferred.ts";
import type { RunEvent, Summary } from "../journal/events.ts";
import type { Overview } from "../journal/history/overview.ts";
import type { OpenRun } from "../journal/history/store.ts";
import { Superseded } from "../journal/journal.ts";
import { advance, halfUndoneFixes, type RunState, temporaryFixes } from "../journal/state.ts";
import { parseExtraVars } from "../playbook/inputs.ts";
import { withheldNames } from "./history/copies/read.ts";
import { markHostsKept } from "./history/keep-mark.ts";
import { type StoredRun, siteOfRun } from "./history/site-of-run.ts";
import { knownDestinations } from "./history/take-over.ts";
import { tryLogins } from "./logins.ts";
import { siteForUndo } from "./rollback.ts";
import { drive, needConsent, newRun, type Runner, withRun } from "./runner.ts";
import { savedPlaybook, useSavedPlaybook } from "./saved-run.ts";
import { maskInputs, withSecretsToUndo } from "./secrets/inputs.ts";
import { withUnhashedSecrets } from "./secrets/unhashed.ts";

export interface ExpireOptions {
  force?: boolean;
  /** The secrets of all the runs, given again. */
  extraVars?: string[];
  /** Whether the time is up, so that no further run is begun. */
  isLate?(): boolean;
  /** Told why a run could not be taken up. The others still expire. */
  onPassedOver?(problems: Problem[]): void;
}

/** One `-e` serves all the runs, and each takes only its own secrets from it. */
function secretsFor({ started }: RunState, given: Dict, more: string[] = []): Dict {
  const names = new Set([...(started?.secrets ?? []), ...PASSWORD_VARIABLES, ...more]);
  return new Map([...given].filter(([name]) => names.has(String(name))));
}

/** Takes a run's due fixes through their checks to their undo. Undefined if another process was first. */
async function expireRun(
  runner: Runner,
  opened: OpenRun & StoredRun,
  given: Dict,
  force: boolean,
): Promise<Summary | undefined> {
  const { store, clock, ask, dryRun } = runner;
  const { id } = opened;
  // A state of its own, since most of what happens here is never written to the journal.
  const { events, state } = store.read(id);
  const plays = dueFixes(state, clock.now()).map(({ play }) => play);
  if (plays.length === 0) return undefined;
  const secrets = await withSecretsToUndo(
    state,
    plays,
    secretsFor(state, given, withheldNames(store, id)),
    ask,
  );
  const site = await siteOfRun(runner, opened, secrets, dryRun ? "dry-run" : "run");
  maskInputs(site, state.started?.secrets ?? []);
  const { playbook, sources } = savedPlaybook(store, id, site.extraVars, { elsewhere: opened.at?.fetched });
  useSavedPlaybook(site, playbook, sources);
  const { run, executor } = newRun(runner, opened, site, { state, journal: deferredJournal(opened) });
  const takes = { opened, mayChange: () => knownDestinations(site, playbook) };
  return drive(runner, run, { command: "expire", again: `runbook expire ${id}`, takes }, () =>
    withUnhashedSecrets(run, force, () => undoDueFixes({ run, executor, sources }, playbook, events, force)),
  );
}

function passOver(id: string, error: unknown, { onPassedOver }: ExpireOptions): ExitCode {
  if (!(error instanceof Refusal)) throw error;
  onPassedOver?.(
    error.problems.map((problem) => ({
      ...problem,
      message: `the fix of run ${id} stays: ${problem.message}`,
    })),
  );
  return error.exitCode === Exit.held || error.exitCode === Exit.interrupted
    ? error.exitCode
    : Exit.needsPerson;
}

/** Undoes the due fixes of these runs, in the order given. */
export async function expireRuns(
  runner: Runner,
  ids: string[],
  options: ExpireOptions = {},
): Promise<{ exitCode: ExitCode; summaries: Summary[] }> {
  needConsent(runner);
  const given = parseExtraVars(options.extraVars ?? []);
  const codes = new Set<ExitCode>();
  const summaries: Summary[] = [];
  for (const id of ids) {
    try {
      if (options.isLate?.()) throw new Refusal({ message: "the deadline has passed" });
      const summary = await withRun(runner, id, (opened) =>
        expireRun(runner, opened, given, options.force === true),
      );
      // The findings are those of the day when the fix was made.
      if (summary) summaries.push({ ...summary, findings: 0 });
      codes.add(summary?.exitCode ?? Exit.done);
    } catch (error) {
      codes.add(passOver(id, error, options));
    }
    if (codes.has(Exit.interrupted)) break;
  }
  return { exitCode: gravest([...codes]), summaries };
}

/** Why these runs may have a fix that is due, and that does not show as due. */
export function doubtsAbout(runs: Overview[], now: Date): Problem[] {
  const soon = new Date(now.getTime() + CLOCK_SLACK_MS).toISOString();
  return runs.flatMap((overview): Problem | [] => {
    const { run, ending, startedAt, lastFixAt = startedAt, temporary, halfUndone } = overview;
    if (ending === "damaged")
      return {
        message: `the journal of run ${run} cannot be read, so a temporary fix of that run would not expire`,
        hint: `\`runbook show ${run}\` says why. Once you have checked its hosts, move its folder out of the state folder`,
      };
    if (halfUndone)
      return {
        message: `a rollback of run ${run} has not undone all of its temporary fix, and the rest does not expire`,
        hint: `\`runbook rollback ${run}\` tries again, and \`runbook expire --keep ${run}\` keeps what is left`,
      };
    if (lastFixAt <= soon || temporary.every(({ due }) => Date.parse(due) <= now.getTime())) return [];
    return {
      message: `run ${run} is dated later than this machine's clock, so it is not known whether its fix is due`,
      hint: `set the clock if it is behind. Otherwise \`runbook rollback ${run}\` undoes the run, and \`runbook expire --keep ${run}\` keeps its fix`,
    };
  });
}

/** Logs in wherever the runs' fixes will have to be undone. */
export async function rehearseExpiry(
  runner: Runner,
  ids: string[],
  { extraVars = [] }: ExpireOptions,
): Promise<void> {
  const given = parseExtraVars(extraVars);
  for (const id of ids) {
    const { state } = runner.store.read(id);
    const plays = temporaryFixes(state).map(({ play }) => play);
    const site = await siteForUndo(
      runner,
      { id, state, at: await runner.history?.siteOf(id) },
      plays,
      secretsFor(state, given),
    );
    const records = plays.flatMap((play) => changesOf(state, play));
    await tryLogins(
      runner,
      records.map((record) => destinationOfChange(site, record)),
    );
  }
}

/** Makes a run's temporary fixes permanent. */
export function keepFixes(runner: Runner, id: string): Promise<void> {
  return withRun(runner, id, async (opened) => {
    const { state, journal, at: site } = opened;
    if (site?.fetched && !state.summary) {
      const hint = "it may still be running elsewhere; once it is resumed to its end, its fix can be kept";
      throw new Refusal({ message: `run ${id} is unfinished`, hint }, Exit.held);
    }
    const fixes = [...temporaryFixes(state), ...halfUndoneFixes(state)];
    if (fixes.length === 0 && !state.keptAt)
      throw new Refusal({
        message: `run ${id} has no temporary fix in force`,
        hint: "`runbook runs` lists those that are",
      });
    const plays = fixes.map(({ play }) => play);
    // A keeper's head has the time of the last line, which must not go back.
    const clock = new LogicalClock(runner.clock);
    clock.moveBeyond(Date.parse(state.latest) - 1);
    const times = clock.stamp();
    const event: RunEvent = state.keptAt
      ? { type: "notice", text: "The temporary fixes were made permanent already.", ...times }
      : { type: "kept", user: currentUser(), ...currentOrigin(runner.reason), ...times };
    try {
      journal.append(event);
      await journal.sync();
    } catch (error) {
      if (error instanceof Superseded) throw new Refusal({ message: error.message }, Exit.held);
      throw runner.store.unwritable(error);
    }
    runner.view(event, advance(state, event));
    if (!site?.history) return;
    const records = plays.flatMap((play) => changesOf(state, play));
    const missed = await markHostsKept(runner, await siteOfRun(runner, opened, new Map()), id, records);
    if (missed.length === 0) return;
    const message = `${foldHosts(missed)} could not be told, so a machine that reaches no keeper could still expire the fix there`;
    site.history.warn({ message, warning: true });
  });
}

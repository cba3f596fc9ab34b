import { Refusal } from "../base/errors/problem.ts";
import { quote } from "../base/shell.ts";
import { runPlaybook } from "../engine/play/playbook.ts";
import type { Summary } from "../journal/events.ts";
import type { OpenRun } from "../journal/history/store.ts";
import { awaitsUndo } from "../journal/state.ts";
import { askAgain } from "../playbook/answers.ts";
import { originOf } from "../playbook/config/settings.ts";
import { parseExtraVars, resolveInputs } from "../playbook/inputs.ts";
import { isBuiltIn } from "../playbook/paths.ts";
import { keepCopies } from "./history/copies/write.ts";
import { siteOfRun } from "./history/site-of-run.ts";
import { knownDestinations } from "./history/take-over.ts";
import { playsToRecheck, recheck, warnOfReversedOrder } from "./recheck.ts";
import { drive, needConsent, newRun, type Runner, withRun } from "./runner.ts";
import { savedPlaybook } from "./saved-run.ts";
import { checkEnvironment, recordEnvironment } from "./secrets/environment.ts";
import { checkSecrets } from "./secrets/hashes.ts";
import { maskInputs, secretNames } from "./secrets/inputs.ts";
import { warnOfUnhashedSecrets } from "./secrets/unhashed.ts";
import { needVaultPasswords } from "./secrets/vault.ts";

export interface ResumeOptions {
  /** The run's secrets, given again. */
  extraVars?: string[];
  step?: boolean;
  /** Goes on though an `env` lookup would give another value than the run had. */
  newEnvironment?: boolean;
  /** Lets a step reboot a host that it has rebooted, or asked to reboot, before. */
  rebootAgain?: boolean;
}

/** A run that somebody chose to undo is not quietly done again, but it can go on from a checkpoint. */
function refuseUndone({ id, state }: OpenRun): void {
  const undone = [...state.changes.values()].filter(({ undoCause }) => undoCause && undoCause !== "failure");
  if (undone.length === 0) return;
  if (undone.some(awaitsUndo)) {
    const message = `run ${id} has been rolled back in part, so it cannot go on`;
    throw new Refusal({ message, hint: `to undo the rest: runbook rollback ${id}` });
  }
  const steps = [...state.steps.values()].flatMap((ofHost) => [...ofHost.values()]);
  const keptPlays = steps.some(({ play }) => state.plays.get(play)?.phase === "fix");
  if (keptPlays && undone.every(({ undoCause }) => undoCause === "request")) return;
  const { playbook = "", file = "", siteFlags = "" } = state.started ?? {};
  throw new Refusal({
    message: `run ${id} has been rolled back, so it cannot go on`,
    hint: `to fix it afresh: runbook apply ${quote(isBuiltIn(file) ? playbook : file)} ${siteFlags}`.trim(),
  });
}

/** Goes on where a run stopped, with its own copies of the playbook and the inventory. */
export function resumeRun(
  runner: Runner,
  id: string,
  { extraVars = [], step, newEnvironment, rebootAgain }: ResumeOptions = {},
): Promise<Summary> {
  const { store, ask } = runner;
  return withRun(runner, id, async (opened) => {
    refuseUndone(opened);
    needConsent(runner);
    const wasDone = opened.state.decisive?.summary?.ending === "done";
    if (!newEnvironment && !wasDone) checkEnvironment(opened.state, id);
    await needVaultPasswords(store, id, ask);
    const site = await siteOfRun(runner, opened, parseExtraVars(extraVars));
    const { playbook, sources } = savedPlaybook(store, id, site.extraVars, { elsewhere: opened.at?.fetched });
    for (const [name, value] of await resolveInputs(playbook, site.extraVars, ask))
      site.extraVars.set(name, value);
    await askAgain(playbook, site.extraVars, Object.keys(opened.state.started?.secretHashes ?? {}), ask);
    maskInputs(site, secretNames(playbook));
    checkSecrets(opened.state.started, site.extraVars);
    for (const { play, matched } of opened.state.plays.values())
      if (matched) site.chosenHosts.set(play, matched);

    const { run, executor } = newRun(runner, opened, site, { confirmsEachTask: step, rebootAgain });
    const saveSources = keepCopies(runner, opened, { site, playbook, sources });
    const outdated = playsToRecheck(opened.state);
    const takes = { opened, goesOn: true, mayChange: () => knownDestinations(site, playbook) };
    return drive(runner, run, { command: "resume", again: `runbook resume ${id}`, takes }, () => {
      const origin = site.options.config && originOf(site.options.config);
      if (origin) run.notice(`The run keeps the settings that it took from ${origin}.`);
      warnOfUnhashedSecrets(run);
      recordEnvironment(run);
      if (wasDone) run.notice("This run had already finished, so nothing is done again.");
      recheck(run, playbook.plays, outdated);
      return runPlaybook({ run, executor, sources, saveSources }, playbook).finally(() =>
        warnOfReversedOrder(run, playbook.plays, outdated),
      );
    });
  });
}

import { type Command, Option } from "commander";
import { Exit } from "../../base/problem.ts";
import { copiesOf, playbookCopy, secretNames, secretsOf } from "../../engine/copies.ts";
import { Forecast } from "../../engine/forecast.ts";
import type { Stage } from "../../engine/job.ts";
import { accountsUsed, tryLogins } from "../../engine/logins.ts";
import { checkRun, runPlaybook } from "../../engine/playbook.ts";
import { tooManyRepeats } from "../../engine/repeats.ts";
import { runStarted } from "../../engine/start.ts";
import type { Summary } from "../../journal/events.ts";
import { RunFolder } from "../../journal/folder.ts";
import { noJournal } from "../../journal/journal.ts";
import { replay } from "../../journal/state.ts";
import { newRunId } from "../../journal/store.ts";
import { playbookName } from "../../playbook/paths.ts";
import { mayChange } from "../../playbook/walk.ts";
import { Driver } from "../drive.ts";
import {
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  inventoryFlags,
  loginFlags,
  variableFlags,
} from "../flags.ts";
import { measure } from "../metrics-file.ts";
import { type PlaybookFlags, prepare } from "../prepare.ts";
import { pruneAfter } from "../self-pruning.ts";
import { type FixFlags, fixFlags, type UnattendedFlags, unattendedFlags } from "../unattended.ts";

interface Flags extends PlaybookFlags, DrivingFlags, FixFlags, UnattendedFlags {
  step?: boolean;
}

/** A rehearsal has no summary. */
async function apply(driver: Driver, name: string, flags: Flags): Promise<Summary | undefined> {
  const { playbook, sources, site } = await prepare(name, flags, driver.passwords, driver.ask);
  const id = newRunId();
  const secrets = secretsOf(secretNames(playbook), site.extraVars);
  const started = runStarted(id, site, playbook, secrets, flags.schedule);
  const setting = { site, sources, step: flags.step === true, verbosity: flags.verbose ?? 0 };
  const unrecorded = { id, state: replay([started]), journal: noJournal };
  const trial = { ...setting, run: driver.newRun(unrecorded, secrets) };
  checkRun(trial, playbook);
  if (flags.rehearse) {
    await tryLogins(trial.run, accountsUsed(trial, playbook));
    return undefined;
  }
  if (flags.step || playbook.plays.some(mayChange)) driver.needConsent();

  const folder = flags.dryRun ? undefined : RunFolder.create(id, started, copiesOf(site, playbook, sources));
  try {
    const run = driver.newRun(
      folder ? { id, state: folder.state, journal: folder.journal } : unrecorded,
      secrets,
    );
    const stage: Stage = {
      ...setting,
      run,
      forecast: flags.dryRun ? new Forecast() : undefined,
      onSources: () => folder?.save("playbook", playbookCopy(playbook.file, sources)),
    };
    driver.screen.view(started, run.state);
    const guard = () => flags.maxRepeats && tooManyRepeats(stage, playbook, flags.maxRepeats);
    return await driver.drive(run, "apply", () => runPlaybook(stage, playbook, guard));
  } finally {
    folder?.close();
  }
}

async function applyAndTidy(driver: Driver, name: string, flags: Flags): Promise<void> {
  try {
    await measure(flags, { command: "apply", playbook: playbookName(name) }, async () => {
      const summary = await apply(driver, name, flags);
      return { exitCode: summary?.exitCode ?? Exit.done, summaries: summary ? [summary] : [] };
    });
  } finally {
    if (flags.schedule && !flags.dryRun && process.exitCode !== Exit.interrupted)
      await pruneAfter(driver, flags.schedule, flags.maxRepeats?.seconds);
  }
}

export function define(command: Command): void {
  command.argument("<playbook>", "a file, or a name from `runbook list`");
  for (const add of [inventoryFlags, variableFlags, dryRunFlags]) add(command);
  command
    .option("--force", "fix even if nothing was detected")
    .addOption(new Option("--step", "ask before every task").conflicts("yes"));
  for (const add of [fixFlags, unattendedFlags, drivingFlags, loginFlags]) add(command);
  command.action((name: string, flags: Flags) =>
    Driver.use(flags, (driver) => applyAndTidy(driver, name, flags)),
  );
  examples(
    command,
    "runbook apply haproxy-exhaustion --dry-run",
    "runbook apply haproxy-exhaustion -e bypass=true -l '!ncn-w003'",
  );
}

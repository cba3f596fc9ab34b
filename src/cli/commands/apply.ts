import { type Command, Option } from "commander";
import { copiesOf, playbookCopy, secretNames, secretsOf } from "../../engine/copies.ts";
import { Forecast } from "../../engine/forecast.ts";
import type { Stage } from "../../engine/job.ts";
import { checkRun, runPlaybook } from "../../engine/playbook.ts";
import { runStarted } from "../../engine/start.ts";
import type { Summary } from "../../journal/events.ts";
import { RunFolder } from "../../journal/folder.ts";
import { noJournal } from "../../journal/journal.ts";
import { replay } from "../../journal/state.ts";
import { newRunId } from "../../journal/store.ts";
import { mayChange } from "../../playbook/walk.ts";
import { Driver } from "../drive.ts";
import {
  collect,
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  inventoryFlags,
  loginFlags,
  variableFlags,
} from "../flags.ts";
import { type PlaybookFlags, prepare } from "../prepare.ts";

interface Flags extends PlaybookFlags, DrivingFlags {
  step?: boolean;
}

async function apply(driver: Driver, name: string, flags: Flags): Promise<Summary> {
  const { playbook, sources, site } = await prepare(name, flags, driver.passwords, driver.ask);
  const id = newRunId();
  const secrets = secretsOf(secretNames(playbook), site.extraVars);
  const started = runStarted(id, site, playbook, secrets);
  const setting = { site, sources, step: flags.step === true, verbosity: flags.verbose ?? 0 };
  const unrecorded = { id, state: replay([started]), journal: noJournal };
  checkRun({ ...setting, run: driver.newRun(unrecorded, secrets) }, playbook);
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
    return await driver.drive(run, "apply", () => runPlaybook(stage, playbook));
  } finally {
    folder?.close();
  }
}

export function define(command: Command): void {
  command.argument("<playbook>", "a file, or a name from `runbook list`");
  for (const add of [inventoryFlags, variableFlags, dryRunFlags]) add(command);
  command
    .option("--force", "fix even if nothing was detected")
    .addOption(new Option("--step", "ask before every task").conflicts("yes"))
    .addOption(
      new Option("--on-failure <policy>", "override the plays' on_failure").choices([
        "rollback",
        "rollback_all",
        "keep",
      ]),
    )
    .option("-t, --tags <tags>", "only the tasks with these tags", collect)
    .option("--skip-tags <tags>", "leave out the tasks with these tags", collect);
  loginFlags(drivingFlags(command)).action(async (name: string, flags: Flags) => {
    process.exitCode = (await Driver.use(flags, (driver) => apply(driver, name, flags))).exitCode;
  });
  examples(
    command,
    "runbook apply haproxy-exhaustion --dry-run",
    "runbook apply haproxy-exhaustion -e bypass=true -l '!ncn-w003'",
  );
}

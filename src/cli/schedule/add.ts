import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { Exit, Refusal } from "../../base/errors/problem.ts";
import { Site } from "../../engine/variables/site.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { loadInventory, NoInventory } from "../../inventory/load.ts";
import { stateFolder } from "../../journal/history/disk-store.ts";
import { keeperNames } from "../../runs/history/keeper-hosts.ts";
import { prepare } from "../../runs/prepare.ts";
import { cron } from "../../schedule/cron.ts";
import { refuseTaken } from "../../schedule/files.ts";
import { shellHere } from "../../schedule/gather.ts";
import { installedSchedules } from "../../schedule/installed.ts";
import { runNow, scheduledCommand } from "../../schedule/launch.ts";
import { readMachine } from "../../schedule/machine.ts";
import { checkName, type Schedule, type ScheduledCommand, type When } from "../../schedule/schedule.ts";
import { surveySchedule } from "../../schedule/survey.ts";
import { systemd } from "../../schedule/systemd.ts";
import { addedBlocks } from "../../views/commands/schedules.ts";
import { print } from "../../views/layout/output.ts";
import { warn } from "../../views/problems.ts";
import { respondersOf } from "../alert-flags.ts";
import { openMetrics } from "../metrics-file.ts";
import { urlOf } from "../secret-url.ts";
import { configEnvironment, lacksVaultPassword } from "./ansible-settings.ts";
import { rowOf } from "./rows.ts";
import { type JobFlags, playbookArgument, scheduledArguments } from "./scheduled-command.ts";
import { saveWebhook, webhookFile } from "./webhook-file.ts";

export interface AddFlags extends Omit<JobFlags, "deadline"> {
  every?: number;
  calendar?: string;
  name?: string;
  expire?: boolean;
  respond?: boolean;
  cron?: boolean;
  print?: boolean;
  ping: boolean;
  deadline?: number;
}

const DEADLINE_SECONDS = { least: 60, most: 3600 };

function whenOf({ respond, calendar, every = respond ? 60 : undefined }: AddFlags): When {
  if (calendar !== undefined) return { calendar: calendar.trim().split(/\s+/).join(" ") };
  if (every !== undefined && every >= 1) return { every: Math.round(every) };
  throw new Refusal({
    message: every === undefined ? "say when it should run" : "--every must be a second or more",
    hint: "as in --every 15m, or --calendar daily",
  });
}

/** By default a run's deadline is the schedule's interval, within bounds. A fix that an alert starts takes longer. */
function defaultDeadline(when: When, { respond }: AddFlags): number {
  const { least, most } = DEADLINE_SECONDS;
  return "every" in when && !respond ? Math.min(Math.max(when.every, least), most) : most;
}

async function rehearse(launch: ScheduledCommand): Promise<void> {
  const exitCode = await runNow({ ...launch, argv: [...launch.argv, "--rehearse"] });
  if (exitCode === Exit.done) return;
  process.stderr.write("\n");
  throw new Refusal(
    {
      message: "nothing was scheduled, because each run would fail in the same way",
      hint: "if the same command works in your shell: a schedule has no SSH agent, no terminal and none of your variables, so it needs a key with no passphrase (--private-key) and known host keys; if a host or Alertmanager is only down for now, add --no-ping",
    },
    exitCode === Exit.badInput ? Exit.badInput : Exit.failed,
  );
}

/** `expire` needs no site: without one it covers this machine's runs. */
function inventoryForExpire({ inventory = [] }: AddFlags): Promise<Inventory> {
  return loadInventory(inventory).catch((error: unknown) => {
    if (error instanceof NoInventory) return error.hostless;
    throw error;
  });
}

function refuseNameInUse(name: string): void {
  if (!installedSchedules().some((one) => one.name === name)) return;
  throw new Refusal({
    message: `there is a schedule "${name}" already`,
    hint: `choose another --name, or first: runbook schedule remove ${name}`,
  });
}

/** `given` tells a flag that was typed from one at its default. */
export async function addSchedule(
  playbook: string | undefined,
  flags: AddFlags,
  given: (flag: string) => boolean,
): Promise<void> {
  if ((playbook === undefined) !== Boolean(flags.expire || flags.respond))
    throw new Refusal({
      message: "give either a playbook or --expire or --respond",
      hint: "`runbook list` shows the playbooks",
    });
  if (!flags.respond && Object.keys(flags).some((flag) => /^(allow|alertmanager)/.test(flag)))
    throw new Refusal({ message: "--alertmanager and --allow are only for --respond" });
  const responders = flags.respond ? respondersOf(flags) : undefined;
  const webhook = flags.notify === undefined ? undefined : urlOf(flags.notify, "--notify");
  const when = whenOf(flags);
  const prepared = playbook === undefined ? undefined : await prepare(playbook, flags, { dryRun: true });
  const inventory = prepared?.site.inventory ?? (await inventoryForExpire(flags));
  const name = checkName(
    flags.name ?? prepared?.playbook.name.replace(/[^\w-]+/g, "-") ?? (responders ? "respond" : "expire"),
  );
  const ownFile = webhook && !flags.notify?.startsWith("@") ? webhookFile(stateFolder(), name) : undefined;
  const deadline = flags.deadline ?? defaultDeadline(when, flags);
  const schedule: Schedule = {
    name,
    playbook: prepared && playbookArgument(prepared.playbook),
    respond: flags.respond,
    when,
    stateFolder: stateFolder(),
    metricsFile: flags.metricsFile && resolve(flags.metricsFile),
    keepers: prepared || responders ? undefined : [...keeperNames(new Site({ inventory }))],
  };
  const launch = scheduledCommand(
    scheduledArguments(
      name,
      { prepared, responders, inventory, webhookFile: ownFile },
      { ...flags, deadline },
      given,
    ),
    stateFolder(),
    deadline,
  );
  Object.assign(launch.environment, prepared && configEnvironment(prepared));
  if (prepared && lacksVaultPassword(prepared)) {
    const message = "the schedule has no Vault password, so a task that needs something encrypted will fail";
    const hint = "add it again with --vault-password-file FILE";
    warn(message, hint);
  }
  const scheduler = flags.cron ? cron : systemd;
  const files = await scheduler.files(schedule, launch);
  if (flags.print) {
    process.stdout.write(files.map(({ path, text }) => `# ${path}\n${text}`).join("\n"));
    return;
  }

  refuseNameInUse(name);
  refuseTaken(files);
  if (schedule.metricsFile) openMetrics(schedule.metricsFile);
  await scheduler.checkPresent();
  if (webhook && ownFile) saveWebhook(ownFile, webhook.href);
  try {
    if (flags.ping) await rehearse(launch);
    await scheduler.install(name, files).catch(async (error: unknown) => {
      await scheduler.uninstall(schedule).catch(() => {});
      throw error;
    });
  } catch (error) {
    if (ownFile) rmSync(ownFile, { force: true });
    throw error;
  }
  const machine = await readMachine(shellHere);
  const added = await surveySchedule(machine, { name, scheduler, schedule });
  print(
    addedBlocks(
      rowOf(added, { name: machine.hostname, here: true, machine }),
      files.map(({ path }) => path),
    ),
    process.stdout,
  );
}

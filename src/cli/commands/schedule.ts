import { rmSync } from "node:fs";
import { type Command, Option } from "commander";
import { Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import { stateFolder } from "../../journal/history/disk-store.ts";
import { installedSchedules } from "../../schedule/installed.ts";
import { item } from "../../views/layout/blocks.ts";
import { print } from "../../views/layout/output.ts";
import { alertFlags } from "../alert-flags.ts";
import {
  connectionFlags,
  examples,
  inventoryFlags,
  localFlag,
  loginFlags,
  notifyFlag,
  reasonFlag,
  seconds,
  variableFlags,
} from "../flags.ts";
import { type AddFlags, addSchedule } from "../schedule/add.ts";
import { defineList } from "../schedule/list.ts";
import { webhookFile } from "../schedule/webhook-file.ts";
import { fixFlags, metricsFlag, withUnit } from "../unattended.ts";

/** Flags that conflict with --expire, which takes these settings from each run that it undoes. */
const ONLY_FOR_A_PLAYBOOK = ["limit", "tags", "skipTags", "onFailure", "maxRepeats"];

async function remove(name: string): Promise<void> {
  const all = installedSchedules();
  const found = all.find((one) => one.name === name);
  if (!found) {
    const hint =
      didYouMean(
        name,
        all.map((one) => one.name),
      ) ?? "`runbook schedule list` shows them; a keeper's is removed on that keeper";
    throw new Refusal({ message: `this user has no schedule "${name}"`, hint });
  }
  const schedule = typeof found.schedule === "string" ? undefined : found.schedule;
  await found.scheduler.uninstall(schedule ?? { name, stateFolder: stateFolder() });
  rmSync(webhookFile(schedule?.stateFolder ?? stateFolder(), name), { force: true });
  // Metrics that nothing renews would raise an alert for ever.
  if (schedule?.metricsFile) rmSync(schedule.metricsFile, { force: true });
  print(
    [item(`Removed the schedule ${name}. Its runs stay in the history.`, { mark: "ok" })],
    process.stdout,
  );
}

function defineAdd(command: Command): void {
  command
    .argument("[playbook]", "a file, or a name from `runbook list`")
    .addOption(new Option("--expire", "run `expire`, and not a playbook").conflicts(ONLY_FOR_A_PLAYBOOK))
    .addOption(
      new Option("--respond", "run `respond`, by default every minute").conflicts([
        "expire",
        "tags",
        "skipTags",
        "onFailure",
      ]),
    )
    .addOption(
      new Option("--every <duration>", "how often, as in 15m").argParser(withUnit).conflicts("calendar"),
    )
    .option("--calendar <times>", "when, as systemd's OnCalendar, or with --cron as cron's five fields")
    .option("--name <name>", "the schedule's name (default: the playbook's)")
    .option("--cron", "use cron, and not a systemd timer")
    .option("--print", "show the files, and write nothing")
    .option("--no-ping", "do not first log in to the hosts as the schedule will")
    .option(
      "--deadline <duration>",
      "stop a run after this long (default: the interval, from 1m to 1h)",
      seconds,
    );
  for (const add of [
    inventoryFlags,
    variableFlags,
    reasonFlag,
    fixFlags,
    alertFlags,
    metricsFlag,
    notifyFlag,
    loginFlags,
    localFlag,
    connectionFlags,
  ])
    add(command);
  command.action((playbook: string | undefined, flags: AddFlags) =>
    addSchedule(playbook, flags, (flag) => command.getOptionValueSource(flag) === "cli"),
  );
}

export function define(command: Command): void {
  const subcommand = (name: string, description: string, ...lines: string[]) =>
    examples(command.command(name), ...lines)
      .description(description)
      .showHelpAfterError(`Next: runbook schedule ${name} --help`);
  const adding = [
    "runbook schedule add kubectl-cleanup --every 15m",
    "runbook schedule add --expire --every 1h",
    "runbook schedule add --respond --alertmanager http://localhost:9093 --allow haproxy-exhaustion",
  ];
  defineAdd(subcommand("add", "Run a playbook, expire or respond at set times", ...adding));
  const listing = "List the schedules here and on the keepers, with the next run and the last result";
  defineList(subcommand("list", listing, "runbook schedule list"));
  subcommand("remove", "End a schedule and remove its files", "runbook schedule remove kubectl-cleanup")
    .argument("<name>", "a name from `runbook schedule list`")
    .action(remove);
  examples(command, ...adding);
}

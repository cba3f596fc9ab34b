import { type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../base/text/duration.ts";
import type { RepeatLimit } from "../runs/repeats.ts";
import { collect, notifyFlag } from "./flags.ts";

/** A bare 30 would be seconds, where people mean days or minutes. */
export function withUnit(text: string): number {
  const parsed = /^0$|[smhd]$/.test(text) ? parseDuration(text) : undefined;
  if (parsed !== undefined) return parsed;
  throw new InvalidArgumentError("It must be a number with a unit, as in 90s, 15m, 24h or 7d.");
}

function repeatLimit(text: string): RepeatLimit {
  const [, times, span = ""] = /^([1-9]\d*)\/(.*[smhd])$/.exec(text) ?? [];
  const seconds = parseDuration(span);
  if (seconds) return { times: Number(times), seconds };
  throw new InvalidArgumentError("It must be a count and a time, as in 3/24h.");
}

export interface FixFlags {
  maxRepeats?: RepeatLimit;
}

export function repeatsFlag(command: Command): Command {
  return command.option(
    "--max-repeats <limit>",
    "change nothing if already needed this often, as in 3/24h",
    repeatLimit,
  );
}

/** What `apply` and a schedule of it have in common. */
export function fixFlags(command: Command): Command {
  const policies = ["rollback", "rollback_all", "keep"];
  command
    .addOption(new Option("--on-failure <policy>", "override the plays' on_failure").choices(policies))
    .option("-t, --tags <tags>", "only the tasks with these tags", collect)
    .option("--skip-tags <tags>", "leave out the tasks with these tags", collect);
  return repeatsFlag(command);
}

export interface UnattendedFlags {
  metricsFile?: string;
  /** The name of the schedule that started the command. */
  schedule?: string;
  /** Only read the inputs and log in to the hosts, which is how `schedule add` tries its command. */
  rehearse?: boolean;
}

export function metricsFlag(command: Command): Command {
  return command.option("--metrics-file <file>", "write Prometheus metrics there at the end");
}

/** For the commands that a schedule runs. Installed schedules hold `--schedule`, so it must stay. */
export function unattendedFlags(command: Command): Command {
  return notifyFlag(metricsFlag(command))
    .addOption(new Option("--schedule <name>").hideHelp())
    .addOption(new Option("--rehearse").hideHelp().implies({ dryRun: true }));
}

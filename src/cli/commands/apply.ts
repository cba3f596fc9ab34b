import { type Command, Option } from "commander";
import { Exit } from "../../base/errors/problem.ts";
import { playbookName } from "../../playbook/paths.ts";
import { type ApplyOptions, applyPlaybook, rehearsePlaybook } from "../../runs/apply.ts";
import type { Runner } from "../../runs/runner.ts";
import { commandLine } from "../command-line.ts";
import {
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  inventoryFlags,
  localFlag,
  loginFlags,
  reasonFlag,
  variableFlags,
} from "../flags.ts";
import { withMetrics } from "../metrics-file.ts";
import { withRunner } from "../runner.ts";
import { withExpiry } from "../schedule/with-expiry.ts";
import { withPruning } from "../schedule/with-pruning.ts";
import { fixFlags, type UnattendedFlags, unattendedFlags } from "../unattended.ts";

type Flags = ApplyOptions & DrivingFlags & UnattendedFlags;

function apply(runner: Runner, name: string, flags: Flags): Promise<void> {
  return withMetrics(flags, { command: "apply", playbook: playbookName(name) }, async () => {
    if (flags.rehearse) {
      await rehearsePlaybook(runner, name, flags);
      return { exitCode: Exit.done, summaries: [] };
    }
    const summary = await withExpiry(runner, flags, (own) =>
      applyPlaybook(own, name, { ...flags, commandLine }),
    );
    return { exitCode: summary.exitCode, summaries: [summary] };
  });
}

export function define(command: Command): void {
  command.argument("<playbook>", "a file, or a name from `runbook list`");
  for (const add of [inventoryFlags, variableFlags, reasonFlag, dryRunFlags]) add(command);
  command
    .option("--force", "fix even if nothing was detected")
    .addOption(new Option("--step", "ask before every task").conflicts("yes"));
  for (const add of [fixFlags, unattendedFlags, drivingFlags, loginFlags, localFlag]) add(command);
  command.action((name: string, flags: Flags) =>
    withRunner(flags, (runner) => withPruning(runner, flags, () => apply(runner, name, flags)), {
      command: "apply",
      playbook: playbookName(name),
    }),
  );
  examples(
    command,
    "runbook apply haproxy-exhaustion --dry-run",
    "runbook apply haproxy-exhaustion -e bypass=true -l '!ncn-w003'",
  );
}

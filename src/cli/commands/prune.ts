import { type Command, Option } from "commander";
import { Exit, Refusal } from "../../base/errors/problem.ts";
import { FORMAT } from "../../journal/events.ts";
import { KEPT_SECONDS, type Pruning } from "../../journal/history/retention.ts";
import { type PruneOptions, pruneRuns } from "../../runs/prune.ts";
import type { Runner } from "../../runs/runner.ts";
import { NO_SITE } from "../../views/commands/history.ts";
import { pruningBlocks } from "../../views/commands/pruning.ts";
import { print, toJsonText } from "../../views/layout/output.ts";
import {
  collect,
  connectionFlags,
  type DrivingFlags,
  dryRunFlags,
  examples,
  historyFlags,
} from "../flags.ts";
import { withRunner } from "../runner.ts";
import { withUnit } from "../unattended.ts";

type Flags = DrivingFlags & PruneOptions;

async function confirm({ ask }: Runner, flags: Flags, plan: Pruning): Promise<void> {
  if (flags.yes || plan.removed.length + plan.cleared.length === 0) return;
  print(pruningBlocks(plan), flags.json ? process.stderr : process.stdout);
  const answer = await ask?.(
    "Those runs can then no longer be rolled back. Remove them? (yes/no)",
    true,
    "go-ahead",
  );
  if (!/^y(es)?$/i.test(answer?.trim() ?? ""))
    throw new Refusal({ message: "nothing was removed" }, Exit.interrupted);
}

export function define(command: Command): void {
  const olderThan = new Option("--older-than <duration>", "remove the runs that ended longer ago");
  dryRunFlags(command.addOption(olderThan.argParser(withUnit).default(KEPT_SECONDS, "30d")))
    .option("--forget <host>", "give up on the old backups of a host that is gone; repeatable", collect)
    .option("-y, --yes", "ask nothing")
    .option("--json", "print the outcome as JSON");
  connectionFlags(historyFlags(command)).action(async (flags: Flags) => {
    const { pruning, history } = await withRunner(flags, async (runner) => ({
      pruning: await pruneRuns(runner, { ...flags, confirm: (plan) => confirm(runner, flags, plan) }),
      history: runner.history,
    }));
    const exitCode = pruning.missed.length > 0 || pruning.onlyHere ? Exit.failed : Exit.done;
    if (flags.json)
      process.stdout.write(toJsonText({ format: FORMAT, type: "summary", exitCode, ...pruning }));
    else
      print(
        [...(history.foundNoSite ? [NO_SITE] : []), ...pruningBlocks(pruning, history.hasGaps)],
        process.stdout,
      );
    process.exitCode = exitCode;
  });
  examples(command, "runbook prune --dry-run", "runbook prune --older-than 7d --yes");
}

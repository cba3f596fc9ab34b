import { Exit, messageOf } from "../../base/errors/problem.ts";
import { pruneSchedule } from "../../runs/prune.ts";
import type { Runner } from "../../runs/runner.ts";
import { missedBlocks } from "../../views/commands/pruning.ts";
import { print } from "../../views/layout/output.ts";
import { warn } from "../../views/problems.ts";
import type { FixFlags, UnattendedFlags } from "../unattended.ts";

/** Runs `work`, and then prunes the runs of the schedule that started it. A failure to prune is only a warning. */
export async function withPruning<T>(
  runner: Runner,
  { schedule, maxRepeats }: UnattendedFlags & FixFlags,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } finally {
    try {
      if (schedule && !runner.dryRun && process.exitCode !== Exit.interrupted)
        print(
          missedBlocks((await pruneSchedule(runner, schedule, maxRepeats?.seconds)).missed),
          process.stderr,
        );
    } catch (error) {
      warn(`old runs were not pruned: ${messageOf(error)}`);
    }
  }
}

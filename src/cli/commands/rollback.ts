import type { Command } from "commander";
import { type RollbackOptions, rollBackRun } from "../../runs/rollback.ts";
import {
  assumeFlag,
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  historyFlags,
  notifyFlag,
  reasonFlag,
  variableFlags,
} from "../flags.ts";
import { withRunner } from "../runner.ts";

type Flags = DrivingFlags & RollbackOptions;

export function define(command: Command): void {
  command
    .argument("[run]", "an id, the start of one, or last", "last")
    .option("--to <play>", "keep this play, by name or number, and those before it")
    .option("--force", "in a conflict, save the other version and restore anyway");
  notifyFlag(historyFlags(command));
  drivingFlags(variableFlags(assumeFlag(dryRunFlags(reasonFlag(command))))).action(
    async (name: string, flags: Flags) => {
      const summary = await withRunner(
        flags,
        async (runner) => rollBackRun(runner, await runner.history.find(name), flags),
        { command: "rollback" },
      );
      process.exitCode = summary.exitCode;
    },
  );
  examples(command, "runbook rollback --dry-run", "runbook rollback 20261225-0412 --to 1");
}

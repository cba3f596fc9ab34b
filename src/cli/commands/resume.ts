import type { Command } from "commander";
import { type ResumeOptions, resumeRun } from "../../runs/resume.ts";
import {
  assumeFlag,
  type DrivingFlags,
  drivingFlags,
  examples,
  historyFlags,
  notifyFlag,
  reasonFlag,
  variableFlags,
} from "../flags.ts";
import { withRunner } from "../runner.ts";
import { withExpiry } from "../schedule/with-expiry.ts";

export function define(command: Command): void {
  command
    .argument("[run]", "an id, the start of one, or last", "last")
    .option("--step", "ask before every task")
    .option("--new-environment", "go on though a variable that the run looked up has changed")
    .option("--reboot-again", "let a task reboot a host a second time");
  notifyFlag(historyFlags(command));
  drivingFlags(variableFlags(assumeFlag(reasonFlag(command)))).action(
    async (name: string, flags: DrivingFlags & ResumeOptions) => {
      const summary = await withRunner(
        flags,
        async (runner) => {
          const id = await runner.history.find(name);
          return withExpiry(runner, flags, (own) => resumeRun(own, id, flags));
        },
        { command: "resume" },
      );
      process.exitCode = summary.exitCode;
    },
  );
  examples(command, "runbook resume", "runbook resume 20261225-0412 --assume done");
}

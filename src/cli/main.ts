import { access } from "node:fs";
import { CommanderError } from "commander";
import { localShortage } from "../base/errors/local-shortage.ts";
import { codeOf, Exit, messageOf, Refusal } from "../base/errors/problem.ts";
import { tooFewOpenFiles } from "./open-files.ts";
import { buildProgram } from "./program.ts";

async function report(error: unknown): Promise<number> {
  if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.done : Exit.badInput;
  if (process.env.RUNBOOK_TRACE) console.error(error);
  const hint = "this is a fault in runbook; RUNBOOK_TRACE=1 shows where";
  const refusal =
    error instanceof Refusal
      ? error
      : new Refusal(localShortage(error) ?? { message: messageOf(error), hint }, Exit.failed);
  const { renderProblems } = await import("../views/problems.ts");
  process.stderr.write(`${renderProblems(refusal.problems, process.stderr).trimEnd()}\n`);
  return refusal.exitCode;
}

async function main(args: string[]): Promise<void> {
  // A reader such as `head` may leave early, and a terminal may hang up.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (codeOf(error) === "ENOSPC") process.exitCode ||= Exit.failed;
    });
  }
  try {
    const shortage = tooFewOpenFiles();
    if (shortage) throw new Refusal(shortage, Exit.failed);
    // Node aborts if it cannot start its pool of threads, so let that be now and not in the middle of a run.
    access("/", () => {});
    const program = await buildProgram((name) => name === args[args[0] === "help" ? 1 : 0]);
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = await report(error);
  }
  // A connection to a dead keeper may still be waiting for its time limit.
  process.stdout.write("", () =>
    process.stderr.write("", () => setTimeout(() => process.exit(), 200).unref()),
  );
}

void main(process.argv.slice(2));

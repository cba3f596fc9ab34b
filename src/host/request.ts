import { TaskFailure } from "../base/errors/task-failure.ts";
import { type Command, sh } from "../base/shell.ts";
import { formatDuration } from "../base/text/duration.ts";
import type { Output } from "./reader.ts";
import type { Reply, Shell } from "./shell.ts";
import { complained, mayHaveGivenUp, outOfProcesses, Shortage } from "./shortage.ts";

export interface TimeLimits {
  seconds: number;
  /** For a path to answer at all. */
  answerSeconds: number;
}

/** Something on the host gave no answer in time, as a path on a dead mount does. */
export class Hung extends TaskFailure {
  readonly hint =
    "look for a hung mount or disk on the host: findmnt, and ps -eo pid,stat,wchan,args for state D";

  constructor(what: string, seconds: number, consequence = "") {
    super(`${what} did not answer in ${formatDuration(seconds)}${consequence}`);
  }
}

/** Sets the limits for `rb_bounded` and `rb_change`. */
export function within({ seconds, answerSeconds }: TimeLimits): Command {
  return sh`rb_time_limit ${seconds} ${answerSeconds}`;
}

/** Goes before a request that can do with one process: see frugal.sh. */
export const BE_FRUGAL = sh`rb_be_frugal; `;

/** Whether the shell refused a request, or could not start its task. Either way nothing ran. */
export function neverBegan({ status }: Reply): boolean {
  return status === "refused" || status === "unstarted";
}

const TRIAL = { seconds: 3, answerSeconds: 3 };

/** For a request that went wrong: the shortage that the counters showed, or that a trial shows now. */
export async function findShortage(shell: Shell, { shortage }: Reply): Promise<Shortage | undefined> {
  if (shortage) return outOfProcesses(shortage);
  try {
    const trial = await shell.request(sh`${within(TRIAL)}; rb_bounded rb_try_processes`, TRIAL);
    return trial.stdout.includes("enough") ? undefined : outOfProcesses(trial.shortage);
  } catch (error) {
    // What the request itself came to must not be lost with the link.
    return error instanceof Shortage ? error : undefined;
  }
}

/** The shortage that may have spoilt a read, or the output of a `command` that the reply holds. */
export async function shortageBehind(
  shell: Shell,
  reply: Reply,
  command?: Output,
): Promise<Shortage | undefined> {
  const { shortage } = reply;
  if (neverBegan(reply) || shortage === "refused") return outOfProcesses(shortage);
  const output = command ?? reply;
  const suspect = shortage ? complained(output) : mayHaveGivenUp(output, !command);
  return suspect ? findShortage(shell, reply) : undefined;
}

/** Adds a shortage to what a task said, where its result has to stand. */
export function withShortage<T extends Output>(output: T, shortage: Shortage | undefined): T {
  if (!shortage) return output;
  return { ...output, stderr: Buffer.concat([output.stderr, Buffer.from(`runbook: ${shortage.message}\n`)]) };
}

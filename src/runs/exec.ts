import { TaskFailure } from "../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { Semaphore } from "../base/semaphore.ts";
import type { Command } from "../base/shell.ts";
import { hostErrorOf } from "../engine/host-error.ts";
import { destinationOf } from "../engine/keywords/route.ts";
import { type Operation, Stopped } from "../engine/operation.ts";
import type { Site } from "../engine/variables/site.ts";
import { Variables } from "../engine/variables/variables.ts";
import { lookAtLock } from "../host/lock.ts";
import { neverBegan, shortageBehind, withShortage } from "../host/request.ts";
import { LinkLost, type Reply } from "../host/shell.ts";
import { outOfProcesses, Shortage } from "../host/shortage.ts";
import { type HostUser, TimedOut } from "../host/user.ts";
import type { Answer, AnswerListener } from "../journal/answer.ts";

interface Exec {
  hosts: string[];
  command: Command;
  seconds: number;
}

/** Runs one command on each host, with no journal or receipt. It tells of a lock, and does not wait for it. */
export function execOnHosts(
  operation: Operation,
  site: Site,
  { hosts, command, seconds }: Exec,
  listener: AnswerListener,
): Promise<void> {
  const ask = async (host: string): Promise<Answer> => {
    operation.throwIfStopped();
    const user = operation.connections.user(destinationOf({ timeout: seconds }, new Variables(site, host)));
    try {
      return await runOnce(operation, user, command, host, listener);
    } finally {
      await user.host.close();
    }
  };
  return new Semaphore(operation.access.forks).each(hosts, async (host) => {
    listener.onAnswer(host, await ask(host).catch((error) => answerToError(operation, error)));
  });
}

/** With no receipt to read, a lost link is reported and the command is not sent again. */
function runOnce(
  operation: Operation,
  user: HostUser,
  command: Command,
  host: string,
  listener: AnswerListener,
): Promise<Answer> {
  const onLines = listener.onOutput?.bind(listener, host);
  const { seconds } = user;
  const request = user.readRequest(command);
  return user.use(async (session) => {
    const { shell } = session;
    operation.throwIfStopped();
    try {
      const [, reply] = await Promise.all([
        lookAtLock(session).then((held) => held && listener.onHeld(host, held.message)),
        shell.request(request, { seconds, onLines, bytes: onLines && 0 }),
      ]);
      if (neverBegan(reply)) throw outOfProcesses(reply.shortage);
      return answerOf(withShortage(reply, await shortageBehind(shell, reply)), seconds, !onLines);
    } catch (error) {
      if (error instanceof Shortage) throw error;
      if (!(error instanceof LinkLost || error instanceof TaskFailure)) throw error;
      const message = error instanceof LinkLost ? "the connection was lost" : error.message;
      return { status: "in-doubt", message, advice: "the command may have run, and may still be running" };
    }
  });
}

function answerOf(reply: Reply, seconds: number, withOutput: boolean): Answer {
  const output = withOutput && { stdout: reply.stdout.toString(), stderr: reply.stderr.toString() };
  if (reply.status === "late") {
    const { message } = new TimedOut(seconds, reply);
    return { status: "failed", ...output, message, advice: "--time-limit allows more" };
  }
  const answer: Answer = { status: reply.code === 0 ? "ok" : "failed", code: reply.code, ...output };
  if (!withOutput || reply.cut.length === 0) return answer;
  const message = `the output was cut at ${formatBytes(LIMITS.outputBytes)}`;
  return { ...answer, message, advice: "--stream shows all of it" };
}

function answerToError(operation: Operation, error: unknown): Answer {
  try {
    const { kind, message, hint: advice } = hostErrorOf(error, operation);
    return { status: kind === "unreachable" ? kind : "failed", message, advice };
  } catch (stop) {
    if (stop instanceof Stopped) return { status: "not-started" };
    throw stop;
  }
}

import { formatBytes, LIMITS } from "../base/limits.ts";
import { type Command, sh } from "../base/shell.ts";
import { Slots } from "../base/slots.ts";
import { TaskFailure } from "../base/task-failure.ts";
import { type Account, TimedOut } from "../host/account.ts";
import type { OnLines } from "../host/overhear.ts";
import { LinkLost, type Reply } from "../host/shell.ts";
import type { Answer, Audience } from "../journal/answer.ts";
import { reach } from "./route.ts";
import { type Run, Stopped } from "./run.ts";
import type { Site } from "./site.ts";
import { troubleOf } from "./trouble.ts";
import { Variables } from "./variables.ts";

interface OneOff {
  hosts: string[];
  command: Command;
  seconds: number;
}

/** Runs one command on each host, with no journal, receipt or lock. */
export function runEverywhere(
  run: Run,
  site: Site,
  { hosts, command, seconds }: OneOff,
  audience: Audience,
): Promise<void> {
  const ask = async (host: string): Promise<Answer> => {
    run.goOn();
    const { account } = reach({ timeout: seconds }, new Variables(run, site, host));
    try {
      return await runOnce(run, account, command, audience.hear?.bind(audience, host));
    } finally {
      await account.host.close();
    }
  };
  return new Slots(run.setup.forks).each(hosts, async (host) => {
    audience.take(host, await ask(host).catch((error) => answerToTrouble(run, error)));
  });
}

/** With no receipt to read, a lost link is reported and the command is not sent again. */
function runOnce(run: Run, account: Account, command: Command, onLines?: OnLines): Promise<Answer> {
  const { seconds } = account;
  const request = sh`rb_run ${account.runArguments(account.script(command))}`;
  return account.use(async ({ shell }) => {
    run.goOn();
    try {
      const reply = await shell.request(request, { seconds, onLines, bytes: onLines && 0 });
      return answerOf(reply, seconds, !onLines);
    } catch (error) {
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

function answerToTrouble(run: Run, error: unknown): Answer {
  try {
    const { kind, message, advice } = troubleOf(run, error);
    return { status: kind === "unreachable" ? kind : "failed", message, advice };
  } catch (stop) {
    if (stop instanceof Stopped) return { status: "not-started" };
    throw stop;
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import type { LogicalClock } from "../base/clock.ts";
import { TaskFailure } from "../base/errors/task-failure.ts";
import { sh } from "../base/shell.ts";
import fence from "./history/fence.sh?raw";
import { PATH_EDITS } from "./paths/library.ts";
import { Hung, shortageBehind } from "./request.ts";
import commands from "./scripts/commands.sh?raw";
import holderScript from "./scripts/holder.sh?raw";
import lock from "./scripts/lock.sh?raw";
import receipts from "./scripts/receipts.sh?raw";
import { QUICK, type Session } from "./session.ts";
import { library } from "./shell.ts";

/** A run's request for a host's lock. */
export interface Claim {
  run: string;
  /** What another run is told when it finds the host locked: who holds it, with what, since when and why. */
  holder: string;
  /** For a run that other machines can take over: tells this machine's copy of it from theirs. */
  driver?: string;
  /** The host passes its time on from each holder to the next, whatever their wall clocks say. */
  clock?: LogicalClock;
}

export class Held extends Error {
  constructor(
    holder: string,
    /** The holder's run, if that is known. */
    readonly run?: string,
  ) {
    super(`held by ${holder.trim().replace(/\s+/g, " ") || "another run"}`);
  }
}

export const HEARTBEAT_SECONDS = 5;
/** An idle shell that holds the lock is ended after this long without a heartbeat. */
const SILENCE_SECONDS = 25;
/** A host's time that is further ahead than this is damaged. A clock that has fallen back to 1970 is less far behind. */
const CENTURY_MS = 100 * 365 * 86_400_000;
const HOLDER = library(holderScript);
const CHANGES = library(holderScript, lock, fence, receipts, commands, PATH_EDITS);

/** Warns of each change of another run that `rb_lock` found stuck. */
function stuckChanges(stdout: Buffer, ownRun: string): string[] {
  return [...stdout.toString().matchAll(/^([\w-]+)\.(\d+)[\w.]* (\d+)$/gm)]
    .filter(([, run]) => run !== ownRun)
    .map(
      ([, run, id, pid]) =>
        `Change ${id} of run ${run} is stuck in process ${pid}, which KILL has not ended. If it wakes, the one system call that it is in may still take effect.`,
    );
}

function lastHolder(stdout: Buffer, ownRun: string): string | undefined {
  return [...stdout.toString().matchAll(/^after ([\w-]+)/gm)]
    .map(([, run]) => run)
    .find((run) => run !== ownRun);
}

function hearTimes(stdout: Buffer, clock: LogicalClock): void {
  const limit = clock.read().logical + CENTURY_MS;
  for (const [, time] of stdout.toString().matchAll(/^time (\d+)$/gm))
    if (Number(time) < limit) clock.moveBeyond(Number(time));
}

/** The other run that holds the host, if any. It takes nothing, and a request may be sent behind it at once. */
export async function lookAtLock({ shell }: Session): Promise<Held | undefined> {
  shell.send(HOLDER);
  const { status, stdout } = await shell.request(sh`rb_look_at_lock`, QUICK);
  return status === "held" ? new Held(stdout.toString()) : undefined;
}

/**
 * Takes the host's lock, or joins the other shells of this run in it, and readies the shell for changes.
 * Gives warnings for the operator, the other run that held the lock last, if any, and the host's uptime in ms.
 */
export async function takeLock(
  { shell }: Session,
  { run, holder, driver, clock }: Claim,
): Promise<{ warnings: string[]; after?: string; uptime?: number }> {
  shell.send(CHANGES);
  for (let tries = 1; ; tries++) {
    const reply = await shell.request(sh`rb_lock ${run} ${holder} ${SILENCE_SECONDS} ${driver ?? []}`, QUICK);
    if (reply.status === "hung") throw new Hung("the folder of the host's lock", QUICK.seconds);
    if (reply.status !== "held") {
      if (reply.code === 0) {
        const { stdout } = reply;
        if (clock) hearTimes(stdout, clock);
        const [, seconds] = /^up (\d+\.\d+)$/m.exec(`${stdout}`) ?? [];
        // The kernel rounds down to hundredths.
        const uptime = seconds === undefined ? undefined : Number(seconds) * 1000 + 10;
        return { warnings: stuckChanges(stdout, run), after: lastHolder(stdout, run), uptime };
      }
      const said = reply.stderr.toString().trim();
      throw (await shortageBehind(shell, reply)) ?? new TaskFailure(`cannot lock the host: ${said}`);
    }
    // The shell of a runner that was just killed holds the lock until it sees the end of its input.
    if (tries === 3) throw new Held(reply.stdout.toString(), /^[\w-]+/.exec(reply.stderr.toString())?.[0]);
    await sleep(150);
  }
}

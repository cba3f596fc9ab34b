import { TaskFailure } from "../base/errors/task-failure.ts";
import { LIMITS } from "../base/limits.ts";
import { type Command, sh } from "../base/shell.ts";
import type { Output } from "./reader.ts";
import { BE_FRUGAL, findShortage, Hung, shortageBehind, within, withShortage } from "./request.ts";
import type { Script } from "./script.ts";
import type { Session } from "./session.ts";
import type { Reply, Shell } from "./shell.ts";
import { outOfProcesses } from "./shortage.ts";
import type { HostUser } from "./user.ts";

/** Names one try at a change or at its undo. A host makes it at most once. */
export interface ReceiptId {
  run: string;
  /** The change's number in the run. */
  id: number;
  /** Which try at undoing it, if it is one. */
  undo?: number;
  /** Tells apart the steps of a change or an undo that takes several. */
  part?: number;
  /** Which of its commands, for a change that runs several. */
  step?: number;
  /** The host's boot when the intent was recorded. */
  boot: string;
}

export interface Outcome {
  outcome: "done" | "failed" | "not-done" | "in-doubt";
  /** A command's output, once it has ended. */
  output?: Output;
  /** Why it did not work. Without one, a change that is `not-done` can simply be planned again. */
  message?: string;
  /** The command was ended at its time limit, or a reboot that was asked for has not come by then. */
  late?: boolean;
  /** For an undo that is `done`: there was nothing left to do, and the message says why. */
  needless?: boolean;
}

/** See `history/fence.sh`. */
export class Fenced extends TaskFailure {
  constructor() {
    super("another machine has taken this run over");
  }
}

export function receiptName({ id, undo, part, step }: ReceiptId): string {
  if (step !== undefined) return `${id}.step${step}`;
  return `${id}${undo === undefined ? "" : `.undo${undo}`}${part ? `.${part}` : ""}`;
}

/** The change, and the try at its undo or 0, that a receipt's name stands for. */
export function parseReceiptName(name: string): { id: number; undo: number } | undefined {
  const [, id, undo = 0] = /^(\d+)(?:\.undo(\d+))?(?:\.\w+)?$/.exec(name) ?? [];
  return id === undefined ? undefined : { id: Number(id), undo: Number(undo) };
}

function endMark(receipt: ReceiptId): string {
  return `runbook-end-${receipt.run}-${receiptName(receipt)}`;
}

function send(user: HostUser, { shell }: Session, code: Command, receipt?: ReceiptId): Promise<Reply> {
  return shell.request(sh`${within(user)}; ${code}`, {
    seconds: user.seconds,
    bytes: LIMITS.outputBytes + 200,
    receipt: receipt && `${receipt.run}.${receiptName(receipt)}`,
  });
}

/** Why a reply does not tell how a change stands, if it does not. The change then stays open. */
async function whyUnknown(
  user: HostUser,
  { shell, store }: Session,
  reply: Reply,
  subject = "the change",
): Promise<TaskFailure | undefined> {
  const [status, stage, cause] = reply.status.split("-");
  if (status === "fenced") return new Fenced();
  if (status === "refused") return outOfProcesses(reply.shortage);
  if (status === "broken")
    return (
      (await findShortage(shell, reply)) ?? new TaskFailure("the process that read its receipt was killed")
    );
  if (status === "stuck") {
    return new TaskFailure(
      `it is stuck in process ${Number(reply.stdout)}, which KILL has not ended, and may still take effect`,
    );
  }
  if (status !== "hung") return undefined;
  const folder = `the state folder ${store.disk}`;
  if (stage === "claiming") return new Hung(folder, user.answerSeconds);
  if (stage === "waiting" && !cause) return new TaskFailure("it is still running, past its time limit");
  return new Hung(cause ? folder : subject, user.seconds, ", so how the change ended is not known yet");
}

/** A reply for a change that is known not to have begun. Its `stderr` says why. */
function refusal(reply: Reply, { message }: Error): Reply {
  return { ...reply, status: "refused", stdout: Buffer.alloc(0), stderr: Buffer.from(message) };
}

/** Sends an `rb_change`. After a lost link, the same request reads the receipt. */
function change<T>(
  user: HostUser,
  receipt: ReceiptId,
  request: Command,
  subject: string | undefined,
  conclude: (reply: Reply, shell: Shell) => Promise<T>,
): Promise<T> {
  let shells = 0;
  return user.use(async (session) => {
    // Only of a request that was never sent before can a shell know that it has not begun.
    const first = ++shells === 1;
    let reply = await send(user, session, request, receipt);
    // The shell now keeps receipts in memory, and there is time for another try.
    if (first && reply.status === "hung-claiming-store" && user.answerSeconds < user.seconds)
      reply = await send(user, session, request, receipt);

    const unknown = await whyUnknown(user, session, reply, subject);
    if (unknown && !(first && /^(refused|hung-claiming)/.test(reply.status))) throw unknown;
    return conclude(unknown ? refusal(reply, unknown) : reply, session.shell);
  });
}

/** Makes an edit of `path`. If it was not begun, its status is "refused" and its `stderr` says why. */
export function perform(
  user: HostUser,
  receipt: ReceiptId,
  work: Command,
  setUp = sh`:`,
  path?: string,
): Promise<Reply> {
  const request = sh`${setUp}; rb_change ${receiptName(receipt)} ${receipt.boot} ${work}`;
  return change(user, receipt, request, path, async (reply, shell) => {
    const { status, code } = reply;
    if (status === "refused" || (status === "ended" && code === 0)) return reply;
    const shortage = await findShortage(shell, reply);
    const untouched = ["no-room", "cancelled", "stale"].includes(status);
    return shortage && untouched ? refusal(reply, shortage) : withShortage(reply, shortage);
  });
}

/** Waits for what an earlier process asked for, or cancels it if it has not begun. */
export function readReceipt(user: HostUser, receipt: ReceiptId): Promise<Reply> {
  return user.use(async (session) => {
    const reply = await send(user, session, sh`rb_settle ${receiptName(receipt)} ${receipt.boot}`);
    const unknown = await whyUnknown(user, session, reply);
    if (unknown) throw unknown;
    return reply;
  });
}

/** A run's folders on the host. */
export function storeOf(user: HostUser, run: string): Promise<Session["store"]> {
  return user.use(async ({ store }) => ({
    disk: `${store.disk}/${run}`,
    memory: `${store.memory}/${run}`,
  }));
}

/** See `Invocation` for `frugal`. */
export function runOnce(
  user: HostUser,
  receipt: ReceiptId,
  script: Script,
  frugal = false,
): Promise<Outcome> {
  const work = sh`rb_command ${endMark(receipt)} ${user.runArguments(script)}`;
  const request = sh`${frugal ? BE_FRUGAL : []}rb_change ${receiptName(receipt)} ${receipt.boot} ${work}`;
  return change(user, receipt, request, undefined, async (reply, shell) => {
    const found = commandOutcome(receipt, reply);
    const { outcome, output, message } = found;
    if (reply.status === "refused" || outcome === "in-doubt") return found;
    if (!output) return { outcome, message: (await findShortage(shell, reply))?.message ?? message };
    const lost = output.cut.some((name) => output[name].length < LIMITS.outputBytes);
    const shortage = await (lost ? findShortage(shell, reply) : shortageBehind(shell, reply, output));
    return { ...found, output: withShortage(output, shortage) };
  });
}

export const NO_ROOM = "the host has no room for a receipt, on its disk or in memory (/run, /dev/shm)";

/** See `rb_report`. */
const NO_COMMAND_STARTED = 3;

export function commandOutcome(receipt: ReceiptId, reply: Reply): Outcome {
  if (reply.status === "cancelled") return { outcome: "not-done" };
  if (reply.status === "no-room") return { outcome: "not-done", message: NO_ROOM };
  if (reply.status === "refused") return { outcome: "not-done", message: reply.stderr.toString() };
  if (reply.status === "unstarted")
    return { outcome: "not-done", message: "the host could not start the command" };
  if (reply.status === "doubt")
    return { outcome: reply.code === NO_COMMAND_STARTED ? "not-done" : "in-doubt" };

  const mark = Buffer.from(`\n${endMark(receipt)}\n`);
  const output: Output = { code: reply.code, stdout: reply.stdout, stderr: reply.stderr, cut: [] };
  for (const name of ["stdout", "stderr"] as const) {
    const whole = reply[name].subarray(-mark.length).equals(mark);
    const length = reply[name].length - (whole ? mark.length : 0);
    if (!whole || length > LIMITS.outputBytes) output.cut.push(name);
    output[name] = reply[name].subarray(0, Math.min(length, LIMITS.outputBytes));
  }
  const late = reply.status === "late";
  return { outcome: reply.code === 0 && !late ? "done" : "failed", output, late };
}

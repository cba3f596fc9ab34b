import type { Script } from "../base/change.ts";
import { LIMITS } from "../base/limits.ts";
import { type Command, sh } from "../base/shell.ts";
import type { Account } from "./account.ts";
import type { Output } from "./reader.ts";
import type { Session } from "./session.ts";
import type { Reply } from "./shell.ts";

/** Names one try at a change or at its undo. A host makes it at most once. */
export interface Ticket {
  run: string;
  /** The change's number in the run. */
  id: number;
  /** Which try at undoing it, if it is one. */
  undo?: number;
  /** Tells apart the steps of an undo that takes two. */
  part?: number;
  /** The host's boot when the intent was recorded. */
  boot: string;
}

export interface Outcome {
  outcome: "done" | "failed" | "not-done" | "in-doubt";
  /** A command's output, once it has ended. */
  output?: Output;
  /** Why it did not work. Without one, a change that is `not-done` can simply be planned again. */
  message?: string;
  /** The command was ended at its time limit. */
  late?: boolean;
}

export function receiptName({ id, undo, part }: Ticket): string {
  return undo === undefined ? String(id) : `${id}.undo${undo}${part ? `.${part}` : ""}`;
}

function endMark(ticket: Ticket): string {
  return `runbook-end-${ticket.run}-${receiptName(ticket)}`;
}

function ask(account: Account, code: Command): Promise<Reply> {
  const bounds = { seconds: account.seconds, bytes: LIMITS.outputBytes + 200 };
  return account.use(({ shell }) => shell.request(code, bounds));
}

/** Has the host do `work` under the ticket. After a lost link, the same request reads the receipt. */
export function perform(account: Account, ticket: Ticket, work: Command, setUp = sh`:`): Promise<Reply> {
  return ask(account, sh`${setUp}; rb_change ${receiptName(ticket)} ${ticket.boot} ${work}`);
}

/** Waits for what an earlier process asked for, or cancels it if it has not begun. */
export function readReceipt(account: Account, ticket: Ticket): Promise<Reply> {
  return ask(account, sh`rb_settle ${receiptName(ticket)} ${ticket.boot}`);
}

/** A run's folders on the host. */
export function storeOf(account: Account, run: string): Promise<Session["store"]> {
  return account.use(async ({ store }) => ({
    disk: `${store.disk}/${run}`,
    memory: `${store.memory}/${run}`,
  }));
}

export async function runOnce(account: Account, ticket: Ticket, script: Script): Promise<Outcome> {
  const work = sh`rb_command ${endMark(ticket)} ${account.runArguments(script)}`;
  return commandOutcome(ticket, await perform(account, ticket, work));
}

export const NO_ROOM = "the host has no room for a receipt, on its disk or in memory (/run, /dev/shm)";

export function commandOutcome(ticket: Ticket, reply: Reply): Outcome {
  if (reply.status === "cancelled") return { outcome: "not-done" };
  if (reply.status === "no-room") return { outcome: "not-done", message: NO_ROOM };
  if (reply.status === "doubt") return { outcome: "in-doubt" };

  const mark = Buffer.from(`\n${endMark(ticket)}\n`);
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

import { type Change, fits, type PathChange, type PathState, type SettingChange } from "../base/change.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { holdsKey } from "../base/secrets.ts";
import { sh } from "../base/shell.ts";
import { TaskFailure } from "../base/task-failure.ts";
import type { Account } from "./account.ts";
import { checksum, printBytes } from "./bytes.ts";
import { hunks } from "./hunks.ts";
import { backupPath, editOutcome, editPath, temporaryPath } from "./path-edit.ts";
import type { Planned, PlannedPath } from "./planned.ts";
import type { Identity } from "./reader.ts";
import { commandOutcome, type Outcome, readReceipt, runOnce, type Ticket } from "./receipt.ts";
import type { Reply } from "./shell.ts";

const EMPTY = Buffer.alloc(0);

export function stateOf({ type, sum, target, mode, uid, gid }: PathState): PathState {
  return { type, sum, target, mode, uid, gid };
}

/** The content that a planned change writes, if it writes any. */
export function contentOf({ before, after }: PlannedPath): Buffer | undefined {
  if (after.type !== "file") return undefined;
  if (before.type === "absent") return after.content ?? EMPTY;
  return after.content && !before.content?.equals(after.content) ? after.content : undefined;
}

function describePath(planned: PlannedPath, { umask }: Identity): PathChange {
  const { before, after, secret } = planned;
  const base = { kind: "path", path: before.path, before: stateOf(before) } as const;
  if (after.type === "absent") return { ...base, after, written: false };

  const content = contentOf(planned);
  if (content && content.length > LIMITS.editedFileBytes) {
    throw new TaskFailure(
      `${before.path} would pass ${formatBytes(LIMITS.editedFileBytes)}, the limit for an edited file`,
    );
  }
  const fresh = (after.type === "file" ? 0o666 : 0o777) & ~umask;
  const state = {
    type: after.type,
    sum: content ? checksum(content) : before.sum,
    target: after.type === "link" ? after.target : undefined,
    mode: after.type === "link" ? 0o777 : (after.mode ?? before.mode ?? fresh),
    uid: after.uid ?? before.uid,
    gid: after.gid ?? before.gid,
  };
  const old = before.content ?? EMPTY;
  const shown = content && !secret && !holdsKey(`${old.toString("latin1")}\n${content.toString("latin1")}`);
  return {
    ...base,
    after: state,
    written: content !== undefined,
    diff: shown ? hunks(old, content) : undefined,
  };
}

/** What is shown and recorded of a planned change. */
export async function describe(account: Account, planned: Planned): Promise<Change> {
  if (planned.kind === "path") return describePath(planned, await account.identity());
  if (planned.kind === "setting") {
    const { kind, subject, from, to, read, restore } = planned;
    return { kind, subject, from, to, read: account.script(read), restore: account.script(restore) };
  }
  const { kind, subject, evidence, repeatable = false, undo, needs } = planned;
  const change = { kind, subject, evidence, repeatable };
  if (undo === undefined) return change;
  const reload = undo === "reload";
  const script = account.script(reload ? planned : { ...planned, script: undo });
  return { ...change, undo: { reload, shown: reload ? subject : undo.text, script, needs } };
}

export async function apply(
  account: Account,
  ticket: Ticket,
  planned: Planned,
  change: Change,
): Promise<Outcome> {
  if (planned.kind === "command") return runOnce(account, ticket, account.script(planned));
  if (planned.kind === "setting") {
    const outcome = await runOnce(account, ticket, account.script(planned.apply));
    return change.kind === "setting" ? settleSetting(account, change, outcome) : outcome;
  }
  if (change.kind !== "path") throw new Error("a change is not the one that was planned");
  const { path, before, after, written } = change;
  const content = contentOf(planned);
  const replaces = before.type !== "absent" && (written || after.type === "absent");
  const reply = await editPath(account, ticket, {
    path,
    from: before,
    to: after,
    content: content && printBytes(content),
    validate: planned.validate,
    backup: replaces ? await backupPath(account, ticket) : undefined,
  });
  return settlePath(account, ticket, change, reply);
}

/** Finds out what became of a change that an earlier process recorded. */
export async function settle(account: Account, ticket: Ticket, change: Change): Promise<Outcome> {
  const reply = await readReceipt(account, ticket);
  if (change.kind === "path") {
    const outcome = await settlePath(account, ticket, change, reply);
    // A refusal is old news by now: planning again finds out whether it still holds.
    return outcome.outcome === "not-done" ? { outcome: "not-done" } : outcome;
  }
  const outcome = commandOutcome(ticket, reply);
  return change.kind === "setting" ? settleSetting(account, change, outcome) : outcome;
}

export async function readSetting(account: Account, { read }: SettingChange): Promise<string> {
  return (await account.runScript(read)).stdout.toString().trim();
}

async function settleSetting(account: Account, change: SettingChange, outcome: Outcome): Promise<Outcome> {
  if (outcome.outcome !== "in-doubt") return outcome;
  return { outcome: (await readSetting(account, change)) === change.to ? "done" : "not-done" };
}

/** Where the receipt is silent, the path itself tells. */
async function settlePath(
  account: Account,
  ticket: Ticket,
  change: PathChange,
  reply: Reply,
): Promise<Outcome> {
  const { path, before, after } = change;
  const known = await editOutcome(account, path, reply);
  if (known) return known;

  await account.run(sh`rm -rf -- ${temporaryPath(path, ticket)}`);
  const now = await account.path(path, { content: (after.sum ?? before.sum) !== undefined });
  if (fits(now, after)) return { outcome: "done" };
  if (fits(now, before)) return { outcome: "not-done" };
  const backup = await backupPath(account, ticket);
  if (reply.status === "doubt") {
    return {
      outcome: "failed",
      message: `${path} is neither as it was nor as planned, after a change was cut short`,
    };
  }
  const mend = { path, from: now, to: before, content: sh`cat -- ${backup}` };
  const boot = await account.use(async (session) => session.boot);
  const mended = await editPath(account, { ...ticket, boot, undo: 0 }, mend);
  if (mended.status === "ended" && mended.code === 0) return { outcome: "not-done" };
  return { outcome: "failed", message: `${path} is half written; its old content is in ${backup}` };
}

import {
  type CommandChange,
  fits,
  type PathChange,
  type Script,
  type SettingChange,
} from "../base/change.ts";
import { sh } from "../base/shell.ts";
import { TaskFailure } from "../base/task-failure.ts";
import type { Account } from "./account.ts";
import { readSetting, stateOf } from "./apply.ts";
import { printBytes } from "./bytes.ts";
import { backupPath, editOutcome, editPath, type PathEdit } from "./path-edit.ts";
import type { HostReader, PathInfo } from "./reader.ts";
import { type Outcome, runOnce, storeOf, type Ticket } from "./receipt.ts";

/** A change, against its host now: as we left it, as we found it, or neither. */
export interface Standing {
  as: "left" | "found" | "conflict";
  now?: PathInfo;
  /** For a conflict: what is there. */
  differs?: string;
}

/** A reader that can also tell whether a folder is empty, which a dry run must predict. */
export interface UndoReader extends HostReader {
  entries(path: string): Promise<string[]>;
}

function difference(now: PathInfo, { after }: PathChange): string {
  if (now.type === "absent") return "it has been removed";
  if (now.type !== after.type)
    return after.type === "absent" ? "it is there again" : `it is now a ${now.type}`;
  if (after.sum !== undefined && now.sum !== after.sum) return "its content has changed";
  if (now.target !== after.target) return `it now points to ${now.target}`;
  return `it now has mode ${now.mode?.toString(8)} and owner ${now.owner}:${now.group}`;
}

export async function comparePath(reader: UndoReader, change: PathChange): Promise<Standing> {
  const { path, before, after } = change;
  // A change of mode or owner alone does not mind what the file holds by now.
  const [left, found] = change.written
    ? [after, before]
    : [
        { ...after, sum: undefined },
        { ...before, sum: undefined },
      ];
  const now = await reader.path(path, { content: change.written }).catch((error: unknown) => {
    if (error instanceof TaskFailure) return reader.path(path);
    throw error;
  });
  if (!fits(now, left)) {
    const back =
      fits(now, found) &&
      (after.type !== "absent" || now.type !== "file" || (await sameFile(reader, change)));
    return back ? { as: "found", now } : { as: "conflict", now, differs: difference(now, change) };
  }
  const added = before.type === "absent" && now.type === "directory" ? await reader.entries(path) : [];
  if (added.length === 0) return { as: "left", now };
  return { as: "conflict", now, differs: `it now holds ${added.slice(0, 5).join(", ")}` };
}

/** A removed file's sum may be unknown, and then one of the same mode is not known to be the same. */
async function sameFile(reader: HostReader, { path, before }: PathChange): Promise<boolean> {
  return before.sum !== undefined && (await reader.path(path, { content: true })).sum === before.sum;
}

export async function compareSetting(
  account: Account,
  reader: HostReader,
  change: SettingChange,
): Promise<Standing> {
  const now = reader.planned(change.subject) ?? (await readSetting(account, change));
  if (now === change.to) return { as: "left" };
  return now === change.from ? { as: "found" } : { as: "conflict", differs: `it is now ${now || "unknown"}` };
}

/** Puts a path back as it was. In a conflict, what is there is saved first. */
export async function restorePath(
  account: Account,
  ticket: Ticket,
  { path, before, after, written }: PathChange,
  { as, now = { path, type: "absent" } }: Standing,
): Promise<Outcome & { saved?: string }> {
  const original = await backupPath(account, { ...ticket, undo: undefined });
  const saved = as === "conflict" && now.type !== "absent" ? await backupPath(account, ticket) : undefined;
  const edit = async (part: number, rest: Omit<PathEdit, "path">): Promise<Outcome> => {
    const reply = await editPath(account, { ...ticket, part }, { path, ...rest });
    return (await editOutcome(account, path, reply)) ?? { outcome: "not-done" };
  };

  if (before.type === "absent")
    return { ...(await edit(0, { from: stateOf(now), to: before, backup: saved })), saved };
  const removed = after.type === "absent";
  if (!removed && !written && before.type !== "link") {
    if (now.type === before.type) return edit(0, { from: stateOf(now), to: before });
    return {
      outcome: "failed",
      message: `only its mode or owner was changed, so there is no backup of ${path}`,
    };
  }
  if ((removed || written) && (await account.path(original)).type === "absent") {
    return { outcome: "failed", message: `its backup, ${original}, is gone` };
  }

  let from = stateOf(now);
  const inTheWay = now.type !== "absent" && (removed || now.type !== before.type || (written && !now.sum));
  if (inTheWay) {
    const cleared = await edit(1, { from, to: { type: "absent" }, backup: saved });
    if (cleared.outcome !== "done") return cleared;
    from = { type: "absent" };
  }
  const outcome = await edit(0, {
    from,
    to: before,
    removedTo: removed ? original : undefined,
    content: written ? sh`cat -- ${original}` : undefined,
    backup: written && !inTheWay ? saved : undefined,
  });
  return { ...outcome, saved: written || inTheWay ? saved : undefined };
}

async function undoFile(account: Account, { id, run }: Ticket): Promise<string[]> {
  const { disk, memory } = await storeOf(account, run);
  return [disk, memory].map((folder) => `${folder}/${id}.undo`);
}

/** Keeps an undo line that holds a secret beside the backups, where only its owner can read it. */
export async function leaveUndo(account: Account, ticket: Ticket, script: Script): Promise<void> {
  const write = sh`rb_own "\${rb_file%/*}" && (umask 077 && ${printBytes(Buffer.from(JSON.stringify(script)))} >"$rb_file")`;
  const files = await undoFile(account, ticket);
  const code = sh`for rb_file in ${files} ""; do [ -n "$rb_file" ] && ${write} && break; done; [ -n "$rb_file" ] && sync -- "$rb_file"`;
  const reply = await account.use(({ shell }) => shell.request(code, account));
  if (reply.code !== 0) throw new TaskFailure(`the host has no room for the undo line in ${files[0]}`);
}

async function undoScript(account: Account, ticket: Ticket, change: CommandChange | SettingChange) {
  const script = change.kind === "setting" ? change.restore : change.undo?.script;
  if (script !== undefined && script !== "on-host") return script;
  for (const file of await undoFile(account, ticket)) {
    const { content } = await account.path(file, { content: true });
    if (content?.length) return JSON.parse(content.toString()) as Script;
  }
  throw new TaskFailure("the undo line was kept on the host, and is gone");
}

export async function runUndo(
  account: Account,
  ticket: Ticket,
  change: CommandChange | SettingChange,
): Promise<Outcome> {
  return runOnce(account, ticket, await undoScript(account, ticket, change));
}

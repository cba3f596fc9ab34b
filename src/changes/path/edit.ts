import { posix } from "node:path";
import { type Command, sh } from "../../base/shell.ts";
import type { PathState } from "../../host/path-state.ts";
import { perform, type ReceiptId, receiptName, storeOf } from "../../host/receipt.ts";
import type { Reply } from "../../host/shell.ts";
import type { HostUser } from "../../host/user.ts";
import type { HardLink } from "./change.ts";

/** Takes a path from one state to another; an undo is an edit like any other. */
export interface PathEdit {
  path: string;
  /** Exactly as it is now. */
  from: PathState;
  to: PathState;
  /** Prints a file's new content. */
  content?: Command;
  /** The content comes from elsewhere, and may not be what was planned. */
  checksSum?: boolean;
  validate?: Command;
  /** Where what is replaced or removed is kept. */
  backup?: string;
  /** Where a path that was removed is kept. */
  removedTo?: string;
  /** The hard links to make again once that is put back. */
  links?: HardLink[];
  /** For an undo: the backup that `content` prints. */
  original?: string;
  /** For an undo: the receipt beside which the attributes are recorded, if those of the path are not to be kept. */
  recorded?: string;
  /** Makes the path a hard link of this file. */
  twin?: string;
}

export async function backupPath(user: HostUser, receipt: ReceiptId): Promise<string> {
  return `${(await storeOf(user, receipt.run)).disk}/${receiptName(receipt)}.old`;
}

/** Beside the path, since only there a rename is atomic; hidden, so that no `*.conf` takes it in. */
export function temporaryPath(path: string, receipt: ReceiptId): string {
  return posix.join(posix.dirname(path), `.runbook-${receipt.run}-${receiptName(receipt)}`);
}

function attributes({ mode = 0, uid, gid }: PathState): string {
  return `${mode.toString(8)} ${uid} ${gid}`;
}

/** As `rb_holds` reads it. */
function expectation(state: PathState): string {
  if (state.type === "absent") return state.type;
  const detail = state.type === "link" ? `${state.target}.` : state.sum;
  return [state.type, attributes(state), detail].filter(Boolean).join(" ");
}

function work(edit: PathEdit, temporary: string, undoing: boolean): Command {
  const { path, from, to, content, backup = "", removedTo, links = [], original = "", recorded = "" } = edit;
  const wanted = attributes({ ...from, ...to });
  const expected = expectation(from);
  const sameOwner = (to.uid ?? from.uid) === from.uid && (to.gid ?? from.gid) === from.gid;
  const owner = sameOwner ? "" : [to.uid ?? "", ...(to.gid === undefined ? [] : [to.gid])].join(":");
  // With fewer than five digits, chmod keeps a folder's set-id bits.
  const sameMode = to.mode === undefined || to.type === "link" || (to.mode === from.mode && sameOwner);
  const mode = sameMode ? "" : (to.mode?.toString(8).padStart(5, "0") ?? "");

  if (edit.twin) return sh`rb_hard_link ${edit.twin} ${path} ${temporary} ${undoing ? "" : expected}`;
  if (removedTo) {
    const pairs = links.flatMap(({ name, twin }) => [name, twin]);
    return sh`rb_put_back ${path} ${removedTo} ${temporary} ${from.type === "absent" ? "" : "merge"} ${pairs}`;
  }
  if (to.type === "absent")
    return backup ? sh`rb_remove ${path} ${expected} ${backup}` : sh`rb_discard ${path} ${expected}`;
  if (content) {
    return sh`rb_write ${path} ${expected} ${temporary} ${backup} ${to.sum ?? ""} ${mode} ${owner} ${wanted} ${recorded} ${original}`;
  }
  if (to.type === "link" && to.target !== from.target) {
    const linkOwner = from.type === "absent" ? owner : `${to.uid ?? from.uid}:${to.gid ?? from.gid}`;
    return sh`rb_link ${path} ${expected} ${temporary} ${to.target ?? ""} ${linkOwner} ${undoing ? "undoing" : ""}`;
  }
  if (from.type === "absent") return sh`rb_mkdir ${path} ${temporary} ${mode} ${owner}`;
  return sh`rb_set ${path} ${expected} ${mode} ${owner} ${wanted} ${temporary} ${recorded}`;
}

export function editPath(user: HostUser, receipt: ReceiptId, edit: PathEdit): Promise<Reply> {
  const temporary = temporaryPath(edit.path, receipt);
  // The new content is staged elsewhere if the path's folder cannot be written.
  const check = edit.validate && user.script(sh`set -- "$rb_staged"; ${edit.validate}`);
  const validate = check ? sh`export rb_staged="$1"; rb_run ${user.runArguments(check)}` : sh`:`;
  const checkSum = edit.checksSum ? sh`rb_is_planned "$1" ${edit.to.sum ?? ""} || return;` : [];
  const setUp = sh`rb_content() { ${edit.content ?? sh`:`}; }; rb_validate() { ${checkSum} ${validate}; }`;
  return perform(
    user,
    receipt,
    sh`rb_edit ${work(edit, temporary, receipt.undo !== undefined)}`,
    setUp,
    edit.path,
  );
}

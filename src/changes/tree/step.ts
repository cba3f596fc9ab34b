import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import { erase, withHostPrograms } from "../../host/paths/library.ts";
import { perform, type ReceiptId } from "../../host/receipt.ts";
import type { Reply } from "../../host/shell.ts";
import type { HostUser } from "../../host/user.ts";
import { temporaryPath } from "../path/edit.ts";
import { inTurn } from "./batches.ts";
import type { TreeChange } from "./change.ts";

/** Stands for all the entries, where a message names a path and its disk. */
export const allIn = (folder: string) => `${folder.replace(/\/$/, "")}/*`;

/** Runs the steps at most once. If they `alter` the tree, the receipt says so first, and a failure is "torn". */
export function runSteps(
  user: HostUser,
  receipt: ReceiptId,
  folder: string,
  steps: Command[],
  { alter = false } = {},
): Promise<Reply> {
  const work = alter ? sh`rb_begin_steps || return; ${inTurn(steps)} || rb_fail torn` : inTurn(steps);
  // Only the change's own subshell defines the functions, which take the names of programs.
  return perform(
    user,
    receipt,
    sh`rb_edit eval ${sh`rb_steps() { ${withHostPrograms(work)}; }; rb_steps`.text}`,
    undefined,
    folder,
  );
}

/** A hidden folder in the tree's own, from which entries can be renamed into place. */
export const scratchOf = ({ path }: TreeChange, receipt: ReceiptId) => temporaryPath(allIn(path), receipt);

export async function discard(user: HostUser, path: string): Promise<void> {
  const { code, stderr } = await user.lookInto(path, withHostPrograms(erase([path])));
  if (code !== 0) throw new TaskFailure(`cannot remove ${path}: ${stderr.toString().trim()}`);
}

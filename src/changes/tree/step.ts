import { type Command, sh } from "../../base/shell.ts";
import { withHostPrograms } from "../../host/paths/library.ts";
import { perform, type ReceiptId } from "../../host/receipt.ts";
import type { Reply } from "../../host/shell.ts";
import type { HostUser } from "../../host/user.ts";
import { inTurn } from "./batches.ts";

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
  // A subshell reads the function, so the shell that holds the lock does not keep it.
  return perform(
    user,
    receipt,
    sh`rb_edit eval ${sh`rb_steps() { ${withHostPrograms(work)}; }; rb_steps`.text}`,
    undefined,
    folder,
  );
}

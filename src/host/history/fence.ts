import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { HostUser } from "../user.ts";

/**
 * Shuts every other driver of the run out of this user's receipts, under the lock. Gives the changes and
 * the tries at an undo that were begun there.
 */
export async function fence(user: HostUser): Promise<{ id: number; undo: number }[]> {
  const { code, stdout, stderr } = await user.bounded(`the state folder ${await user.store()}`, sh`rb_fence`);
  if (code !== 0) throw new TaskFailure(`cannot take the run over: ${stderr.toString().trim()}`);
  return [...stdout.toString().matchAll(/^(\d+)(?:\.undo(\d+))?(?:\.\d+)?$/gm)].map(([, id, undo = 0]) => ({
    id: Number(id),
    undo: Number(undo),
  }));
}

import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { parseReceiptName, storeOf } from "../receipt.ts";
import type { HostUser } from "../user.ts";

/**
 * Shuts every other driver of the run out of this user's receipts, under the lock. Gives the changes and
 * the tries at an undo that were begun there, and whether the run's temporary fixes were made permanent.
 */
export async function fence(
  user: HostUser,
): Promise<{ begun: { id: number; undo: number }[]; isKept: boolean }> {
  const { code, stdout, stderr } = await user.bounded(`the state folder ${await user.store()}`, sh`rb_fence`);
  if (code !== 0) throw new TaskFailure(`cannot take the run over: ${stderr.toString().trim()}`);
  const begun = stdout
    .toString()
    .split("\n")
    .flatMap((name) => parseReceiptName(name) ?? []);
  return { begun, isKept: /^kept$/m.test(stdout.toString()) };
}

export async function markKept(user: HostUser, run: string): Promise<void> {
  const { disk } = await storeOf(user, run);
  const { code, stderr } = await user.briefly().run(sh`touch ${disk}/kept`);
  if (code !== 0) throw new TaskFailure(stderr.toString().trim());
}

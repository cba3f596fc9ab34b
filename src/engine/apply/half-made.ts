import { TaskFailure } from "../../base/errors/task-failure.ts";
import { subjectOf, traitsOf } from "../../changes/change.ts";
import { isInForce } from "../../journal/state.ts";
import { tellOnce } from "../resume/tell-once.ts";
import type { ModuleCall } from "../task/module-call.ts";
import { ChangeOnHost } from "../undo/undo.ts";

/**
 * A change may fail after the part that can be read, as when rpm has a package whose script failed. A new plan
 * would then find nothing to do, and pass. So the next try fails, once, and says what to finish by hand.
 */
export async function refuseIfHalfMade({ id: turn, on: { run, host, step } }: ModuleCall): Promise<void> {
  for (const record of run.state.failedChanges) {
    const { id, intent, change } = record;
    const { unread } = traitsOf(change);
    const isOwn = intent.host === host && intent.step === step.id && intent.turn === turn;
    if (!isOwn || !unread || record.outcome !== "failed" || !isInForce(record)) continue;
    if ((await new ChangeOnHost(run, record).compare(false)).as !== "left") continue;
    if (!tellOnce(run, [`On ${host}, change ${id} (${subjectOf(change)}) failed part of the way.`])) continue;
    throw new TaskFailure(
      `its last try may have left out ${unread}, which a new try would not see. Finish that by hand, or roll back and apply again: another try takes your word`,
    );
  }
}

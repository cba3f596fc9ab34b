import { Semaphore } from "../../base/semaphore.ts";
import { type Change, kindOf, traitsOf } from "../../changes/change.ts";
import type { Applied, ChangeWatch } from "../../changes/kind.ts";
import type { ReceiptId } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import { awaitsUndo, type ChangeRecord, hasLeftRun, isUnsettled } from "../../journal/state.ts";
import { hostErrorOf } from "../host-error.ts";
import { destinationOfChange } from "../keywords/route.ts";
import { Stopped } from "../operation.ts";
import type { Run } from "../run.ts";
import { unmaskChange } from "../secrecy/masking.ts";
import { askAboutDoubt } from "./doubt.ts";
import { watchChange } from "./host-watch.ts";

export function receiptOf(run: Run, { id, intent }: ChangeRecord): ReceiptId {
  return { run: run.id, id, boot: intent.boot };
}

/** Asks the host. It waits for a change that still runs, and cancels one that has not begun. */
export function settleChange(
  run: Run,
  user: HostUser,
  record: ChangeRecord,
  watch = watchChange(run, user, record),
): Promise<Applied<Change>> {
  return kindOf(record.change).settle(
    user,
    receiptOf(run, record),
    unmaskChange(record.change, run.secrets),
    watch,
  );
}

/** Records how an open change ended, as far as its host knows. */
export async function recordOutcome(run: Run, user: HostUser, record: ChangeRecord): Promise<void> {
  if (!isUnsettled(record)) return;
  const { outcome, change } = await settleChange(run, user, record);
  if (outcome !== record.outcome) run.emit({ type: "applied", id: record.id, outcome, change });
}

/**
 * A host that may be restarting cannot be locked, so such a change is settled before that. False if the restart
 * was asked for and has not come. It then stays open, since it still may.
 */
export async function awaitRestart(
  run: Run,
  user: HostUser,
  record: ChangeRecord,
  watch?: ChangeWatch,
): Promise<boolean> {
  if (!traitsOf(record.change).restartsHost || !isUnsettled(record)) return true;
  const { outcome, late } = await settleChange(run, user, record, watch);
  if (!late) run.emit({ type: "applied", id: record.id, outcome });
  return !late;
}

/** Throws `InDoubt` if there is nobody to ask. */
export async function recordAssumedOutcome(run: Run, record: ChangeRecord): Promise<void> {
  run.emit({
    type: "applied",
    id: record.id,
    outcome: await askAboutDoubt(run, record, "change"),
    assumed: true,
  });
}

/** Settles the open changes that no task will return to, as after `ignore_unreachable`. */
export async function settleOpenChanges(run: Run): Promise<void> {
  const open = [...run.state.changes.values()].filter(
    (record) => awaitsUndo(record) && isUnsettled(record) && !hasLeftRun(run.state, record.intent.host),
  );
  await new Semaphore(run.setup.forks).each(open, async (record) => {
    try {
      run.throwIfStopped();
      const user = run.connections.user(destinationOfChange(run.site, record));
      await run.connections.lock(user);
      await recordOutcome(run, user, record);
      if (record.outcome === "in-doubt") await recordAssumedOutcome(run, record);
    } catch (error) {
      if (error instanceof Stopped) return;
      const { task, host } = record.intent;
      run.notice(`It is not known how "${task}" ended: ${hostErrorOf(error, run).message}.`, [host]);
    }
  });
}

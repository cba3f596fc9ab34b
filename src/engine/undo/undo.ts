import { endOf } from "../../base/text/cut.ts";
import { type Change, kindOf, traitsOf } from "../../changes/change.ts";
import type { Drift } from "../../changes/kind.ts";
import { OverlaidHost, Overlay } from "../../changes/overlay.ts";
import { commandOutcome, type Outcome, type ReceiptId, readReceipt, runOnce } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { UndoResult } from "../../journal/events.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import { mayHaveActed } from "../../journal/state.ts";
import { askAboutDoubt } from "../apply/doubt.ts";
import { watchUndo } from "../apply/host-watch.ts";
import { lockShared } from "../apply/locks.ts";
import { awaitRestart, receiptOf, recordAssumedOutcome, recordOutcome } from "../apply/open-changes.ts";
import { destinationOfChange } from "../keywords/route.ts";
import { Stopped } from "../operation.ts";
import type { Run } from "../run.ts";
import { maskStream, unmaskChange } from "../secrecy/masking.ts";
import { isSpared } from "./failed-commands.ts";
import type { OtherChange } from "./history.ts";
import { targetOf } from "./order.ts";
import { hiddenByLaterRun, laterRun, realPathsFor, wouldRevive } from "./other-runs.ts";

const MOST_TRIES = 5;

/** Whether nobody knows if the command ran, and its undo is not safe to run regardless. */
export function needsAnswerFirst({ outcome, change }: ChangeRecord): boolean {
  const { readable, reversible, repeatable, undoIfSucceeded = false } = traitsOf(change);
  return outcome === "in-doubt" && !readable && reversible && (undoIfSucceeded || !repeatable);
}

/** A recorded change, with the user that made it and its secrets back in place. */
export class ChangeOnHost {
  readonly user: HostUser;
  readonly change: Change;

  constructor(
    private readonly run: Run,
    private readonly record: ChangeRecord,
  ) {
    this.user = run.connections.user(destinationOfChange(run.site, record));
    this.change = unmaskChange(record.change, run.secrets);
  }

  /** `overlay` holds what a dry run has undone so far. */
  async compare(undoneInPart: boolean, overlay = new Overlay()): Promise<Drift> {
    const partial = { change: this.record.outcome === "failed", undo: undoneInPart };
    const drift = await kindOf(this.change).compare(
      new OverlaidHost(this.user, overlay),
      this.change,
      partial,
      receiptOf(this.run, this.record),
    );
    return drift.returned && this.wasTakenBack() ? { as: "found" } : drift;
  }

  /** Whether the run had made the path that it removed, or a folder above it, and that is undone as well. */
  private wasTakenBack(): boolean {
    const { run, record } = this;
    const removed = `${traitsOf(record.change).path}/`;
    return [...run.state.changes.values()].some((other) => {
      const { path, creates } = traitsOf(other.change);
      const isEarlier = other.id < record.id && targetOf(other) === targetOf(record);
      return isEarlier && creates && removed.startsWith(`${path}/`) && other.undone?.outcome === "restored";
    });
  }

  /** The result of an undo that has nothing to do, or must not do it. Undefined if it goes ahead. */
  async resultWithoutUndo(drift: Drift, force: boolean): Promise<UndoResult | undefined> {
    const { run, record, user, change } = this;
    if (!traitsOf(change).readable) return undefined;
    const isFound = drift.as === "found";
    const real = await realPathsFor(run, record, user);
    const byOthers = isFound
      ? hiddenByLaterRun(run, record, real)
      : await wouldRevive(run, record, real, (other) => this.isAsFound(other));
    if (byOthers && !(force && byOthers.outcome === "conflict")) return byOthers;
    if (isFound) return { outcome: "unchanged", message: drift.differs };
    if (drift.as === "left" || drift.ours || force) return undefined;
    const later = laterRun(run, record, real);
    return {
      outcome: "conflict",
      message: later ? `${drift.differs}; run ${later} did that, so roll it back first` : drift.differs,
      diff: await kindOf(change).conflictDiff?.(user, receiptOf(run, record), change, drift),
    };
  }

  private async isAsFound({ run, id, intent, change: recorded }: OtherChange): Promise<boolean> {
    const change = unmaskChange(recorded, this.run.secrets);
    const host = new OverlaidHost(this.user, new Overlay());
    const compare = (receipt?: ReceiptId) =>
      kindOf(change).compare(host, change, { change: false, undo: false }, receipt);
    if (traitsOf(change).identity === undefined) return (await compare()).as === "found";
    // Its backup may be on another host.
    return compare({ run, id, boot: intent.boot }).then(
      ({ as }) => as === "found",
      () => false,
    );
  }
}

/** The try at an undo that an earlier process, or a lost link, left open. */
function openUndo(run: Run, { undoIntent, undoSpent, id }: ChangeRecord): ReceiptId | undefined {
  return undoIntent && !undoSpent
    ? { run: run.id, id, undo: undoIntent.attempt, boot: undoIntent.boot }
    : undefined;
}

async function recordUndoIntent(
  run: Run,
  user: HostUser,
  { id, undoIntent }: ChangeRecord,
): Promise<ReceiptId> {
  const attempt = (undoIntent?.attempt ?? 0) + 1;
  const boot = await user.boot();
  run.emit({ type: "undo-intent", id, attempt, boot, uptime: user.host.uptime });
  if (!(await run.sync())) throw new Stopped();
  return { run: run.id, id, undo: attempt, boot };
}

function resultOf({ secrets }: Run, { outcome, message, output, late, needless }: Outcome): UndoResult {
  if (needless) return { outcome: "unchanged", message };
  if (outcome === "done") return { outcome: "restored" };
  const said =
    output &&
    endOf((maskStream(output, "stderr", secrets) + maskStream(output, "stdout", secrets)).trim(), 1000);
  const ending = late ? "it ran past its time limit" : `it exited with ${output?.code}`;
  return { outcome: "failed", message: message ?? [ending, said].filter(Boolean).join(": ") };
}

const notAsFound = (differs: string) => `it is not as the run found it: ${differs}`;

const needsAnotherLook = ({ outcome, message }: Outcome) =>
  outcome === "in-doubt" || (outcome === "not-done" && !message);

/** Completes the undo of a setting. Its reload is safe to repeat. */
async function runReload(
  run: Run,
  record: ChangeRecord,
  { user, change }: ChangeOnHost,
): Promise<UndoResult> {
  const script = traitsOf(change).reload?.script;
  const reload = script
    ? (_: HostUser, receipt: ReceiptId) => runOnce(user, receipt, script)
    : kindOf(change).reload;
  if (!reload) throw new Error("a change with no reload was to be reloaded");
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const open = script && openUndo(run, record);
    if (open && commandOutcome(open, await readReceipt(user, open)).outcome === "done")
      return { outcome: "restored" };
    const outcome = await reload(
      user,
      await recordUndoIntent(run, user, record),
      change,
      watchUndo(run, user, record),
    );
    if (!needsAnotherLook(outcome)) return resultOf(run, outcome);
  }
  return { outcome: "failed", message: "its reload was cut short each time" };
}

/** Undoes one change, or runs its reload if that is due. It can be cut short at any point and begun again. */
export async function undoChange(run: Run, record: ChangeRecord, force: boolean): Promise<UndoResult> {
  const onHost = new ChangeOnHost(run, record);
  const { user, change } = onHost;
  const kind = kindOf(change);
  const { reversible, repeatable, awaitsEffect } = traitsOf(change);
  const watch = watchUndo(run, user, record);
  if (!(await awaitRestart(run, user, record)))
    return { outcome: "irreversible", message: "it was asked for, and may still come" };
  await run.connections.lock(user);
  if (reversible) await lockShared(run, user, [change]);
  if (record.reloadDue) return runReload(run, record, onHost);
  const recorded = record.change;
  await recordOutcome(run, user, record);
  if (record.change !== recorded) return undoChange(run, record, force);
  if (needsAnswerFirst(record)) await recordAssumedOutcome(run, record);
  if (!mayHaveActed(record) || isSpared(record)) return { outcome: "unchanged" };
  if (!reversible) return { outcome: "irreversible" };

  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const open = openUndo(run, record);
    const settled = open && (await kind.settleUndo(user, open, change));
    const earlier =
      settled === "in-doubt" && !repeatable ? await askAboutDoubt(run, record, "undo") : settled;
    if (earlier === "done") return { outcome: "restored" };

    const drift = await onHost.compare(earlier === "partial");
    // What has changed since this very rollback put it back comes of its other undos and its reloads.
    const message = run.inherits(record.undoIntent) ? drift.differs : undefined;
    if (drift.as === "found" && open) {
      const pending = awaitsEffect && (await kind.verify?.(user, receiptOf(run, record), change, watch));
      return pending ? { outcome: "failed", message: notAsFound(pending) } : { outcome: "restored", message };
    }
    const result = await onHost.resultWithoutUndo(drift, force);
    if (result) return result;

    const { saved, ...undone } = await kind.undo(
      user,
      await recordUndoIntent(run, user, record),
      change,
      drift,
      watch,
    );
    if (needsAnotherLook(undone)) continue;
    const differs =
      undone.outcome === "done" && (await kind.verify?.(user, receiptOf(run, record), change, watch));
    if (differs) {
      const onlyLosses = traitsOf(change).lossy && (await onHost.compare(false)).ours;
      return { outcome: "failed", message: notAsFound(differs), saved, onlyLosses };
    }
    return { ...resultOf(run, undone), saved };
  }
  return { outcome: "failed", message: "it changed each time between looking and undoing" };
}

import { checksum, printBytes } from "../../host/bytes.ts";
import { fits, type PathState, stateOf } from "../../host/path-state.ts";
import type { PathInfo } from "../../host/reader.ts";
import type { Outcome, ReceiptId } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { Drift } from "../kind.ts";
import type { OverlaidHost } from "../overlay.ts";
import type { PathChange } from "./change.ts";
import { comparePath } from "./compare.ts";
import { backupPath, editPath } from "./edit.ts";
import { sumOfEntries, withOldEntries } from "./entries.ts";
import { editOutcome, explain } from "./outcome.ts";
import { lookAt, verifyPath } from "./verify.ts";

// Others write in a file such as fstab too. A change that names its entries is judged by those alone.

/** Undefined if the entries, the mode or the owner are somebody else's work, or if that cannot be told. */
async function driftOfEntries(
  user: HostUser,
  receipt: ReceiptId,
  { entries, before, after }: PathChange,
  now: PathInfo,
): Promise<Drift | undefined> {
  if (!entries || !now.content) return undefined;
  const isNew = before.type === "absent";
  const old = isNew
    ? Buffer.alloc(0)
    : (await user.path(await backupPath(user, receipt), { content: true })).content;
  if (!old || (!isNew && checksum(old) !== before.sum)) return undefined;
  const sum = sumOfEntries(entries, now.content);
  if (sum === sumOfEntries(entries, old) && (isNew || fits(now, { ...before, sum: undefined })))
    return { as: "found", now };
  if (sum !== entries.sum || !fits(now, { ...after, sum: undefined })) return undefined;
  return { as: "left", now, merged: withOldEntries(entries, old, now.content) };
}

export async function compareShared(
  host: OverlaidHost,
  change: PathChange,
  partial: { change: boolean; undo: boolean },
  receipt?: ReceiptId,
): Promise<Drift> {
  const whole = await comparePath(host, change, partial, receipt);
  const { as, ours, now } = whole;
  if (as !== "conflict" || ours || !receipt || !now) return whole;
  // With the content as it was before or after, the conflict is in an attribute.
  if (now.sum === change.before.sum || now.sum === change.after.sum) return whole;
  return (await driftOfEntries(host.user, receipt, change, now)) ?? whole;
}

/** A file that the run made stays if it holds others' entries. */
export function stateAfterUndo({ before }: PathChange, { merged, now }: Drift): PathState {
  if (!merged || !now) return before;
  return { ...stateOf(before.type === "absent" ? now : before), sum: checksum(merged) };
}

export async function restoreEntries(
  user: HostUser,
  receipt: ReceiptId,
  change: PathChange,
  drift: Drift,
): Promise<Outcome> {
  const { path } = change;
  const { now, merged } = drift;
  if (!now || !merged) throw new Error("entries were to be put back in a file that was not read");
  const backup = await backupPath(user, receipt);
  const to = stateAfterUndo(change, drift);
  const reply = await editPath(user, receipt, {
    path,
    from: stateOf(now),
    to,
    content: printBytes(merged),
    backup,
  });
  const known = await editOutcome(user, path, reply);
  if (known || reply.status !== "torn") return known ?? { outcome: "not-done" };
  const message = await explain(user, path, reply, `it is partly written, and what it held is in ${backup}`);
  return { outcome: "failed", message };
}

export async function verifyShared(
  user: HostUser,
  receipt: ReceiptId,
  change: PathChange,
): Promise<string | undefined> {
  const differs = await verifyPath(user, receipt, change);
  if (!differs || !change.entries) return differs;
  const now = await lookAt(user, change);
  if (now.sum === change.before.sum) return differs;
  return (await driftOfEntries(user, receipt, change, now))?.as === "found" ? undefined : differs;
}

import { sh } from "../../base/shell.ts";
import { printBytes } from "../../host/bytes.ts";
import { fits } from "../../host/path-state.ts";
import { erase } from "../../host/paths/library.ts";
import { type Outcome, type ReceiptId, readReceipt } from "../../host/receipt.ts";
import type { Reply } from "../../host/shell.ts";
import type { HostUser } from "../../host/user.ts";
import type { Proposal } from "../kind.ts";
import { contentOf, type PathChange, type PlannedPath, streamOf } from "./change.ts";
import { backupPath, editPath, temporaryPath } from "./edit.ts";
import { readBack } from "./inspect/read-back.ts";
import { editOutcome, explain } from "./outcome.ts";
import { mendPath } from "./undo.ts";
import { differencesOf, foundState, lookAt, verifyPath } from "./verify.ts";

export async function applyPath(
  user: HostUser,
  receipt: ReceiptId,
  { planned, change }: Proposal<PlannedPath, PathChange>,
): Promise<Outcome> {
  const { path, before, after, written } = change;
  const [content, stream] = [contentOf(planned), streamOf(planned)];
  const printing = stream && sh`(eval ${user.script(stream.print).text})`;
  const replaces = before.type !== "absent" && (written || after.type === "absent");
  const reply = await editPath(user, receipt, {
    path,
    from: before,
    to: after,
    content: content ? printBytes(content) : printing,
    checksSum: stream !== undefined,
    validate: planned.validate,
    twin: change.twin,
    backup: replaces ? await backupPath(user, receipt) : undefined,
  });
  return outcomeOf(user, receipt, change, reply);
}

export async function settlePath(user: HostUser, receipt: ReceiptId, change: PathChange): Promise<Outcome> {
  const outcome = await outcomeOf(user, receipt, change, await readReceipt(user, receipt));
  // The cause of an earlier refusal may have passed, so it is dropped, and the change is planned again.
  return outcome.outcome === "not-done" ? { outcome: "not-done" } : outcome;
}

/** Where the receipt is silent, the path itself tells. A file that is left half changed is mended at once. */
async function outcomeOf(
  user: HostUser,
  receipt: ReceiptId,
  change: PathChange,
  reply: Reply,
): Promise<Outcome> {
  const { path, before, after } = change;
  const known = await editOutcome(user, path, reply);
  if (known) return known;

  const backup = await backupPath(user, receipt);
  // A look gives up on a hung mount long before the removal would.
  await user.path(temporaryPath(path, receipt));
  await user.run(erase([temporaryPath(path, receipt), `${backup}.part`]));
  const [now, read] = await Promise.all([lookAt(user, change), readBack(user, receipt, change)]);
  const ended = reply.status === "torn";
  const asPlanned = fits(now, change.written ? after : { ...after, sum: undefined });
  if (!ended && asPlanned && read.attributes.every(({ ours }) => ours)) return { outcome: "done" };

  const untouched = async (): Promise<Outcome> => ({
    outcome: "not-done",
    message: ended ? await explain(user, path, reply, `${path} could not be changed`) : undefined,
  });
  const partlyMade = async (what: string): Promise<Outcome> => ({
    outcome: "failed",
    message: ended ? await explain(user, path, reply, what) : `${what}, as its change was cut short`,
  });
  if (after.type === "absent") {
    if (read.lacksEntries || !fits(now, before)) return partlyMade(`${path} is only partly removed`);
    if (read.hasCopy) await user.run(erase([backup]));
    return untouched();
  }
  if (reply.status === "doubt") {
    // The change took no step that could be left half way, so there is nothing of its own to mend.
    return fits(now, foundState(change))
      ? untouched()
      : partlyMade(`${path} is neither as it was nor as planned`);
  }
  if (differencesOf(change, now, read).length === 0) return untouched();
  await mendPath(user, { ...receipt, boot: await user.boot(), undo: 0 }, change, now);
  const differs = await verifyPath(user, receipt, change);
  if (differs === undefined) return untouched();
  return partlyMade(
    `${path} is partly changed (${differs})${change.written ? `; its old content is in ${backup}` : ""}`,
  );
}

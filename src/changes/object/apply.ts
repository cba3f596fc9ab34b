import { TaskFailure } from "../../base/errors/task-failure.ts";
import { shellCode } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import { commandOutcome, type Outcome, type ReceiptId, readReceipt, runOnce } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { Applied, ChangeWatch, Proposal } from "../kind.ts";
import { Api, errorOf, objectIn } from "./api.ts";
import { type Backup, loadBackup, saveBackup } from "./backup.ts";
import type { ObjectChange, PlannedObject } from "./change.ts";
import { awaitBudget } from "./eviction.ts";
import { isEqual } from "./json.ts";
import { takeBack } from "./merge.ts";
import { contentOf, isTerminating, labelOf, managersOf, nameOf, type Ref, uidOf } from "./metadata.ts";
import { noteReadersBefore } from "./readers.ts";
import { type Write, writeCommand } from "./write.ts";

export const apiOf = (user: HostUser, { client }: ObjectChange, seconds?: number) =>
  new Api((command) => user.run(command), shellCode(client.text), seconds);

/** Marks the object that this very change created, for when the server's answer is lost. */
const creatorOf = ({ run, id }: ReceiptId) => `runbook-${run}-${id}`;

export const hasBackup = ({ final, action }: ObjectChange) => final === undefined || action === "edit";

/** The object is no longer as it was planned on, so a new plan will do. */
const STALE = ["Conflict", "AlreadyExists", "NotFound", "TooManyRequests"];

/** How a write ended, by kubectl's words alone. `failed` and `in-doubt` leave open whether it was made. */
export function outcomeOf(sent: Outcome, ref: Ref, verb: string): Outcome {
  if (!sent.output || sent.outcome === "done") return sent;
  const { reason, message } = errorOf(sent.output, `${verb} ${labelOf(ref)}`, ref);
  if (reason === undefined) return { outcome: "failed", message };
  return STALE.includes(reason) ? { outcome: "not-done" } : { outcome: "not-done", message };
}

export function send(user: HostUser, receipt: ReceiptId, api: Api, ref: Ref, write: Write, manager?: string) {
  return runOnce(user, receipt, user.script(api.script(writeCommand(ref, write, { manager }))));
}

/** The object that a change created, if it is there and has the change's mark. */
export async function findCreated(api: Api, ref: Ref, receipt: ReceiptId): Promise<Dict | undefined> {
  const candidates = ref.name.endsWith("*") ? await api.list(ref) : [await api.get(ref)];
  return candidates.find((one) => one && managersOf(one).includes(creatorOf(receipt)));
}

/** Whether the cluster shows the change, with the object if it does. Undefined if that cannot be told. */
async function readBack(api: Api, change: ObjectChange, receipt: ReceiptId, { before, after }: Backup) {
  if (change.action === "create") {
    const created = await findCreated(api, change.ref, receipt);
    if (created) return { isMade: true, object: created };
    return change.ref.name.endsWith("*") || !(await api.get(change.ref)) ? { isMade: false } : undefined;
  }
  const now = await api.get(change.ref);
  const isThere = now !== undefined && uidOf(now) === change.uid;
  if (!before || !after) return { isMade: !isThere || isTerminating(now) };
  if (!isThere) return undefined;
  const has = (from: Dict, to: Dict) =>
    isEqual(takeBack(contentOf(to), contentOf(from), contentOf(now)).merged, contentOf(now));
  if (has(before, after)) return { isMade: true };
  return has(after, before) ? { isMade: false } : undefined;
}

async function conclude(
  user: HostUser,
  receipt: ReceiptId,
  change: ObjectChange,
  sent: Outcome,
  known?: Backup,
): Promise<Applied<ObjectChange>> {
  const ended = outcomeOf(sent, change.ref, change.action);
  if (ended.outcome === "not-done") return ended;
  const backup = known ?? (hasBackup(change) ? await loadBackup(user, receipt) : {});
  let object = ended.outcome === "done" ? objectIn(`${ended.output?.stdout}`) : undefined;
  if (!object) {
    const found = await readBack(apiOf(user, change), change, receipt, backup).catch((error: unknown) => {
      if (error instanceof TaskFailure && ended.message) return undefined;
      throw error;
    });
    // A request that timed out may still be stored, so a rollback has to look again.
    if (found?.isMade === false && ended.outcome === "in-doubt") return { outcome: "not-done" };
    if (!found?.isMade && ended.outcome !== "done")
      return {
        outcome: "failed",
        message: ended.message ?? "its end was lost, and the object has changed since",
      };
    object = found?.object;
  }
  if (!object || !backup.after) return { outcome: "done" };
  await saveBackup(user, receipt, "made", { before: backup.before, after: object });
  // A server-side apply cannot be told to only create. If others have written to it, it was there first.
  const isOurs = managersOf(object).includes(creatorOf(receipt)) || managersOf(object).length <= 1;
  if (change.action !== "create" || !isOurs) return { outcome: "done" };
  return {
    outcome: "done",
    change: { ...change, uid: uidOf(object), ref: { ...change.ref, name: nameOf(object) } },
  };
}

export async function applyChange(
  user: HostUser,
  receipt: ReceiptId,
  { planned, change }: Proposal<PlannedObject, ObjectChange>,
  watch: ChangeWatch,
): Promise<Applied<ObjectChange>> {
  const api = new Api((command) => user.run(command), planned.client);
  try {
    const message = change.action === "evict" ? await awaitBudget(api, planned, watch) : undefined;
    if (message) return { outcome: "not-done", message };
  } catch (error) {
    if (watch.isStopped()) return { outcome: "not-done" };
    if (error instanceof TaskFailure) return { outcome: "not-done", message: error.message };
    throw error;
  }
  if (hasBackup(change) && !(await saveBackup(user, receipt, "planned", planned)))
    return { outcome: "not-done", message: "the host has no room for a backup of the object" };
  await noteReadersBefore(api, user, receipt, change);
  const manager = change.action === "create" ? creatorOf(receipt) : undefined;
  return conclude(
    user,
    receipt,
    change,
    await send(user, receipt, api, planned.ref, planned.write, manager),
    planned,
  );
}

export async function settleChange(user: HostUser, receipt: ReceiptId, change: ObjectChange) {
  return conclude(user, receipt, change, commandOutcome(receipt, await readReceipt(user, receipt)));
}

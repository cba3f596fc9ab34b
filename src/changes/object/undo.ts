import type { Dict } from "../../base/values/value.ts";
import { type Outcome, type ReceiptId, storeOf } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { ChangeWatch, Drift } from "../kind.ts";
import { firstFew } from "../path/inspect/report.ts";
import { type Api, ApiError, doingOf, ifRefused } from "./api.ts";
import { apiOf, findCreated, outcomeOf, send } from "./apply.ts";
import { backupName, loadBackup, saveBackup } from "./backup.ts";
import type { ObjectChange } from "./change.ts";
import { compareObject, editsSince, isSameObject, recreatable, restorerOf } from "./compare.ts";
import { isEqual, textAt } from "./json.ts";
import { differences, takeBack } from "./merge.ts";
import { contentOf, core, dict, isTerminating, type Ref, refTo, uidOf } from "./metadata.ts";
import { noteReadersSince } from "./readers.ts";
import {
  hasAdopted,
  holdsUpRollout,
  oldPodsOf,
  partitionOf,
  pendingRollout,
  podsOf,
  progressOf,
  restartPatch,
  whyNoRollout,
  whyOldPodsStay,
} from "./rollout.ts";
import { awaitObject, pendingDeletion } from "./wait.ts";
import { pinnedTo, type Write, writeCommand } from "./write.ts";

/** How long an undo waits for a deleted object to go. A pod's usual grace period is 30 seconds. */
const DELETION_SECONDS = 120;

const awaitDeletion = (api: Api, { ref }: ObjectChange, object: Dict, watch: ChangeWatch) =>
  awaitObject(api, refTo(ref, object), { ...watch, seconds: DELETION_SECONDS }, (now) =>
    pendingDeletion(now, uidOf(object)),
  );

/** The same as replacing `now` with `undone`. */
function asPatch(now: Dict, undone: Dict): Write {
  const keys = [...new Set([...now.keys(), ...undone.keys()])];
  const body = keys
    .filter((key) => !isEqual(now.get(key), undone.get(key)))
    .map((key) => dict({ op: undone.has(key) ? "add" : "remove", path: `/${key}`, value: undone.get(key) }));
  return pinnedTo(now, { method: "patch", type: "json", body });
}

async function undoWrite(
  api: Api,
  ref: Ref,
  now: Dict | undefined,
  undone: Dict | undefined,
): Promise<Write> {
  if (!now) return { method: "create", body: recreatable(contentOf(undone ?? new Map())) };
  if (!undone) {
    // Some kinds, such as a Job, would leave their pods behind by default.
    const propagationPolicy = (await hasAdopted(api, now)) ? "Orphan" : "Background";
    return pinnedTo(now, { method: "delete", body: dict({ propagationPolicy }) });
  }
  const body = uidOf(undone) === uidOf(now) ? undone : contentOf(undone);
  const write = pinnedTo(now, { method: "replace", body });
  // A role that allowed the change may allow only patches. Any other refusal is the real write's to report.
  const isForbidden = await api.preview(ref, write).then(
    () => false,
    (error: unknown) => {
      if (error instanceof ApiError) return error.reason === "Forbidden";
      throw error;
    },
  );
  return isForbidden ? asPatch(now, body) : write;
}

export async function undoChange(
  user: HostUser,
  receipt: ReceiptId,
  change: ObjectChange,
  drift: Drift,
  watch: ChangeWatch,
): Promise<Outcome & { saved?: string }> {
  if (change.action === "restart") return restartAgain(user, receipt, change, watch);
  const api = apiOf(user, change);
  const { as, now, undone } = await compareObject(
    api,
    user,
    change,
    receipt,
    await loadBackup(user, receipt),
  );
  if (as !== drift.as) return { outcome: "not-done" };
  const ending = change.action === "delete" && now && isTerminating(now) ? now : undefined;
  const message = ending && (await awaitDeletion(api, change, ending, watch));
  if (message) return { outcome: "not-done", message };

  const saves = as === "conflict" && now !== undefined;
  if (saves && !(await saveBackup(user, receipt, "conflict", { before: now })))
    return { outcome: "not-done", message: "the host has no room for a copy of what is there now" };
  await noteReadersSince(api, user, receipt, change);
  const ref = now ? refTo(change.ref, now) : change.ref;
  const write = await undoWrite(api, ref, ending ? undefined : now, undone);
  const manager = write.method === "create" ? restorerOf(change.uid) : undefined;
  const { outcome, message: said } = outcomeOf(
    await send(user, receipt, api, ref, write, manager),
    ref,
    write.method,
  );
  const saved = saves
    ? `${(await storeOf(user, receipt.run)).disk}/${backupName(receipt, "conflict")}`
    : undefined;
  return { outcome, message: said, saved };
}

/** The controller would replace these pods anyway, if they ever got ready. */
async function clearStuckPods(api: Api, workload: Dict): Promise<void> {
  if (textAt(workload, "kind") !== "StatefulSet" || progressOf(workload)?.isReady) return;
  for (const pod of (await podsOf(api, workload)).filter((one) => holdsUpRollout(workload, one))) {
    const ref = refTo(core("Pod"), pod);
    const write = pinnedTo(pod, { method: "delete", body: new Map() });
    await api.text(writeCommand(ref, write), doingOf(ref, write));
  }
}

/** A workload that was not ready before the run need not be now, but none of the run's pods may be left. */
async function awaitPods(
  api: Api,
  { ref, rollout }: ObjectChange,
  watch: ChangeWatch,
): Promise<string | undefined> {
  if (!rollout) return undefined;
  let kept: string | undefined;
  const pending = await awaitObject(api, ref, { ...watch, seconds: rollout.seconds }, async (now) => {
    if (!now) return "it is gone";
    // Only then is it known that the template which is back is one that works.
    if (rollout.wasReady)
      await clearStuckPods(api, now).catch(ifRefused(["Conflict", "NotFound", "Forbidden"], undefined));
    const obstacle = oldPodsOf(now) > (rollout.oldPods ?? 0) && whyOldPodsStay(now);
    kept = obstacle ? `it still has pods of the undone template, as ${obstacle}` : undefined;
    // Above a partition, the controller does replace them.
    if (kept && partitionOf(now)) return kept;
    return pendingRollout(api, now, watch.now(), rollout.wasReady ? "isReady" : "isUpdated");
  });
  return pending ?? kept;
}

/** Has a workload's pods read the restored configuration. */
export async function restartAgain(
  user: HostUser,
  receipt: ReceiptId,
  change: ObjectChange,
  watch: ChangeWatch,
): Promise<Outcome> {
  const api = apiOf(user, change);
  const now = await api.get(change.ref);
  if (!now || isTerminating(now)) return { outcome: "done", needless: true, message: "it has been deleted" };
  const obstacle = isSameObject(now, change.uid) ? whyNoRollout(now) : "it has been replaced since";
  // One that never restarts by itself is back once none of its pods is of the undone template.
  if (obstacle && change.action !== "restart" && isSameObject(now, change.uid)) {
    const kept = await awaitPods(api, change, watch);
    return kept ? { outcome: "failed", message: kept } : { outcome: "done" };
  }
  if (obstacle) return { outcome: "not-done", message: `its pods were not restarted: ${obstacle}` };
  const write = pinnedTo(now, { method: "patch", type: "merge", body: restartPatch(now, watch.now()) });
  const { outcome, message } = outcomeOf(
    await send(user, receipt, api, change.ref, write),
    change.ref,
    "restart",
  );
  const pending = outcome === "done" ? await awaitPods(api, change, watch) : undefined;
  return pending ? { outcome: "failed", message: pending } : { outcome, message };
}

/** Reads the object back, and waits for what the undo has set going. */
export async function verifyUndo(
  user: HostUser,
  receipt: ReceiptId,
  change: ObjectChange,
  watch: ChangeWatch,
): Promise<string | undefined> {
  if (change.action === "restart") return undefined;
  const api = apiOf(user, change);
  const { before, after } = await loadBackup(user, receipt);
  const now = await (before || change.uid ? api.get(change.ref) : findCreated(api, change.ref, receipt));
  if (!before)
    return now && (!change.uid || isSameObject(now, change.uid))
      ? awaitDeletion(api, change, now, watch)
      : undefined;
  if (!now) return "it is not there";
  const edits = after
    ? differences(takeBack(contentOf(before), contentOf(after), now).merged, now).map(({ field }) => field)
    : editsSince(recreatable(before), now);
  return edits.length > 0 ? `it has another ${firstFew(edits)}` : awaitPods(api, change, watch);
}

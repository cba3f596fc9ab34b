import type { Dict } from "../../base/values/value.ts";
import type { HostReader } from "../../host/reader.ts";
import type { ReceiptId } from "../../host/receipt.ts";
import type { Drift } from "../kind.ts";
import { firstFew } from "../path/inspect/report.ts";
import { type Api, objectIn } from "./api.ts";
import { findCreated } from "./apply.ts";
import type { Backup } from "./backup.ts";
import type { ObjectChange } from "./change.ts";
import { contentsOf } from "./contents.ts";
import { isEqual, textAt, without } from "./json.ts";
import { differences, takeBack } from "./merge.ts";
import { contentOf, isTerminating, keyOf, labelOf, managersOf, uidOf, whyNotRecreated } from "./metadata.ts";

/** In a dry run's overlay, for an object that would be deleted. Any other is there as JSON. */
export const GONE = "gone";

/** Marks an object that an undo has created again, so that it counts as the one that it stands for. */
export const restorerOf = (uid: string | undefined) => `runbook-restores-${uid}`;

export const isSameObject = (object: Dict, uid: string | undefined) =>
  uidOf(object) === uid || managersOf(object).includes(restorerOf(uid));

/** How an object stands, and how its undo would leave it. With no `undone`, that deletes it. */
export interface Comparison extends Pick<Drift, "as" | "differs"> {
  now?: Dict;
  undone?: Dict;
}

/** What others have changed of an object. Controllers add fields, but data only to a token's Secret. */
export function editsSince(then: Dict, now: Dict): string[] {
  const isToken = textAt(then, "type") === "kubernetes.io/service-account-token";
  return differences(contentOf(then), contentOf(now))
    .filter(({ field, from = null }) => from !== null || (/^(data|binaryData)\b/.test(field) && !isToken))
    .map(({ field }) => field);
}

/** A pod's ephemeral containers cannot be given when it is created. */
export const recreatable = (object: Dict) => without(object, ["spec", "ephemeralContainers"]);

function afterEdit({ ref, uid }: ObjectChange, before: Dict, after: Dict, now: Dict | undefined): Comparison {
  const isThere = now !== undefined && isSameObject(now, uid);
  const fate = `it has been ${now ? "replaced" : "deleted"} since`;
  if (!isThere && whyNotRecreated(ref, before)) return { as: "found", differs: fate, now };
  if (!now) return { as: "conflict", differs: fate, undone: before };
  const [from, to] = [contentOf(before), contentOf(after)];
  const { merged: undone, conflicts } = takeBack(from, to, now);
  if (isEqual(undone, now)) return { as: "found", now };
  if (isThere && conflicts.length === 0) return { as: "left", now, undone };
  return { as: "conflict", differs: isThere ? `${firstFew(conflicts)} changed since` : fate, now, undone };
}

function afterDeletion({ uid }: ObjectChange, before: Dict, now: Dict | undefined): Comparison {
  if (!now || isTerminating(now)) return { as: "left", now, undone: before };
  // The deletion may never have been made.
  if (isSameObject(now, uid)) return { as: "found", now };
  const edits = editsSince(recreatable(before), now);
  if (edits.length === 0) return { as: "found", differs: "it has been created again since", now };
  const differs = `it has been created again since, with another ${firstFew(edits)}`;
  return { as: "conflict", differs, now, undone: before };
}

/** `host` knows what a dry run has undone so far. */
export async function compareObject(
  api: Api,
  host: Pick<HostReader, "planned">,
  change: ObjectChange,
  receipt: ReceiptId,
  { before, after }: Backup,
): Promise<Comparison> {
  const { ref, uid } = change;
  const planned = host.planned(keyOf(ref));
  const marked = before || uid ? undefined : await findCreated(api, ref, receipt);
  const now = planned
    ? objectIn(planned)
    : (marked ?? (ref.name.endsWith("*") ? undefined : await api.get(ref)));
  if (before) return after ? afterEdit(change, before, after, now) : afterDeletion(change, before, now);

  if (!now || !after) return { as: "found" };
  if (uid && !isSameObject(now, uid))
    return { as: "found", differs: "another of that name has taken its place", now };
  if (!uid && !marked) return { as: "conflict", differs: "nothing shows that this run created it", now };
  if (isTerminating(now)) return { as: "left", now };
  // A dry run's answer differs from the real one, as in a Service's address.
  const edits = uid ? editsSince(after, now) : [];
  if (edits.length > 0) return { as: "conflict", differs: `${firstFew(edits)} changed since`, now };
  const contents = await contentsOf(api, ref, now, (key) => host.planned(key) === GONE);
  if (contents.length === 0) return { as: "left", now };
  return { as: "conflict", differs: `deleting it would also delete ${firstFew(contents.map(labelOf))}`, now };
}

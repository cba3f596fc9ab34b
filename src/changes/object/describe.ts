import { stringify } from "yaml";
import { hideCredentials } from "../../base/text/credentials.ts";
import { type Dict, Float, type Value } from "../../base/values/value.ts";
import { checksum } from "../../host/bytes.ts";
import type { Description, TaskOptions } from "../kind.ts";
import { hunks, reverseDiff } from "../path/hunks.ts";
import { firstFew } from "../path/inspect/report.ts";
import type { ObjectChange, PlannedObject } from "./change.ts";
import { at, countAt, isEqual, without, writeJson } from "./json.ts";
import { type Difference, differences } from "./merge.ts";
import {
  BEING_DELETED,
  contentOf,
  isCore,
  isTerminating,
  LAST_APPLIED,
  labelOf,
  type Ref,
  uidOf,
  whyNotRecreated,
} from "./metadata.ts";
import { oldPodsOf, progressOf } from "./rollout.ts";

/** Between the two versions as YAML, with no credential that can be told by its name. */
export function diffOf(before: Dict | undefined, after: Dict | undefined): string | undefined {
  const plain = (_: unknown, value: unknown) => (value instanceof Float ? value.value : value);
  const textOf = (object: Dict | undefined) => {
    // That annotation says it all a second time, on one line.
    const shown = object && without(contentOf(object), ["metadata", "annotations", LAST_APPLIED]);
    const options = { sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false };
    return Buffer.from(shown ? stringify(shown, plain, options) : "");
  };
  return hideCredentials(hunks(textOf(before), textOf(after)) ?? "") || undefined;
}

function sumsOf(changed: Difference[]): ObjectChange["sums"] {
  const sorted = changed.toSorted((a, b) => (a.field < b.field ? -1 : 1));
  const sum = (side: "from" | "to") =>
    checksum(Buffer.from(writeJson(sorted.map((one): Value => [one.field, one[side] ?? null]))));
  return { from: sum("from"), to: sum("to") };
}

const LONGEST_VALUE = 40;

function valuesOf([only, ...others]: Difference[]): ObjectChange["values"] {
  const [from = "", to = ""] = [only?.from, only?.to].map((one) =>
    one === undefined ? "unset" : writeJson(one),
  );
  return only && others.length === 0 && Math.max(from.length, to.length) <= LONGEST_VALUE
    ? { from, to }
    : undefined;
}

function rolloutOf(
  { action, before, after, seconds }: PlannedObject,
  fields: string[],
): ObjectChange["rollout"] {
  const progress = before && progressOf(before);
  if (!progress) return undefined;
  const hasNewTemplate = fields.some((field) => field.startsWith("spec.template."));
  if (action === "edit" && !hasNewTemplate && !fields.includes("spec.replicas")) return undefined;
  const [was = 1, is = 1] = [before, after].map((one) => countAt(one, "spec", "replicas"));
  const starts = was > 0 && (hasNewTemplate || is < was || !after);
  return { seconds, wasReady: progress.isReady, starts, oldPods: oldPodsOf(before) };
}

function whyEditStays(ref: Ref, before: Dict, after: Dict): string | undefined {
  const changes = (...path: string[]) => !isEqual(at(before, ...path), at(after, ...path));
  // Without its finalizers, such an object goes at once.
  if (isTerminating(before)) return BEING_DELETED;
  if (isCore(ref, "PersistentVolumeClaim") && changes("spec", "resources", "requests", "storage"))
    return "a volume cannot shrink";
  const freezes =
    isCore(ref, "ConfigMap", "Secret") && changes("immutable") && at(after, "immutable") === true;
  return freezes ? "it cannot be made mutable again" : undefined;
}

/** A StatefulSet may be set to delete the claims of the pods that go. */
function lossOf({ before, after, write }: PlannedObject): string | undefined {
  const [was = 1, is = 1] = [before, after].map((one) => countAt(one, "spec", "replicas"));
  const policy = at(after ?? before, "spec", "persistentVolumeClaimRetentionPolicy");
  const losesPods = after ? before && is < was : at(write.body, "propagationPolicy") !== "Orphan";
  return losesPods && at(policy, after ? "whenScaled" : "whenDeleted") === "Delete"
    ? "the volumes of its pods go too, and no undo brings their data back"
    : undefined;
}

function whyFinal({ action, ref, before, after }: PlannedObject): string | undefined {
  if (!before) return undefined;
  if (after) return whyEditStays(ref, before, after);
  return whyNotRecreated(ref, before) ?? (action === "evict" ? "nothing will make a new one" : undefined);
}

export function describeChange(planned: PlannedObject, task: TaskOptions): ObjectChange {
  const { kind, action, ref, before, after, caveat = lossOf(planned) } = planned;
  const changed =
    action === "edit" && before && after ? differences(contentOf(before), contentOf(after)) : [];
  const fields = changed.map(({ field }) => field);
  const isHidden = task.hiddenAs !== undefined || isCore(ref, "Secret");
  const final = whyFinal(planned);
  const diff = isHidden || (final && !after) || action === "restart" ? undefined : diffOf(before, after);
  // A checksum of a short secret can be tried out.
  const mayBeSecret = !diff || task.mask(diff).includes("‹");
  return {
    ...{ kind, action, ref, final, caveat },
    client: task.userWithoutSecrets().script(planned.client),
    uid: uidOf(before),
    fields: action === "edit" ? fields : undefined,
    diff: task.showsDiff ? diff : undefined,
    values: task.showsDiff && !mayBeSecret ? valuesOf(changed) : undefined,
    sums: action === "edit" && !mayBeSecret ? sumsOf(changed) : undefined,
    rollout: final ? undefined : rolloutOf(planned, fields),
  };
}

const WORDS: Record<ObjectChange["action"], { made?: string; undone?: string; undo?: string }> = {
  create: { made: "new", undone: "delete" },
  edit: {},
  delete: { made: "delete", undone: "create again", undo: "create it again, with a new UID" },
  evict: { made: "evict" },
  restart: {
    made: "restart its pods",
    undone: "restart its pods again",
    undo: "restart them again, once the rest is back",
  },
};

const editOf = (fields: string[] = [], from?: string, to?: string) =>
  firstFew(fields.length > 1 ? fields.filter((field) => !field.endsWith(LAST_APPLIED)) : fields) +
  (from === undefined ? "" : ` ${from} → ${to}`);

export function showChange({ action, ref, fields, values, diff, final, caveat }: ObjectChange): Description {
  const { made = editOf(fields, values?.from, values?.to), undo } = WORDS[action];
  const effects = [made, final, caveat].flatMap((one) => one || []);
  return { subject: labelOf(ref), effects, diff, undo: final ? undefined : undo };
}

export function showUndo({ action, ref, fields, values, diff }: ObjectChange): Description {
  const { undone = editOf(fields, values?.to, values?.from) } = WORDS[action];
  return { subject: labelOf(ref), effects: [undone], diff: diff && reverseDiff(diff) };
}

import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { unicodeEscape } from "../../../base/text/printable.ts";
import type { Dict } from "../../../base/values/value.ts";
import { definedBy } from "../../../changes/object/contents.ts";
import { at, textAt, without, writeJson } from "../../../changes/object/json.ts";
import {
  collectionOf,
  contentOf,
  core,
  isTerminating,
  LAST_APPLIED,
  type Ref,
  uidOf,
  withMetadata,
} from "../../../changes/object/metadata.ts";
import type { Write } from "../../../changes/object/write.ts";
import { type Cluster, type Kind, within } from "./cluster.ts";
import type { Planner } from "./planner.ts";
import { awaitGone, type WaitArgs } from "./waiting.ts";

export interface WriteArgs extends WaitArgs {
  state: "present" | "absent" | "patched";
  force: boolean;
  apply: boolean;
  server_side_apply?: { field_manager: string; force_conflicts: boolean };
  merge_type: string[];
}

export interface Item {
  ref: Ref;
  method?: string;
  object?: Dict;
  /** Of the object that is to go. */
  uid?: string;
}

const DEFINITIONS = collectionOf("apiextensions.k8s.io/v1", "CustomResourceDefinition");

/** The server's list of kinds lags behind a new definition, which the task itself may have brought. */
export async function kindOf(
  cluster: Cluster,
  definition: Dict,
  all: Dict[],
): Promise<Kind & { source?: Ref }> {
  const [apiVersion = "", name = ""] = [textAt(definition, "apiVersion"), textAt(definition, "kind")];
  for (const other of all.filter((one) => textAt(one, "kind") === DEFINITIONS.kind)) {
    const defined = definedBy(other, apiVersion.replace(/.*\//, ""));
    const source = { ...DEFINITIONS, name: textAt(other, "metadata", "name") ?? "" };
    if (defined.apiVersion === apiVersion && defined.kind === name) return { ...defined, source };
  }
  return cluster.kind(apiVersion, name);
}

function applyOf(body: Dict, { server_side_apply: side }: WriteArgs): Write & { body: Dict } {
  const serverSide = side && { manager: side.field_manager, force: side.force_conflicts };
  return { method: "apply", body, serverSide };
}

function editsOf(body: Dict, args: WriteArgs): [method: string, Write[]] {
  const { force, apply, merge_type } = args;
  if (apply) return ["apply", [applyOf(body, args)]];
  if (force) return ["replace", [{ method: "replace", body }]];
  const typeOf = (name: string) => {
    if (name === "merge") return name;
    if (name === "strategic-merge") return "strategic";
    throw new TaskFailure(
      `merge_type must be strategic-merge or merge, not ${name}; k8s_json_patch takes a JSON patch`,
    );
  };
  return ["update", merge_type.map((name) => ({ method: "patch", type: typeOf(name), body }))];
}

/** To the byte, or the next apply would change the annotation alone. */
function asKubectlRecords(body: Dict): string {
  return `${writeJson(withMetadata(body, { annotations: {} })).replace(/[<>&\u2028\u2029]/g, unicodeEscape)}\n`;
}

function creationOf(body: Dict, args: WriteArgs): Write & { body: Dict } {
  if (!args.apply) return { method: "create", body };
  if (args.server_side_apply) return applyOf(body, args);
  return {
    method: "create",
    body: withMetadata(body, { annotations: { [LAST_APPLIED]: asKubectlRecords(body) } }),
  };
}

/** Plans to create the object, or to bring it in line with its definition. */
export async function planPresent(
  cluster: Cluster,
  planner: Planner,
  definition: Dict,
  { source, ...kind }: Kind & { source?: Ref },
  args: WriteArgs,
): Promise<Item> {
  const [name, prefix] = ["name", "generateName"].map((key) => textAt(definition, "metadata", key));
  if (!name && !prefix) throw new TaskFailure(`a ${kind.kind} needs a name, as text`);
  const wanted = { ...within(kind, textAt(definition, "metadata", "namespace")), name: name ?? `${prefix}*` };
  const made = planner.made(wanted);
  const ref = made?.ref ?? wanted;
  // A definition that was read from a cluster still has that cluster's UID and version.
  const content: Dict = new Map([
    ...contentOf(definition),
    ["apiVersion", kind.apiVersion],
    ["kind", kind.kind],
  ]);
  const body = kind.isNamespaced ? content : without(content, ["metadata", "namespace"]);
  const [method, edits] = editsOf(body, args);
  const created = args.apply ? "apply" : "create";
  let before = ref.name.endsWith("*") ? undefined : await cluster.get(ref);
  // One that is being deleted will not stay. The task waits to create the next, unless it is there to free it.
  const freesIt = ["metadata", "spec"].some((key) => at(body, key, "finalizers") !== undefined);
  if (before && isTerminating(before) && args.state === "present" && !freesIt && !made) {
    await awaitGone(cluster, ref, uidOf(before), args);
    before = await cluster.get(ref);
  }
  if (made) return { ref, method: made.action === "create" ? created : method, object: before };
  if (before) return { ref, method, object: await planner.edit(ref, before, edits) };
  if (args.state === "patched") {
    cluster.api.warnings.add(`there is no ${ref.kind} ${ref.name} to patch, and none is created`);
    return { ref };
  }
  const isNew = (one: Ref) => cluster.isPlanned(one) || planner.creates(one);
  const home = ref.namespace === undefined ? undefined : { ...core("Namespace"), name: ref.namespace };
  const lacking = [home, source].find((one) => one && isNew(one));
  const unchecked = lacking && `its ${lacking.kind} is not there yet`;
  return { ref, method: created, object: await planner.create(ref, creationOf(body, args), unchecked) };
}

import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Dict } from "../../../base/values/value.ts";
import { textAt } from "../../../changes/object/json.ts";
import {
  BEING_DELETED,
  dict,
  isCore,
  isTerminating,
  labelOf,
  uidOf,
  versionOf,
} from "../../../changes/object/metadata.ts";
import { pendingDeletion } from "../../../changes/object/wait.ts";
import { type ArgsOf, flag, integer, oneOf, options, text, textList } from "../../fields.ts";
import { defineModule, type Plan } from "../../module.ts";
import { clusterFields } from "./client.ts";
import { type Cluster, type Kind, labelSelectors, withCluster, within } from "./cluster.ts";
import { checkSources, definitionFields, definitionsOf } from "./definitions.ts";
import { Planner } from "./planner.ts";
import { type Item, kindOf, planPresent } from "./present.ts";
import { planOf } from "./result.ts";
import { selected } from "./selection.ts";
import { awaitGone, awaitReady, waitFields } from "./waiting.ts";

const fields = {
  state: oneOf(["present", "absent", "patched"], "`patched` changes an object only if it is there.").default(
    "present",
  ),
  ...definitionFields,
  generate_name: text("The start of a name that the server finishes.").optional(),
  merge_type: textList("The types of patch to try.").default(["strategic-merge", "merge"]),
  force: flag("Replace the object, and do not patch it.").default(false),
  apply: flag("As `kubectl apply`: also remove the fields that the last apply had.").default(false),
  server_side_apply: options("With `apply`: `field_manager` and `force_conflicts`.", {
    field_manager: text(""),
    force_conflicts: flag("").default(false),
  }).optional(),
  validate: options("With `fail_on_error`, a field that the server does not know fails the task.", {
    fail_on_error: flag("").default(false),
    strict: flag("").optional(),
    version: text("").optional(),
  }).optional(),
  label_selectors: labelSelectors,
  delete_all: flag("With `absent` and no name: every object of the kind.").alias("all").default(false),
  match_uid: flag(
    "With `absent`: pass over an object that has not the `metadata.uid` of its definition.",
  ).default(false),
  delete_options: options(
    "`gracePeriodSeconds`, `propagationPolicy`, and `preconditions` on `uid` and `resourceVersion`.",
    {
      gracePeriodSeconds: integer("").optional(),
      propagationPolicy: oneOf(["Foreground", "Background", "Orphan"], "").optional(),
      preconditions: options("", {
        uid: text("").optional(),
        resourceVersion: text("").optional(),
      }).optional(),
    },
  ).optional(),
  ...waitFields,
  ...clusterFields,
};

type Args = ArgsOf<typeof fields>;

async function planAbsent(
  cluster: Cluster,
  planner: Planner,
  definition: Dict,
  kind: Kind,
  args: Args,
): Promise<Item[]> {
  const of = within(kind, textAt(definition, "metadata", "namespace"));
  const name = textAt(definition, "metadata", "name");
  if (name === undefined && args.label_selectors.join("").trim() === "" && !args.delete_all)
    throw new TaskFailure(`say which ${kind.kind} is to go: give name, label_selectors or delete_all`);
  const pinned = args.match_uid ? uidOf(definition) : undefined;
  if (args.match_uid && !pinned) throw new TaskFailure("match_uid needs a definition with metadata.uid");
  const targets =
    name === undefined
      ? await selected(cluster, planner, of, args.label_selectors)
      : [{ ref: { ...of, name }, object: await cluster.get({ ...of, name }) }];
  const { preconditions: { uid, resourceVersion } = {}, ...how } = args.delete_options ?? {};
  const items: Item[] = [];
  for (const { ref, object } of targets) {
    const [first] = planner.recordsOf(ref);
    items.push({ ref, method: "delete", uid: pinned ?? first?.uid ?? uidOf(object) });
    if (!object || planner.made(ref) || (pinned && pinned !== uidOf(object))) continue;
    if (
      (uid ?? uidOf(object)) !== uidOf(object) ||
      (resourceVersion ?? versionOf(object)) !== versionOf(object)
    )
      throw new TaskFailure(`${labelOf(ref)} does not meet the preconditions of delete_options`);
    await planner.remove(ref, object, "delete", dict(how));
    if (!planner.touches(ref) && isTerminating(object) && !args.wait)
      cluster.api.warnings.add(
        `${labelOf(ref)} is being deleted, but ${pendingDeletion(object, uidOf(object))}`,
      );
  }
  return items;
}

async function planAll(cluster: Cluster, args: Args): Promise<Plan> {
  const definitions = await definitionsOf(args, cluster.context);
  const hasName = definitions.some((one) => textAt(one, "metadata", "name") !== undefined);
  if (args.label_selectors.length > 0 && (args.state !== "absent" || hasName))
    throw new TaskFailure("label_selectors only choose what is absent, in place of a name");
  const planner = new Planner(cluster, args.wait_timeout);
  const items: Item[] = [];
  for (const definition of definitions) {
    const { source, ...kind } = await kindOf(cluster, definition, definitions);
    if (args.state === "absent")
      for (const item of await planAbsent(cluster, planner, definition, kind, args)) items.push(item);
    else items.push(await planPresent(cluster, planner, definition, { ...kind, source }, args));
  }
  const unknown = [...cluster.api.warnings].filter((text) => /^(unknown|duplicate) field/.test(text));
  // Beside a Secret, the warning would be hidden with the result.
  const isStrict = args.validate?.fail_on_error || items.some(({ ref }) => isCore(ref, "Secret"));
  if (isStrict && unknown.length > 0) throw new TaskFailure(unknown.join("; "));

  const began = cluster.context.watch.now();
  for (const item of args.wait && planner.changes.length === 0 ? items : []) {
    if (item.method === "delete") await awaitGone(cluster, item.ref, item.uid, args);
    else if (item.method && planner.made(item.ref)?.final !== BEING_DELETED)
      item.object = await awaitReady(cluster, item.ref, args);
  }
  const duration = args.wait ? Math.round(cluster.context.watch.now() - began) : undefined;
  const results = items.map(({ ref, method, object }) => ({
    changed: planner.touches(ref),
    method,
    result: object ?? {},
  }));
  const [only] = results;
  const result =
    definitions.length > 1
      ? { result: { results } }
      : { method: args.state === "absent" ? "delete" : only?.method, result: only?.result ?? {} };
  return planOf(
    cluster,
    { ...result, duration },
    items.flatMap(({ object }) => object ?? []),
    planner.changes,
  );
}

export const k8s = defineModule({
  name: "k8s",
  summary: "Creates, changes or deletes Kubernetes objects.",
  notes: `See [Kubernetes objects](kubernetes.md) for the preview and the undo. Returns \`method\` and the object as \
\`result\`; for several definitions, \`result.results\` has those two for each.`,
  example:
    "k8s:\n  kind: ConfigMap\n  namespace: services\n  name: queue\n  definition: { data: { workers: '8' } }",
  fields,
  effect: "changes",
  readsBack: true,
  check: (given) =>
    given.has("server_side_apply") && !given.has("apply")
      ? "server_side_apply needs apply: true"
      : checkSources(given),
  inspect: (args, context) => withCluster(args, context, (cluster) => planAll(cluster, args)),
  plan: (_, plan) => plan,
});

import { field } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "./client.ts";
import { nameFields, withCluster, within } from "./cluster.ts";
import { Planner } from "./planner.ts";
import { planOf } from "./result.ts";
import { awaitReady, waitFields } from "./waiting.ts";

export const k8sJsonPatch = defineModule({
  name: "k8s_json_patch",
  summary: "Changes a Kubernetes object with a JSON patch.",
  notes: "Returns the object as `result`. The undo is that of `k8s`.",
  example: `k8s_json_patch:
  api_version: apps/v1
  kind: Deployment
  namespace: services
  name: queue
  patch: [{ op: remove, path: /spec/template/spec/affinity }]`,
  fields: {
    ...nameFields,
    patch: field("list", "The operations, each with `op` and `path`.", "a list of mappings", (value) =>
      Array.isArray(value) && value.every((one) => one instanceof Map) ? value : undefined,
    ),
    ...waitFields,
    ...clusterFields,
  },
  effect: "changes",
  readsBack: true,
  inspect: (args, context) =>
    withCluster(args, context, async (cluster) => {
      const ref = {
        ...within(await cluster.kind(args.api_version, args.kind), args.namespace),
        name: args.name,
      };
      const planner = new Planner(cluster, args.wait_timeout);
      // Without its last finalizer, an object that was being deleted is gone.
      const before = planner.made(ref) ? await cluster.get(ref) : await cluster.existing(ref);
      if (!before) return planOf(cluster, { result: {} }, []);
      const after = await planner.edit(ref, before, [{ method: "patch", type: "json", body: args.patch }]);
      const result = args.wait && planner.changes.length === 0 ? await awaitReady(cluster, ref, args) : after;
      return planOf(cluster, { result }, [result], planner.changes);
    }),
  plan: (_, plan) => plan,
});

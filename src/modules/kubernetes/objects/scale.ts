import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { countAt, textAt } from "../../../changes/object/json.ts";
import { dict, labelOf, versionOf } from "../../../changes/object/metadata.ts";
import { duration, flag, integer, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "./client.ts";
import { labelSelectors, withCluster, within } from "./cluster.ts";
import { checkSources, definitionFields, definitionsOf } from "./definitions.ts";
import { waitFields } from "./waiting.ts";
import { planWorkloads } from "./workloads.ts";

export const k8sScale = defineModule({
  name: "k8s_scale",
  summary: "Sets how many pods a Kubernetes workload has.",
  notes:
    "It sets `spec.replicas`, or a Job's `spec.parallelism`. Returns the object as `result`, or several as `results`.",
  example:
    "k8s_scale: { api_version: apps/v1, kind: Deployment, namespace: services, name: queue, replicas: 0 }",
  fields: {
    replicas: integer("How many."),
    ...definitionFields,
    label_selectors: labelSelectors,
    current_replicas: integer("Change only a workload that has this many.").optional(),
    resource_version: text("Change only a workload of this version.").optional(),
    wait: flag("Wait until that many are ready, and the others have ended.").default(true),
    wait_timeout: duration("How long to wait.").default(20),
    wait_sleep: waitFields.wait_sleep,
    ...clusterFields,
  },
  effect: "changes",
  readsBack: true,
  check: checkSources,
  inspect: (args, context) =>
    withCluster(args, context, async (cluster) => {
      const [definition, ...others] = await definitionsOf(args, context);
      if (others.length > 0)
        cluster.api.warnings.add("of the objects that are given, only the first is scaled");
      const kind = await cluster.kind(
        textAt(definition, "apiVersion") ?? "",
        textAt(definition, "kind") ?? "",
      );
      const of = within(kind, textAt(definition, "metadata", "namespace"));
      const field = kind.kind === "Job" ? "parallelism" : "replicas";
      const name = textAt(definition, "metadata", "name");
      return planWorkloads(cluster, of, { ...args, name }, async (planner, ref, workload) => {
        const [count, version] = [countAt(workload, "spec", field), versionOf(workload)];
        if (count === undefined) throw new TaskFailure(`${labelOf(ref)} has no spec.${field}`);
        if (count === args.replicas) return workload;
        if ((args.current_replicas ?? count) !== count || (args.resource_version ?? version) !== version) {
          cluster.api.warnings.add(
            `${labelOf(ref)} is not scaled: it has ${count} ${field}, in version ${version}`,
          );
          return workload;
        }
        const body = dict({ spec: { [field]: args.replicas } });
        return planner.edit(ref, workload, [{ method: "patch", type: "merge", body }]);
      });
    }),
  plan: (_, plan) => plan,
});

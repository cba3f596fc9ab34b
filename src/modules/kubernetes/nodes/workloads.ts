import type { Dict } from "../../../base/values/value.ts";
import { countAt } from "../../../changes/object/json.ts";
import { collectionOf, labelOf, refTo } from "../../../changes/object/metadata.ts";
import { mapping } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "../objects/client.ts";
import { withCluster } from "../objects/cluster.ts";

const KINDS = ["Deployment", "StatefulSet", "DaemonSet"].map((kind) => collectionOf("apps/v1", kind));

function lacking(workload: Dict): number {
  const wanted =
    countAt(workload, "spec", "replicas") ?? countAt(workload, "status", "desiredNumberScheduled");
  const ready = countAt(workload, "status", "readyReplicas") ?? countAt(workload, "status", "numberReady");
  return (wanted ?? 0) - (ready ?? 0);
}

export const k8sWorkloads = defineModule({
  name: "k8s_workloads",
  summary: "Names the Deployments, StatefulSets and DaemonSets of a cluster that lack ready pods.",
  notes:
    "Returns `lacking`, which maps each, as in `Deployment services/queue`, to the number of pods that it lacks.",
  example: "k8s_workloads:\nregister: workloads",
  fields: {
    before: mapping(
      "An earlier `lacking`. The task then fails if a workload lacks more pods than it did.",
    ).optional(),
    ...clusterFields,
  },
  effect: "reads",
  inspect: (args, context) =>
    withCluster(args, context, async ({ api }) => {
      const found: Record<string, number> = {};
      for (const of of KINDS)
        for (const workload of await api.list(of))
          if (lacking(workload) > 0) found[labelOf(refTo(of, workload))] = lacking(workload);
      return found;
    }),
  plan({ before }, found) {
    const worse = Object.keys(found).filter(
      (name) => before && (found[name] ?? 0) > (countAt(before, name) ?? 0),
    );
    const failure = worse.length > 0 && {
      failed: true,
      msg: `these lack pods that they had: ${worse.join(", ")}`,
    };
    return { result: { lacking: found, ...failure } };
  },
});

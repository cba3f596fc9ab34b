import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { labelOf } from "../../../changes/object/metadata.ts";
import { progressOf, restartPatch, whyNoRollout } from "../../../changes/object/rollout.ts";
import { duration, flag, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "./client.ts";
import { labelSelectors, withCluster, within } from "./cluster.ts";
import { waitFields } from "./waiting.ts";
import { planWorkloads } from "./workloads.ts";

export const k8sRestart = defineModule({
  name: "k8s_restart",
  summary:
    "Replaces the pods of a Kubernetes workload, as `kubectl rollout restart` does, and waits for them.",
  notes: `It shows how many pods are ready, and if time runs out, the events of those that are not. A rollback restarts \
the workload again once the rest is back, so that its pods read the restored configuration. Returns the object as \
\`result\`, or several as \`results\`.`,
  example: "k8s_restart: { namespace: services, name: queue }",
  fields: {
    kind: text("`Deployment`, `StatefulSet` or `DaemonSet`.").default("Deployment"),
    name: text("The workload's name.").optional(),
    namespace: text("Its namespace."),
    label_selectors: labelSelectors,
    wait: flag("Wait until all new pods are ready, and the old ones have ended.").default(true),
    wait_timeout: duration("How long to wait, in a rollback too.").default(300),
    wait_sleep: waitFields.wait_sleep,
    ...clusterFields,
  },
  effect: "changes",
  reloads: () => true,
  readsBack: true,
  inspect: (args, context) =>
    withCluster(args, context, async (cluster) => {
      const of = within(await cluster.kind("apps/v1", args.kind), args.namespace);
      return planWorkloads(cluster, of, args, (planner, ref, workload) => {
        const obstacle = progressOf(workload) ? whyNoRollout(workload) : "it has no pods";
        if (obstacle) throw new TaskFailure(`${labelOf(ref)} cannot be restarted: ${obstacle}`);
        const body = restartPatch(workload, context.watch.now());
        return planner.edit(ref, workload, [{ method: "patch", type: "merge", body }], "restart");
      });
    }),
  plan: (_, plan) => plan,
});

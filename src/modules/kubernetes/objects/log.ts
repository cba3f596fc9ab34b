import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { credentialsInLine } from "../../../base/text/credentials.ts";
import type { Dict } from "../../../base/values/value.ts";
import { withQuery } from "../../../changes/object/api.ts";
import { listAt, textAt } from "../../../changes/object/json.ts";
import { core, isTerminating, labelOf, pathOf, refTo } from "../../../changes/object/metadata.ts";
import { podsOf } from "../../../changes/object/rollout.ts";
import { flag, integer, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "./client.ts";
import { labelSelectors, nameFields, withCluster, within } from "./cluster.ts";

/** After a restart, an old pod's log would answer for the new configuration. */
const rankOf = (pod: Dict) => `${isTerminating(pod) ? 0 : 1} ${textAt(pod, "metadata", "creationTimestamp")}`;

export const k8sLog = defineModule({
  name: "k8s_log",
  summary: "Reads the log of a pod.",
  notes:
    "Of a workload's pods, or those with the labels, it reads the newest. Returns `log`, `log_lines` and `pod`.",
  example:
    "k8s_log: { api_version: apps/v1, kind: Deployment, namespace: services, name: queue, tail_lines: 100 }\nregister: queue",
  fields: {
    ...nameFields,
    kind: text("`Pod`, or a kind that selects pods.").default("Pod"),
    name: nameFields.name.optional(),
    label_selectors: labelSelectors,
    container: text("Needed if the pod has several.").optional(),
    all_containers: flag("All of them, one after the other.").default(false),
    previous: flag("The log of the container's last run.").default(false),
    since_seconds: integer("Only lines that are this new.").optional(),
    tail_lines: integer("Only this many, from the end.").optional(),
    ...clusterFields,
  },
  effect: "reads",
  check: (given) =>
    given.has("name") === given.has("label_selectors") ? "give either name or label_selectors" : undefined,
  inspect: (args, context) =>
    withCluster(args, context, async (cluster) => {
      const { api } = cluster;
      const { name, previous, since_seconds, tail_lines } = args;
      const of = within(await cluster.kind(args.api_version, args.kind), args.namespace);
      const labelSelector = args.label_selectors.join(",");
      if (!name && labelSelector.trim() === "") throw new TaskFailure("give either name or label_selectors");
      const pods = name
        ? await podsOf(api, await cluster.existing({ ...of, name }))
        : await api.list(core("Pod", of.namespace), { labelSelector });
      const [pod] = pods.sort((a, b) => rankOf(b).localeCompare(rankOf(a)));
      if (!pod)
        throw new TaskFailure(
          name ? `${labelOf({ ...of, name })} has no pod` : `no pod has the labels ${labelSelector}`,
        );
      const ref = refTo(core("Pod"), pod);
      const query = {
        previous: previous ? "true" : undefined,
        sinceSeconds: since_seconds?.toString(),
        tailLines: tail_lines?.toString(),
      };
      const all = listAt(pod, "spec", "containers").map((one) => textAt(one, "name"));
      let log = "";
      for (const container of args.all_containers ? all : [args.container]) {
        const path = withQuery(`${pathOf(ref)}/log`, { ...query, container });
        log += await api.text(sh`kube get --raw ${path}`, `read the log of ${labelOf(ref)}`);
      }
      return { log, pod: ref.name };
    }),
  plan: (_, { log, pod }) => ({
    result: { log, log_lines: log.split("\n"), pod },
    credentials: log.split("\n").flatMap(credentialsInLine),
  }),
});

import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { formatDuration } from "../../../base/text/duration.ts";
import type { Dict } from "../../../base/values/value.ts";
import { labelOf, type Ref, refTo } from "../../../changes/object/metadata.ts";
import { explainWait, poll } from "../../../changes/object/wait.ts";
import { flag, textList } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "./client.ts";
import { labelSelectors, nameFields, withCluster } from "./cluster.ts";
import { planOf } from "./result.ts";
import { pendingReady, waitFields } from "./waiting.ts";

export const k8sInfo = defineModule({
  name: "k8s_info",
  summary: "Reads Kubernetes objects.",
  notes: `Returns the list \`resources\`. Without \`namespace\`, it looks in all of them. If the cluster has no such \
kind, it says so, the list is empty and \`api_found\` is false.`,
  example: "k8s_info: { kind: Pod, namespace: services, label_selectors: [app=queue] }\nregister: pods",
  fields: {
    ...nameFields,
    name: nameFields.name.optional(),
    label_selectors: labelSelectors,
    field_selectors: textList("Conditions on fields, such as `status.phase=Running`.").default([]),
    ...waitFields,
    wait: flag("Wait until there is an object, and each is ready.").default(false),
    ...clusterFields,
  },
  effect: "reads",
  inspect: (args, context) =>
    withCluster(args, context, async (cluster) => {
      const { api_version, name, namespace } = args;
      const kind = await cluster.findKind(api_version, args.kind);
      if (!kind) {
        const msg = await cluster.noSuchKind(api_version, args.kind);
        if (args.wait) throw new TaskFailure(msg);
        cluster.api.warnings.add(msg);
        return planOf(cluster, { resources: [], api_found: false, msg }, []);
      }
      const of = { ...kind, namespace: (kind.isNamespaced && namespace) || undefined };
      const [labelSelector, fields] = [args.label_selectors.join(","), args.field_selectors];
      // A role may allow reading one object, and not listing its kind.
      const isOne = name && (of.namespace || !kind.isNamespaced) && !labelSelector && fields.length === 0;
      const fieldSelector = [...fields, ...(name ? [`metadata.name=${name}`] : [])].join(",");
      let resources: Dict[] = [];
      let unready: { ref: Ref; reason: string } | undefined;
      const read = async () => {
        resources = isOne
          ? [(await cluster.api.get({ ...of, name })) ?? []].flat()
          : await cluster.api.list(of, { labelSelector, fieldSelector });
      };
      // Each look reads them all anew: a pod that is ending has a successor with another name.
      const look = async () => {
        unready = undefined;
        await read();
        for (const object of resources) {
          const ref = refTo(kind, object);
          const reason = await pendingReady(cluster, ref, object, args);
          unready = reason ? { ref, reason } : undefined;
          if (reason) return `${labelOf(ref)}: ${reason}`;
        }
        return resources.length > 0 ? undefined : `there is no such ${kind.kind}`;
      };
      const pending = await (args.wait
        ? poll(cluster.patience(args.wait_timeout, args.wait_sleep), look)
        : read());
      if (pending)
        throw new TaskFailure(
          unready
            ? await explainWait(cluster.api, unready.ref, args.wait_timeout, unready.reason)
            : `after ${formatDuration(args.wait_timeout)}, ${pending}`,
        );
      return planOf(cluster, { resources, api_found: true }, resources);
    }),
  plan: (_, plan) => plan,
});

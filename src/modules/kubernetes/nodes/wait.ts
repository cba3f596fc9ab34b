import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { formatDuration } from "../../../base/text/duration.ts";
import { type Api, ApiError } from "../../../changes/object/api.ts";
import { textAt } from "../../../changes/object/json.ts";
import { collectionOf, core, pathOf } from "../../../changes/object/metadata.ts";
import { poll } from "../../../changes/object/wait.ts";
import { duration, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "../objects/client.ts";
import { withCluster } from "../objects/cluster.ts";
import { parseNode } from "./node.ts";

const LEASES = collectionOf("coordination.k8s.io/v1", "Lease", "kube-node-lease");

async function whyUnfit(api: Api, name: string, boot: string): Promise<string | undefined> {
  const ref = { ...core("Node"), name };
  const object = await api.get(ref);
  if (!object) return "there is no such node";
  const node = parseNode(object);
  if (!node.ready) return `it is not Ready: ${node.why}`;
  if (boot && node.boot_id !== boot) return "its status is from an earlier boot";
  await api.text(sh`kube get --raw ${`${pathOf(ref)}/proxy/healthz`}`, "reach its kubelet");
  return undefined;
}

export const k8sNodeWait = defineModule({
  name: "k8s_node_wait",
  summary: "Waits until a Kubernetes node is Ready, and its kubelet is seen to live.",
  notes: `A node stays Ready for most of a minute after its kubelet has died. So its kubelet must also answer a request \
through the API server at every look, and renew its Lease meanwhile.`,
  example: "k8s_node_wait: { name: ncn-w002, steady: 30s }",
  fields: {
    name: text("The node."),
    boot_id: text("The kernel's boot ID that it must report.").default(""),
    steady: duration("How long it must stay so.").default(0),
    wait_timeout: duration("How long it may take to become so.").default(120),
    ...clusterFields,
  },
  effect: "reads",
  inspect: (args, context) =>
    withCluster(args, context, async (cluster) => {
      const { name, steady, wait_timeout } = args;
      const { api } = cluster;
      const { now } = context.watch;
      let good: { since: number; heartbeat?: string } | undefined;
      const look = async () => {
        const before = good;
        good = undefined;
        const reason = await whyUnfit(api, name, args.boot_id);
        if (reason) return reason;
        const heartbeat = textAt(await api.get({ ...LEASES, name }), "spec", "renewTime");
        good = before ?? { since: now(), heartbeat };
        if (heartbeat === good.heartbeat) return "its kubelet has not renewed its Lease";
        return now() - good.since < steady ? `it must stay Ready for ${formatDuration(steady)}` : undefined;
      };
      // An API server that is starting refuses even its administrator for a moment.
      const lookOn = () =>
        look().catch((error: unknown) => {
          if (error instanceof ApiError) return error.message;
          throw error;
        });
      let reason = await poll(cluster.patience(wait_timeout, 2), lookOn);
      // One that came up late is given the time to prove itself: a Lease is renewed every 10 seconds.
      if (reason && good) reason = await poll(cluster.patience(steady + 20, 2), lookOn);
      if (reason) throw new TaskFailure(`${name}, after ${formatDuration(wait_timeout)}: ${reason}`);
    }),
  plan: () => ({ result: {} }),
});

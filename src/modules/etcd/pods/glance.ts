import * as z from "zod";
import { sh } from "../../../base/shell.ts";
import { ApiError } from "../../../changes/object/api.ts";
import { duration } from "../../fields.ts";
import {
  ANSWER_SECONDS,
  apiOf,
  kubectlFields,
  type Pod,
  pathOfPod,
  runningOf,
} from "../../kubernetes/pods/pod.ts";
import { sweep } from "../../kubernetes/pods/sweep.ts";
import { defineModule } from "../../module.ts";
import { parseAnswer, withFunctions } from "../etcdctl.ts";
import { bareStatus } from "../members.ts";
import { findPodClusters, type PodCluster } from "./find.ts";

const statusesSchema = z.array(z.object({ Endpoint: z.string(), Status: bareStatus }));

const urlOf = ({ address }: Pod) => `http://${address}:2379`;

function statusesOf({ name }: PodCluster, lines: string[]) {
  const line = lines.find((one) => one.startsWith(`${name} `)) ?? "";
  return parseAnswer(statusesSchema, line.slice(name.length)) ?? [];
}

/** `lines` are what `glance` of etcdctl.sh printed. */
export function summaryOf(cluster: PodCluster, lines: string[]) {
  const statuses = statusesOf(cluster, lines);
  const doubtful = statuses
    .filter(({ Status: { errors = [], dbSize } }) => {
      const { quota = 0 } = cluster;
      return errors.some((error) => error.includes("alarm")) || (quota >= 0 && dbSize >= quota);
    })
    .map(({ Endpoint }) => Endpoint);
  const isDoubtful = (pod: Pod) => doubtful.includes(urlOf(pod));
  return {
    name: cluster.name,
    clear: doubtful.length === 0 && statuses.some(({ Status }) => (Status.leader ?? "0") !== "0"),
    pods: runningOf(cluster.pods)
      .toSorted((one, other) => +isDoubtful(other) - +isDoubtful(one))
      .map(pathOfPod),
    down: cluster.pods.flatMap(({ name, down }) => (down ? `${name} ${down}` : [])),
  };
}

export const etcdPods = defineModule({
  name: "etcd_pods",
  summary: "Finds the etcd clusters that run in pods, and takes a quick look at each.",
  notes: `It finds the pods of StatefulSets and of etcd-operator that have a container or an image named \`etcd\`. One \
of them asks all the others for their status, so a healthy site costs two lists and one \`kubectl exec\`.

Returns \`clusters\`, each with \`name\`, \`pods\` (those that run, as the other etcd modules take them for \`pod\`), \`down\` (a \
sentence for each other pod) and \`clear\`. That is true if it has a leader, no alarm and no database at its quota. \
If it is false, ask \`etcd_status\` in the first pod: a cluster with TLS, or whose quota is not in its pods' spec, is \
never clear. If the API does not list the pods, \`unlisted\` says why, and is otherwise none.`,
  example: "- etcd_pods:\n  register: services",
  fields: {
    timeout: duration("How long the API, or a pod, has to answer.").default(ANSWER_SECONDS),
    ...kubectlFields,
  },
  effect: "reads",
  async inspect(args, { host }) {
    const api = await apiOf(host, args, args.timeout);
    const found = await findPodClusters(api).catch((error: unknown) => {
      if (error instanceof ApiError) return error.message;
      throw error;
    });
    if (typeof found === "string") return { clusters: [], unlisted: found };
    const plain = found.filter(({ quota, pods }) => quota !== undefined && runningOf(pods).length > 0);
    const glance = ({ name, pods }: PodCluster) =>
      sh`glance ${name} ${runningOf(pods).map(urlOf).join(",")} 2\n`;
    const heard = await sweep(api, plain, {
      script: (some) => withFunctions(sh`${some.map(glance)}`),
      isAnswered: (cluster, lines) => statusesOf(cluster, lines).length === runningOf(cluster.pods).length,
    });
    const clusters = found.map((cluster) => summaryOf(cluster, heard.get(cluster)?.lines ?? []));
    return { clusters, unlisted: null };
  },
  plan: (_, result) => ({ result }),
});

import type { Table } from "../../base/display.ts";
import { formatBytes } from "../../base/limits.ts";
import { text } from "../fields.ts";
import { apiOf } from "../kubernetes/pods/pod.ts";
import { defineModule } from "../module.ts";
import type { Cluster } from "./judge.ts";
import { withoutRefused } from "./measure.ts";
import { pathOfCluster, surveyClusters, surveyFields } from "./survey.ts";

function tableOf(clusters: Cluster[]): Table {
  return {
    columns: ["member", "role", "state", "timeline", "streams", "lag"],
    rows: clusters.flatMap(({ namespace, members }) =>
      members.map(({ name, role, state, timeline, streaming, lag }) => [
        `${namespace}/${name}`,
        role,
        state,
        timeline ?? "-",
        role === "replica" ? (streaming ? "yes" : "no") : "-",
        lag === null ? "-" : formatBytes(lag),
      ]),
    ),
  };
}

const stuckIn = ({ namespace, name: cluster, leader, obstacle, members }: Cluster) =>
  members
    .filter(({ stuck }) => stuck && obstacle === null)
    .map(({ name, trouble }) => ({ namespace, cluster, leader, name, trouble }));

function sentenceOf(cluster: Cluster): string {
  const { troubles, obstacle, leader, members } = cluster;
  const isHeldUp = leader !== null && obstacle !== null && members.some(({ stuck }) => stuck);
  return `${pathOfCluster(cluster)}: ${troubles.join("; ")}${isHeldUp ? `. No replica can be rebuilt, since ${obstacle}` : ""}.`;
}

export const patroniStatus = defineModule({
  name: "patroni_status",
  summary: "Asks every member of the Patroni clusters in Kubernetes for its role, its leader and its lag.",
  notes: `It finds the pods labelled \`application=spilo\`, as those of Zalando's Postgres operator are, and asks their \
REST API with the \`curl\` of one of them. So a healthy site costs one list and one \`kubectl exec\`, however many \
clusters it has. A cluster is healthy if every pod answers, all name one leader that runs, and each replica streams \
and has replayed all but \`max_lag\`. It does not know how many pods a cluster should have. If the pods cannot be \
listed, the task fails.

Returns \`present\`, \`healthy\` (every cluster is), \`troubles\` (a sentence for each that is not), \`stuck\` (the replicas \
that \`patroni_reinit\` is for, each with \`namespace\`, \`cluster\`, \`leader\`, \`name\` and \`trouble\`) and \`clusters\`. Each has \
\`namespace\`, \`name\`, \`leader\`, \`healthy\`, \`paused\`, \`troubles\`, \`obstacle\` (why none of it may be rebuilt) and \`members\`, with \
\`name\`, \`uid\`, \`node\`, \`role\`, \`state\`, \`timeline\`, \`streaming\`, \`healthy\`, \`trouble\`, \`stuck\` and, in bytes, \`position\` and \
\`lag\`. For a gate that only reads \`healthy\`, \`observe: 0\` saves the second look, and the checks of \
\`patroni_reinit\` on each stuck replica.`,
  example: "patroni_status: { observe: 0 }\nregister: postgres\nuntil: postgres.healthy",
  fields: {
    namespace: text("By default, all of them.").optional(),
    cluster: text("The name of one cluster. By default, all of them.").optional(),
    ...surveyFields,
  },
  effect: "reads",
  async inspect(args, context) {
    const api = await apiOf(context.host, args, args.timeout);
    const clusters: Cluster[] = [];
    for (const surveyed of await surveyClusters(api, args, context))
      clusters.push(
        args.observe === 0 ? surveyed.cluster : await withoutRefused(context.host, api, surveyed),
      );
    return clusters;
  },
  plan(_, clusters) {
    const ailing = clusters.filter(({ healthy }) => !healthy);
    return {
      result: {
        present: clusters.length > 0,
        healthy: ailing.length === 0,
        troubles: ailing.map(sentenceOf),
        stuck: ailing.flatMap(stuckIn),
        clusters,
      },
      display: ailing.length > 0 ? { table: tableOf(ailing) } : undefined,
    };
  },
});

import { groupBy } from "../../base/group.ts";
import { sh } from "../../base/shell.ts";
import type { Api } from "../../changes/object/api.ts";
import { type ArgsOf, duration, integer } from "../fields.ts";
import { ANSWER_SECONDS, kubectlFields, listPods, type Pod } from "../kubernetes/pods/pod.ts";
import { sweep } from "../kubernetes/pods/sweep.ts";
import type { Context } from "../module.ts";
import { answerOf, askScript, scopeOf } from "./answers.ts";
import { type Cluster, compare, judge } from "./judge.ts";

export const surveyFields = {
  max_lag: integer("How many bytes a replica that streams may have left to replay.").default(16 * 2 ** 20),
  observe: duration("How long a replica with a fault must stand still to count as stuck.").default(15),
  timeout: duration("How long the API, or a pod, has to answer.").default(ANSWER_SECONDS),
  ...kubectlFields,
};

type Wanted = ArgsOf<typeof surveyFields> & { namespace?: string; cluster?: string };

export interface Surveyed {
  cluster: Cluster;
  pods: Pod[];
}

export const pathOfCluster = ({ namespace, name }: Pick<Cluster, "namespace" | "name">) =>
  `${namespace}/${name}`;

async function look(api: Api, wanted: Wanted, only?: string[]): Promise<Surveyed[]> {
  const { namespace, cluster } = wanted;
  const all = await listPods(
    api,
    { namespace, labels: ["application=spilo"] },
    ({ name }) => name === "postgres",
  );
  const groups = [...groupBy(all, (pod) => `${pod.namespace}/${scopeOf(pod)}`).values()]
    .map((pods) => ({ namespace: pods[0].namespace, name: scopeOf(pods[0]), pods }))
    .filter(
      (group) => (!cluster || group.name === cluster) && (only?.includes(pathOfCluster(group)) ?? true),
    );
  const heard = await sweep(api, groups, {
    script: (some) => askScript(some.flatMap(({ pods }) => pods)),
    isAnswered: ({ pods }, lines) => pods.every((pod) => pod.down || answerOf(pod, lines)),
  });
  return [...heard].map(([{ pods, ...group }, { lines, failure }]) => {
    const members = pods.map((pod) => ({ pod, answer: answerOf(pod, lines) }));
    return { pods, cluster: judge({ ...group, members, failure }, wanted.max_lag) };
  });
}

/** Looks once, and after a while once more at the clusters in which a replica may be stuck. */
export async function surveyClusters(api: Api, wanted: Wanted, context: Context): Promise<Surveyed[]> {
  const first = await look(api, wanted);
  const doubtful = first
    .filter(({ cluster }) => cluster.members.some(({ stuck }) => stuck))
    .map(({ cluster }) => pathOfCluster(cluster));
  if (doubtful.length === 0 || wanted.observe === 0) return first;

  // A dry run takes a wait to be for one of its planned changes, and gives up. This one is not.
  if (context.dryRun) await context.host.run(sh`sleep ${Math.ceil(wanted.observe)}`);
  else await context.wait(wanted.observe, `watching whether the replicas of ${doubtful.join(", ")} advance`);
  const second = await look(api, wanted, doubtful);
  return first.map((earlier) => {
    const path = pathOfCluster(earlier.cluster);
    if (!doubtful.includes(path)) return earlier;
    const later = second.find(({ cluster }) => pathOfCluster(cluster) === path);
    if (!later) return { ...earlier, cluster: { ...earlier.cluster, obstacle: "its pods have just gone" } };
    return { ...later, cluster: compare(earlier.cluster, later.cluster) };
  });
}

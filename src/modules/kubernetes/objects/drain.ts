import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { formatDuration } from "../../../base/text/duration.ts";
import type { Dict } from "../../../base/values/value.ts";
import { at, listAt, textAt } from "../../../changes/object/json.ts";
import {
  controllerOf,
  core,
  dict,
  isTerminating,
  type Ref,
  refTo,
  uidOf,
} from "../../../changes/object/metadata.ts";
import { conditionOf } from "../../../changes/object/rollout.ts";
import { pendingDeletion, poll } from "../../../changes/object/wait.ts";
import { firstFew } from "../../../changes/path/inspect/report.ts";
import { type ArgsOf, duration, flag, integer, oneOf, options, text } from "../../fields.ts";
import { defineModule, type Plan } from "../../module.ts";
import { clusterFields } from "./client.ts";
import { type Cluster, labelSelectors, withCluster } from "./cluster.ts";
import { Planner } from "./planner.ts";
import { planOf } from "./result.ts";

const WAIT_SECONDS = 300;
/** What `wait_timeout: 0`, which is no limit in Ansible, means here. */
const LONGEST_SECONDS = 3600;

const fields = {
  name: text("The node."),
  state: oneOf(["drain", "cordon", "uncordon"], "`drain` cordons it, and evicts its pods.").default("drain"),
  pod_selectors: labelSelectors.alias("label_selectors"),
  delete_options: options(
    "`ignore_daemonsets`; `force`, for pods with no controller; `delete_emptydir_data`; `disable_eviction`, which deletes " +
      "in spite of budgets; `terminate_grace_period`; `wait_timeout` (300 seconds; 0 is an hour); `wait_sleep`.",
    {
      ignore_daemonsets: flag("").default(false),
      force: flag("").default(false),
      delete_emptydir_data: flag("").default(false),
      disable_eviction: flag("").default(false),
      terminate_grace_period: integer("").optional(),
      wait_timeout: duration("").optional(),
      wait_sleep: duration("").optional(),
    },
  ).optional(),
  ...clusterFields,
};

type Args = ArgsOf<typeof fields>;
type Options = Partial<NonNullable<Args["delete_options"]>>;

const PODS = core("Pod");
const namesOf = (pods: Dict[]) =>
  firstFew(pods.map((pod) => refTo(PODS, pod)).map(({ namespace, name }) => `${namespace}/${name}`));
const hasEnded = (pod: Dict) => /^(Succeeded|Failed)$/.test(textAt(pod, "status", "phase") ?? "");
const isOfDaemonSet = (pod: Dict) => !hasEnded(pod) && textAt(controllerOf(pod), "kind") === "DaemonSet";
const isStatic = (pod: Dict) =>
  at(pod, "metadata", "annotations", "kubernetes.io/config.mirror") !== undefined;

/** As kubectl, it changes nothing if a pod would be lost that the options do not give up. */
function refuseLosses(node: string, pods: Dict[], given: Options): void {
  const running = pods.filter((pod) => !hasEnded(pod) && !isTerminating(pod) && !isOfDaemonSet(pod));
  const hasData = (pod: Dict) =>
    listAt(pod, "spec", "volumes").some((one) => at(one, "emptyDir") !== undefined);
  const cases: [keyof Options, string, Dict[]][] = [
    ["ignore_daemonsets", "a DaemonSet would start these again", pods.filter(isOfDaemonSet)],
    ["force", "nothing would start these again", running.filter((pod) => !controllerOf(pod))],
    ["delete_emptydir_data", "these would lose their emptyDir", running.filter(hasData)],
  ];
  const lines = cases.flatMap(([option, why, found]) =>
    found.length > 0 && !given[option]
      ? `${why}: ${namesOf(found)}; delete_options.${option} allows that`
      : [],
  );
  if (lines.length > 0) throw new TaskFailure([`${node} is not drained`, ...lines].join("\n"));
}

/** A pod that lands between the plan and the cordon has to go too. One that comes later ignores the cordon. */
function isDue(planner: Planner, ref: Ref, node: Dict, pod: Dict): boolean {
  const isRecorded = planner.recordsOf(refTo(PODS, pod)).some(({ uid }) => uid === uidOf(pod));
  if (planner.madeCount === 0 || isRecorded) return true;
  const ours = listAt(node, "metadata", "managedFields").find((one) => textAt(one, "manager") === "runbook");
  return (
    planner.made(ref) !== undefined &&
    (textAt(pod, "metadata", "creationTimestamp") ?? "") <= (textAt(ours, "time") ?? "")
  );
}

async function plan(cluster: Cluster, { name, state, pod_selectors, delete_options }: Args): Promise<Plan> {
  const given: Options = delete_options ?? {};
  const seconds = (given.wait_timeout ?? WAIT_SECONDS) || LONGEST_SECONDS;
  const planner = new Planner(cluster, seconds);
  const ref = { ...core("Node"), name };
  const node = await cluster.existing(ref);
  const cordons = state !== "uncordon";
  if ((at(node, "spec", "unschedulable") === true) !== cordons) {
    if (planner.made(ref))
      throw new TaskFailure(`somebody has ${cordons ? "uncordoned" : "cordoned"} ${name} again`);
    await planner.edit(ref, node, [
      { method: "patch", type: "merge", body: dict({ spec: { unschedulable: cordons || null } }) },
    ]);
  }
  const marked = `node ${name} ${planner.touches(ref) ? "" : "already "}marked ${cordons ? "un" : ""}schedulable.`;
  if (state !== "drain") return planOf(cluster, { result: marked }, [], planner.changes);

  const selectors = { fieldSelector: `spec.nodeName=${name}`, labelSelector: pod_selectors.join(",") };
  const list = async () => (await cluster.api.list(PODS, selectors)).filter((pod) => !isStatic(pod));
  const all = await list();
  const due = all.filter((pod) => isDue(planner, ref, node, pod));
  refuseLosses(name, due, given);
  const leaving = due.filter((pod) => !isOfDaemonSet(pod));
  const how = dict({ gracePeriodSeconds: given.terminate_grace_period });
  for (const pod of leaving)
    await planner.remove(refTo(PODS, pod), pod, given.disable_eviction ? "delete" : "evict", how);
  // Those that a budget holds back go last, so that they hold up no other.
  const changes = planner.changes.toSorted((a, b) => Number(Boolean(a.caveat)) - Number(Boolean(b.caveat)));
  const count = [...changes, ...planner.recorded.filter(({ isMade }) => isMade)].filter(
    (one) => one.ref.kind === "Pod",
  ).length;
  const result = `${marked} ${count} Pod(s) deleted from node.`;
  if (changes.length > 0) return planOf(cluster, { result }, [], changes);

  const uids = new Set(leaving.map(uidOf));
  let left = all;
  const reason = await poll(cluster.patience(seconds, given.wait_sleep), async () => {
    left = await list();
    const ending = left.filter((pod) => uids.has(uidOf(pod)));
    return ending[0] && `${namesOf(ending)}: ${pendingDeletion(ending[0], uidOf(ending[0]))}`;
  });
  if (reason) {
    const isLost = textAt(conditionOf(await cluster.existing(ref), "Ready"), "status") === "Unknown";
    const hint = isLost ? `\nthe kubelet of ${name} does not report, and only it can end a pod` : "";
    throw new TaskFailure(`${name} is not drained after ${formatDuration(seconds)}: ${reason}${hint}`);
  }
  const returned = left.filter((pod) => !isOfDaemonSet(pod));
  if (returned.length > 0)
    cluster.api.warnings.add(`these came to ${name} in spite of its cordon: ${namesOf(returned)}`);
  return planOf(cluster, { result }, []);
}

export const k8sDrain = defineModule({
  name: "k8s_drain",
  summary: "Cordons a Kubernetes node and evicts its pods, or uncordons it.",
  notes: `It lists the pods before it changes anything. An eviction waits for its disruption budget, and names it. Unlike \
in Ansible, the task always waits for the pods to end, and fails if they do not. A rollback lifts only a cordon that \
the run made, and moves no pod back.`,
  example:
    "k8s_drain:\n  name: ncn-w002\n  delete_options: { ignore_daemonsets: true, delete_emptydir_data: true }",
  fields,
  effect: "changes",
  readsBack: true,
  inspect: (args, context) => withCluster(args, context, (cluster) => plan(cluster, args)),
  plan: (_, planned) => planned,
});

import type { Dict } from "../../base/values/value.ts";
import { type Api, ifRefused } from "./api.ts";
import { at, countAt, listAt, textAt } from "./json.ts";
import { collectionOf, controllerOf, core, dict, isTerminating, nameOf, uidOf } from "./metadata.ts";

export interface Progress {
  /** No pod is of an older template, and there are none too many. */
  isUpdated: boolean;
  isReady: boolean;
  /** Such as `1 of 3 pods are ready`. */
  text: string;
}

const WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"];

/** How far a workload's controller has come. Undefined for an object of another kind. */
export function progressOf(object: Dict): Progress | undefined {
  const kind = textAt(object, "kind") ?? "";
  if (textAt(object, "apiVersion") !== "apps/v1" || !WORKLOADS.includes(kind)) return undefined;
  const status = (field: string) => countAt(object, "status", field) ?? 0;
  if (status("observedGeneration") < (countAt(object, "metadata", "generation") ?? 1))
    return { isUpdated: false, isReady: false, text: "its controller has not yet seen the change" };
  const [wanted = 0, all = 0, updated = 0, ready = 0] =
    kind === "DaemonSet"
      ? ["desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled", "numberAvailable"].map(
          status,
        )
      : [
          countAt(object, "spec", "replicas") ?? 1,
          ...["replicas", "updatedReplicas", "availableReplicas"].map(status),
        ];
  const old = whyNoRollout(object) ? 0 : all - updated;
  const isUpdated = old <= 0 && all <= wanted;
  const text =
    old > 0
      ? `${updated} of ${wanted} pods are new, ${old} still old, and ${ready} of all are ready`
      : `${Math.min(ready, wanted)} of ${wanted} pods are ready${all > wanted ? `, and ${all - wanted} must go` : ""}`;
  return { isUpdated, isReady: isUpdated && ready >= wanted, text };
}

export const partitionOf = (workload: Dict) =>
  countAt(workload, "spec", "updateStrategy", "rollingUpdate", "partition");

/** Why a new template would not replace all of its pods. Undefined if it would. */
export function whyNoRollout(workload: Dict): string | undefined {
  const strategy = at(workload, "spec", "updateStrategy");
  if (textAt(workload, "kind") === "ReplicaSet") return "a ReplicaSet does not replace its pods";
  if (at(workload, "spec", "paused") === true) return "its rollout is paused";
  if (textAt(strategy, "type") === "OnDelete") return "its update strategy is OnDelete";
  return partitionOf(workload) ? "its rolling update has a partition" : undefined;
}

/** How many of its pods are of another template than its own. */
export function oldPodsOf(workload: Dict): number {
  if (textAt(workload, "kind") === "ReplicaSet") return 0;
  const [all = 0, updated = 0] = (
    textAt(workload, "kind") === "DaemonSet"
      ? ["currentNumberScheduled", "updatedNumberScheduled"]
      : ["replicas", "updatedReplicas"]
  ).map((field) => countAt(workload, "status", field));
  return all - updated;
}

/** Why it has pods of an older template that it will not replace. Undefined if it has none. */
export const whyOldPodsStay = (workload: Dict) =>
  oldPodsOf(workload) > 0 ? whyNoRollout(workload) : undefined;

const STAMP = "kubectl.kubernetes.io/restartedAt";

/** The patch of `kubectl rollout restart`. Its time differs from the last one's, or nothing would happen. */
export function restartPatch(workload: Dict, now: number): Dict {
  const last = Date.parse(textAt(workload, "spec", "template", "metadata", "annotations", STAMP) ?? "");
  const time = Math.round(now * 1000);
  const annotations = { [STAMP]: new Date(time === last ? time + 1 : time).toISOString() };
  return dict({ spec: { template: { metadata: { annotations } } } });
}

/** A `LabelSelector`, or a Service's plain map, as a request spells it. */
export function selectorText(selector: Dict): string {
  const isPlain = !selector.has("matchLabels") && !selector.has("matchExpressions");
  const labels = isPlain ? selector : selector.get("matchLabels");
  const expressions = listAt(selector, "matchExpressions").map((one) => {
    const [key, operator = ""] = [textAt(one, "key"), textAt(one, "operator")];
    if (operator.endsWith("In")) return `${key} ${operator.toLowerCase()} (${listAt(one, "values")})`;
    return `${operator === "Exists" ? "" : "!"}${key}`;
  });
  return [...(labels instanceof Map ? labels : []).entries()]
    .map(([key, value]) => `${key}=${value}`)
    .concat(expressions)
    .join(",");
}

/** The pods that an object selects, or the object itself if it is one. */
export async function podsOf(api: Api, object: Dict): Promise<Dict[]> {
  if (textAt(object, "kind") === "Pod") return [object];
  const selector = at(object, "spec", "selector");
  const labelSelector = selector instanceof Map ? selectorText(selector) : "";
  return labelSelector
    ? api.list(core("Pod", textAt(object, "metadata", "namespace")), { labelSelector })
    : [];
}

export const conditionOf = (object: Dict, type: string) =>
  listAt(object, "status", "conditions").find((one) => textAt(one, "type") === type);

export const isPodReady = (pod: Dict) => textAt(conditionOf(pod, "Ready"), "status") === "True";

const isOwnedBy = (owner: Dict, object: Dict) => textAt(controllerOf(object), "uid") === uidOf(owner);

/** A StatefulSet waits for ever for a pod of an old template that never gets ready. */
export function holdsUpRollout(workload: Dict, pod: Dict): boolean {
  if (textAt(workload, "kind") !== "StatefulSet" || whyNoRollout(workload)) return false;
  const isSeen =
    countAt(workload, "status", "observedGeneration") === countAt(workload, "metadata", "generation");
  const revision = textAt(pod, "metadata", "labels", "controller-revision-hash");
  const isOld = isSeen && revision !== textAt(workload, "status", "updateRevision");
  return isOld && isOwnedBy(workload, pod) && !isPodReady(pod) && !isTerminating(pod);
}

/** Whether it has taken over pods that were there before it, as after a deletion that orphaned them. */
export async function hasAdopted(api: Api, workload: Dict): Promise<boolean> {
  const selector = at(workload, "spec", "selector");
  if (!progressOf(workload) || !(selector instanceof Map)) return false;
  const namespace = textAt(workload, "metadata", "namespace");
  const of =
    textAt(workload, "kind") === "Deployment"
      ? collectionOf("apps/v1", "ReplicaSet", namespace)
      : core("Pod", namespace);
  const bornAt = (object: Dict) => textAt(object, "metadata", "creationTimestamp") ?? "";
  const found = await api
    .list(of, { labelSelector: selectorText(selector) })
    .catch(ifRefused(["Forbidden"], []));
  return found.some((one) => isOwnedBy(workload, one) && bornAt(one) < bornAt(workload));
}

/** A pod that is this far past its grace period is on a dead node, and would be waited for in vain. */
const LOST_SECONDS = 60;

/** What is still missing before a workload runs on its template alone. Undefined if nothing is. */
export async function pendingRollout(
  api: Api,
  workload: Dict,
  now: number,
  needs: "isReady" | "isUpdated" = "isReady",
): Promise<string | undefined> {
  const progress = progressOf(workload);
  if (!progress?.[needs]) return progress?.text;
  // The controller stops counting a pod once it is told to end.
  const pods = await podsOf(api, workload).catch(ifRefused(["Forbidden"], undefined));
  if (!pods)
    api.warnings.add(`the pods of ${nameOf(workload)} may not be listed, so old ones may still be ending`);
  const ending = (pods ?? []).filter(
    (pod) => Date.parse(textAt(pod, "metadata", "deletionTimestamp") ?? "") / 1000 > now - LOST_SECONDS,
  );
  return ending[0] && `the old pod ${nameOf(ending[0])} is still ending`;
}

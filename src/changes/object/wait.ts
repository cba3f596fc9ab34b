import { formatDuration } from "../../base/text/duration.ts";
import type { Dict } from "../../base/values/value.ts";
import type { HostWatch } from "../../host/visit.ts";
import { type Api, ApiError } from "./api.ts";
import { at, listAt, textAt } from "./json.ts";
import { core, isTerminating, labelOf, nameOf, type Ref, uidOf } from "./metadata.ts";
import { conditionOf, holdsUpRollout, isPodReady, podsOf } from "./rollout.ts";

export interface Patience extends Pick<HostWatch, "now" | "wait"> {
  seconds: number;
  /** The longest pause between two looks. */
  pause?: number;
}

/**
 * Looks until nothing is `pending`, and gives what still is at the time limit. It polls, as a watch that is
 * cut off stays open on the balancer. A request that fails is tried again: the API server may be restarting.
 */
export async function poll(
  { now, wait, seconds, pause = 5 }: Patience,
  pending: () => Promise<string | undefined>,
): Promise<string | undefined> {
  const deadline = now() + seconds;
  for (let looks = 1; ; looks++) {
    const reason = await pending().catch((error: unknown) => {
      if (error instanceof ApiError && [undefined, "Unsent", "TooManyRequests"].includes(error.reason))
        return error.message;
      throw error;
    });
    const left = deadline - now();
    if (reason === undefined || left <= 0) return reason;
    await wait(Math.min(0.25 * looks + 0.25, pause, left), reason);
  }
}

const MOST_PODS = 3;
const MOST_EVENTS = 4;

async function eventsOf(api: Api, object: Dict): Promise<string[]> {
  const of = core("Event", textAt(object, "metadata", "namespace"));
  const timeOf = (event: Dict) => textAt(event, "lastTimestamp") ?? textAt(event, "eventTime") ?? "";
  const events = await api.list(of, { fieldSelector: `involvedObject.uid=${uidOf(object)}` });
  return events
    .sort((a, b) => timeOf(a).localeCompare(timeOf(b)))
    .slice(-MOST_EVENTS)
    .map((event) => `  ${textAt(event, "reason")}: ${textAt(event, "message")?.trim()}`);
}

function stateOf(pod: Dict): string {
  const containers = ["initContainerStatuses", "containerStatuses"].flatMap((key) =>
    listAt(pod, "status", key),
  );
  const troubles = containers.flatMap((one) => {
    const reason = textAt(one, "state", "waiting", "reason") ?? textAt(one, "state", "terminated", "reason");
    const code = at(one, "state", "terminated", "exitCode") ?? at(one, "lastState", "terminated", "exitCode");
    if (!reason || reason === "Completed") return [];
    return `${textAt(one, "name")}: ${reason}${code === undefined ? "" : `, exit code ${code}`}`;
  });
  return troubles.join("; ") || `${textAt(pod, "status", "phase")}, and not ready`;
}

/** Lines that say why an object's pods are not ready. */
async function troubleWith(api: Api, ref: Ref): Promise<string[]> {
  const object = await api.get(ref);
  if (!object) return [];
  const pods = (await podsOf(api, object)).filter((pod) => !isPodReady(pod) && !isTerminating(pod));
  const lines = [textAt(conditionOf(object, "ReplicaFailure"), "message") ?? []].flat();
  for (const pod of pods.slice(0, MOST_PODS))
    lines.push(`pod ${nameOf(pod)}: ${stateOf(pod)}`, ...(await eventsOf(api, pod)));
  if (pods.length > MOST_PODS) lines.push(`and ${pods.length - MOST_PODS} more pods`);
  if (pods.some((pod) => holdsUpRollout(object, pod)))
    lines.push("a StatefulSet does not replace a pod that is not ready; delete the pod");
  return lines.length > 0 ? lines : eventsOf(api, object);
}

/** Waits until nothing about an object is `pending`. If time runs out, gives the reason with its pods' events. */
export async function awaitObject(
  api: Api,
  ref: Ref,
  patience: Patience,
  pending: (object: Dict | undefined) => Promise<string | undefined> | string | undefined,
): Promise<string | undefined> {
  const wait: Patience["wait"] = (seconds, reason) => patience.wait(seconds, `${labelOf(ref)}: ${reason}`);
  const reason = await poll({ ...patience, wait }, async () => pending(await api.get(ref)));
  return reason && explainWait(api, ref, patience.seconds, reason);
}

/** For a wait that has run out. */
export async function explainWait(api: Api, ref: Ref, seconds: number, reason: string): Promise<string> {
  const lines = await troubleWith(api, ref).catch((error: unknown) => {
    if (error instanceof ApiError) return [error.message];
    throw error;
  });
  return [`${labelOf(ref)}, after ${formatDuration(seconds)}: ${reason}`, ...lines].join("\n");
}

/** For `awaitObject`. Another object that has taken the name does not count. */
export function pendingDeletion(object: Dict | undefined, uid: string | undefined): string | undefined {
  if (!object || uidOf(object) !== uid) return undefined;
  const finalizers = listAt(object, "metadata", "finalizers");
  return `it is still there${finalizers.length > 0 ? `, with the finalizers ${finalizers.join(", ")}` : ""}`;
}

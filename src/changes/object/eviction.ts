import { formatDuration } from "../../base/text/duration.ts";
import type { Dict } from "../../base/values/value.ts";
import type { ChangeWatch } from "../kind.ts";
import { type Api, ApiError } from "./api.ts";
import type { PlannedObject } from "./change.ts";
import { at, countAt } from "./json.ts";
import { collectionOf, core, labelOf, nameOf, type Ref } from "./metadata.ts";
import { selectorText } from "./rollout.ts";
import { poll } from "./wait.ts";
import type { Write } from "./write.ts";

const counts = (budget: Dict) =>
  `needs ${countAt(budget, "status", "desiredHealthy")} healthy pods, and has ${countAt(budget, "status", "currentHealthy")}`;

/** kubectl drops the part of the refusal that names the budget. The server matches the labels. */
async function budgetsOf(api: Api, { namespace, name }: Ref): Promise<string> {
  const of = collectionOf("policy/v1", "PodDisruptionBudget", namespace);
  const found: string[] = [];
  for (const budget of await api.list(of)) {
    const selector = at(budget, "spec", "selector");
    if (!(selector instanceof Map)) continue;
    const selectors = { labelSelector: selectorText(selector), fieldSelector: `metadata.name=${name}` };
    if ((await api.list(core("Pod", namespace), selectors)).length > 0)
      found.push(`the disruption budget ${namespace}/${nameOf(budget)} ${counts(budget)}`);
  }
  return found.join("; ") || "the API server puts it off";
}

/** What keeps a pod from being evicted now, by the server's dry run. Undefined if nothing does. */
export async function blockerOf(api: Api, ref: Ref, write: Write): Promise<string | undefined> {
  try {
    await api.preview(ref, write);
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The write itself finds that the pod is gone or replaced.
    if (error.reason === "NotFound" || error.reason === "Conflict") return undefined;
    if (error.reason !== "TooManyRequests" && !error.message.includes("PodDisruptionBudget")) throw error;
    return budgetsOf(api, ref);
  }
}

/** Waits until an eviction is allowed. Gives the reason if it never is. */
export async function awaitBudget(
  api: Api,
  { ref, write, seconds }: PlannedObject,
  watch: ChangeWatch,
): Promise<string | undefined> {
  // All the evictions of one drain share its time limit.
  const left = watch.recordedAt + seconds - watch.now();
  const reason = await poll({ ...watch, seconds: left }, async () => {
    const blocker = await blockerOf(api, ref, write);
    return blocker && `${labelOf(ref)} cannot be evicted: ${blocker}`;
  });
  return reason && `after ${formatDuration(seconds)}, ${reason}`;
}

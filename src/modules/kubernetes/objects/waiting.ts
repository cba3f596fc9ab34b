import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Dict } from "../../../base/values/value.ts";
import { textAt } from "../../../changes/object/json.ts";
import { isCore, isTerminating, labelOf, type Ref } from "../../../changes/object/metadata.ts";
import { conditionOf, isPodReady, pendingRollout, whyOldPodsStay } from "../../../changes/object/rollout.ts";
import { awaitObject, pendingDeletion } from "../../../changes/object/wait.ts";
import { type ArgsOf, duration, flag, oneOf, options, text } from "../../fields.ts";
import type { Cluster } from "./cluster.ts";

export const waitFields = {
  wait: flag("Wait until each object is ready, or gone.").default(false),
  wait_timeout: duration("How long to wait for each.").default(120),
  wait_sleep: duration("The longest pause between two looks.").default(5),
  wait_condition: options("What counts as ready: a condition's `type`, `status` and `reason`.", {
    type: text("").optional(),
    status: oneOf(["True", "False", "Unknown", "true", "false"], "").default("True"),
    reason: text("").optional(),
  }).optional(),
};

export type WaitArgs = Pick<ArgsOf<typeof waitFields>, "wait_timeout" | "wait_sleep"> &
  Partial<ArgsOf<typeof waitFields>>;

function pendingCondition(
  object: Dict,
  { type = "", status, reason }: NonNullable<WaitArgs["wait_condition"]>,
) {
  const found = conditionOf(object, type);
  const [is, why] = [textAt(found, "status"), textAt(found, "reason")];
  if (is?.toLowerCase() === status.toLowerCase() && (!reason || why === reason)) return undefined;
  return found ? `its condition ${type} is ${is}${why ? ` (${why})` : ""}` : `it has no condition ${type}`;
}

/** What keeps an object from counting as ready. Undefined if nothing does. */
export async function pendingReady(
  cluster: Cluster,
  ref: Ref,
  object: Dict,
  { wait_condition: condition }: WaitArgs,
) {
  // A pod stays ready for a while after it is told to end.
  if (isTerminating(object) && /^true$/i.test(condition?.status ?? "true")) return "it is being deleted";
  if (condition?.type) return pendingCondition(object, condition);
  if (isCore(ref, "Pod")) return isPodReady(object) ? undefined : "it is not ready";
  const pending = await pendingRollout(cluster.api, object, cluster.context.watch.now());
  const obstacle = !pending && whyOldPodsStay(object);
  if (obstacle) cluster.api.warnings.add(`${labelOf(ref)} keeps pods of an older template, as ${obstacle}`);
  return pending;
}

/** Gives the object once it is ready. */
export async function awaitReady(cluster: Cluster, ref: Ref, args: WaitArgs): Promise<Dict> {
  const patience = cluster.patience(args.wait_timeout, args.wait_sleep);
  const seen: Dict[] = [];
  const failure = await awaitObject(cluster.api, ref, patience, (object) => {
    if (!object) return "it is not there";
    seen[0] = object;
    return pendingReady(cluster, ref, object, args);
  });
  if (failure || !seen[0]) throw new TaskFailure(failure ?? "it was never read");
  return seen[0];
}

export async function awaitGone(
  cluster: Cluster,
  ref: Ref,
  uid: string | undefined,
  args: WaitArgs,
): Promise<void> {
  const patience = cluster.patience(args.wait_timeout, args.wait_sleep);
  const failure = await awaitObject(cluster.api, ref, patience, (object) => pendingDeletion(object, uid));
  if (failure) throw new TaskFailure(failure);
}

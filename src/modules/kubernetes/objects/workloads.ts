import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { Dict } from "../../../base/values/value.ts";
import type { Collection, Ref } from "../../../changes/object/metadata.ts";
import type { ArgsOf } from "../../fields.ts";
import type { Plan } from "../../module.ts";
import type { Cluster } from "./cluster.ts";
import { Planner } from "./planner.ts";
import { planOf } from "./result.ts";
import { selected } from "./selection.ts";
import { awaitReady, type waitFields } from "./waiting.ts";

interface WorkloadArgs extends Omit<ArgsOf<typeof waitFields>, "wait_condition"> {
  name?: string;
  label_selectors: string[];
}

/** Plans `edit` for the workloads that a task names or selects. Once all are made, it waits for their pods. */
export async function planWorkloads(
  cluster: Cluster,
  of: Collection,
  args: WorkloadArgs,
  edit: (planner: Planner, ref: Ref, workload: Dict) => Promise<Dict>,
): Promise<Plan> {
  const { name, label_selectors: labels } = args;
  if ((name === undefined) === (labels.join("").trim() === ""))
    throw new TaskFailure("give either name or label_selectors");
  const planner = new Planner(cluster, args.wait_timeout);
  const targets =
    name === undefined
      ? await selected(cluster, planner, of, labels)
      : [{ ref: { ...of, name }, object: await cluster.existing({ ...of, name }) }];
  if (targets.length === 0) throw new TaskFailure(`no ${of.kind} has the labels ${labels.join(",")}`);
  for (const one of targets)
    if (!planner.made(one.ref)) one.object = await edit(planner, one.ref, one.object);

  const began = cluster.context.watch.now();
  for (const one of args.wait && planner.changes.length === 0 ? targets : [])
    if (planner.made(one.ref)) one.object = await awaitReady(cluster, one.ref, args);
  const duration = args.wait ? Math.round(cluster.context.watch.now() - began) : undefined;
  const results = targets.map(({ ref, object }) => ({ changed: planner.touches(ref), result: object }));
  const result = results.length > 1 ? { results } : { result: results[0]?.result };
  return planOf(
    cluster,
    { ...result, duration },
    targets.map(({ object }) => object),
    planner.changes,
  );
}

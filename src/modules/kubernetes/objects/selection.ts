import type { Dict } from "../../../base/values/value.ts";
import { type Collection, keyOf, type Ref, refTo } from "../../../changes/object/metadata.ts";
import type { Cluster } from "./cluster.ts";
import type { Planner } from "./planner.ts";

/**
 * The objects with these labels. Once the task has recorded a plan, only that plan's objects count: what a
 * controller has made in place of a deleted pod has the same labels.
 */
export async function selected(
  cluster: Cluster,
  planner: Planner,
  of: Collection,
  labels: string[],
): Promise<{ ref: Ref; object: Dict }[]> {
  const known = new Set(planner.recorded.map(({ ref }) => keyOf(ref)));
  const found: { ref: Ref; object: Dict }[] = [];
  for (const listed of await cluster.api.list(of, { labelSelector: labels.join(",") })) {
    const ref = refTo(of, listed);
    const object = cluster.isPlanned(ref) ? await cluster.get(ref) : listed;
    if (object && (known.size === 0 || known.has(keyOf(ref)))) found.push({ ref, object });
  }
  return found;
}

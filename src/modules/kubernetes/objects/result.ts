import { credentialsIn } from "../../../base/values/credentials.ts";
import { type Dict, toValue } from "../../../base/values/value.ts";
import type { PlannedObject } from "../../../changes/object/change.ts";
import { textAt } from "../../../changes/object/json.ts";
import type { Plan, Result } from "../../module.ts";
import type { Cluster } from "./cluster.ts";

/** The plan of a task whose `result` holds these objects. */
export function planOf(
  cluster: Cluster,
  result: Result,
  objects: Dict[],
  changes: PlannedObject[] = [],
): Plan {
  const warnings = [...cluster.api.warnings];
  const secret = objects.some((one) => textAt(one, "kind") === "Secret");
  return {
    ...{ changes, secret },
    result: { ...result, warnings: warnings.length > 0 ? warnings : undefined },
    credentials: [...credentialsIn("", toValue(objects))],
    display: warnings.length > 0 ? { text: warnings.map((one) => `Warning: ${one}`).join("\n") } : undefined,
  };
}

import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Dict, toJson } from "../../../base/values/value.ts";
import { core, labelOf, refTo } from "../../../changes/object/metadata.ts";
import { plainAddress } from "../../network/address.ts";

const optionalText = z.string().default("");

const nodeSchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z
    .object({
      unschedulable: z.boolean().default(false),
      taints: z.array(z.object({ key: z.string(), effect: z.string() })).default([]),
    })
    .prefault({}),
  status: z
    .object({
      conditions: z
        .array(z.object({ type: z.string(), status: z.string(), message: optionalText }))
        .default([]),
      addresses: z.array(z.object({ type: z.string(), address: z.string() })).default([]),
      nodeInfo: z
        .object({
          machineID: optionalText,
          systemUUID: optionalText,
          bootID: optionalText,
          containerRuntimeVersion: optionalText,
        })
        .prefault({}),
    })
    .prefault({}),
});

/** The taints that a controller or an installer sets. Cordons are counted apart. */
const AUTOMATIC =
  /^(node\.kubernetes\.io\/(?!out-of-service$)|node-role\.kubernetes\.io\/(master|control-plane)$|node\.cloudprovider\.kubernetes\.io\/uninitialized$|node\.cilium\.io\/agent-not-ready$)/;

export function parseObject<T>(schema: z.ZodType<T>, kind: string, object: Dict): T {
  const parsed = schema.safeParse(toJson(object));
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join(".");
  throw new TaskFailure(`cannot read ${labelOf(refTo(core(kind), object))}: its ${field} is not as expected`);
}

export function parseNode(object: Dict, usualTaints: string[] = []) {
  const { metadata, spec, status } = parseObject(nodeSchema, "Node", object);
  const ready = status.conditions.find(({ type }) => type === "Ready");
  const taints = spec.taints
    .filter(({ key, effect }) => effect !== "PreferNoSchedule" && !AUTOMATIC.test(key))
    .filter(({ key }) => !usualTaints.includes(key));
  const marks = [...(spec.unschedulable ? ["a cordon"] : []), ...taints.map(({ key }) => `the taint ${key}`)];
  return {
    name: metadata.name,
    ready: ready?.status === "True",
    // The controller makes it Unknown once the kubelet has stopped reporting.
    silent: ready?.status !== "True" && ready?.status !== "False",
    why: (ready?.message || "It has never reported").replace(/\.$/, ""),
    cordoned: spec.unschedulable,
    out_of_service: spec.taints.some(({ key }) => key === "node.kubernetes.io/out-of-service"),
    set_aside: [...new Set(marks)].join(" and "),
    runtime: status.nodeInfo.containerRuntimeVersion.replace(/:.*/, ""),
    machine_id: status.nodeInfo.machineID,
    uuid: status.nodeInfo.systemUUID,
    boot_id: status.nodeInfo.bootID,
    addresses: status.addresses
      .filter(({ type }) => type.endsWith("IP"))
      .map(({ address }) => plainAddress(address)),
  };
}

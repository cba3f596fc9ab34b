import * as z from "zod";
import { toJson } from "../../../base/values/value.ts";
import { field } from "../../fields.ts";

/** What tells one host from another. A text is empty where the host does not say. */
const machineSchema = z.object({
  hostname: z.string(),
  machine_id: z.string(),
  uuid: z.string(),
  boot_id: z.string(),
  /** The start time of process 1, which tells containers on one kernel apart. */
  started: z.string(),
  addresses: z.array(z.string()),
});

export type Machine = z.infer<typeof machineSchema>;

const machinesSchema = z.record(z.string(), machineSchema.nullable());

export type Machines = z.infer<typeof machinesSchema>;

export const machinesField = (help: string) =>
  field(
    "mapping",
    help,
    "a mapping from hosts to the `machine` that kubelet_status returns",
    (value) => machinesSchema.safeParse(toJson(value)).data,
  );

export const identityOf = ({ hostname, machine_id, boot_id, started }: Machine) =>
  [hostname, machine_id, boot_id, started].join("\n");

export const isSameMachine = (one: Machine, other: Machine) => identityOf(one) === identityOf(other);

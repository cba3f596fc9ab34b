import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { groupBy } from "../../../base/group.ts";
import { isUnreachable } from "../../../host/visit.ts";
import { textList } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { machineScript, parseMachine } from "./kubelet.ts";
import { identityOf, isSameMachine, type Machine, type Machines, machinesField } from "./machine.ts";

interface Site {
  machines: Machines;
  workers: string[];
  masters: string[];
}

export function orderOf({ machines, workers, masters }: Site, own?: Machine): string[] {
  const [isWorker, isMaster] = [new Set(workers), new Set(masters)];
  const hosts = Object.entries(machines).map(([host, machine]) => {
    if (!machine) throw new TaskFailure(`${host} has not said which machine it is`);
    const isOwn = own !== undefined && isSameMachine(own, machine);
    return {
      host,
      machine,
      rank: [true, isWorker.has(host), isMaster.has(host), isOwn].lastIndexOf(true),
    };
  });
  for (const [one, twin] of groupBy(hosts, ({ machine }) => identityOf(machine)).values()) {
    if (twin) throw new TaskFailure(`${one.host} and ${twin.host} are one machine; leave one name out`);
  }
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  return hosts
    .sort(
      (a, b) => a.rank - b.rank || byName(b.machine.hostname, a.machine.hostname) || byName(b.host, a.host),
    )
    .map(({ host }) => host);
}

export const rebootOrder = defineModule({
  name: "reboot_order",
  summary: "Puts hosts in the order in which to reboot them.",
  notes: `Returns \`hosts\`: those in neither list, then the workers, the masters, and the machine that \`runbook\` runs on. \
Within each, the highest of the hosts' own names goes first. It fails if two of the hosts are one machine.`,
  example: `reboot_order:
  machines: "{{ {inventory_hostname: kubelet.machine} }}"
  masters: "{{ groups.masters }}"
register: order`,
  fields: {
    machines: machinesField("Hosts, each with its `machine` from `kubelet_status`."),
    workers: textList("The workers.").default([]),
    masters: textList("The masters.").default([]),
  },
  effect: "reads",
  inspect: (_, { controller }) =>
    controller.run(machineScript).then(
      ({ stdout }) => parseMachine(`${stdout}`),
      (error: unknown) => {
        // A machine that cannot be used as a host, such as a Mac, is none of them.
        if (isUnreachable(error)) return undefined;
        throw error;
      },
    ),
  plan: (args, own) => ({ result: { hosts: orderOf(args, own) } }),
});

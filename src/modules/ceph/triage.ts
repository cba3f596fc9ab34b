import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { toJson } from "../../base/values/value.ts";
import { duration, field } from "../fields.ts";
import { defineModule } from "../module.ts";
import { daemonsField } from "./client.ts";
import { describe, isTrouble } from "./codes.ts";
import { judgeDaemons, type Wishes } from "./remedy.ts";
import { type Status, statusSchema } from "./status.ts";

/** The host to ask Ceph through: one that it has answered, and that may change things if any may. */
function chooseAsker(hosts: Status[]): Status {
  const fsids = new Set(hosts.flatMap(({ cluster }) => cluster?.fsid ?? []));
  if (fsids.size > 1)
    throw new TaskFailure(`the hosts are of ${fsids.size} Ceph clusters. Take one at a time, with --limit`);
  const inOrder = hosts.toSorted((a, b) => Number(a.read_only) - Number(b.read_only));
  const asker = inOrder.find(({ cluster }) => cluster) ?? inOrder.find(({ hangs }) => hangs);
  if (asker) return asker;
  const [first] = inOrder;
  const cause = first ? `On ${first.host}: ${first.problem}` : "None has it";
  throw new TaskFailure(`no host of this run can ask Ceph. ${cause}`);
}

export function triage(statuses: Status[], wishes: Wishes) {
  const hosts = statuses.filter(({ present }) => present);
  const asker = chooseAsker(hosts);
  const { cluster } = asker;
  const unknown = [...wishes.restart, ...wishes.leave].filter(
    (name) => !hosts.some(({ units }) => units.some((unit) => unit.name === name)),
  );
  if (unknown.length > 0) throw new TaskFailure(`no host of this run has ${unknown.join(" or ")}`);

  const insider = hosts.find(({ monitor_state }) => monitor_state === "leader" || monitor_state === "peon");
  if (!cluster && insider) {
    throw new TaskFailure(
      `on ${asker.host} ${asker.problem}, though the monitor on ${insider.host} is in a quorum. Look at the load, ` +
        "the network and mon_host in ceph.conf, or allow ceph more time",
    );
  }

  const verdicts = judgeDaemons(hosts, cluster, wishes);
  const left = verdicts.filter((verdict) => verdict.remedy === "none");
  const stuck = left.filter(({ harmless }) => !harmless);
  const { checks = [], up = [] } = cluster ?? {};
  const restart = verdicts.filter((verdict) => verdict.remedy === "restart");
  return {
    hosts: hosts.map(({ host }) => host),
    asker: asker.host,
    askers: hosts.filter((one) => !cluster || one === asker || one.monitor_state).map(({ host }) => host),
    quorum: cluster !== null,
    health: cluster?.health ?? null,
    restart,
    stuck: stuck.map(({ name }) => name),
    // While a daemon is down, its crash is the evidence for whoever looks next.
    crashes: asker.crashes.filter(
      ({ daemon }) => ![...restart, ...stuck].some(({ name }) => name === daemon),
    ),
    troubles: [
      ...(cluster ? [] : [`On ${asker.host} ${asker.problem}, as when the monitors have no quorum`]),
      ...[...restart, ...stuck].map(({ why }) => why),
      ...checks.filter((check) => isTrouble(check, up)).map((check) => describe(check, up)),
    ],
    remarks: [
      ...left.filter(({ harmless }) => harmless).map(({ why }) => why),
      ...checks.filter((check) => !isTrouble(check, up)).map((check) => describe(check, up)),
    ],
  };
}

export const cephTriage = defineModule({
  name: "ceph_triage",
  summary:
    "Decides, from what each host's `ceph_status` returned, which Ceph daemons to restart and which to leave.",
  notes: `It asks no host, and follows the tables of the playbook \`ceph-health\`. It fails if no host \
can ask Ceph, or if they are of several clusters. Without a quorum it judges only the monitors.

Returns \`hosts\` (those that have Ceph), \`asker\` (the host to ask Ceph through), \`askers\` (those that need to ask it at the next look), \`quorum\`, \`health\`, \`restart\` (in order, each with \`name\`, \
\`type\`, \`host\`, \`state\` and \`why\`), \`stuck\` (the names of those that are needed, and left alone) and \`crashes\` \
(the new ones, but for those of a daemon in either list). \`troubles\` has a sentence for each daemon in those lists, \
each code that a down daemon raises, and each error. \`remarks\` has one for every other code, and for each idle daemon \
that Ceph does not need.`,
  example: `- ceph_triage:
    hosts: "{{ ansible_play_hosts | map('extract', hostvars, 'ceph') | list }}"
  register: triage`,
  fields: {
    hosts: field(
      "list",
      "The results of `ceph_status`.",
      "a list of results of ceph_status",
      (value) => z.array(statusSchema).safeParse(toJson(value)).data,
    ),
    restart: daemonsField("Daemons to restart even if they are up, or may be down on purpose.").default([]),
    leave: daemonsField("Daemons to leave alone.").default([]),
    patience: duration("How long a daemon that runs may take to come up by itself.").default(300),
  },
  effect: "none",
  inspect: async () => undefined,
  plan: ({ hosts, ...wishes }) => ({ result: triage(hosts, wishes) }),
});

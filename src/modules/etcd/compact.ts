import { sh } from "../../base/shell.ts";
import { duration, integer } from "../fields.ts";
import { defineModule } from "../module.ts";
import { alarmField, healthyOthers, readCluster, requireAlarm, servingOwn } from "./cluster.ts";
import { requireEtcdctl, withEtcdctl } from "./etcdctl.ts";
import { etcdctlChange, reachFields } from "./reach.ts";

export const etcdCompact = defineModule({
  name: "etcd_compact",
  summary: "Drops the history of etcd's keys before a revision.",
  notes: `Every key keeps its value. It refuses unless every member serves, and does nothing if that history \
is gone. It reaches etcd as \`etcd_status\` does. It cannot be undone, so give it the \`revision\` of an \
\`etcd_snapshot\`.`,
  example: '- etcd_compact: { revision: "{{ snapshot.revision }}", alarm: NOSPACE }',
  fields: {
    ...reachFields,
    revision: integer("The oldest revision to keep."),
    alarm: alarmField,
    wait: duration("How long it may take.").default(540),
  },
  effect: "changes",
  irreversible: true,
  async inspect(args, { host }) {
    const cluster = await readCluster(host, args);
    const read = sh`ctl ${cluster.own?.url ?? ""} ${args.timeout} get health --rev ${args.revision - 1}`;
    const { stderr } = await cluster.shell.run(withEtcdctl(cluster.client, read));
    return { cluster, isGone: args.revision <= 1 || `${stderr}`.includes("has been compacted") };
  },
  plan({ revision, alarm, wait }, { cluster, isGone }) {
    if (isGone) return { result: {} };
    const doing = "drop the history";
    const stillRaised = requireAlarm(cluster, alarm, doing);
    const { url } = servingOwn(cluster, doing);
    healthyOthers(cluster, doing);
    requireEtcdctl(cluster.client, doing);
    return {
      result: {},
      changes: [
        etcdctlChange(
          cluster,
          `etcdctl compact --physical ${revision}`,
          sh`${stillRaised} && compact ${url} ${wait} ${revision}`,
        ),
      ],
    };
  },
});

import { formatBytes } from "../../base/limits.ts";
import { sh } from "../../base/shell.ts";
import { duration } from "../fields.ts";
import { defineModule } from "../module.ts";
import {
  alarmField,
  healthyOthers,
  readCluster,
  requireAlarm,
  requireRoom,
  roomWarnings,
  servingOwn,
} from "./cluster.ts";
import { defragWarnings } from "./defrag-faults.ts";
import { requireEtcdctl } from "./etcdctl.ts";
import { etcdctlChange, reachFields } from "./reach.ts";

export const etcdDefrag = defineModule({
  name: "etcd_defrag",
  summary: "Rewrites the database of this host's etcd member without its free pages.",
  notes: `The member serves nobody meanwhile, so use \`serial: 1\`. It refuses unless every member serves, and \
the data folder has room for a second copy of what is in use. The prompt names the faults that online \
defragmentation has in the member's version. It reaches etcd as \`etcd_status\` does. It cannot be undone, and is \
safe to repeat. Returns the size \`before\`.`,
  example: "- etcd_defrag: { wait: 5m }",
  fields: {
    ...reachFields,
    alarm: alarmField,
    wait: duration("How long the rewrite may take.").default(540),
  },
  effect: "changes",
  irreversible: true,
  inspect: (args, { host }) => readCluster(host, args),
  plan({ wait, alarm }, cluster) {
    const doing = `defragment ${cluster.own?.name ?? "etcd"}`;
    const stillRaised = requireAlarm(cluster, alarm, doing);
    const own = servingOwn(cluster, doing);
    healthyOthers(cluster, doing);
    requireRoom(cluster, own.in_use ?? own.size, doing);
    requireEtcdctl(cluster.client, doing);
    const pause = `${own.name} serves nobody while its ${formatBytes(own.size)} are rewritten`;
    const othersServe = cluster.members
      .filter((member) => member !== own && !member.learner)
      .map(({ name, url }) => sh`must_serve ${url ?? ""} ${name} &&`);
    return {
      result: { before: own.size },
      changes: [
        {
          ...etcdctlChange(
            cluster,
            `etcdctl defrag --endpoints ${own.url}`,
            sh`${stillRaised} && ${othersServe} ctl ${own.url} ${wait} defrag`,
          ),
          evidence: { text: [pause, ...roomWarnings(cluster.room), ...defragWarnings([own])].join("\n") },
        },
      ],
    };
  },
});

import { sh } from "../../base/shell.ts";
import { defineModule } from "../module.ts";
import { healthyOthers, readCluster, requireAlarm, servingOwn } from "./cluster.ts";
import { requireEtcdctl } from "./etcdctl.ts";
import { alarmsOf } from "./members.ts";
import { etcdctlChange, reachFields } from "./reach.ts";

const DISARM_SECONDS = 30;

export const etcdDisarm = defineModule({
  name: "etcd_disarm",
  summary: "Disarms etcd's NOSPACE alarm.",
  notes: `It refuses if another alarm is raised, which \`etcdctl alarm disarm\` would clear too, or if a member \
does not serve. It reaches etcd as \`etcd_status\` does. It cannot be undone.`,
  example: "- etcd_disarm:",
  fields: reachFields,
  effect: "changes",
  irreversible: true,
  inspect: (args, { host }) => readCluster(host, args),
  plan(_, cluster) {
    const doing = "disarm the alarm";
    const isRaised = alarmsOf(cluster.members).length > 0;
    const stillRaised = requireAlarm(cluster, isRaised ? "NOSPACE" : undefined, doing);
    const { url } = servingOwn(cluster, doing);
    if (!isRaised) return { result: {} };
    healthyOthers(cluster, doing);
    requireEtcdctl(cluster.client, doing);
    const script = sh`${stillRaised} && ctl ${url} ${DISARM_SECONDS} alarm disarm`;
    return { result: {}, changes: [etcdctlChange(cluster, "etcdctl alarm disarm", script)] };
  },
});

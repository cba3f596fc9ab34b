import { defineModule } from "../module.ts";
import { findCluster } from "./cluster.ts";
import { accessFields } from "./etcdctl.ts";
import { tableOf, troublesOf } from "./members.ts";

export const etcdStatus = defineModule({
  name: "etcd_status",
  summary: "Asks every member of this host's etcd cluster for its health, size and alarms.",
  notes: `The etcd modules run the host's \`etcdctl\`, 3.4 or later, and take the endpoint and certificates from \
its \`ETCDCTL_\` variables: set them with \`environment\`. If the host's own member is down, they ask the peers \
that its unit names. If none answers, the task fails. A member is healthy if it serves a read that takes a \
quorum, whatever its alarms.

Returns \`present\` (false on a host with neither the unit nor an etcd process), \`cluster_id\`, \`healthy\` (all \
members are), \`troubles\` (a sentence for each that is not), \`alarms\`, \`fill\` (the highest percentage of a \
quota in use) and \`members\`. Each has \`id\`, \`name\`, \`url\`, \`peer_urls\`, \`started\`, \`answers\`, \`healthy\`, \
\`state\`, \`leader\`, \`revision\`, \`alarms\` and, in bytes, \`size\`, \`in_use\` and \`quota\` (none without \
curl). \`own\` is this host's member, or none. \`unit\` has \`crashed\`, \`files\`, \`data_dir\` and \
\`cluster_state\`.`,
  example: `- etcd_status:
  environment: { ETCDCTL_ENDPOINTS: "http://127.0.0.1:2379" }
  register: etcd`,
  fields: accessFields,
  effect: "reads",
  inspect: (args, { host }) => findCluster(host, args),
  plan(_, cluster) {
    if (!cluster)
      return { result: { present: false, healthy: false, troubles: [], alarms: [], members: [], own: null } };
    const { members, own = null } = cluster;
    const { crashed, files, data_dir, cluster_state } = cluster.installation;
    const fills = members.map(({ size, quota }) => (size && quota ? Math.floor((100 * size) / quota) : 0));
    return {
      result: {
        present: true,
        cluster_id: cluster.id,
        healthy: members.every(({ healthy }) => healthy),
        troubles: troublesOf(members),
        alarms: [...new Set(members.flatMap(({ alarms }) => alarms))].sort(),
        fill: Math.max(0, ...fills),
        members,
        own,
        unit: { crashed, files, data_dir, cluster_state },
      },
      display: { table: tableOf(members) },
    };
  },
});

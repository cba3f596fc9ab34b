import { sh } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import { duration } from "../fields.ts";
import { defineModule } from "../module.ts";
import { healthyOthers, readCluster, requireRoom } from "./cluster.ts";
import { accessFields, formatSize, withEtcdctl } from "./etcdctl.ts";

export const etcdDefrag = defineModule({
  name: "etcd_defrag",
  summary: "Rewrites the database of this host's etcd member without its free pages.",
  notes: `The member serves nobody meanwhile, so use \`serial: 1\`. It refuses unless every member serves, and \
the data folder has room for a second copy of what is in use. It reaches etcd as \`etcd_status\` does. It cannot \
be undone, and is safe to repeat. Returns the size \`before\`.`,
  example: "- etcd_defrag: { wait: 5m }",
  fields: { ...accessFields, wait: duration("How long the rewrite may take.").default(540) },
  effect: "changes",
  irreversible: true,
  inspect: (args, { host }) => readCluster(host, args),
  plan({ wait }, cluster) {
    const { own } = cluster;
    if (!own) throw new TaskFailure("this host is not a member of the etcd cluster");
    const doing = `defragment ${own.name}`;
    if (!own.healthy || !own.url || !own.size) throw new TaskFailure(`cannot ${doing}: it ${own.state}`);
    healthyOthers(cluster, doing);
    requireRoom(cluster, own.in_use ?? own.size, doing);
    return {
      result: { before: own.size },
      changes: [
        {
          kind: "command",
          subject: `etcdctl defrag --endpoints ${own.url}`,
          script: withEtcdctl(sh`ctl ${own.url} ${wait} defrag`),
          evidence: { text: `${own.name} serves nobody while its ${formatSize(own.size)} are rewritten` },
          repeatable: true,
        },
      ],
    };
  },
});

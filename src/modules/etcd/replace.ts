import { type Command, sh } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import type { PlannedCommand } from "../../host/planned.ts";
import type { HostReader } from "../../host/reader.ts";
import { defineModule } from "../module.ts";
import { type Cluster, healthyOthers, readCluster, requireRoom } from "./cluster.ts";
import { accessFields, withEtcdctl } from "./etcdctl.ts";
import type { Member } from "./members.ts";

/** etcd reserves two files of this size for its log. */
const WAL_BYTES = 64_000_000;
const RECONFIGURE_SECONDS = 30;

/** Where the member's data belongs, and a free name beside it. */
async function findData(host: HostReader, folder: string | null) {
  const path = `${folder}/member`;
  const exists = (await host.path(path)).type !== "absent";
  for (let copy = 1; ; copy++) {
    const aside = `${path}.broken-${copy}`;
    if ((await host.path(aside)).type === "absent") return { path, exists, aside };
  }
}

/** Refuses now what would keep the new member from starting, once the old one is gone. */
function checkReplacement(cluster: Cluster, unit: string): { name: string; others: Member[] } {
  const { name, peer_urls, data_dir, wal_dir, cluster: configured } = cluster.installation;
  if (!name || !data_dir || peer_urls.length === 0) {
    throw new TaskFailure(
      `cannot replace this member: the unit ${unit} does not spell out --name, --data-dir and --initial-advertise-peer-urls`,
    );
  }
  const doing = `replace ${name}`;
  if (wal_dir) throw new TaskFailure(`cannot ${doing}: its log is outside its data folder, in ${wal_dir}`);
  const others = healthyOthers(cluster, doing);
  if (others.length < 2)
    throw new TaskFailure(`cannot ${doing}: it takes two other members to hold a quorum`);
  const needed = [...others.flatMap((member) => member.peer_urls), ...peer_urls].sort().join(", ");
  const given = configured.toSorted().join(", ");
  if (given !== needed) {
    throw new TaskFailure(
      `cannot ${doing}: the unit's --initial-cluster has ${given || "no member"}, and must have ${needed}`,
    );
  }
  // The database arrives as a snapshot, beside the one that it then replaces.
  requireRoom(cluster, 2 * (WAL_BYTES + Math.max(...others.map(({ size }) => size ?? 0))), doing);
  return { name, others };
}

function step(subject: string, script: Command): PlannedCommand {
  return { kind: "command", subject, script, repeatable: true };
}

export const etcdReplace = defineModule({
  name: "etcd_replace",
  summary: "Replaces this host's broken etcd member with a new, empty one that is ready to start.",
  notes: `It removes the member from the cluster, stops the unit, renames \`member\` in the data folder to \
\`member.broken-N\`, and adds the member again. It does only the steps that are still needed, and none for a \
member that serves. Follow it by starting the unit with \`--initial-cluster-state=existing\`.

It refuses unless there are at least two other members and all of them serve, the unit's \`--initial-cluster\` \
names exactly the cluster's members, and the data folder has room for a new copy. The name, peer URLs and data \
folder come from the unit's \`ExecStart\` or \`Environment\`. It reaches etcd as \`etcd_status\` does. It cannot \
be undone. Returns \`kept\`, the path of the old data, or none.`,
  example: "- etcd_replace: { unit: etcd }",
  fields: accessFields,
  effect: "changes",
  irreversible: true,
  async inspect(args, { host }) {
    const cluster = await readCluster(host, args);
    return { cluster, data: await findData(host, cluster.installation.data_dir) };
  },
  plan({ unit }, { cluster, data }) {
    const { own, installation } = cluster;
    if (own?.healthy) return { result: { kept: null } };
    const { name, others } = checkReplacement(cluster, unit);
    // Data under a member that has not started may be the old member's, or a half-made copy.
    if (own && !own.started && !data.exists) return { result: { kept: null } };

    const { path, aside } = data;
    const endpoints = others.map(({ url }) => url).join(",");
    const member = (...words: string[]) =>
      step(
        `etcdctl member ${words.join(" ")}`,
        withEtcdctl(sh`reconfigure ${endpoints} ${RECONFIGURE_SECONDS} member ${words}`),
      );
    const evidence = { text: `${name} ${own?.state}. ${others.map(({ name }) => name).join(", ")} serve.` };
    // Unlike the stop, the removal is checked by etcd too, so it goes first.
    const changes = [
      own && { ...member("remove", own.id), evidence },
      !installation.stopped && step(`systemctl stop ${unit}`, sh`systemctl stop -- ${unit}`),
      // A unit in a restart loop can make a data folder at any time until it is stopped.
      (data.exists || !installation.stopped) &&
        step(`mv ${path} ${aside}`, sh`[ ! -e ${path} ] || mv -T -- ${path} ${aside}`),
      member("add", name, `--peer-urls=${installation.peer_urls.join(",")}`),
    ];
    return { result: { kept: data.exists ? aside : null }, changes: changes.filter((change) => !!change) };
  },
});

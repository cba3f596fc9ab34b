import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import { sh } from "../../base/shell.ts";
import type { PlannedCommand } from "../../changes/command/change.ts";
import { text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { type Cluster, isServing, readCluster, roomWarnings, WAL_BYTES } from "./cluster.ts";
import { requireEtcdctl } from "./etcdctl.ts";
import { lostQuorum } from "./members.ts";
import { etcdctlChange, reachFields } from "./reach.ts";
import { roomIn } from "./survey/survey.ts";

const SAVE_SECONDS = 540;
const DOING = "save a snapshot";

/** Where a snapshot would come from and go. */
export async function inspectSnapshot(cluster: Cluster, given: string | undefined) {
  const { id, own, members, installation, shell } = cluster;
  const source = [...(own ? [own] : []), ...members].find(isServing);
  // etcd warns of a strange file in the data folder, in member/snap and in member/wal, but never lists member.
  const folder = given || (installation.data_dir && `${installation.data_dir}/member/snapshots`);
  if (!source || !folder) return { source };
  if (!folder.startsWith("/")) throw new TaskFailure(`cannot ${DOING}: ${folder} is not an absolute path`);
  const path = posix.join(folder, `${id}-revision-${source.revision}.db`);
  const [found, room] = await Promise.all([
    shell.run(sh`[ -e ${path} ] || [ -L ${path} ]`),
    roomIn(shell, folder),
  ]);
  return { source, target: { folder, path, exists: found.code === 0, room, isGiven: Boolean(given) } };
}

/** No change, if that revision has been saved. */
export function planSnapshot(
  cluster: Cluster,
  { source, target }: Awaited<ReturnType<typeof inspectSnapshot>>,
) {
  if (!source) throw new TaskFailure(`cannot ${DOING}: ${lostQuorum(cluster.members) ?? "no member serves"}`);
  if (!target)
    throw new TaskFailure(`cannot ${DOING}: etcd's data folder is not known. Name a folder for it`);
  const { folder, path, exists, room, isGiven } = target;
  const saved = { path, revision: source.revision };
  if (exists) return { ...saved, changes: [] };
  requireEtcdctl(cluster.client, DOING);
  // The same disk may have to hold a rewritten database too, and etcd ends if it cannot extend its log.
  const needed = 2 * source.size + (isGiven ? 0 : WAL_BYTES);
  if (room !== undefined && room < needed) {
    throw new TaskFailure(
      `cannot ${DOING}: there is too little room in ${folder}. It takes ${formatBytes(needed)}, and ${formatBytes(room)} are free. Name another folder for it, with -e ${cluster.pod ? "pod_" : ""}snapshots=FOLDER in the built-in playbooks`,
    );
  }
  const content = `${formatBytes(source.size)} from ${source.name}, with the cluster's secrets`;
  const save: PlannedCommand = {
    ...etcdctlChange(
      cluster,
      `etcdctl snapshot save ${path}`,
      sh`umask 077 && mkdir -p -- ${folder} && ctl ${source.url} ${SAVE_SECONDS} snapshot save ${path}`,
    ),
    evidence: { text: [content, ...roomWarnings(room)].join("\n") },
  };
  return { ...saved, changes: [save] };
}

export const snapshotFolder = text(
  "The folder for the snapshot. By default it is `member/snapshots` in etcd's data folder, so on etcd's own volume.",
).optional();

export const etcdSnapshot = defineModule({
  name: "etcd_snapshot",
  summary: "Saves a snapshot of etcd on this host, from a member that serves.",
  notes: `The file is named for the cluster and its revision, is readable by its owner alone, and is never \
overwritten. It refuses unless the folder has room for it twice. It reaches etcd as \`etcd_status\` does. A \
rollback keeps the file. Returns \`path\` and \`revision\`; the snapshot holds at least that revision.`,
  example: "- etcd_snapshot:\n  register: snapshot",
  fields: { ...reachFields, folder: snapshotFolder },
  effect: "changes",
  irreversible: true,
  async inspect(args, { host }) {
    const cluster = await readCluster(host, args);
    return { cluster, snapshot: await inspectSnapshot(cluster, args.folder) };
  },
  plan(_, { cluster, snapshot }) {
    const { changes, ...result } = planSnapshot(cluster, snapshot);
    return { result, changes };
  },
});

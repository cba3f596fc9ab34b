import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { PlannedCommand } from "../../changes/command/change.ts";
import type { HostReader } from "../../host/reader.ts";
import { flag } from "../fields.ts";
import { defineModule } from "../module.ts";
import { readCluster, roomWarnings } from "./cluster.ts";
import { accessFields, withEtcdctl } from "./etcdctl.ts";
import { checkReplacement, judge } from "./remedy.ts";
import { inspectSnapshot, planSnapshot, snapshotFolder } from "./snapshot.ts";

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

function step(subject: string, script: Command): PlannedCommand {
  return { kind: "command", subject, script, repeatable: true };
}

export const etcdReplace = defineModule({
  name: "etcd_replace",
  summary: "Replaces this host's broken etcd member with a new, empty one that is ready to start.",
  notes: `It saves a snapshot from another member, removes the member from the cluster, stops the unit, renames \
\`member\` in the data folder to \`member.broken-N\`, and adds the member again. It does only the steps that are \
still needed, and none for a member that serves. Follow it by starting the unit with \
\`--initial-cluster-state=existing\`.

Without \`force\`, it refuses unless the \`remedy\` of \`etcd_status\` is \`replace\`. That rests on the latest \
run, so start the member once more first, as \`etcd-rejoin\` does. Even with \`force\`, it refuses \
unless etcd is a systemd unit, there are at least two other members and all of them serve, the unit's \
\`--initial-cluster\` names exactly the cluster's members, and the data folder has room for a new copy. It \
reaches etcd as \`etcd_status\` does. It cannot be undone. Returns \`kept\`, the path of the old data, and \
\`snapshot\`, which by default is inside it. Either may be none.`,
  example: "- etcd_replace: { unit: etcd }",
  fields: {
    ...accessFields,
    force: flag("Replace a member that does not serve, with no evidence that its data is bad.").default(
      false,
    ),
    snapshots: snapshotFolder,
  },
  effect: "changes",
  irreversible: true,
  async inspect(args, { host }) {
    const cluster = await readCluster(host, args);
    const [data, snapshot] = await Promise.all([
      findData(host, cluster.installation.data_dir),
      inspectSnapshot(cluster, args.snapshots),
    ]);
    return { cluster, data, snapshot };
  },
  plan({ force }, { cluster, data, snapshot }) {
    const { own, installation, client } = cluster;
    const nothing = { result: { kept: null, snapshot: null } };
    if (own?.healthy) return nothing;
    const { fault, remedy } = judge(cluster);
    if (remedy !== "replace" && !force)
      throw new TaskFailure(`cannot replace this member without evidence that its data is bad: ${fault}`);
    const { name, unit, others } = checkReplacement(cluster);
    // Data under a member that has not started may be the old member's, or a half-made copy.
    if (own && !own.started && !data.exists) return nothing;

    const { path, aside } = data;
    const saved = own || data.exists ? planSnapshot(cluster, snapshot) : undefined;
    const savedInside = saved?.path.startsWith(`${path}/`) ?? false;
    const keeps = data.exists || savedInside;
    const endpoints = others.map(({ url }) => url).join(",");
    const member = (check: Command, ...words: string[]) =>
      step(
        `etcdctl member ${words.join(" ")}`,
        withEtcdctl(client, sh`${check} && reconfigure ${endpoints} ${RECONFIGURE_SECONDS} member ${words}`),
      );
    const stillDown = own?.url ? sh`must_not_serve ${own.url} ${name}` : sh`:`;
    const grounds = `${fault} ${others.map(({ name }) => name).join(", ")} serve.`;
    const evidence = { text: [grounds, ...roomWarnings(cluster.room)].join("\n") };
    // Unlike the stop, the removal is checked by etcd too, so it goes first.
    const changes = [
      ...(saved?.changes ?? []),
      own && { ...member(stillDown, "remove", own.id), evidence },
      !installation.stopped && step(`systemctl stop ${unit}`, sh`systemctl stop -- ${unit}`),
      // A unit in a restart loop can make a data folder at any time until it is stopped.
      (keeps || !installation.stopped) &&
        step(`mv ${path} ${aside}`, sh`[ ! -e ${path} ] || mv -T -- ${path} ${aside}`),
      member(
        sh`:`,
        "add",
        name,
        `--peer-urls=${installation.peer_urls.join(",")}`,
        ...(own?.learner ? ["--learner"] : []),
      ),
    ];
    const savedAt = saved && (savedInside ? aside + saved.path.slice(path.length) : saved.path);
    return {
      result: { kept: keeps ? aside : null, snapshot: savedAt ?? null },
      changes: changes.filter((change) => !!change),
    };
  },
});

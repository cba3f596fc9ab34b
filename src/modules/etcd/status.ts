import { sharing } from "../../host/reader.ts";
import { defineModule } from "../module.ts";
import { type Cluster, findCluster } from "./cluster.ts";
import { defragWarnings } from "./defrag-faults.ts";
import { environmentOf } from "./etcdctl.ts";
import { alarmsOf, isFull, lostQuorum, splitOf, tableOf, troublesOf } from "./members.ts";
import { reach, reachFields } from "./reach.ts";
import { judge, obstacleOf } from "./remedy.ts";
import { absenceOf, findOtherEtcd } from "./survey/datastore.ts";
import { NEW_STATE, readJoinObstacle } from "./survey/join.ts";
import { Survey } from "./survey/survey.ts";

const ABSENT = {
  present: false,
  cluster_id: null,
  healthy: false,
  troubles: [],
  no_quorum: null,
  split: null,
  alarms: [],
  full: [],
  members: [],
  own: null,
  fault: null,
  remedy: "none",
};

function resultOf(cluster: Cluster, joinObstacle: string | null) {
  const { members, own = null, client, endpoint, run } = cluster;
  const { unit, crashed, files, data_dir, cluster_state, forces_new_cluster } = cluster.installation;
  const fills = members.map(({ size, quota }) => (size && quota ? Math.floor((100 * size) / quota) : 0));
  return {
    present: true,
    cluster_id: cluster.id,
    healthy: members.every(({ healthy }) => healthy),
    troubles: troublesOf(members),
    no_quorum: lostQuorum(members),
    split: splitOf(members),
    alarms: alarmsOf(members),
    full: members.filter(isFull).map(({ name }) => name),
    fill: Math.max(0, ...fills),
    members,
    own,
    ...judge(cluster),
    obstacle: obstacleOf(cluster),
    defrag_warnings: defragWarnings(members),
    unit: {
      name: unit,
      crashed: run ? run.state === "crashed" : crashed,
      running: !run || run.state === "running",
      run: run?.id ?? null,
      files,
      data_dir,
      cluster_state,
      forces_new_cluster,
      new_state: NEW_STATE,
      join_obstacle: joinObstacle,
    },
    container: cluster.pod?.pod.container.name ?? null,
    etcdctl: client.etcdctl,
    environment: { ...environmentOf(client), ETCDCTL_ENDPOINTS: endpoint ?? own?.url ?? "" },
  };
}

export const etcdStatus = defineModule({
  name: "etcd_status",
  summary: "Asks every member of this host's etcd cluster for its health, size and alarms.",
  notes: `The etcd modules, for 3.4 and later, find the host's etcd as a process, a systemd unit of any name, a \
static pod or a part of k3s. They learn its endpoint and certificates from its flags, variables or \
configuration file; \`ETCDCTL_ENDPOINTS\`, \`ETCDCTL_CACERT\`, \`ETCDCTL_CERT\` and \`ETCDCTL_KEY\` in \`environment\` \
override them. They read with \`curl\`, or with \`etcdctl\` where etcd's HTTP gateway is off, and change things \
with the host's \`etcdctl\`. If the host's own member is down, they ask the peers that its settings name. If \
none answers, or etcd's authentication refuses the certificate, the task fails. A member is healthy if it serves a read that takes a quorum, whatever its alarms, \
and has the same cluster ID and members. A learner is healthy if it answers and knows a leader.

With \`pod\`, all of that happens in the pod, through the host's kubectl. The image needs \`sh\`, its usual tools and \
\`etcdctl\`, and may have etcd 3.3. Paths are the pod's, and without \`curl\` every member's quota is taken from this \
one's settings. A change is not made in a pod that has since taken the name. \`container\` in the result names etcd's.

Returns \`present\` (if false, \`absence\` gives the evidence), \`cluster_id\`, \`healthy\` (all members are), \
\`troubles\` (a sentence for each that is not), \`no_quorum\` and \`split\` (each a sentence, or none), \`alarms\`, \`fill\` (the \
highest percentage of a quota in use), \`full\` (the names of the members at or over theirs), \`defrag_warnings\` and \`members\`. Each has \`id\`, \`name\`, \`url\`, \
\`peer_urls\`, \`version\`, \`started\`, \`learner\`, \`answers\`, \`healthy\`, \`state\`, \`leader\`, \`has_leader\`, \`revision\`, \
\`alarms\` and, in bytes, \`size\`, \`in_use\` and \`quota\` (none without curl). \`unit\` has \`name\`, \`crashed\`, \
\`running\`, \`files\`, \`data_dir\`, \`cluster_state\`, \`forces_new_cluster\` and \`new_state\`, a regular expression whose one group is what \
precedes the state \`new\` in those files. Unless the member serves, it also has \`run\`, the ID of its latest run, and \
\`join_obstacle\`, which says why that edit would not take effect. \`etcdctl\` is its path, or none, and \`environment\` lets a command \
run it. \`other\` is an etcd that the host's API server uses and that is not the host's own, or none: it has \
\`servers\`, \`cluster_id\` and the sentence \`seen\`.

\`own\` is this host's member, or none. Unless it serves, \`fault\` says why, with the line of its latest run's log \
that gives the cause. One that serves has a \`fault\` if its peer address is closed or it has \`--force-new-cluster\`. \
\`obstacle\` says what \`etcd_replace\` would refuse for. \`remedy\` is \`none\`, \`start\`, \
\`replace\` (it has crashed on lost or damaged data, has been removed, or has never served and has no data) or \`other\`.`,
  example: `- etcd_status:
  register: etcd`,
  fields: reachFields,
  effect: "reads",
  async inspect(args, context) {
    const host = sharing(context.host);
    const place = await reach(host, args);
    const survey = await Survey.of(place.shell, args.unit);
    const cluster = await findCluster(place, survey, args);
    if (place.pod) return { survey, cluster, joinObstacle: null, other: null };
    const joinObstacle = cluster?.run ? await readJoinObstacle(host, cluster.installation) : null;
    return { survey, cluster, joinObstacle, other: await findOtherEtcd(host, survey, cluster, args.timeout) };
  },
  plan(_, { survey, cluster, joinObstacle, other }) {
    if (!cluster) return { result: { ...ABSENT, other, absence: absenceOf(survey, other) } };
    return {
      result: { ...resultOf(cluster, joinObstacle), other },
      display: { table: tableOf(cluster.members) },
    };
  },
});

import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import { sh } from "../../base/shell.ts";
import type { HostReader, Shell } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { text } from "../fields.ts";
import { type Access, type Client, withEtcdctl } from "./etcdctl.ts";
import {
  alarmsOf,
  clientUrl,
  denialIn,
  isFull,
  type Member,
  memberOf,
  nameOf,
  STATES,
  troublesOf,
} from "./members.ts";
import { type Place, reach } from "./reach.ts";
import { findInstallation } from "./survey/discovery.ts";
import { endpointsOf, hindranceOf, type Installation } from "./survey/installation.ts";
import { describeRun, type LastRun, readLastRun } from "./survey/last-run.ts";
import { LOST, showsBadData } from "./survey/log-cause.ts";
import { listMembers } from "./survey/member-list.ts";
import { type HeldData, lookForData, readHeldData } from "./survey/missing-data.ts";
import { closedPeerUrl } from "./survey/peer-port.ts";
import { roomIn, Survey } from "./survey/survey.ts";

/** etcd reserves two files of this size for its log. */
export const WAL_BYTES = 64_000_000;

/** Where etcd-operator puts a client's certificate in each pod. */
const OPERATOR_TLS = "/etc/etcdtls/operator/etcd-tls/etcd-client";
const OPERATOR_CLIENT = {
  ca: `${OPERATOR_TLS}-ca.crt`,
  cert: `${OPERATOR_TLS}.crt`,
  key: `${OPERATOR_TLS}.key`,
};

/** An etcd cluster, as one of its hosts or pods sees it. */
export interface Cluster extends Place {
  id: string;
  installation: Installation;
  client: Client;
  members: Member[];
  /** This host's member, unless it has been removed. */
  own?: Member;
  /** Where that member answers this host, if it does. */
  endpoint?: string;
  /** Read only if this host has no member that serves. */
  run?: LastRun;
  /** Read only if the cluster has not seen this host's member start, or does not list it. */
  held?: HeldData;
  /** A peer URL at which this host's member, though it serves, takes no connections. */
  closedPeerUrl?: string;
  /** Bytes free in the data folder, if that is known. */
  room?: number;
}

/** Adds the likeliest cause to a failure of a login that is not root. */
export async function withLoginAdvice(host: Shell, message: string): Promise<string> {
  const { uid } = await host.identity();
  return uid === 0 ? message : `${message}. This login is not root: add -b`;
}

/** The latest run, with what it says of the data put to the test. `own` is the host's member, if it is listed. */
async function examineRun(host: Shell, installation: Installation, timeout: number, own?: Member) {
  const run = await readLastRun(host, installation, timeout);
  // A member that is still listed hears this if it has started afresh, with the ID that it had before a replacement.
  if (run.cause?.kind === "removed" && own?.started)
    run.cause = { ...run.cause, kind: "lost", meaning: LOST };
  return showsBadData(run.cause) && !run.outdated ? lookForData(host, run, installation, own?.id) : run;
}

async function askMembers(host: Shell, installation: Installation, path: string, timeout: number) {
  const { endpoints, credentials, client: etcdctl } = installation;
  const all = endpointsOf(installation);
  const clients = credentials.map((files) => ({ ...files, etcdctl, path }));
  const list = await listMembers(host, clients, [endpoints, all.slice(endpoints.length)], timeout);
  if (typeof list !== "string") return list;
  const failure = `no etcd member answers this host at ${all.join(", ")}: ${list}`;
  const hindrance = hindranceOf(installation);
  if (hindrance) throw new TaskFailure(`${failure}. Its own etcd does not serve. ${hindrance}`);
  const run = await examineRun(host, installation, timeout);
  const seen = run.cause !== undefined || (installation.unit !== null && run.state !== "running");
  const told = seen && (await host.identity()).uid === 0 ? `. Its own etcd ${describeRun(run)}` : "";
  throw new TaskFailure(await withLoginAdvice(host, failure + told));
}

/** A refused read is no sign of a lost quorum, and every fix would be refused too. */
export function requireAccess(examined: string, { cert }: Client, members: Member[]): void {
  const denial = denialIn(examined);
  if (!denial) return;
  const down = members.filter(({ state }) =>
    [STATES.closed, STATES.silent, STATES.unstarted].includes(state),
  );
  throw new TaskFailure(
    [
      `etcd's health is not known, since its authentication refuses ${cert || "a client with no certificate"} (${denial})`,
      "Give it a certificate whose common name is an etcd user with the role root: -e pki=FOLDER in the built-in playbooks, with ca.crt, peer.crt and peer.key in it. That takes etcdctl on the host",
      ...troublesOf(down),
    ].join(". "),
  );
}

/** With another member's settings, this host would be judged by that member's health. */
export function requireOwnSettings(own: Member, members: Member[], held?: HeldData): void {
  const writer = members.find(({ id }) => id === held?.member);
  if (!writer || writer.healthy) return;
  throw new TaskFailure(
    `this host has the data of ${writer.name} (${writer.peer_urls.join(",")}), but the settings of ${own.name} (${own.peer_urls.join(",")}), as from a copied unit. Give it its own --name and URLs, and restart it`,
  );
}

/** Undefined on a host without etcd. Throws `TaskFailure` if it has etcd and no member answers. */
export async function findCluster(
  place: Place,
  survey: Survey,
  { unit, timeout }: Access,
): Promise<Cluster | undefined> {
  const { shell: host, pod } = place;
  const installation = await findInstallation(host, survey, unit, pod !== undefined);
  if (!installation && pod) throw new TaskFailure(`no etcd runs in the pod ${pod.pod.name}`);
  if (!installation) return undefined;
  if (pod?.pod.labels.etcd_cluster && installation.credentials.some(({ cert }) => cert))
    installation.credentials.unshift(OPERATOR_CLIENT);

  const list = await askMembers(host, installation, survey.host.Path, timeout);
  const { header, client } = list;
  const urls = list.members.flatMap((member) => clientUrl(member) ?? []);
  const [examined, room] = await Promise.all([
    host.run(withEtcdctl(client, sh`at_each examine ${timeout} ${urls}`)),
    roomIn(host, installation.data_dir),
  ]);
  const printed = outputOf(examined, "ask etcd's members");
  const members = list.members
    .map((member) => ({ ...member, name: nameOf(member, list.members, installation.names) }))
    .map((member) => memberOf(member, printed, list))
    // An image seldom has the curl that reads the metrics, and a cluster's pods share their settings.
    .map((member) =>
      pod && member.answers ? { ...member, quota: member.quota ?? installation.quota } : member,
    )
    .sort((one, other) => one.name.localeCompare(other.name));
  requireAccess(printed, client, members);
  const { name, peer_urls, cluster } = installation;
  // With no peers to ask, it is the host's own member that answered.
  const own =
    members.find((member) => member.peer_urls.some((url) => peer_urls.includes(url))) ??
    members.find(
      (member) => member.name === name || (cluster.length === 0 && member.id === header.member_id),
    );
  const endpoint = own?.id === header.member_id ? list.endpoint : undefined;
  const found = { ...place, id: header.cluster_id, installation, client, members, own, endpoint, room };
  if (!own?.healthy) {
    const run = await examineRun(host, installation, timeout, own);
    return { ...found, run, held: own?.started ? undefined : await readHeldData(host, installation) };
  }
  if (members.some(({ healthy }) => !healthy))
    requireOwnSettings(own, members, await readHeldData(host, installation));
  const advertised = members.length > 1 ? own.peer_urls : [];
  return { ...found, closedPeerUrl: await closedPeerUrl(host, advertised, installation, timeout) };
}

export async function readCluster(host: HostReader, access: Access): Promise<Cluster> {
  const place = await reach(host, access);
  const cluster = await findCluster(place, await Survey.of(place.shell, access.unit), access);
  if (!cluster) throw new TaskFailure(`this host has no unit ${access.unit}, and runs no etcd`);
  return cluster;
}

export type ServingMember = Member & { url: string; size: number; revision: number };

export const isServing = (member: Member): member is ServingMember =>
  member.healthy &&
  !member.learner &&
  member.url !== null &&
  member.size !== null &&
  member.revision !== null;

/** This host's member, provided that it serves. `doing` completes "cannot ...", here and below. */
export function servingOwn({ own }: Cluster, doing: string): ServingMember {
  if (!own) throw new TaskFailure(`cannot ${doing}: this host is not a member of the etcd cluster`);
  if (!isServing(own)) throw new TaskFailure(`cannot ${doing}: ${own.name} ${own.state}`);
  return own;
}

/** The other members with a vote, provided that all the others are healthy. */
export function healthyOthers({ members, own }: Cluster, doing: string): ServingMember[] {
  const others = members.filter((member) => member !== own);
  const troubles = troublesOf(others);
  if (troubles.length > 0)
    throw new TaskFailure(`cannot ${doing} unless all the others serve: ${troubles.join("; ")}`);
  return others.filter(isServing);
}

/** A pod may have no `df`. That must not bar the repair, so the prompt says that nobody looked. */
export const roomWarnings = (room: number | undefined): string[] =>
  room === undefined ? ["The free space on its disk could not be read, so check that there is room."] : [];

export function requireRoom({ room, installation }: Cluster, bytes: number, doing: string): void {
  if (room === undefined || room >= bytes) return;
  throw new TaskFailure(
    `cannot ${doing}: its disk is too full. That takes ${formatBytes(bytes)} in ${installation.data_dir}, which has ${formatBytes(room)} free`,
  );
}

export const alarmField = text(
  "Refuse unless this alarm, and no other, is raised. A database at its quota counts as NOSPACE.",
).optional();

/**
 * Refuses unless `alarm` is the one alarm. A database at its quota stands for NOSPACE. Gives a command that looks
 * again, to put before the step's own.
 */
export function requireAlarm({ members, own }: Cluster, alarm: string | undefined, doing: string) {
  if (!alarm) return sh`:`;
  const alarms = alarmsOf(members);
  const full = alarm === "NOSPACE" && alarms.length === 0 ? members.find(isFull) : undefined;
  if (full) return sh`still_full ${full.url ?? ""} 30 ${full.quota ?? 0}`;
  if (alarms.length === 0) throw new TaskFailure(`cannot ${doing}: the ${alarm} alarm is not raised`);
  if (alarms.join() !== alarm)
    throw new TaskFailure(`cannot ${doing}: etcd's alarms are ${alarms.join(" and ")}, not ${alarm} alone`);
  return sh`only_alarm ${own?.url ?? ""} 30 ${alarm}`;
}

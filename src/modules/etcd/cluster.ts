import { sh } from "../../base/shell.ts";
import { TaskFailure } from "../../base/task-failure.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../ansible/command-result.ts";
import { type Access, formatSize, parseAnswer, withEtcdctl } from "./etcdctl.ts";
import { endpointsOf, type Installation, parseInstallation } from "./installation.ts";
import { clientUrl, type Listed, type Member, memberOf, troublesOf } from "./members.ts";

/** An etcd cluster, as one of its hosts sees it. */
export interface Cluster {
  id: string;
  installation: Installation;
  members: Member[];
  /** This host's member, unless it has been removed. */
  own?: Member;
  /** Bytes free in the data folder, if that is known. */
  room?: number;
}

interface MemberList {
  header: { cluster_id: string; member_id: string };
  members: Listed[];
}

async function listMembers(host: HostReader, installation: Installation, timeout: number) {
  if (!installation.client) throw new TaskFailure("this host has etcd, but no etcdctl on the PATH");
  const endpoints = endpointsOf(installation);
  const { code, stdout, stderr } = await host.run(
    withEtcdctl(sh`ctl ${endpoints.join(",")} ${timeout} member list`),
  );
  if (code === 0) return parseAnswer<MemberList>(`${stdout}`);
  // The last line is often only "context deadline exceeded", with the cause in a log entry above it.
  const cause = /connection error: desc = \\"(.*?)\\"/.exec(`${stderr}`)?.[1];
  const said = cause ?? `${stderr}`.trim().split("\n").at(-1);
  throw new TaskFailure(`no etcd member answers this host at ${endpoints.join(", ")}: ${said}`);
}

async function roomIn(host: HostReader, folder: string | null): Promise<number | undefined> {
  if (folder === null) return undefined;
  const { stdout } = await host.run(sh`df -Pk -- ${folder}`);
  const kibibytes = /(\d+) +\d+% /.exec(`${stdout}`)?.[1];
  return kibibytes === undefined ? undefined : Number(kibibytes) * 1024;
}

/** Undefined on a host without etcd. Throws `TaskFailure` if it has etcd and no member answers. */
export async function findCluster(host: HostReader, { unit, timeout }: Access): Promise<Cluster | undefined> {
  const described = await host.run(withEtcdctl(sh`describe ${unit}`));
  const installation = parseInstallation(outputOf(described, `read the unit ${unit}`));
  if (!installation.present) return undefined;

  const { header, members: listed } = await listMembers(host, installation, timeout);
  const urls = listed.flatMap((member) => clientUrl(member) ?? []);
  const [examined, room] = await Promise.all([
    host.run(withEtcdctl(sh`examine_all ${timeout} ${urls}`)),
    roomIn(host, installation.data_dir),
  ]);
  const members = listed
    .map((member) => memberOf(member, outputOf(examined, "ask etcd's members")))
    .sort((one, other) => one.name.localeCompare(other.name));
  const { name, peer_urls, cluster } = installation;
  // With no peers to ask, it is the host's own member that answered.
  const own =
    members.find((member) => member.peer_urls.some((url) => peer_urls.includes(url))) ??
    members.find(
      (member) => member.name === name || (cluster.length === 0 && member.id === header.member_id),
    );
  return { id: header.cluster_id, installation, members, own, room };
}

export async function readCluster(host: HostReader, access: Access): Promise<Cluster> {
  const cluster = await findCluster(host, access);
  if (!cluster) throw new TaskFailure(`this host has no unit ${access.unit}, and runs no etcd`);
  return cluster;
}

/** The other members, provided that all of them serve. `doing` completes "cannot ...". */
export function healthyOthers({ members, own }: Cluster, doing: string): Member[] {
  const others = members.filter((member) => member !== own);
  const troubles = troublesOf(others);
  if (troubles.length > 0)
    throw new TaskFailure(`cannot ${doing} unless all the others serve: ${troubles.join("; ")}`);
  return others;
}

export function requireRoom({ room, installation }: Cluster, bytes: number, doing: string): void {
  if (room === undefined || room >= bytes) return;
  throw new TaskFailure(
    `cannot ${doing}: that takes ${formatSize(bytes)} in ${installation.data_dir}, which has ${formatSize(room)} free`,
  );
}

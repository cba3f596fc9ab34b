import * as z from "zod";
import type { Table } from "../../base/display.ts";
import { formatBytes } from "../../base/limits.ts";
import { causeIn, parseAnswer } from "./etcdctl.ts";
import { isLoopback } from "./survey/installation.ts";
import { type Listed, listSchema, type MemberList } from "./survey/member-list.ts";

/** The gateway gives its numbers as text. */
const count = z.coerce.number();

export const bareStatus = z.object({
  header: z.object({ cluster_id: z.string().optional(), member_id: z.string(), revision: count }),
  version: z.string().optional(),
  leader: z.string().optional(),
  dbSize: count,
  dbSizeInUse: count.optional(),
  errors: z.array(z.string()).optional(),
});

/** As the gateway gives it, or etcdctl. */
const statusSchema = bareStatus.or(
  z.tuple([z.object({ Status: bareStatus })]).transform(([one]) => one.Status),
);

export type Member = {
  id: string;
  /** Until it has started, the name in `--initial-cluster`, or else its peer URL. */
  name: string;
  peer_urls: string[];
  url: string | null;
  started: boolean;
  /** It copies the data, but has no vote and serves no reads. */
  learner: boolean;
  answers: boolean;
  healthy: boolean;
  /** Completes a sentence about it. */
  state: string;
  leader: boolean;
  has_leader: boolean;
  version: string | null;
  revision: number | null;
  size: number | null;
  in_use: number | null;
  quota: number | null;
  alarms: string[];
};

export const STATES: Record<string, string> = {
  serves: "serves",
  closed: "takes no connections",
  learns: "is a learner",
  apart: "answers for another cluster",
  silent: "does not answer",
  stalled: "answers, but serves no reads",
  stranger: "has another member at its address",
  unstarted: "was added, and has not started",
};

/** Members often advertise loopback too, where another one would answer for them. */
export function clientUrl({ clientURLs = [] }: Listed): string | undefined {
  return clientURLs.find((url) => !isLoopback(url) && !url.includes("//0.0.0.0")) ?? clientURLs[0];
}

/** A member's ID comes from its address, so it may keep it in a cluster of its own. */
function isApart(url: string, clusterId: string | undefined, examined: string, list: MemberList): boolean {
  const prefix = `list ${url} answers `;
  const line = examined.split("\n").find((one) => one.startsWith(prefix));
  const own = parseAnswer(listSchema, line?.slice(prefix.length) ?? "") ?? list;
  const ids = (members: Listed[]) =>
    members
      .map(({ ID }) => ID)
      .sort()
      .join();
  return (
    (clusterId ?? list.header.cluster_id) !== list.header.cluster_id || ids(own.members) !== ids(list.members)
  );
}

/** `examined` is what `examine` of etcdctl.sh prints for each member. */
export function memberOf(listed: Listed, examined: string, list?: MemberList): Member {
  const url = clientUrl(listed);
  const line = examined.split("\n").find((one) => one.startsWith(`${url} `));
  const [, said = url ? "silent" : "unstarted", quota, ...words] = line?.split(" ") ?? [];
  const answer = parseAnswer(statusSchema, words.join(" "));
  const apart = url && list && isApart(url, answer?.header.cluster_id, examined, list);
  const status = !apart && answer?.header.member_id === listed.ID ? answer : undefined;
  const learner = listed.isLearner ?? false;
  const hasLeader = (status?.leader ?? "0") !== "0";
  const stranger = !status && ["serves", "stalled"].includes(said);
  const verdict = apart ? "apart" : stranger ? "stranger" : learner && hasLeader ? "learns" : said;
  return {
    id: listed.ID,
    name: listed.name || listed.peerURLs.join(","),
    peer_urls: listed.peerURLs,
    url: url ?? null,
    started: url !== undefined,
    learner,
    answers: status !== undefined,
    healthy: ["serves", "learns"].includes(verdict),
    state: STATES[verdict] ?? `cannot be asked (${causeIn(words.join(" "))})`,
    leader: status?.leader === listed.ID,
    has_leader: hasLeader,
    version: status?.version ?? null,
    revision: status?.header.revision ?? null,
    size: status?.dbSize ?? null,
    in_use: status?.dbSizeInUse ?? null,
    quota: (status && Number(quota)) || null,
    alarms: [...new Set(status?.errors?.flatMap((error) => /alarm:\s*(\w+)/.exec(error)?.[1] ?? []))].sort(),
  };
}

export function troublesOf(members: Member[]): string[] {
  return members.filter(({ healthy }) => !healthy).map(({ name, state }) => `${name} ${state}`);
}

export const alarmsOf = (members: Member[]) => [...new Set(members.flatMap(({ alarms }) => alarms))].sort();

/** etcd raises NOSPACE only at the next write, and it can be disarmed by hand. A negative quota is none. */
export const isFull = ({ size, quota }: Member) =>
  size !== null && quota !== null && quota > 0 && size >= quota;

/** What etcd says when its authentication refuses a request. */
const DENIED = /etcdserver: (permission denied|user name is empty|authentication failed|invalid auth token)/;
/** All that curl shows of the same. It tells only at a member that has just given its status. */
const DENIED_READ = /^read .*(returned error: 40[013])\b.*has no etcdctl/m;

/** How a member's authentication refused this host, if one did. That says nothing of its health. */
export const denialIn = (examined: string) => DENIED.exec(examined)?.[0] ?? DENIED_READ.exec(examined)?.[1];

/** A member that was started with another's settings takes its name, so then `names` tells them apart. */
export function nameOf({ name, peerURLs }: Listed, all: Listed[], names: Record<string, string>) {
  const isUnique = name && all.filter((other) => other.name === name).length === 1;
  return isUnique ? name : (names[peerURLs[0] ?? ""] ?? name);
}

/** Says so if the members are not all of one cluster. */
export function splitOf(members: Member[]): string | null {
  const apart = members.filter(({ state }) => state === STATES.apart).map(({ name }) => name);
  if (apart.length === 0) return null;
  const listed = members.map(({ name }) => name).join(", ");
  return `etcd is split in two. One cluster lists ${listed}, but another, with its own ID or members, answers at ${apart.join(", ")}`;
}

/**
 * Says so if no member that this host reaches has a quorum. Under a CORRUPT alarm they have a leader, and serve
 * nothing. One host cannot tell a member that is down from a firewall that rejects it.
 */
export function lostQuorum(members: Member[]): string | null {
  const voters = members.filter(({ learner }) => !learner);
  if (voters.some(({ healthy, has_leader, alarms }) => healthy || (has_leader && alarms.includes("CORRUPT"))))
    return null;
  const doubt = voters.every(({ answers }) => answers) ? "" : ", or this host is cut off from it";
  const needed = Math.floor(voters.length / 2) + 1;
  return `etcd has lost its quorum${doubt}. It takes ${needed} of ${voters.length} members, and ${troublesOf(voters).join("; ")}`;
}

export function tableOf(members: Member[]): Table {
  return {
    columns: ["member", "id", "state", "size", "in use", "quota", "alarms"],
    rows: members.map(({ name, id, state, leader, size, in_use, quota, alarms }) => [
      name,
      id,
      leader ? `${state}, leads` : state,
      ...[size, in_use, quota].map((bytes) => (bytes === null ? "-" : formatBytes(bytes))),
      alarms.join(" ") || "-",
    ]),
  };
}

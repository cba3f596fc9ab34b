import type { Table } from "../../base/change.ts";
import { formatSize, parseAnswer } from "./etcdctl.ts";

/** An entry of `member list`. One that has never started has no name and no client URLs. */
export interface Listed {
  ID: string;
  name?: string;
  peerURLs: string[];
  clientURLs?: string[];
}

interface Status {
  header: { member_id: string; revision: number };
  leader?: string;
  dbSize: number;
  dbSizeInUse?: number;
  errors?: string[];
}

export type Member = {
  id: string;
  /** Its peer URL, until it has started. */
  name: string;
  peer_urls: string[];
  url: string | null;
  started: boolean;
  answers: boolean;
  healthy: boolean;
  /** Completes a sentence about it. */
  state: string;
  leader: boolean;
  revision: number | null;
  size: number | null;
  in_use: number | null;
  quota: number | null;
  alarms: string[];
};

const STATES: Record<string, string> = {
  serves: "serves",
  closed: "takes no connections",
  silent: "does not answer",
  stalled: "answers, but serves no reads",
  stranger: "has another member at its address",
  unstarted: "was added, and has not started",
};

/** Members often advertise loopback too, where another one would answer for them. */
export function clientUrl({ clientURLs = [] }: Listed): string | undefined {
  return clientURLs.find((url) => !/\/\/(127\.|localhost:|\[::1\]|0\.0\.0\.0)/.test(url)) ?? clientURLs[0];
}

/** `examined` is what `examine_all` of etcdctl.sh prints. */
export function memberOf(listed: Listed, examined: string): Member {
  const url = clientUrl(listed);
  const line = examined.split("\n").find((one) => one.startsWith(`${url} `));
  const [, said = url ? "silent" : "unstarted", quota, ...json] = line?.split(" ") ?? [];
  const answer = json.length > 0 ? parseAnswer<{ Status: Status }[]>(json.join(" "))[0]?.Status : undefined;
  const status = answer?.header.member_id === listed.ID ? answer : undefined;
  const verdict = answer && !status ? "stranger" : said;
  return {
    id: listed.ID,
    name: listed.name || listed.peerURLs.join(","),
    peer_urls: listed.peerURLs,
    url: url ?? null,
    started: url !== undefined,
    answers: status !== undefined,
    healthy: verdict === "serves",
    state: STATES[verdict] ?? verdict,
    leader: status?.leader === listed.ID,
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

export function tableOf(members: Member[]): Table {
  return {
    columns: ["member", "id", "state", "size", "in use", "quota", "alarms"],
    rows: members.map(({ name, id, state, leader, size, in_use, quota, alarms }) => [
      name,
      id,
      leader ? `${state}, leads` : state,
      ...[size, in_use, quota].map((bytes) => (bytes === null ? "-" : formatSize(bytes))),
      alarms.join(" ") || "-",
    ]),
  };
}

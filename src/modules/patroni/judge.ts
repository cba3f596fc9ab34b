import { formatBytes } from "../../base/limits.ts";
import type { Pod } from "../kubernetes/pods/pod.ts";
import type { Answer } from "./answers.ts";

export interface Asked {
  pod: Pod;
  answer?: Answer;
}

/** One look at a cluster. */
export interface Sample {
  namespace: string;
  name: string;
  members: Asked[];
  /** Why its members could not be asked. */
  failure?: string;
}

export type Member = {
  name: string;
  uid: string;
  node: string | null;
  role: "leader" | "replica" | "unknown";
  state: string;
  timeline: number | null;
  /** How far it has written or replayed the log, in bytes. */
  position: number | null;
  lag: number | null;
  streaming: boolean;
  healthy: boolean;
  /** Completes a sentence about it. */
  trouble: string | null;
  /** It has a fault that a new copy cures, and got no further between two looks. */
  stuck: boolean;
};

export type Cluster = {
  namespace: string;
  name: string;
  leader: string | null;
  healthy: boolean;
  paused: boolean;
  /** Why no member may be rebuilt now. */
  obstacle: string | null;
  troubles: string[];
  members: Member[];
};

export const REBUILDING = "creating replica";
const LEADS = ["leader", "standby_leader"];

const takesWrites = ({ answer }: Asked) =>
  answer?.state === "running" && ["master", "primary"].includes(answer.role);
const positionOf = (answer?: Answer) => answer?.xlog.location ?? answer?.xlog.replayed_location ?? null;
const leaderFor = ({ answer }: Asked) => answer?.members.find(({ role }) => LEADS.includes(role))?.name;
const namesOf = (members: Asked[]) => members.map(({ pod }) => pod.name).join(", ");

/** The one leader that every member which answers names, or why there is none. */
function findLeader({ members, failure }: Sample): Asked | string {
  const answering = members.filter(({ answer }) => answer);
  if (answering.length === 0) return failure ?? "no member answers";
  const named = [...new Set(answering.map(leaderFor))];
  if (named.length > 1) {
    const views = answering.map((one) => `${one.pod.name} names ${leaderFor(one) ?? "none"}`);
    return `its members do not agree on a leader (${views.join(", ")})`;
  }
  if (named[0] === undefined) return "it has no leader";
  const leader = members.find(({ pod }) => pod.name === named[0]);
  if (!leader?.answer) return `its leader, ${named[0]}, does not answer`;
  const { state, role } = leader.answer;
  if (!takesWrites(leader) && !(state === "running" && role === "standby_leader"))
    return `its leader, ${named[0]}, does not run as one (${role}, ${state})`;
  const rivals = members.filter((one) => one !== leader && takesWrites(one));
  return rivals.length > 0 ? `${namesOf(rivals)} takes writes beside the leader, ${named[0]}` : leader;
}

/** `cures` says whether a new copy is the remedy. */
function faultOf(
  answer: Answer,
  leader: Answer,
  { lag, streaming }: Pick<Member, "lag" | "streaming">,
  maxLag: number,
) {
  const { state, timeline, xlog, database_system_identifier: system } = answer;
  const refuse = (trouble: string) => ({ trouble, cures: false });
  if (state === REBUILDING) return refuse("is being rebuilt");
  if (system && system !== leader.database_system_identifier)
    return refuse("holds another database than the leader, and it may be the right one");
  if (state !== "running") return { trouble: `does not run (${state})`, cures: true };
  if (xlog.paused)
    return refuse("has had its replay paused; if that is not meant, select pg_wal_replay_resume() on it");
  const behind = `is ${formatBytes(lag ?? 0)} behind`;
  if (streaming) return (lag ?? 0) > maxLag ? { trouble: behind, cures: true } : undefined;
  const furthest = Math.max(xlog.received_location ?? 0, xlog.replayed_location ?? 0);
  if ((timeline ?? 0) > (leader.timeline ?? 0) || furthest > (positionOf(leader) ?? 0))
    return refuse("does not stream and is ahead of the leader, so it may hold the only copy of some writes");
  return { trouble: `does not stream, and ${behind}`, cures: true };
}

function memberOf(asked: Asked, sample: Sample, leader: Asked | undefined, maxLag: number): Member {
  const { pod, answer } = asked;
  const [position, lead] = [positionOf(answer), positionOf(leader?.answer)];
  const isReplica = answer !== undefined && asked !== leader;
  // A replica may stream from another replica.
  const streaming = sample.members.some((source) =>
    source.answer?.replication.some(
      ({ application_name, state }) =>
        application_name === pod.name && ["streaming", "catchup"].includes(state ?? ""),
    ),
  );
  const lag = isReplica && position !== null && lead !== null ? Math.max(0, lead - position) : null;
  const fault =
    isReplica && leader?.answer ? faultOf(answer, leader.answer, { lag, streaming }, maxLag) : undefined;
  const trouble = answer ? (fault?.trouble ?? null) : (pod.down ?? "does not answer");
  return {
    ...{ name: pod.name, uid: pod.uid, node: pod.node, position, lag, streaming, trouble },
    role: asked === leader ? "leader" : answer && !takesWrites(asked) ? "replica" : "unknown",
    state: answer?.state ?? "unknown",
    timeline: answer?.timeline ?? null,
    healthy: leader !== undefined && trouble === null,
    stuck: fault?.cures ?? false,
  };
}

function obstacleUnder(leader: Asked, { members }: Sample, unlisted: string[]): string | null {
  const silent = members.filter(({ answer }) => !answer);
  const rebuilding = members.filter(({ answer }) => answer?.state === REBUILDING);
  if (silent.length > 0) return `${namesOf(silent)} cannot confirm the leader`;
  if (unlisted.length > 0) return `${unlisted.join(", ")} cannot confirm the leader`;
  if (members.some(({ answer }) => answer?.pause)) return "Patroni is paused for maintenance";
  if (!takesWrites(leader)) return "it is a standby cluster, in which no write can prove a new copy";
  return rebuilding.length > 0 ? `the rebuild of ${namesOf(rebuilding)} has not ended` : null;
}

/** From one look, in which a member that may only be slow counts as stuck. */
export function judge(sample: Sample, maxLag: number): Cluster {
  const found = findLeader(sample);
  const leader = typeof found === "string" ? undefined : found;
  const members = sample.members.map((asked) => memberOf(asked, sample, leader, maxLag));
  const unlisted = (leader?.answer?.members ?? [])
    .map(({ name }) => name)
    .filter((name) => !members.some((member) => member.name === name));
  const troubles = [
    ...(typeof found === "string" ? [found] : []),
    ...members.flatMap(({ name, trouble, state }) =>
      trouble
        ? `${name} ${trouble}`
        : !leader && state !== "running"
          ? `${name} does not run (${state})`
          : [],
    ),
    ...unlisted.map((name) => `${name} is a member, and has no pod`),
  ];
  return {
    namespace: sample.namespace,
    name: sample.name,
    leader: leader?.pod.name ?? null,
    healthy: troubles.length === 0,
    paused: sample.members.some(({ answer }) => answer?.pause),
    obstacle: typeof found === "string" ? found : obstacleUnder(found, sample, unlisted),
    troubles,
    members,
  };
}

/** The later look, in which only a member that has stood still since the earlier one is stuck. */
export function compare(earlier: Cluster | undefined, later: Cluster): Cluster {
  const stoodStill = ({ uid, position }: Member) =>
    earlier?.members.some((was) => was.uid === uid && was.stuck && was.position === position) ?? false;
  const moving = later.members.filter((member) => member.stuck && !stoodStill(member));
  const sameLeader = earlier?.leader === later.leader;
  return {
    ...later,
    obstacle: later.obstacle ?? (sameLeader ? null : "its leader has just changed"),
    troubles: later.troubles.map((trouble) =>
      moving.some(({ name }) => trouble.startsWith(`${name} `))
        ? `${trouble}, but is not at a standstill`
        : trouble,
    ),
    members: later.members.map((member) => ({ ...member, stuck: member.stuck && !moving.includes(member) })),
  };
}

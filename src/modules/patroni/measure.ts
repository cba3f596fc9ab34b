import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import { type Command, sh, shellCode } from "../../base/shell.ts";
import type { Api } from "../../changes/object/api.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { PodShell } from "../kubernetes/pods/shell.ts";
import { CURL } from "./answers.ts";
import type { Cluster, Member } from "./judge.ts";
import functions from "./member.sh?raw";
import type { Surveyed } from "./survey.ts";

export const SECONDS = 120;

export const withFunctions = (script: Command) =>
  sh`get() { ${CURL} -f "$1"; }\n${shellCode(functions)}${script}`;

const SIZE = "select sum(pg_database_size(oid)) from pg_database";
/** 1 if the replay is set to be late, 2 if it waits for a query, and otherwise 0. Before version 12, the delay is no setting. */
const HOLD = `select case when current_setting('recovery_min_apply_delay', true) <> '0' then 1
when exists (select from pg_stat_activity where wait_event = 'RecoveryApplyDelay') then 1
when exists (select from pg_stat_activity where backend_type = 'startup'
and (wait_event_type in ('Lock', 'BufferPin') or wait_event like 'RecoveryConflict%')) then 2 else 0 end`;

/** The pods of a rebuild, and how much it copies. */
interface Measured {
  leader: PodShell;
  replica: PodShell;
  size: number;
}

/** Asks what Patroni does not know of a stuck member. Gives why it must not be rebuilt, if it must not. */
export async function measure(
  host: HostReader,
  api: Api,
  { cluster, pods }: Surveyed,
  member: Member,
): Promise<Measured | string> {
  const [leader, replica] = [cluster.leader, member.name].map((wanted) => {
    const pod = pods.find(({ name }) => name === wanted);
    return pod && new PodShell(api, pod);
  });
  if (!leader || !replica) return "it has no leader";
  const numberFrom = async (shell: PodShell, script: Command, doing: string) => {
    const output = await shell.read((command) => host.run(command), withFunctions(script), SECONDS);
    const printed = outputOf(output, `${doing} of ${shell.pod.name}`).trim();
    if (!/^\d+$/.test(printed)) throw new TaskFailure(`cannot ${doing} of ${shell.pod.name}: ${printed}`);
    return Number(printed);
  };
  const hold = member.state === "running" ? await numberFrom(replica, sh`sql ${HOLD}`, "read the state") : 0;
  if (hold === 1) return "it is set to replay late, by recovery_min_apply_delay";
  if (hold === 2) return "its replay waits for a query that runs on it, and goes on when that ends";
  const size = await numberFrom(leader, sh`sql ${SIZE}`, "measure the databases");
  const room = 1024 * (await numberFrom(replica, sh`room`, "measure the volume"));
  return room < size
    ? `the leader's databases take ${formatBytes(size)}, and its volume would have ${formatBytes(room)}. Empty the logs in pg_log or enlarge the volume, and never delete from pg_wal`
    : { leader, replica, size };
}

/** The cluster, in which a member is stuck only if its rebuild would not be refused. */
export async function withoutRefused(host: HostReader, api: Api, surveyed: Surveyed): Promise<Cluster> {
  const { cluster } = surveyed;
  if (cluster.obstacle !== null) return cluster;
  const refused = new Map<Member, string>();
  for (const member of cluster.members.filter(({ stuck }) => stuck)) {
    const found = await measure(host, api, surveyed, member).catch((error: unknown) => {
      if (error instanceof TaskFailure) return error.message;
      throw error;
    });
    if (typeof found === "string") refused.set(member, `${member.name} is not to be rebuilt: ${found}`);
  }
  return {
    ...cluster,
    troubles: [...cluster.troubles, ...refused.values()],
    members: cluster.members.map((member) => (refused.has(member) ? { ...member, stuck: false } : member)),
  };
}

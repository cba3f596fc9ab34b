import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import { type Command, sh, shellCode } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../commands/result.ts";
import { text } from "../fields.ts";
import { apiOf } from "../kubernetes/pods/pod.ts";
import { PodShell } from "../kubernetes/pods/shell.ts";
import { defineModule } from "../module.ts";
import { CURL, urlOf } from "./answers.ts";
import { REBUILDING } from "./judge.ts";
import functions from "./member.sh?raw";
import { surveyClusters, surveyFields } from "./survey.ts";

const SECONDS = 120;

const withFunctions = (script: Command) => sh`get() { ${CURL} -f "$1"; }\n${shellCode(functions)}${script}`;

/** What the replica would copy, what it has room for, and how long it is set to hold back its replay. */
async function measure(host: HostReader, leader: PodShell, replica: PodShell, runs: boolean) {
  const numberFrom = async (shell: PodShell, script: Command, doing: string) => {
    const output = await shell.read((command) => host.run(command), withFunctions(script), SECONDS);
    const printed = outputOf(output, `${doing} of ${shell.pod.name}`).trim();
    if (!/^\d+$/.test(printed)) throw new TaskFailure(`cannot ${doing} of ${shell.pod.name}: ${printed}`);
    return Number(printed);
  };
  const size = "select sum(pg_database_size(oid)) from pg_database";
  const delay = "select coalesce(max(setting), '0') from pg_settings where name = 'recovery_min_apply_delay'";
  return {
    size: await numberFrom(leader, sh`sql ${size}`, "measure the databases"),
    room: 1024 * (await numberFrom(replica, sh`room`, "measure the volume")),
    delay: runs ? await numberFrom(replica, sh`sql ${delay}`, "read the settings") : 0,
  };
}

export const patroniReinit = defineModule({
  name: "patroni_reinit",
  summary: "Has Patroni erase a stuck replica, and copy the leader's data to it.",
  notes: `It looks as \`patroni_status\` does, and does nothing for a member that is healthy or is being rebuilt. It \
refuses unless that member is \`stuck\` and its cluster has no \`obstacle\`, if the member is set to replay late, or if \
its volume cannot hold the leader's databases. Just before it acts, it checks again that both pods are the same, \
that every member names that leader, and that the replica has not moved. It returns once the copy has begun, with \
the \`leader\`. It cannot be undone.`,
  example: "patroni_reinit: { namespace: services, cluster: keycloak-postgres, member: keycloak-postgres-2 }",
  fields: {
    namespace: text("The cluster's namespace."),
    cluster: text("The cluster's name."),
    member: text("The replica's pod."),
    ...surveyFields,
  },
  effect: "changes",
  irreversible: true,
  async inspect(args, context) {
    const refusal = (cause: string) => new TaskFailure(`cannot rebuild ${args.member}: ${cause}`);
    const api = await apiOf(context.host, args, args.timeout);
    const [found] = await surveyClusters(api, args, context);
    const member = found?.cluster.members.find(({ name }) => name === args.member);
    if (!found || !member) throw refusal(`${args.namespace}/${args.cluster} has no such pod`);
    const { cluster, pods } = found;
    if (member.role === "leader") throw refusal("it is the leader");
    if (cluster.leader && (member.healthy || member.state === REBUILDING)) return { cluster };

    const [leader, replica] = [cluster.leader, member.name].map((wanted) => {
      const pod = pods.find(({ name }) => name === wanted);
      return pod && new PodShell(api, pod);
    });
    if (cluster.obstacle || !leader || !replica) throw refusal(cluster.obstacle ?? "it has no leader");
    if (!member.stuck) throw refusal(cluster.troubles.join("; "));
    const { size, room, delay } = await measure(context.host, leader, replica, member.state === "running");
    if (delay > 0) throw refusal("it is set to replay late, by recovery_min_apply_delay");
    if (room < size) {
      throw refusal(
        `the leader's databases take ${formatBytes(size)}, and its volume would have ${formatBytes(room)}. Empty the logs in pg_log or enlarge the volume, and never delete from pg_wal`,
      );
    }
    return { cluster, rebuild: { member, pods, leader, replica, size } };
  },
  plan(args, { cluster, rebuild }) {
    const result = { leader: cluster.leader };
    if (!rebuild) return { result };
    const { member, pods, leader, replica, size } = rebuild;
    const [source, name] = [urlOf(leader.pod), leader.pod.name];
    const steps = [
      ...pods.map((pod) => sh`must_name ${urlOf(pod)} ${pod.name} ${name}\n`),
      sh`must_lead ${source} ${name}\n`,
      sh`must_be_stuck ${urlOf(replica.pod)} ${member.name} ${member.position ?? ""} ${source} ${`${member.streaming}`}\n`,
      sh`reinit ${args.cluster} ${member.name}`,
    ];
    const evidence = `${member.name} ${member.trouble}. Its data is erased, and ${formatBytes(size)} are copied from ${name}, which all ${pods.length} members name as the leader.`;
    return {
      result,
      changes: [
        {
          kind: "command",
          subject: `in Pod ${args.namespace}/${member.name}: patronictl reinit --force ${args.cluster} ${member.name}`,
          script: sh`${leader.mustBeSame()}\n${replica.change(withFunctions(sh`${steps}`), SECONDS)}`,
          evidence: { text: evidence },
          // Its checks refuse a member that has been rebuilt, or is being.
          repeatable: true,
        },
      ],
    };
  },
});

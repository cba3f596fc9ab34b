import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import { sh } from "../../base/shell.ts";
import { text } from "../fields.ts";
import { apiOf } from "../kubernetes/pods/pod.ts";
import { defineModule } from "../module.ts";
import { urlOf } from "./answers.ts";
import { type Member, REBUILDING } from "./judge.ts";
import { measure, SECONDS, withFunctions } from "./measure.ts";
import { surveyClusters, surveyFields } from "./survey.ts";

/** One that does not run, or is on another timeline, cannot be shown to hold nothing of its own. */
const mayHaveLed = ({ timeline }: Member, members: Member[]) =>
  !members.some((other) => other.role === "leader" && other.timeline === timeline);

export const patroniReinit = defineModule({
  name: "patroni_reinit",
  summary: "Has Patroni erase a stuck replica, and copy the leader's data to it.",
  notes: `It looks as \`patroni_status\` does, and does nothing for a member that is healthy or is being rebuilt. It \
refuses unless that member is \`stuck\` and its cluster has no \`obstacle\`, if its replay is set to be late or waits for a query, or if \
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

    if (cluster.obstacle) throw refusal(cluster.obstacle);
    if (!member.stuck) throw refusal(cluster.troubles.join("; "));
    const measured = await measure(context.host, api, found, member);
    if (typeof measured === "string") throw refusal(measured);
    return { cluster, rebuild: { member, pods, ...measured } };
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
    const risk = mayHaveLed(member, cluster.members)
      ? " If it was once the leader, the writes that it never passed on are lost."
      : "";
    const evidence = `${member.name} ${member.trouble}. Its data is erased, and ${formatBytes(size)} are copied from ${name}, which all ${pods.length} members name as the leader.${risk}`;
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

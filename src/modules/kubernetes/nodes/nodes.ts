import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { groupBy } from "../../../base/group.ts";
import { core } from "../../../changes/object/metadata.ts";
import { type HostReader, sharing } from "../../../host/reader.ts";
import { isUnreachable } from "../../../host/visit.ts";
import { type ArgsOf, duration, flag, text, textList } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "../objects/client.ts";
import { apiOf } from "../pods/pod.ts";
import { machinesField } from "./machine.ts";
import { matchNodes } from "./match.ts";
import { parseNode } from "./node.ts";
import { podsOn } from "./pods.ts";

const fields = {
  machines: machinesField("Hosts, each with its `machine` from `kubelet_status`.").default({}),
  usual_taints: textList("The keys of taints that do not set a node aside.").default([]),
  stuck_pods: flag("List the pods of the nodes that are not Ready.").default(false),
  pods_of: text("List the pods of this node.").default(""),
  optional: flag("If the host or the API does not answer, return `answered: false` and `cause`.").default(
    false,
  ),
  request_timeout: duration("How long one request may take.").default(30),
  ...clusterFields,
};

async function read(host: HostReader, args: ArgsOf<typeof fields>) {
  const seconds = Math.max(1, Math.ceil(args.request_timeout));
  const api = await apiOf(host, args, seconds);
  const listed = (await api.list(core("Node"))).map((object) => parseNode(object, args.usual_taints));
  const matches = matchNodes(args.machines, listed);
  const matched = groupBy(matches.nodes, ([, node]) => node);
  const doubted = groupBy(
    [...matches.doubts].flatMap(([name, { nodes }]) => nodes.map((node) => [name, node] as const)),
    ([, node]) => node,
  );
  const nodes = await Promise.all(
    listed.map(async (node) => {
      const hosts = matched.get(node)?.map(([name]) => name) ?? [];
      const alike = doubted.get(node)?.map(([name]) => name) ?? [];
      const wantsPods = node.name === args.pods_of || (args.stuck_pods && !node.ready);
      const pods = wantsPods ? await podsOn(api, node.name) : { movable: [], terminating: [] };
      return { ...node, hosts, answers_as: [...hosts, ...alike], ...pods };
    }),
  );
  return {
    answered: true,
    nodes,
    doubts: Object.fromEntries([...matches.doubts].map(([name, { why }]) => [name, why])),
  };
}

export const k8sNodes = defineModule({
  name: "k8s_nodes",
  summary: "Lists a cluster's nodes, and says which host each is.",
  notes: `A host is a node if it holds one of the node's addresses, and has the machine ID and system UUID that its kubelet \
reported. Names count only between nodes that agree in all of these. \`doubts\` has a sentence for each host that is only \
like a node.

Each of \`nodes\` has \`name\`, \`ready\`, \`silent\` (its kubelet does not report), \`why\` (its condition's message), \`runtime\`, \`addresses\`, \`cordoned\`, \`out_of_service\`, \
\`set_aside\` (its cordon and the taints that a person gave it, in words), \`hosts\`, and \`answers_as\`, which adds the hosts \
in doubt. If its pods were listed, \`movable\` names those that a drain would move, and each of \`terminating\` has \`uid\`, \
\`text\`, a \`definition\` for \`k8s\`, \`held\` (only finalizers keep it) and \`comes_back\` (a StatefulSet wants its name).`,
  example: `# kubelet is what kubelet_status registered.
k8s_nodes: { machines: "{{ {inventory_hostname: kubelet.machine} }}" }
delegate_to: ncn-m001
register: cluster`,
  fields,
  effect: "reads",
  inspect: (args, { host }) =>
    read(sharing(host), args).catch((error: unknown) => {
      if (!args.optional || !(isUnreachable(error) || error instanceof TaskFailure)) throw error;
      return { answered: false, cause: error.message };
    }),
  plan: (_, result) => ({ result }),
});

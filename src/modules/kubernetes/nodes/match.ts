import { groupBy } from "../../../base/group.ts";
import { isSameMachine, type Machine, type Machines } from "./machine.ts";

/** What a node's kubelet last said of its machine. */
export interface NodeIdentity {
  name: string;
  machine_id: string;
  uuid: string;
  addresses: string[];
}

export interface Matches<Node> {
  /** By host. */
  nodes: Map<string, Node>;
  /** The hosts that are like some nodes, and not provably one of them. */
  doubts: Map<string, { nodes: Node[]; why: string }>;
}

const shortName = (name: string) => name.toLowerCase().split(".")[0];
const hasName = (machine: Machine, node: NodeIdentity) =>
  shortName(machine.hostname) === shortName(node.name);
const hasAddress = (machine: Machine, node: NodeIdentity) =>
  node.addresses.some((address) => machine.addresses.includes(address));

function hasIds(machine: Machine, node: NodeIdentity): boolean {
  const known = (["machine_id", "uuid"] as const).filter((key) => machine[key] && node[key]);
  return known.length > 0 && known.every((key) => machine[key].toLowerCase() === node[key].toLowerCase());
}

/** Clones of an image share their IDs, and a name or an address can pass to another machine, so it takes both. */
function nodesOf<Node extends NodeIdentity>(machine: Machine, nodes: Node[]): Node[] {
  const found = nodes.filter((node) => hasIds(machine, node) && hasAddress(machine, node));
  const named = found.filter((node) => hasName(machine, node));
  return found.length > 1 && named.length === 1 ? named : found;
}

/** Gives a function that finds the nodes with a machine's name or one of its addresses, in their order. */
function likenessAmong<Node extends NodeIdentity>(nodes: Node[]): (machine: Machine) => Node[] {
  const keys = nodes.flatMap((node, at) =>
    [shortName(node.name), ...node.addresses].map((key) => ({ key, node, at })),
  );
  const byKey = groupBy(keys, ({ key }) => key);
  return ({ hostname, addresses }) => {
    const found = [shortName(hostname), ...addresses].flatMap((key) => byKey.get(key) ?? []);
    return [...new Set(found.sort((a, b) => a.at - b.at).map(({ node }) => node))];
  };
}

/** Which node each host is. The inventory's names are no evidence. */
export function matchNodes<Node extends NodeIdentity>(machines: Machines, nodes: Node[]): Matches<Node> {
  const matches: Matches<Node> = { nodes: new Map(), doubts: new Map() };
  const alikeTo = likenessAmong(nodes);
  const hosts = Object.entries(machines).flatMap(([host, machine]) =>
    machine ? { host, machine, found: nodesOf(machine, alikeTo(machine)) } : [],
  );
  const claims = groupBy(
    hosts.flatMap((one) => one.found.map((node) => ({ ...one, node }))),
    ({ node }) => node,
  );
  for (const { host, machine, found } of hosts) {
    const doubt = (about: Node[], why: string) =>
      matches.doubts.set(host, { nodes: about, why: `${host} ${why}` });
    const names = (some: Node[]) => some.map(({ name }) => name).join(", ");
    const [node] = found;
    if (!node) {
      const alike = alikeTo(machine);
      if (alike.length > 0)
        doubt(alike, `is like the node ${names(alike)}, but lacks its address or has another machine ID`);
      continue;
    }
    const twin = claims.get(node)?.find((other) => !isSameMachine(other.machine, machine));
    if (found.length > 1) doubt(found, `could be any of the nodes ${names(found)}`);
    else if (twin) doubt(found, `and ${twin.host} could each be the node ${node.name}`);
    else matches.nodes.set(host, node);
  }
  return matches;
}

type Groups = ReadonlyMap<string, readonly string[]>;

/** The group names of one installer of Kubernetes. */
interface Installer {
  /** Whether this installer wrote the inventory. Common group names such as `nodes` are not proof alone. */
  matches(groups: Groups): boolean;
  masters: string[];
  nodes: string[];
}

const hasAny =
  (...names: string[]) =>
  (groups: Groups) =>
    names.some((name) => groups.has(name));

/** openshift-ansible has every master among the nodes too. */
function mastersAreNodes(groups: Groups): boolean {
  const [masters = [], nodes] = [groups.get("masters"), new Set(groups.get("nodes"))];
  return masters.length > 0 && masters.every((host) => nodes.has(host));
}

const KUBESPRAY = { masters: ["kube_control_plane", "kube-master"], nodes: ["kube_node", "kube-node"] };

const INSTALLERS: Installer[] = [
  { matches: hasAny(...KUBESPRAY.masters, ...KUBESPRAY.nodes), ...KUBESPRAY },
  { matches: hasAny("k3s_cluster"), masters: ["server", "master"], nodes: ["agent", "node"] },
  {
    matches: (groups) => groups.has("OSEv3") || mastersAreNodes(groups),
    masters: ["masters"],
    nodes: ["nodes"],
  },
];

const BALANCERS = ["lb", "load_balancer", "load_balancers", "loadbalancer", "loadbalancers"];

/** `masters`, `workers` and `balancers`, as far as an installer's inventory has them under other names. */
export function installersGroups(groups: Groups): [string, string[]][] {
  const installer = INSTALLERS.find(({ matches }) => matches(groups));
  if (!installer) return [];
  const hostsIn = (names: string[]) =>
    hasAny(...names)(groups) ? [...new Set(names.flatMap((name) => groups.get(name) ?? []))] : undefined;
  const masters = hostsIn(installer.masters);
  const isMaster = new Set(masters);
  const workers = hostsIn(installer.nodes)?.filter((host) => !isMaster.has(host));
  const balancers = hostsIn(BALANCERS);
  // An empty group of balancers would keep the playbooks from looking for one on the masters.
  const found = { masters, workers, balancers: balancers?.length ? balancers : undefined };
  return Object.entries(found).flatMap(([role, hosts]) => (hosts ? [[role, hosts]] : []));
}

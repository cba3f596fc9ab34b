import { type Inventory, LOCAL_NAMES, NO_VARIABLES, type Variables } from "./inventory.ts";

const indexes = new WeakMap<Inventory, Map<string, string[]>>();

function indexGroups(inventory: Inventory): Map<string, string[]> {
  const index = new Map([...inventory.hosts.keys()].map((host): [string, string[]] => [host, []]));
  for (const group of [...inventory.groups.keys()].sort()) {
    if (group !== "all") for (const host of inventory.groups.get(group) ?? []) index.get(host)?.push(group);
  }
  indexes.set(inventory, index);
  return index;
}

const memberSets = new WeakMap<readonly string[], Set<string>>();

function membersOf(hosts: readonly string[]): Set<string> {
  const members = memberSets.get(hosts) ?? new Set(hosts);
  memberSets.set(hosts, members);
  return members;
}

/** A host's `group_names`: sorted, and without `all`. */
export function groupsOf(
  inventory: Inventory,
  host: string,
  runGroups: Inventory["runGroups"] = new Map(),
): string[] {
  const added = [...runGroups].flatMap(([group, hosts]) => (membersOf(hosts).has(host) ? group : []));
  return [...((indexes.get(inventory) ?? indexGroups(inventory)).get(host) ?? []), ...added].sort();
}

/** The variables of any host that a pattern can match, the unlisted `localhost` included. */
export function variablesOf(inventory: Inventory, host: string): Variables {
  const listed = inventory.hosts.get(host);
  if (listed || !LOCAL_NAMES.has(host)) return listed ?? NO_VARIABLES;
  return new Map([...(inventory.localhost ?? []), ["ansible_connection", "local"]]);
}

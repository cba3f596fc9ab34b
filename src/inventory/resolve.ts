import { Refusal } from "../base/errors/problem.ts";
import { LIMITS } from "../base/limits.ts";
import { compareText } from "../base/order.ts";
import { type Group, type InventoryBuilder, overlay, PRIORITY } from "./builder.ts";
import type { Inventory, Variables } from "./inventory.ts";
import { withRoles } from "./roles.ts";
import type { VariableFolder } from "./variable-folder.ts";

/** Makes every parentless group a child of `all`, and returns the groups that list each host. */
function addImplicitGroups({ all, ungrouped, groups, hosts }: InventoryBuilder): Map<string, Group[]> {
  const tops = [...groups.values()].filter((group) => group !== all && group.parents.size === 0);
  const children = [ungrouped, ...all.children, ...tops];
  all.children.clear();
  for (const child of children) {
    all.children.add(child);
    child.parents.add(all);
  }

  const listing = new Map([...hosts.keys()].map((host): [string, Group[]] => [host, []]));
  for (const group of groups.values()) {
    if (group !== all && group !== ungrouped) for (const host of group.hosts) listing.get(host)?.push(group);
  }
  for (const [host, own] of listing) {
    if (own.length > 0) ungrouped.hosts.delete(host);
    else {
      ungrouped.hosts.add(host);
      own.push(ungrouped);
    }
  }
  return listing;
}

/** The length of each group's longest line of parents. */
function depthsUnder(all: Group): Map<Group, number> {
  const depths = new Map<Group, number>();
  let level = new Set([all]);
  for (let depth = 0; level.size > 0; depth++) {
    if (depth > LIMITS.depth) {
      throw new Refusal({ message: `groups are nested deeper than the limit of ${LIMITS.depth} levels` });
    }
    for (const group of level) depths.set(group, depth);
    level = new Set([...level].flatMap((group) => [...group.children]));
  }
  return depths;
}

function memoize<Key, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => {
    const result = results.get(key) ?? compute(key);
    results.set(key, result);
    return result;
  };
}

/** Works out membership and Ansible's precedence. Later folders win over earlier ones. */
export function resolveInventory(
  builder: InventoryBuilder,
  folders: VariableFolder[],
  installers = true,
): Omit<Inventory, "sources"> {
  const listing = addImplicitGroups(builder);
  const depths = depthsUnder(builder.all);
  const priority = (group: Group) => Number(group.variables.get(PRIORITY) ?? 1);
  const byPrecedence = (a: Group, b: Group) =>
    (depths.get(a) ?? 0) - (depths.get(b) ?? 0) || priority(a) - priority(b) || compareText(a.name, b.name);
  const filesOf = memoize((group: Group) => folders.map((folder) => folder.group(group.name)));

  function inherited(own: Group[]): Variables {
    const groups = [...new Set(own.flatMap((group) => [...group.relatives("parents")]))].sort(byPrecedence);
    const inline = new Map(overlay(...groups.map((group) => group.variables)));
    inline.delete(PRIORITY);
    const others = groups.filter((group) => group !== builder.all);
    const fromFiles = folders.flatMap((_, index) => others.map((group) => filesOf(group)[index]));
    return overlay(inline, ...filesOf(builder.all), ...fromFiles);
  }

  // Hosts with the same groups and the same line of variables share one map.
  const sharedBy = memoize((names: string) => {
    const base = inherited(names.split("\0").map((name) => builder.group(name)));
    return memoize((own: Variables | undefined) => overlay(base, own));
  });
  const variablesOf = (host: string, own: Group[]) =>
    overlay(
      sharedBy(own.map((group) => group.name).join("\0"))(builder.hosts.get(host)),
      ...folders.map((folder) => folder.host(host)),
    );

  const members = (group: Group) => [
    ...new Set([...group.relatives("children")].flatMap((g) => [...g.hosts])),
  ];
  const groups = new Map([...builder.groups].map(([name, group]) => [name, members(group)]));
  return {
    hosts: new Map([...listing].map(([host, own]) => [host, variablesOf(host, own)])),
    ...withRoles(groups, installers),
    localhost: variablesOf("localhost", [builder.all]),
  };
}

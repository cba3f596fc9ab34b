import { type Place, Refusal } from "../base/errors/problem.ts";
import { LIMITS } from "../base/limits.ts";
import type { Value } from "../base/values/value.ts";
import { parseHostEntry } from "./host-entry.ts";
import { NO_VARIABLES, type Variables } from "./inventory.ts";

export const PRIORITY = "ansible_group_priority";

export class Group {
  readonly hosts = new Set<string>();
  readonly children = new Set<Group>();
  readonly parents = new Set<Group>();
  readonly variables = new Map<string, Value>();

  constructor(readonly name: string) {}

  /** This group and its descendants or ancestors, nearest first. */
  relatives(direction: "children" | "parents"): Set<Group> {
    const relatives = new Set<Group>([this]);
    for (const group of relatives) for (const relative of group[direction]) relatives.add(relative);
    return relatives;
  }
}

/** Merges variables; later layers win. If only one layer has any, it is shared, not copied. */
export function overlay(...layers: (Variables | undefined)[]): Variables {
  const filled = layers.filter((layer): layer is Variables => layer !== undefined && layer.size > 0);
  return filled.length > 1 ? new Map(filled.flatMap((layer) => [...layer])) : (filled[0] ?? NO_VARIABLES);
}

/** Collects hosts and groups from the sources, before membership and precedence are resolved. */
export class InventoryBuilder {
  readonly hosts = new Map<string, Variables>();
  readonly groups = new Map<string, Group>();
  readonly all = this.group("all");
  readonly ungrouped = this.group("ungrouped");

  group(name: string): Group {
    const group = this.groups.get(name) ?? new Group(name);
    this.groups.set(name, group);
    return group;
  }

  /** Adds the hosts that `entry` expands to, and returns their names. */
  addHosts(group: Group, entry: string, place: Place, variables?: Variables): string[] {
    return parseHostEntry(entry, place).map(({ name, implied }) => {
      this.hosts.set(name, overlay(implied, this.hosts.get(name), variables));
      group.hosts.add(name);
      if (this.hosts.size <= LIMITS.hosts) return name;
      throw new Refusal({ message: `the inventory has more than the limit of ${LIMITS.hosts} hosts`, place });
    });
  }

  /** Has `seal` replace each value that `read` sets, but for a group's priority, which is needed at once. */
  sealAdded(seal: (value: Value) => Value, read: () => void): void {
    const hostsBefore = new Map(this.hosts);
    const groupsBefore = new Map([...this.groups.values()].map((group) => [group, new Map(group.variables)]));
    read();
    // Hosts that shared their variables go on sharing them.
    const sealedSets = new Map<Variables, Variables>();
    for (const [host, variables] of this.hosts) {
      const before = hostsBefore.get(host);
      const sealed =
        sealedSets.get(variables) ??
        new Map(
          [...variables].map(([name, value]) => [name, before?.get(name) === value ? value : seal(value)]),
        );
      sealedSets.set(variables, sealed);
      this.hosts.set(host, sealed);
    }
    for (const group of this.groups.values())
      for (const [name, value] of group.variables)
        if (name !== PRIORITY && groupsBefore.get(group)?.get(name) !== value)
          group.variables.set(name, seal(value));
  }

  addChild(parent: Group, child: Group, place: Place): void {
    if (child === this.all || parent.relatives("parents").has(child)) {
      throw new Refusal({
        message: `group "${child.name}" would contain itself, as a child of "${parent.name}"`,
        place,
        hint: "remove it from the children here",
      });
    }
    parent.children.add(child);
    child.parents.add(parent);
  }
}

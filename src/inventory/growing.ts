import { Refusal } from "../base/errors/problem.ts";
import { InventoryBuilder, overlay } from "./builder.ts";
import { type Definition, type Inventory, LOCAL_NAMES, NO_VARIABLES, type Variables } from "./inventory.ts";
import { resolveInventory } from "./resolve.ts";
import { namesWithVariables, openVariableFolder } from "./variable-folder.ts";

type Kind = "group" | "host";

/** Without a folder's index, it stands for the variables that the sources themselves give. */
const layerKey = (kind: Kind, name: string, folder?: number) => `${kind} ${folder ?? "-"} ${name}`;

function readIfValid(read: () => Variables | undefined): Variables | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** `readsAll`: the files of groups and hosts that the sources lack are read too, so that a run's copy has them. */
export function definitionOf(
  builder: InventoryBuilder,
  folders: string[],
  { installers = true, readsAll }: { installers?: boolean; readsAll: boolean },
): Definition {
  const layers = new Map<string, Variables>();
  const unread: string[] = [];
  for (const [name, own] of builder.hosts) if (own.size > 0) layers.set(layerKey("host", name), own);
  for (const [name, { variables }] of builder.groups)
    if (variables.size > 0) layers.set(layerKey("group", name), variables);
  const isUsed = (kind: Kind, name: string) =>
    kind === "host"
      ? builder.hosts.has(name) || name === "localhost"
      : name === "all" ||
        [...(builder.groups.get(name)?.relatives("children") ?? [])].some(({ hosts }) => hosts.size > 0);
  for (const [index, folder] of folders.entries()) {
    const opened = openVariableFolder(folder);
    for (const kind of ["group", "host"] as const) {
      for (const name of namesWithVariables(folder, kind)) {
        const variables = readsAll || isUsed(kind, name) ? readIfValid(() => opened[kind](name)) : undefined;
        if (variables) layers.set(layerKey(kind, name, index), variables);
        else unread.push(layerKey(kind, name, index));
      }
    }
  }
  const groups = [...builder.groups.values()].map(({ name, hosts, children }) => ({
    name,
    hosts: [...hosts],
    children: [...children].map((child) => child.name),
  }));
  return { installers, folders, groups, layers, unread };
}

/** A host to add or to put in more groups. `parents` are those of its `groups`. */
export interface Addition {
  host: string;
  groups: readonly string[];
  parents?: readonly string[];
  variables?: Variables;
}

/** A run's inventory, with what `add_host` and `group_by` have added. */
export class GrowingInventory {
  private readonly builder = new InventoryBuilder();
  private readonly definition: Definition;
  private readonly layers: Map<string, Variables>;
  private resolved?: Inventory;

  constructor(private readonly base: Inventory) {
    if (!base.definition) throw new Refusal({ message: "this run cannot add to its inventory" });
    this.definition = base.definition;
    this.layers = new Map(base.definition.layers);
    const { builder, layers } = this;
    for (const host of base.hosts.keys())
      builder.hosts.set(host, layers.get(layerKey("host", host)) ?? NO_VARIABLES);
    for (const { name } of base.definition.groups) builder.group(name);
    for (const { name, hosts, children } of base.definition.groups) {
      const group = builder.group(name);
      for (const host of hosts) group.hosts.add(host);
      for (const child of children) this.link(name, child);
      for (const [key, value] of layers.get(layerKey("group", name)) ?? []) group.variables.set(key, value);
    }
  }

  get inventory(): Inventory {
    const { folders, installers } = this.definition;
    const readers = folders.map((_, index) => ({
      group: (name: string) => this.layers.get(layerKey("group", name, index)),
      host: (name: string) => this.layers.get(layerKey("host", name, index)),
    }));
    this.resolved ??= { ...this.base, ...resolveInventory(this.builder, readers, installers) };
    return this.resolved;
  }

  /** Reads the files that the addition needs. Throws a `Refusal` if it cannot be made. */
  check({ host, groups, parents = [] }: Addition): void {
    const above = (names: readonly string[]) =>
      names.flatMap((name) => [
        name,
        ...[...(this.builder.groups.get(name)?.relatives("parents") ?? [])].map((one) => one.name),
      ]);
    const circular = groups.find(
      (name) => above(parents).includes(name) && parents.some((one) => one !== "all"),
    );
    if (circular) throw new Refusal({ message: `group "${circular}" would contain itself` });
    this.read("host", host);
    for (const name of above([...groups, ...parents, ...(groups.length === 0 ? ["ungrouped"] : [])]))
      this.read("group", name);
  }

  add(addition: Addition): void {
    this.check(addition);
    const { host, groups, parents = [], variables } = addition;
    const { builder } = this;
    // The unlisted localhost stays local when it only joins a group.
    const implied =
      !variables && LOCAL_NAMES.has(host) ? new Map([["ansible_connection", "local"]]) : undefined;
    builder.hosts.set(host, overlay(builder.hosts.get(host) ?? implied, variables));
    if (variables && !this.base.hosts.has(host)) builder.all.hosts.add(host);
    for (const name of groups) {
      builder.group(name).hosts.add(host);
      for (const parent of parents) if (parent !== name) this.link(parent, name);
    }
    this.resolved = undefined;
  }

  private link(parent: string, child: string): void {
    this.builder.group(parent).children.add(this.builder.group(child));
    this.builder.group(child).parents.add(this.builder.group(parent));
  }

  private read(kind: Kind, name: string): void {
    for (const [index, folder] of this.definition.folders.entries()) {
      const key = layerKey(kind, name, index);
      if (this.layers.has(key) || !this.definition.unread.includes(key)) continue;
      const variables = openVariableFolder(folder)[kind](name);
      if (!variables)
        throw new Refusal({ message: `the ${kind}_vars of ${name} are no longer in ${folder}` });
      this.layers.set(key, variables);
    }
  }
}

import { fieldName } from "../../../modules/arguments.ts";
import { findModule } from "../../../modules/index.ts";
import type { Module } from "../../../modules/module.ts";
import { isTemplate } from "../../../template/index.ts";
import { shortName } from "../action.ts";
import type { Located } from "../located.ts";

/** The arguments by module, or by `group/NAME`. An inner entry takes the place of an outer one, whole. */
export type ModuleDefaults = ReadonlyMap<string, Located>;

const GROUP = "group/";
const KUBERNETES = `${GROUP}k8s`;

function keyOf(written: string): string {
  if (written.startsWith(GROUP)) return GROUP + shortName(written.slice(GROUP.length));
  return findModule(shortName(written))?.name ?? shortName(written);
}

export function withModuleDefaults(outer: ModuleDefaults, given: Located | undefined): ModuleDefaults {
  if (!given) return outer;
  const all = new Map(outer);
  const mappings = given
    .oneOrMany()
    .filter((one) => one.value instanceof Map || one.mustBe("a mapping of modules"));
  for (const entry of mappings.flatMap((one) => one.children())) {
    if (isTemplate(entry.key)) entry.refuseKey("the module's name cannot be a template", "write it out");
    else if (entry.value instanceof Map || entry.value === null) all.set(keyOf(entry.key), entry);
    else entry.mustBe("a mapping of arguments", "name each argument; its value may be a template");
  }
  return all;
}

/** Modules that hand their task to another, whose defaults Ansible applies as well. */
const STANDS_FOR: Record<string, string[]> = {
  service: ["systemd"],
  package: ["apt", "dnf", "yum", "zypper"],
};

/** The default arguments for a task of the module, of which later ones win. `task` is where problems are told. */
export function defaultsFor(module: Module, defaults: ModuleDefaults, task: Located): Located[] {
  if (defaults.size === 0) return [];
  const name = shortName(module.name);
  const groups = [...defaults.keys()].filter((key) => key.startsWith(GROUP) && key !== KUBERNETES);
  for (const group of module.byAnsible ? groups : []) {
    const [own, other] = [name, group.slice(GROUP.length)].map((one) => /^\w+\.\w+(?=\.)/.exec(one)?.[0]);
    if (own === undefined || other === undefined || own === other)
      task.refuseKey(
        `it is not known whether ${name} is in ${group}`,
        `give module_defaults for ${name} itself`,
      );
  }
  for (const other of (STANDS_FOR[name] ?? []).filter((one) => defaults.has(one) && !defaults.has(name)))
    task.refuseKey(
      `${name} does not take the module_defaults of ${other}`,
      `use ${other}, or give defaults for ${name}`,
    );
  // Ansible's module has its full name here, and its defaults may stand under the short one.
  const names = [...new Set([name.replace(/.*\./, ""), name])];
  const keys = /^k8s(_|$)/.test(name) ? [KUBERNETES, ...names] : names;
  const byField = keys
    .flatMap((key) => defaults.get(key)?.children() ?? [])
    .map((entry) => [fieldName(module, entry.key) ?? entry.key, entry] as const);
  return [...new Map(byField).values()];
}

/** Adds the defaults for the arguments that the task does not give. As in Ansible, `omit` counts as given. */
export function applyDefaults(module: Module, written: Map<string, Located>, defaults: Located[]): void {
  const fieldOf = (key: string) => fieldName(module, key) ?? key;
  const given = new Set([...written.keys()].map(fieldOf));
  for (const entry of defaults) if (!given.has(fieldOf(entry.key))) written.set(entry.key, entry);
}

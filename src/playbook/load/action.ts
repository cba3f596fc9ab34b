import { didYouMean } from "../../base/errors/suggest.ts";
import { findModule, modules } from "../../modules/index.ts";
import type { Module } from "../../modules/module.ts";
import { isTemplate } from "../../template/index.ts";
import { parseKeyValues } from "../grammar/key-values.ts";
import { HANDLER, INDIRECT, TASK } from "../grammar/keywords.ts";
import { insteadOfKeyword, insteadOfModule, USE_COMMAND } from "../grammar/unsupported.ts";
import type { SiteModules } from "./ansible/modules.ts";
import type { Located } from "./located.ts";

/** Actions that shape the playbook, and are no modules. */
export const STRUCTURAL = ["import_tasks", "include_tasks", "import_role", "include_role", "meta"];

/** What a task does. */
export interface Action {
  /** Without the name of a collection. */
  name: string;
  /** Set if the site's Ansible is to run it. */
  byAnsible?: Module;
  /** The task's entry that names it. */
  entry: Located;
  /** Its arguments: texts and mappings, of which later ones win. */
  written: Located[];
  /** A template gives more arguments, during the run. */
  isPartial?: boolean;
  /** Entries of the task that have been refused already. */
  refused: string[];
}

export function shortName(name: string): string {
  return name.replace(
    /^(ansible\.(builtin|legacy|posix)|kubernetes\.core|community\.(kubernetes|general))\./,
    "",
  );
}

function isAction(name: string): boolean {
  return STRUCTURAL.includes(shortName(name)) || findModule(shortName(name)) !== undefined;
}

function refuseUnknown(entry: Located, name: string, site: SiteModules): undefined {
  const instead = insteadOfModule(name);
  if (instead) return entry.refuseKey(`"${name}" is not a supported module`, site.hint(name) ?? instead);
  const near = didYouMean(name.slice(name.lastIndexOf(".") + 1), [
    ...modules.map((module) => module.name),
    ...STRUCTURAL,
    "block",
    "local_action",
  ]);
  return entry.refuseKey(`there is no module "${name}"`, near ?? site.hint(name) ?? USE_COMMAND);
}

/** Ansible's module, for a name that is built in and that the playbook has a module of its own for. */
function overriding(at: Located, name: string, site: SiteModules): Module | undefined {
  if (STRUCTURAL.includes(shortName(name)) || !site.overrides(name)) return undefined;
  const hint = `install Ansible, or write ansible.builtin.${shortName(name)} for the built-in one`;
  return (
    site.module(name) ??
    at.refuseKey(`the playbook has a module "${name}" of its own, which needs Ansible`, hint)
  );
}

const PACKAGE_MANAGER =
  /^\s*(?:module=)?(\{\{\s*(?:ansible_pkg_mgr|ansible_facts(?:\.pkg_mgr|\[(?:'pkg_mgr'|"pkg_mgr")\]))\s*\}\})(?=\s|$)/;

/** `local_action: copy src=a`, or a mapping with the key `module`. */
function indirect(
  entry: Located,
  site: SiteModules,
): Pick<Action, "name" | "written" | "byAnsible"> | undefined {
  const line = entry.get("module") ?? entry;
  if (typeof line.value !== "string")
    return entry.refuse(`${entry.label} names no module`, "start it with one");
  // The older way to write `package`, whose module_defaults would not apply to it.
  const text = site.hasDefaults
    ? line.value
    : line.value.replace(PACKAGE_MANAGER, "ansible.builtin.package use=$1");
  const [, name = "", rest = ""] = /^\s*(?:module=)?(\S*)\s*(.*)$/s.exec(text) ?? [];
  if (isTemplate(name))
    return line.refuse(
      "the module's name cannot be a template",
      "use package, or write a task for each, with when",
    );
  const byAnsible = isAction(name) ? overriding(line, name, site) : site.module(name);
  if (!isAction(name) && !byAnsible) return refuseUnknown(line, name, site);
  return {
    name: shortName(name),
    byAnsible,
    written: [line.withValue(rest), ...(line === entry ? [] : [entry])],
  };
}

export function findAction(task: Located, site: SiteModules): Action | undefined {
  const others = task
    .children()
    .filter(({ key }) => !Object.hasOwn(TASK, key) && !Object.hasOwn(HANDLER, key));
  const native = others.filter(({ key }) => Object.hasOwn(INDIRECT, key) || isAction(key));
  const foreign = new Map(native.length > 0 ? [] : others.map((one) => [one, site.module(one.key)]));
  const [entry, ...more] = native.length > 0 ? native : others.filter((one) => foreign.get(one));
  if (!entry) {
    const keywords = Object.keys(TASK);
    const isKeyword = (key: string) => insteadOfKeyword(key, "a task") ?? didYouMean(key, keywords);
    const unknown =
      others.find(({ key }) => insteadOfModule(key)) ??
      others.find(({ key }) => !isKeyword(key)) ??
      others[0];
    if (!unknown)
      return task.refuse("the task has no module", "add one, such as command, or check the indentation");
    refuseUnknown(unknown, unknown.key, site);
    return { name: "", entry: unknown, written: [], refused: [] };
  }
  for (const second of more) {
    second.refuseKey(
      `the task has two modules, ${entry.key} and ${second.key}`,
      'start a new task with "- "',
    );
  }
  const { written, ...named } = Object.hasOwn(INDIRECT, entry.key)
    ? (indirect(entry, site) ?? { name: "", written: [] })
    : {
        name: shortName(entry.key),
        byAnsible: foreign.get(entry) ?? overriding(entry, entry.key, site),
        written: [entry],
      };
  const args = task.get("args");
  return {
    ...named,
    entry,
    written: args ? [args, ...written] : written,
    refused: more.map(({ key }) => key),
  };
}

export interface FreeForm {
  /** The argument that takes the bare text. */
  name: string;
  /** Which `key=value` words are arguments, and no part of the text. */
  takes(key: string): boolean;
  /** A quote may stay open, as in a shell comment or a sentence. */
  anyQuotes?: boolean;
}

function fromText(
  at: Located,
  text: string,
  action: string,
  freeForm?: FreeForm,
): [string, Located][] | undefined {
  const { pairs, rest, balanced } = parseKeyValues(text, freeForm?.takes);
  if (!balanced && !freeForm?.anyQuotes)
    return at.refuse(`a quote in the arguments of ${action} is never closed`);
  if (rest !== "" && freeForm) {
    if (pairs.has(freeForm.name))
      return at.refuse(`${action} is given "${freeForm.name}" and more text besides`);
    pairs.set(freeForm.name, rest);
  } else if (rest !== "") {
    const hint = rest.trim().startsWith("{{")
      ? "name each argument; its value may be a template"
      : "write key=value, with quotes around a value that holds spaces, or use a mapping";
    return at.refuse(`${action} takes named arguments, and "${rest.trim().slice(0, 40)}" has no name`, hint);
  }
  return [...pairs].map(([key, value]) => [key, at.withValue(value, `"${key}"`)]);
}

/** The arguments by name, whichever way they were written; undefined if they cannot be read. */
export function argumentsOf(action: Action, freeForm?: FreeForm): Map<string, Located> | undefined {
  const all = new Map<string, Located>();
  for (const at of action.written) {
    const { value } = at;
    let entries: [string, Located][] | undefined = [];
    if (value instanceof Map) {
      const own = at.children().filter(({ key }) => key !== "module" || !Object.hasOwn(INDIRECT, at.key));
      entries = own.map((entry) => [entry.key, entry]);
    } else if (typeof value === "string" && at.key !== "args")
      entries = fromText(at, value, action.name, freeForm);
    else if (value !== null) {
      const bare = freeForm && at.key !== "args" && !Array.isArray(value);
      entries = bare ? at.mustBe("text", "put it in quotes") : at.mustBe("a mapping of arguments");
    }
    if (!entries) return undefined;
    for (const [key, entry] of entries) all.set(key, entry);
  }
  return all;
}

/** Whether a task's entry is read by other code, and so must not be refused as an unknown keyword. */
export type IsHandled = (entry: Located) => boolean;

export function handledEntries(action: Action, ...more: string[]): IsHandled {
  return ({ key }) => key === action.entry.key || action.refused.includes(key) || more.includes(key);
}

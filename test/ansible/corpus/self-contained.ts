// Decides from the files alone, with none of runbook's code, so that the count does not move with what it supports.
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "yaml";

type Mapping = Record<string, unknown>;

const TASK_LISTS = ["pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always"];

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });
const isMapping = (value: unknown): value is Mapping => typeof value === "object" && value !== null;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const isLiteral = (name: unknown): name is string => typeof name === "string" && !/\{[{%]/.test(name);

const parsed = new Map<string, unknown>();

function read(file: string): unknown {
  const text = readFileSync(file, "utf8");
  if (!parsed.has(text))
    parsed.set(text, parse(text, { version: "1.1", uniqueKeys: false, logLevel: "silent" }));
  return parsed.get(text);
}

/** The value of one of these actions, with or without `ansible.builtin.` before it. */
function action(task: Mapping, ...names: string[]): unknown {
  return Object.entries(task).find(([key]) => names.includes(key.replace(/^ansible\.\w+\./, "")))?.[1];
}

function argument(given: unknown, name: string): unknown {
  if (isMapping(given)) return given[name];
  return typeof given === "string" ? new RegExp(`\\b${name}=(\\S+)`).exec(given)?.[1] : undefined;
}

/**
 * The roles, playbooks, task files and `vars_files` that a playbook names, however indirectly, and that are
 * not there. A name with a template in it is not followed.
 */
export function missingParts(playbook: string, rolesPath: string[]): string[] {
  const missing = new Set<string>();
  const seen = new Set<string>();

  function follow(name: unknown, folders: string[], visit: (content: unknown, file: string) => void): void {
    if (!isLiteral(name)) return;
    const file = folders.map((folder) => resolve(folder, name.trim())).find((one) => statOf(one)?.isFile());
    if (!file) missing.add(name);
    else if (!seen.has(file)) {
      seen.add(file);
      visit(read(file), file);
    }
  }

  function role(entry: unknown, from: unknown, base: string, outer?: string): void {
    const name = isMapping(entry) ? (entry.role ?? entry.name) : entry;
    if (!isLiteral(name)) return;
    const path = [`${base}/roles`, ...rolesPath, ...(outer ? [dirname(outer)] : []), base]
      .map((folder) => resolve(folder, name))
      .find((one) => statOf(one)?.isDirectory());
    if (!path) return void missing.add(name);
    const part = (folder: string, stem: string, visit: (content: unknown, file: string) => void) => {
      const file = [".yml", ".yaml", ""]
        .map((ending) => `${path}/${folder}/${stem}${ending}`)
        .find((one) => statOf(one)?.isFile());
      if (file) follow(file, [path], visit);
      else if (stem !== "main") missing.add(`${name}/${folder}/${stem}`);
    };
    part("meta", "main", (meta) => {
      for (const one of listOf(argument(meta, "dependencies"))) role(one, undefined, base, path);
    });
    part("handlers", "main", (list, file) => tasks(list, file, base, path));
    if (from === undefined || isLiteral(from))
      part("tasks", from ?? "main", (list, file) => tasks(list, file, base, path));
  }

  function tasks(list: unknown, file: string, base: string, within?: string): void {
    for (const task of listOf(list).filter(isMapping)) {
      for (const key of TASK_LISTS) tasks(task[key], file, base, within);
      const included = action(task, "import_tasks", "include_tasks", "include");
      const folders = [dirname(file), ...(within ? [`${within}/tasks`, within] : []), base];
      follow(argument(included, "file") ?? included, folders, (inner, at) => tasks(inner, at, base, within));
      const used = action(task, "import_role", "include_role");
      role(argument(used, "name"), argument(used, "tasks_from"), base, within);
    }
  }

  function plays(list: unknown, file: string): void {
    const base = dirname(file);
    for (const play of listOf(list).filter(isMapping)) {
      follow(action(play, "import_playbook"), [base], plays);
      for (const name of [play.vars_files].flat()) follow(name, [`${base}/vars`, base], () => {});
      for (const entry of listOf(play.roles)) role(entry, undefined, base);
    }
    tasks(list, file, base);
  }

  follow(playbook, ["/"], plays);
  return [...missing];
}

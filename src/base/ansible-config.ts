import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type Place, Refusal } from "./errors/problem.ts";
import { readTextFile } from "./text/file.ts";

const MOST_BYTES = 1024 * 1024;

type Environment = Record<string, string | undefined>;

/** A setting as it was given, in the file or in a variable. */
export interface Setting {
  /** Its key, or its variable. */
  name: string;
  text: string;
  /** Absent for a variable. It has no excerpt, since the file may hold a password. */
  place?: Place;
  /** Where its relative paths start. */
  folder: string;
}

type Sections = Map<string, Map<string, { text: string; line: number }>>;

/** As Python's `configparser` reads it, with `;` as the only comment that may follow a value. */
function sectionsOf(text: string, file: string): Sections {
  const sections: Sections = new Map();
  let section: ReturnType<Sections["get"]>;
  let last: { entry: { text: string }; indent: number } | undefined;
  for (const [index, whole] of text.split("\n").entries()) {
    const line = index + 1;
    const refusal = (message: string, hint: string) => new Refusal({ message, hint, place: { file, line } });
    const bare = whole.replace(/^\s*#.*|(^|\s);.*/, "").trim();
    if (bare === "") continue;
    const indent = whole.search(/\S/);
    if (last && indent > last.indent) {
      last.entry.text = `${last.entry.text}\n${bare}`.trim();
      continue;
    }
    last = undefined;
    const header = /^\[(.+)\]/.exec(bare)?.[1];
    if (header !== undefined) {
      if (sections.has(header)) throw refusal(`the section [${header}] is given twice`, "join the two");
      section = new Map();
      sections.set(header, section);
      continue;
    }
    const [, name, value = ""] = /^([^=:]+?)\s*[=:]\s*(.*)$/.exec(bare) ?? [];
    if (name === undefined) throw refusal("this line is no setting", "write it as name = value");
    if (!section) throw refusal("this setting is in no section", "put [defaults] above it");
    const key = name.toLowerCase();
    if (section.has(key)) throw refusal(`${key} is set twice`, "remove one");
    last = { entry: { text: value }, indent };
    section.set(key, Object.assign(last.entry, { line }));
  }
  return sections;
}

const unquoted = (text: string) => text.replace(/^(["'])(.*)\1$/s, "$2");

export const isOn = (setting?: Setting) => /^(y|yes|on|1|true|t)$/i.test(setting?.text ?? "");

export const listOf = (setting?: Setting) =>
  (setting?.text.split(",") ?? []).map((item) => unquoted(item.trim())).filter(Boolean);

/** With `~` and the variables that are set expanded. */
export function expandPath(path: string, folder: string, environment: Environment = process.env): string {
  const expanded = path
    .replaceAll("{{CWD}}", () => process.cwd())
    .replace(/\$(\w+)|\$\{(\w+)\}/g, (whole, bare, braced) => environment[bare ?? braced] ?? whole)
    .replace(/^~(?=\/|$)/, () => homedir());
  return resolve(folder, expanded);
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** The file that Ansible would read, and those before it that it would pass over, each with the reason. */
export function findAnsibleConfig(
  environment: Environment = process.env,
  folder = process.cwd(),
): { file?: string; passedOver: string[] } {
  const passedOver: string[] = [];
  if (environment.ANSIBLE_CONFIG) {
    const path = expandPath(environment.ANSIBLE_CONFIG, folder, environment);
    const file = isReadable(path) && statSync(path).isDirectory() ? join(path, "ansible.cfg") : path;
    if (isReadable(file)) return { file, passedOver };
    passedOver.push(`ANSIBLE_CONFIG names ${file}, which cannot be read`);
  }
  const here = join(folder, "ansible.cfg");
  if (isReadable(here)) {
    if ((statSync(folder).mode & constants.S_IWOTH) === 0) return { file: here, passedOver };
    passedOver.push(`${here} is not used, since anybody may write to its folder`);
  }
  return { file: [join(homedir(), ".ansible.cfg"), "/etc/ansible/ansible.cfg"].find(isReadable), passedOver };
}

/** An ansible.cfg, if there is one, with the `ANSIBLE_*` variables over it. */
export class AnsibleConfig {
  /** The variables that have answered for a setting so far. */
  readonly variablesRead = new Set<string>();
  private readonly sections: Sections;

  /** Throws a `Refusal` for a file that Ansible could not read either. */
  constructor(
    readonly file: string | undefined,
    private readonly environment: Environment = process.env,
    readonly workingFolder = process.cwd(),
  ) {
    this.sections = file === undefined ? new Map() : sectionsOf(readTextFile(file, MOST_BYTES), file);
  }

  /** `names` are variables and keys, as in `ANSIBLE_LIBRARY defaults.library`. Of each kind, the last wins. */
  setting(names: string): Setting | undefined {
    const { file = "", environment, sections } = this;
    const all = names.split(" ").reverse();
    for (const name of all.filter((one) => !one.includes("."))) {
      const text = environment[name];
      if (text === undefined) continue;
      this.variablesRead.add(name);
      return { name, text, folder: process.cwd() };
    }
    for (const [title = "", name = ""] of all.map((one) => one.split("."))) {
      const section = sections.get(title);
      const entry = section && (section.get(name) ?? sections.get("DEFAULT")?.get(name));
      if (entry)
        return { name, text: unquoted(entry.text), place: { file, line: entry.line }, folder: dirname(file) };
    }
    return undefined;
  }

  /** The absolute paths of a setting that lists some. */
  paths(names: string, separator = ":"): string[] | undefined {
    const setting = this.setting(names);
    return setting?.text
      .split(separator)
      .map((path) => path.trim())
      .filter(Boolean)
      .map((path) => expandPath(path, setting.folder, this.environment));
  }

  get library(): string[] | undefined {
    return this.paths("ANSIBLE_LIBRARY defaults.library");
  }

  get collectionsPath(): string[] | undefined {
    return this.paths("ANSIBLE_COLLECTIONS_PATH defaults.collections_path");
  }
}

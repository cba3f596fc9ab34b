import { accessSync, constants, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { messageOf, type Place, type Problem, Refusal } from "../base/errors/problem.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { decodeText, readTextFile, unreadableFolder } from "../base/text/file.ts";
import type { Value } from "../base/values/value.ts";
import type { RunConfig } from "./config/settings.ts";
import { FileCopies, isSameFile } from "./file-copies.ts";
import { BUILT_IN, isBuiltIn, pathFrom } from "./paths.ts";

/** In a snapshot, marks a path that was looked for and not there. No text file holds a NUL. */
const ABSENT = "\0";

let builtIn: Map<string, string> | undefined;

function builtInFiles(): Map<string, string> {
  builtIn ??= new Map(
    Object.entries<string>(JSON.parse(BUILT_IN_PLAYBOOKS)).map(([path, text]) => [
      `${BUILT_IN}/${path}`,
      text,
    ]),
  );
  return builtIn;
}

function statOf(path: string): Stats | undefined {
  try {
    return isBuiltIn(path) ? undefined : statSync(path);
  } catch {
    return undefined;
  }
}

function namesUnder(folder: string, files: Map<string, string>): string[] {
  const prefix = `${folder}/`;
  const inside = [...files].filter(([path, text]) => path.startsWith(prefix) && text !== ABSENT);
  return [...new Set(inside.map(([path]) => path.slice(prefix.length).replace(/\/.*/s, "")))].sort();
}

const SHARED_ROLES = "~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles";

/** The folders that a playbook's paths depend on, and that differ between machines. */
export interface Folders {
  home: string;
  roles: string[];
}

export function foldersHere(): Folders {
  const roles = (process.env.ANSIBLE_ROLES_PATH ?? SHARED_ROLES).split(":").filter(Boolean);
  return { home: homedir(), roles: roles.map((folder) => pathFrom(process.cwd(), folder)) };
}

export const ON_FIRST_MACHINE =
  "Go on from the machine that started the run, or roll the run back and apply the playbook again.";

/** On another machine than the run's own, a file is needed that the run's copy lacks. */
export class NotInCopy extends Refusal {
  constructor(
    candidates: string[],
    why = "is not in the run's copy of its files",
    readonly advice = ON_FIRST_MACHINE,
  ) {
    super({ message: `${[...new Set(candidates)].join(" or ")} ${why}`, hint: advice });
  }
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LIMITS.editedFileBytes;
  } catch {
    return false;
  }
}

function readFile(path: string): Buffer {
  const stats = statOf(path);
  if (!stats?.isFile()) throw new Refusal({ message: `cannot read ${path}: there is no such file` });
  if (stats.size > LIMITS.editedFileBytes) {
    const limit = formatBytes(LIMITS.editedFileBytes);
    throw new Refusal({ message: `${path} is larger than the limit of ${limit}` });
  }
  try {
    return readFileSync(path);
  } catch (error) {
    throw new Refusal({ message: `cannot read ${path}: ${messageOf(error)}` });
  }
}

/** The files of a playbook. What is read is remembered, so that a run can load the same playbook again. */
export class Sources {
  /** Those of the remembered files that are templates, which the playbook can be loaded without. */
  readonly templates = new Set<string>();
  /** The folders of the playbooks and roles that have been loaded, which may hold plugins for Ansible. */
  readonly pluginOwners = new Set<string>();
  /** Set once the run has changed this machine, and so may have made a file that a later task sends. */
  changedHere = false;
  /** Whether a lookup may run a command while the playbook loads. Only a load that leads to a run sets it. */
  runsCommands = false;
  /** Set by a scenario, in which no lookup may run a command, send a request or write a file. */
  answerLookup?: (name: string, terms: Value[], place?: Place) => Value[] | undefined;
  /** Set for a plain Ansible playbook. */
  config?: RunConfig;
  private readonly began = Date.now();
  private readonly given: Map<string, string>;
  private readonly record: Map<string, string>;

  constructor(
    snapshot: Record<string, string> = {},
    readonly copies = new FileCopies(),
    /** Set if another machine made the run. This one's files then do not count, whatever their paths. */
    readonly elsewhere?: Folders,
  ) {
    this.given = new Map(Object.entries(snapshot));
    this.record = new Map(this.given);
  }

  get folders(): Folders {
    const here = foldersHere();
    return this.elsewhere ?? { ...here, roles: this.config?.rolesPath ?? here.roles };
  }

  text(path: string): string {
    const text =
      this.fromMemory(path, this.record) ??
      (this.elsewhere ? decodeText(this.bytes(path), path) : readTextFile(path, LIMITS.playbookBytes));
    this.record.set(path, text);
    return text;
  }

  /** A file to copy or render, exactly as it is. It is not remembered. */
  bytes(path: string): Buffer {
    const fromMemory = this.fromMemory(path, this.given);
    if (fromMemory !== undefined) return Buffer.from(fromMemory);
    return this.elsewhere && !this.stat(path) ? this.copied(path) : readFile(path);
  }

  /** From the run's copy, or from this machine if that has the very file which the copy leaves out. */
  copied(path: string): Buffer {
    const file = this.copies.file(path);
    if (!file) throw new NotInCopy([path]);
    const bytes = file.content === undefined ? undefined : Buffer.from(file.content, "base64");
    if (bytes && isSameFile(file, bytes)) return bytes;
    const own = isReadable(path) ? readFile(path) : undefined;
    if (own && isSameFile(file, own)) return own;
    const why = bytes
      ? "is damaged in the run's copy"
      : file.leftOut === "secret"
        ? "may hold a secret, so the run did not copy it"
        : `did not fit in the ${formatBytes(LIMITS.copiedBytes)} that a run copies`;
    throw new NotInCopy(
      [path],
      own ? `${why}, and this machine's file of that name differs` : why,
      "Put the run's own version at that path on this machine, and try again.",
    );
  }

  /** Whether the file is known to be there, but cannot be read on this machine. */
  isLeftOut(path: string): boolean {
    if (!this.elsewhere || this.fromMemory(path, this.given) !== undefined) return false;
    return this.copies.file(path)?.leftOut !== undefined;
  }

  /** Whether a folder of the run's own machine is missing on this one. */
  lacksFolder(folder: string): boolean {
    return this.elsewhere !== undefined && !statOf(folder);
  }

  /** Elsewhere, only what this process may have written is seen. */
  stat(path: string): Stats | undefined {
    if (!this.elsewhere) return statOf(path);
    const stats = this.changedHere ? statOf(path) : undefined;
    return stats && (stats.isFile() ? stats.ctimeMs : stats.birthtimeMs) > this.began + 1 ? stats : undefined;
  }

  /** Whether there is a file, and not a folder, at the path. */
  exists(path: string): boolean {
    if (this.fromMemory(path, this.record) !== undefined) return true;
    return this.stat(path)?.isDirectory() === false || Boolean(this.elsewhere && this.copies.file(path));
  }

  /** Set if the folder only seems empty. A run that is taken up again goes by what it first found. */
  unreadable(folder: string): Problem | undefined {
    const isFirstLoad = this.given.size === 0 && !this.elsewhere;
    return isFirstLoad && !isBuiltIn(folder) ? unreadableFolder(folder) : undefined;
  }

  /** The names in a folder, sorted; none if it is no folder, or is `unreadable`. */
  list(folder: string): string[] {
    if (this.given.get(folder) === ABSENT) return [];
    const remembered = namesUnder(folder, this.given);
    if (remembered.length > 0) return remembered;
    if (isBuiltIn(folder)) return namesUnder(folder, builtInFiles());
    if (this.elsewhere && !this.stat(folder))
      return (this.copies.folder(folder) ?? []).flatMap((name) => /^[^/]+(?=\/?$)/.exec(name) ?? []);
    try {
      return readdirSync(folder).sort();
    } catch {
      return [];
    }
  }

  /** The paths as the run's own machine spelled them, where `~` may have been another folder. */
  asRecorded(paths: string[]): string[] {
    const { elsewhere } = this;
    if (!elsewhere) return paths;
    const home = `${homedir()}/`;
    return paths.map((path) => {
      const there = path.startsWith(home) ? `${elsewhere.home}/${path.slice(home.length)}` : path;
      return !this.isKnown(path) && this.isKnown(there) ? there : path;
    });
  }

  /**
   * The first candidate that is there. The misses before it are remembered, so that a file which appears
   * later cannot take its place; so are all misses, where finding nothing is `optional` and no error.
   */
  find(given: string[], { folder = false, optional = false, remember = true } = {}): string | undefined {
    const candidates = this.asRecorded(given);
    const at = candidates.findIndex(
      (path) => this.given.get(path) !== ABSENT && (folder ? this.list(path).length > 0 : this.exists(path)),
    );
    const misses = at >= 0 ? candidates.slice(0, at) : optional ? candidates : [];
    if (this.elsewhere) {
      // The run's own machine may have had a file at a place that it had not looked at yet.
      const unsure = (at >= 0 ? misses : misses.slice(0, 1)).filter((path) => !this.isKnown(path));
      const isNew = at >= 0 && this.stat(candidates[at] ?? "") !== undefined;
      if (!folder && !isNew && unsure.length > 0) throw new NotInCopy(unsure);
    } else if (remember)
      for (const path of misses) if (!this.record.has(path) && !statOf(path)) this.record.set(path, ABSENT);
    return candidates[at];
  }

  snapshot(): Record<string, string> {
    return Object.fromEntries(this.record);
  }

  private isKnown(path: string): boolean {
    const { copies } = this;
    return (
      isBuiltIn(path) || this.record.has(path) || copies.isAbsent(path) || copies.file(path) !== undefined
    );
  }

  private fromMemory(path: string, files: Map<string, string>): string | undefined {
    if (this.elsewhere && this.stat(path)) return undefined;
    const text = files.get(path);
    if (text !== undefined && text !== ABSENT) return text;
    return isBuiltIn(path) ? builtInFiles().get(path) : undefined;
  }
}

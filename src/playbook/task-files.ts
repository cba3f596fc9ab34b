import { readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { posix } from "node:path";
import { codeOf, Refusal } from "../base/errors/problem.ts";
import { readFileBytes } from "../base/text/file.ts";
import type { Source } from "../modules/module.ts";
import { isBuiltIn } from "./paths.ts";
import { NotInCopy, type Sources } from "./sources.ts";

// Tasks and lookups read the playbook's side through here, so that the run's copy has all that they read.

/** In a listing, parts a link's name from its target. No name can hold it. */
const LINK = "\0";

/** Undefined for a link that leads nowhere, or to a folder that it is in. */
function followed(link: string, within: string[]) {
  try {
    const real = realpathSync(link);
    return within.some((folder) => `${folder}/`.startsWith(posix.join(real, "/")))
      ? undefined
      : statSync(real);
  } catch (error) {
    if (["ENOENT", "ELOOP", "ENOTDIR"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** All that is in a folder, sorted, with a slash after each folder. A link is there with its target too. */
function namesIn(root: string, most: number): string[] {
  const names: string[] = [];
  const folders = new Set<string>();
  const walk = (folder: string, above: string[]) => {
    const within = [...above, realpathSync(posix.join(root, folder))];
    for (const entry of readdirSync(posix.join(root, folder), { withFileTypes: true })) {
      const name = posix.join(folder, entry.name);
      const path = posix.join(root, name);
      if (entry.isSymbolicLink()) names.push(name + LINK + readlinkSync(path));
      const found = entry.isSymbolicLink() ? followed(path, within) : entry;
      if (found && names.push(name) > most)
        throw new Refusal({ message: `${root} holds more than ${most} files` });
      if (found?.isDirectory()) {
        folders.add(name);
        walk(name, within);
      }
    }
  };
  walk("", []);
  return names.sort().map((name) => (folders.has(name) ? `${name}/` : name));
}

function locate(sources: Sources, given: string[], orFolder: boolean): string | undefined {
  const candidates = sources.asRecorded(given);
  const file = sources.find(candidates, { remember: false });
  const misses = file === undefined ? candidates : candidates.slice(0, candidates.indexOf(file));
  if (!sources.elsewhere) for (const path of misses) if (!isBuiltIn(path)) sources.copies.addAbsent(path);
  return file ?? (orFolder ? sources.find(candidates, { folder: true, remember: false }) : undefined);
}

/** The file or folder that a task names. `hidden` keeps its content out of the copy. */
export function findSource(sources: Sources, candidates: string[], hidden: boolean): Source | undefined {
  const path = locate(sources, candidates, true);
  if (path === undefined) {
    if (sources.elsewhere) throw new NotInCopy(candidates);
    return undefined;
  }
  const { copies } = sources;
  const stats = sources.stat(path);
  const mode = stats ? stats.mode & 0o7777 : copies.file(path)?.mode;
  const listing = (most = Number.POSITIVE_INFINITY) => {
    if (!stats) {
      const names = sources.elsewhere && copies.folder(path);
      // The copy may have some of its files, for other tasks.
      if (sources.elsewhere && !names && !sources.exists(path)) throw new NotInCopy([path]);
      return names;
    }
    if (!stats.isDirectory()) return undefined;
    const names = namesIn(path, most);
    copies.addFolder(path, names);
    return names;
  };
  return {
    path,
    mode,
    size: stats?.size,
    read() {
      const bytes = sources.bytes(path);
      if (stats) copies.addFile(path, bytes, mode, hidden);
      return bytes;
    },
    contents: (most) => listing(most)?.filter((name) => !name.includes(LINK)),
    links() {
      const pairs = (listing() ?? []).map((name) => name.split(LINK));
      return new Map(pairs.flatMap(([name = "", target]) => (target === undefined ? [] : [[name, target]])));
    },
  };
}

export interface LookupOptions {
  hidden: boolean;
  /** The playbook says what to do if there is no such file. */
  optional: boolean;
  maxBytes: number;
  /** A pipe is left unread, as it can be read only once. */
  onlyFiles?: boolean;
}

/** For the `file` lookup, which also reads pipes and devices. Undefined if there is no such file. */
export function lookUpFile(
  sources: Sources,
  given: string[],
  { hidden, optional, maxBytes, onlyFiles }: LookupOptions,
): Buffer | undefined {
  const { copies } = sources;
  const candidates = sources.asRecorded(given);
  for (const path of candidates) {
    const stats = sources.stat(path);
    if (stats) {
      if (onlyFiles && !stats.isFile()) return undefined;
      const bytes = readFileBytes(path, maxBytes);
      if (stats.isFile()) copies.addFile(path, bytes, stats.mode & 0o7777, hidden);
      return bytes;
    }
    if (!sources.elsewhere) copies.addAbsent(path);
    else if (copies.file(path)) return sources.copied(path);
    else if (!copies.isAbsent(path)) throw new NotInCopy(candidates);
  }
  if (sources.elsewhere && !optional) throw new NotInCopy(candidates);
  return undefined;
}

/**
 * For what a template asks about a path, such as whether it exists. The answer is kept among the copy's
 * listings, under a name that no folder has.
 */
export function lookAtPath(sources: Sources, question: string, path: string, look: () => string[]): string[] {
  const { copies, elsewhere } = sources;
  const key = `?${question} ${path}`;
  if (!elsewhere || sources.stat(path)) {
    const answer = look();
    copies.addFolder(key, answer);
    return answer;
  }
  // This process may have made files that the listing lacks.
  const kept = question === "glob" && sources.changedHere ? undefined : copies.folder(key);
  if (kept) return kept;
  throw new NotInCopy([path]);
}

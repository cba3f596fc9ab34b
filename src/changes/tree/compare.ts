import { posix } from "node:path";
import { sh } from "../../base/shell.ts";
import { fits, octal, type PathState } from "../../host/path-state.ts";
import type { HostReader } from "../../host/reader.ts";
import type { Drift } from "../kind.ts";
import { firstFew } from "../path/inspect/report.ts";
import { type Entry, isAdded, namesOf, type TreeChange } from "./change.ts";
import { contentsOf, readTree, type Tree } from "./read.ts";

/** A tree against its change. */
export interface Comparison {
  now: Tree;
  /** The entries that are not as the run found them. */
  due: Entry[];
  /** Those of them that are not as the run left them either. */
  altered: Entry[];
  /** What others have put in the folders that the run added. */
  foreign: string[];
}

export async function compareEntries(host: HostReader, { path, entries }: TreeChange): Promise<Comparison> {
  const now = await readTree(host, path, namesOf(entries));
  const due = entries.filter(({ name, before }) => !fits(now(name), before));
  const folders = due.filter((entry) => isAdded(entry) && now(entry.name).type === "directory");
  const isPlanned = (name: string) => host.isPlanned?.(posix.join(path, name)) === true;
  // In a dry run, a folder that an earlier undo would put back is not there to list.
  const isThere = await Promise.all(
    folders.map(
      async ({ name }) =>
        !isPlanned(name) || (await host.lookInto(path, isFolder(posix.join(path, name)))).code === 0,
    ),
  );
  const known = new Set(namesOf(entries));
  const foreign: string[] = [];
  for (const name of await contentsOf(host, path, namesOf(folders.filter((_, at) => isThere[at])))) {
    if (known.has(name)) continue;
    if (!isPlanned(name) || (await host.path(posix.join(path, name))).type !== "absent") foreign.push(name);
  }
  return { now, due, altered: due.filter(({ name, after }) => !fits(now(name), after)), foreign };
}

const isFolder = (path: string) => sh`[ -d ${path} ]`;

/** How a path differs from what it should be. */
function difference(path: string, now: PathState, expected: PathState): string {
  if (now.type === "absent") return `${path} is missing`;
  if (expected.type === "absent") return `${path} is there`;
  if (now.type !== expected.type) return `${path} is a ${now.type}`;
  if (now.sum !== expected.sum) return `${path} has other content`;
  if (now.target !== expected.target) return `${path} points to ${now.target}`;
  return `${path} has mode ${octal(now.mode ?? 0)} and owner ${now.uid}:${now.gid}`;
}

/** Says which of the entries are not as they were or as they should be, if any. */
export function differences(
  { path, entries }: Pick<TreeChange, "path" | "entries">,
  now: Tree,
  side: "before" | "after",
): string[] {
  return entries
    .filter((entry) => !fits(now(entry.name), entry[side]))
    .map((entry) => difference(posix.join(path, entry.name), now(entry.name), entry[side]));
}

/** A file that is back as a copy is no longer one with its other names. */
function lostLinks({ path, entries }: TreeChange, now: Tree): string[] {
  return entries
    .filter(
      ({ name, links }) =>
        links && now(name).inode !== links.inode && (now(name).links ?? links.count) < links.count,
    )
    .map(
      ({ name, links }) =>
        `${posix.join(path, name)} had ${links?.count} hard links, and has ${now(name).links}`,
    );
}

export async function compareTree(
  host: HostReader,
  change: TreeChange,
  partial: { change: boolean; undo: boolean },
): Promise<Drift> {
  const { now, due, altered, foreign } = await compareEntries(host, change);
  if (due.length === 0) {
    const lost = lostLinks(change, now);
    return lost.length > 0 ? { as: "conflict", differs: firstFew(lost, "; "), ours: true } : { as: "found" };
  }
  const texts = [
    ...differences({ path: change.path, entries: altered }, now, "after"),
    ...foreign.map((name) => `${posix.join(change.path, name)} is new`),
  ];
  if (texts.length === 0) return { as: "left" };
  const ours = (partial.change || partial.undo) && foreign.length === 0;
  return { as: "conflict", differs: firstFew(texts, "; "), ours };
}

export async function verifyTree(host: HostReader, change: TreeChange): Promise<string | undefined> {
  const now = await readTree(host, change.path, namesOf(change.entries));
  return firstFew([...differences(change, now, "before"), ...lostLinks(change, now)], "; ") || undefined;
}

import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { PathState } from "../../host/path-state.ts";
import { withHostPrograms } from "../../host/paths/library.ts";
import { typeOfMode } from "../../host/paths/path-info.ts";
import type { HostReader } from "../../host/reader.ts";
import { firstFew } from "../path/inspect/report.ts";
import { batches } from "./batches.ts";
import { foldersAbove } from "./change.ts";

export interface EntryState extends PathState {
  size?: number;
  mtime?: number;
  links?: number;
  device?: number;
  inode?: number;
}

/** What stands at a name. */
export type Tree = (name: string) => EntryState;

const ABSENT: EntryState = { type: "absent" };

/** Gives all that the code printed. It runs in the folder, with some of the names in `$@` each time. */
async function overNames(host: HostReader, folder: string, names: string[], code: Command): Promise<string> {
  const outputs = await Promise.all(
    batches(names).map((batch) =>
      host.lookInto(folder, withHostPrograms(sh`set -- ${batch}; cd -- ${folder} && { ${code}; }`)),
    ),
  );
  const failed = outputs.find(({ code, cut }) => code !== 0 || cut.length > 0);
  if (!failed) return outputs.map(({ stdout }) => stdout).join("");
  const said = firstFew(failed.stderr.toString().trim().split("\n"), "; ");
  throw new TaskFailure(`cannot read what is in ${folder}: ${said || "it is too much to list"}`);
}

const fieldsIn = (text: string) => text.split("\0").slice(0, -1);

// A name in a folder that cannot be entered would pass for absent.
const STAT = sh`for name; do
  if [ -e "$name" ] || [ -L "$name" ]; then printf 'there\\0'; fi
  [ ! -d "$name" ] || [ -L "$name" ] || [ -x "$name" ] || { printf '%s\\n' "$name: Permission denied" >&2; exit 1; }
done; stat --printf '%f %u %g %s %Y %h %d %i %n\\0' "$@" 2>/dev/null; :`;

async function statAll(host: HostReader, folder: string, names: string[]): Promise<Map<string, EntryState>> {
  const fields = fieldsIn(await overNames(host, folder, names, STAT));
  const rows = fields.flatMap((field): [string, EntryState][] => {
    const [, bits = "", numbers = "", name] = /^([\da-f]+) ((?:-?\d+ ){7})(\..*)$/s.exec(field) ?? [];
    if (name === undefined) return [];
    const mode = Number.parseInt(bits, 16);
    const [uid, gid, size, mtime, links, device, inode] = numbers.split(" ").map(Number);
    const state = {
      type: typeOfMode(mode),
      mode: mode & 0o7777,
      uid,
      gid,
      size,
      mtime,
      links,
      device,
      inode,
    };
    return [[name.slice(2) || ".", state]];
  });
  if (rows.length * 2 !== fields.length)
    throw new TaskFailure(
      `cannot read what is in ${folder}: it is changing, or stat is not that of coreutils`,
    );
  return new Map(rows);
}

/**
 * Reads the names and the folders above them, in a few requests. What is below a link or a file is absent,
 * so nothing outside the folder is ever taken for a part of it.
 */
export async function readTree(host: HostReader, folder: string, wanted: string[]): Promise<Tree> {
  const names = [...new Set(wanted.flatMap((name) => [...foldersAbove(name), name]))];
  if ((await host.path(folder, { follow: true })).type !== "directory") return () => ABSENT;
  const isPlanned = (name: string) => host.isPlanned?.(posix.join(folder, name)) === true;
  const real = names.filter((name) => !isPlanned(name));
  // In a dry run, the folder may be only planned.
  const isThere = !isPlanned(".") || (await host.lookInto(folder, sh`[ -d ${folder} ]`)).code === 0;
  const states = await statAll(host, folder, isThere ? real : []);
  await Promise.all(
    names
      .filter(isPlanned)
      .map(async (name) => states.set(name, await host.path(posix.join(folder, name), { sum: true }))),
  );
  for (const name of names)
    if (name !== "." && states.get(posix.dirname(name))?.type !== "directory") states.delete(name);

  const ofType = (type: PathState["type"]) => real.filter((name) => states.get(name)?.type === type);
  const [files, links] = [ofType("file"), ofType("link")];
  const [printed, targets] = await Promise.all([
    overNames(host, folder, files, sh`/usr/bin/env sha256sum "$@"`),
    overNames(host, folder, links, sh`readlink -z "$@"`).then(fieldsIn),
  ]);
  const sums = printed.split("\n").map((line) => /[\da-f]{64}/.exec(line)?.[0]);
  for (const [at, name] of files.entries()) Object.assign(states.get(name) ?? {}, { sum: sums[at] });
  for (const [at, name] of links.entries()) Object.assign(states.get(name) ?? {}, { target: targets[at] });
  return (name) => states.get(name) ?? ABSENT;
}

/** The names of all that is directly in these folders of a tree. */
export async function contentsOf(host: HostReader, folder: string, inner: string[]): Promise<string[]> {
  const listing = await overNames(host, folder, inner, sh`find "$@" -mindepth 1 -maxdepth 1 -print0`);
  return fieldsIn(listing).map((name) => name.slice(2));
}

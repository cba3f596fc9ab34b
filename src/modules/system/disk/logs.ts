import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { type Disk, excessOf, type Mount, partsOf, readWithin } from "./disks.ts";
import { isArchivedJournal, isLogName, isPacked, rotatedFrom } from "./log-names.ts";
import { isBelow, recordsOf, shown, word } from "./names.ts";
import { deletedAmong, type OpenFile } from "./open-files.ts";

/** In the order in which they go. */
export const KINDS = ["deleted", "rotated", "journal", "current"] as const;
export type Kind = (typeof KINDS)[number];

const SECONDS = 30;
/** Of the listing of the large files, and again of the small ones: at first, and if that has no log to free. */
export const LISTED_BYTES = [1_500_000, 60_000_000];
/** A round takes this many files at most. The next one lists the folder again. */
const MOST_FILES = 1000;

export interface File {
  path: string;
  identity: string;
  bytes: number;
  modified: number;
}

export interface Log extends File {
  kind: Kind;
  /** Removing it would free nothing, or take it from its writer. */
  isEmptied: boolean;
  open?: OpenFile;
}

export const nameOf = ({ path, kind, open }: Log) =>
  kind === "deleted" ? `${shown(path)} (deleted, open in ${open?.holder})` : shown(path);

/** The plain files with one name. It follows no link, and enters no mount. */
export async function listFiles(
  host: HostReader,
  folder: string,
  mounts: Mount[],
  most: number,
): Promise<{ files: File[]; complete: boolean }> {
  const parts = partsOf(folder, mounts).map(({ list }) => sh`${list};`);
  const find = sh`exec "$0" "$@" -type f -links 1 -size "$size" -printf '%D:%i %b %T@ %p\\0'`;
  // The large files come apart, so that millions of small ones cannot crowd them out.
  const code = sh`find=$(gnu_find) || exit
for size in +63k -64k; do
  { ${parts} } | size=$size xargs -0 -r sh -c ${find.text} "$find" 2>/dev/null | head -c ${most}
  printf '\\0\\0'
done`;
  const output = await readWithin(host, SECONDS, code);
  if (output.late)
    throw new TaskFailure(`${shown(folder)} could not be listed in ${SECONDS}s: its disk may hang`);
  outputOf(output, `list ${shown(folder)}`);
  // A listing that was cut ends in a part of a name, which has only two NULs after it.
  const listings = [...output.stdout.toString("latin1").matchAll(/([^\0]+)(\0+)/g)];
  const files = listings.flatMap(([, record = "", end]) => {
    const [, identity, blocks, modified, path] = /^(\d+:\d+) (\d+) (-?[\d.]+) (\/.*)$/s.exec(record) ?? [];
    if (!identity || !path || end?.length === 2 || end?.length === 4) return [];
    return [{ identity, path, bytes: Number(blocks) * 512, modified: Number(modified) }];
  });
  return {
    files,
    complete: output.stdout
      .toString("latin1")
      .split("\0\0")
      .every(({ length }) => length < most - 1),
  };
}

export function classify(files: File[], open: OpenFile[], folder: string, disk: Disk): Log[] {
  const paths = new Set(files.map(({ path }) => path));
  const holders = new Map(open.map((file) => [file.identity, file]));
  const isRotated = (path: string) => {
    const log = rotatedFrom(path);
    return log !== undefined && (isLogName(log) || paths.has(log));
  };
  const deleted = deletedAmong(open)
    .filter(({ path }) => isBelow(path, folder) && (isLogName(path) || isRotated(path)))
    .map((file): Log => ({ ...file, modified: 0, kind: "deleted", isEmptied: true, open: file }));
  const named = files.flatMap((file): Log[] => {
    const open = holders.get(file.identity);
    if (isArchivedJournal(file.path)) return [{ ...file, kind: "journal", isEmptied: false }];
    if (isRotated(file.path))
      return [{ ...file, kind: "rotated", isEmptied: open !== undefined && !isPacked(file.path), open }];
    // Today's lines are what an incident is explained from, so only a log that matters to the disk loses them.
    const matters = file.bytes >= disk.bytes.total / 100;
    return isLogName(file.path) && matters ? [{ ...file, kind: "current", isEmptied: true }] : [];
  });
  return [...deleted, ...named];
}

/** The fewest logs, of the earliest kinds, that bring the disk under `below` percent; or else all that help. */
export function choose(logs: Log[], disk: Disk, below: number): Log[] {
  let [bytes, inodes] = [excessOf(disk.bytes, below), excessOf(disk.inodes, below)];
  const chosen: Log[] = [];
  for (const kind of KINDS) {
    // One huge file spares the history of all the others. The journal is one log, so it loses its start.
    const bySize = bytes > 0 && kind !== "journal";
    const ordered = logs
      .filter((log) => log.kind === kind)
      .sort((one, other) => (bySize ? other.bytes - one.bytes : 0) || one.modified - other.modified);
    for (const log of ordered) {
      if (!(bytes > 0 && log.bytes > 0) && !(inodes > 0 && !log.isEmptied)) continue;
      if (chosen.push(log) === MOST_FILES) return chosen;
      bytes -= log.bytes;
      if (!log.isEmptied) inodes--;
    }
  }
  return chosen;
}

/** Whether only its content can show that it is a log. */
const mustBeText = ({ kind, path, isEmptied }: Log) => isEmptied || (kind === "rotated" && !isPacked(path));

/** As `choose`, but passes over the files that are named like logs and are not text. */
export async function chooseText(host: HostReader, logs: Log[], disk: Disk, below: number): Promise<Log[]> {
  const isText = new Map<Log, boolean>();
  for (;;) {
    const chosen = choose(
      logs.filter((log) => isText.get(log) !== false),
      disk,
      below,
    );
    const unread = chosen.filter((log) => mustBeText(log) && log.bytes > 0 && !isText.has(log));
    if (unread.length === 0) return chosen;
    const tests = unread.map(
      ({ path, open }) => sh`is_text ${word(open?.descriptor ?? path)}; printf '%s\\0' $?\n`,
    );
    const answers = recordsOf((await readWithin(host, 2 * SECONDS, sh`${tests}`)).stdout);
    if (answers.length < unread.length)
      throw new TaskFailure(`${shown(unread[answers.length]?.path ?? "")} could not be read in time`);
    for (const [index, log] of unread.entries()) isText.set(log, answers[index] === "0");
  }
}

import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import { sortedBy } from "../../base/order.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { type Command, sh } from "../../base/shell.ts";
import { sumOf } from "../../host/paths/sum.ts";
import type { HostReader } from "../../host/reader.ts";
import { bytesOf, listing, outputOf } from "../../host/replies/output.ts";
import { firstMatch, pythonRegex, toText } from "../../template/index.ts";
import { expanding } from "../commands/words.ts";
import { type ArgsOf, field, flag, integer, oneOf, text, textList } from "../fields.ts";
import { defineModule } from "../module.ts";
import { encodingField } from "./common/edit.ts";
import { sieve } from "./common/find-sieve.ts";
import { globRegex } from "./common/glob.ts";
import { matchLines } from "./common/line-search.ts";
import { parseMode } from "./common/mode.ts";
import { checksumAlgorithm, KINDS, type Status, statusFields } from "./common/status.ts";
import { linesOf } from "./common/text.ts";
import { firstMatchIn, piecesOf } from "./common/text-search.ts";
import { END, PRINT_ROWS, parseRow, passedOver, rowsOf } from "./common/walk.ts";

/** A signed number with one of these units. */
const amount = (help: string, units: Record<string, number>) =>
  field(
    "text",
    help,
    `a whole number, with or without one of the units ${Object.keys(units).join(", ")}`,
    (value) => {
      const [, digits, unit] = /^(-?\d+)([a-z]?)$/.exec(toText(value).toLowerCase()) ?? [];
      const scale = unit ? units[unit] : 1;
      return digits && scale ? Number(digits) * scale : undefined;
    },
  ).optional();

const fields = {
  paths: textList("The folders to search.").alias("path", "name"),
  patterns: textList("Names to keep, as shell patterns.").alias("pattern").default([]),
  excludes: textList("Names to leave out.").alias("exclude").default([]),
  use_regex: flag("The patterns are regular expressions, matched from the start of a name.").default(false),
  file_type: oneOf(["file", "directory", "link", "any"], "What to find.").default("file"),
  recurse: flag("Search the folders below too.").default(false),
  depth: integer("With recurse, how many levels to search.").optional(),
  hidden: flag("Include names that start with a dot.").default(false),
  follow: flag("Search through links to folders.").default(false),
  age: amount("At least this old, as in 2d; if negative, at most.", {
    s: 1,
    m: 60,
    h: 3600,
    d: 86_400,
    w: 604_800,
  }),
  age_stamp: oneOf(["mtime", "atime", "ctime"], "The time that age counts from.").default("mtime"),
  size: amount("At least this large, as in 10m; if negative, at most.", {
    b: 1,
    k: 2 ** 10,
    m: 2 ** 20,
    g: 2 ** 30,
    t: 2 ** 40,
  }),
  contains: text("Keep files with a line that starts with a match of this expression.").optional(),
  read_whole_file: flag("contains may match anywhere in the file, and across lines.").default(false),
  encoding: encodingField,
  mode: field("text", "Keep what has these permissions.", 'text such as "0644" or u=rw', (value) =>
    typeof value === "string" ? parseMode(value)?.(0, false, 0) : undefined,
  ).optional(),
  exact_mode: flag("If false, any one of mode's permissions will do.").default(true),
  limit: field("integer", "Return only the first so many.", "a whole number above 0", (value) =>
    /^[1-9]\d*$/.test(toText(value)) ? Number(value) : undefined,
  ).optional(),
  get_checksum: flag("Return each file's checksum.").default(false),
  checksum_algorithm: checksumAlgorithm,
};

type Args = ArgsOf<typeof fields>;
type Entry = Status & { path: string; checksum?: string };

interface Search {
  entries: Entry[];
  examined: number;
  /** The paths that could not be searched, each with the reason. */
  skipped: [string, string][];
}

const [NO_FOLDER, SHUT] = [3, 4];

/** Prints the folder, the time, the rows, find's exit code and how many paths it saw, with `END` between them. */
function searchScript(folder: string, args: Args): Command {
  const { recurse, depth, follow } = args;
  // Ansible also lists, and counts, what is in the folders at the depth's last level.
  const levels = recurse ? depth && depth + 1 : 1;
  const tests = [...(recurse && depth ? ["!", "-path", `.${"/*".repeat(depth + 1)}`] : []), ...sieve(args)];
  const walk = (most?: number) =>
    sh`find ${follow ? ["-L"] : []} . -mindepth 1 ${most === undefined ? [] : ["-maxdepth", most]}`;
  const sayShut = sh`for folder; do [ -r "$folder" ] && [ -x "$folder" ] || printf '%s%s' "$folder" ${END}; done`;
  return sh`[ -d ${expanding(folder)} ] || exit ${NO_FOLDER}
cd -P -- ${expanding(folder)} 2>/dev/null && [ -r . ] || exit ${SHUT}
export LC_ALL=C
now=$(date +%s) || exit 2
printf '%s%s' ${expanding(folder)} ${END} "$now" ${END}
exec 3>&1
{
  ${walk(levels || undefined)} -print0 ${tests} ${PRINT_ROWS}
  code=$?
  [ $code != 1 ] || ${walk(levels ? levels - 1 : undefined)} -type d -exec sh -c ${sayShut.text} sh {} + >&3 2>/dev/null
  printf '%s%s' $code ${END} >&3
} | tr -cd '\\000' | wc -c || exit 2`;
}

const within = (value: number, bound?: number) =>
  bound === undefined || (bound < 0 ? value <= -bound : value >= bound);

function filter(args: Args, now: number): (entry: Entry) => boolean {
  const compile = (pattern: string) => (args.use_regex ? pythonRegex(pattern) : globRegex(pattern));
  const [wanted, unwanted] = [args.patterns.map(compile), args.excludes.map(compile)];
  const kind = { file: KINDS.isreg, directory: KINDS.isdir, link: KINDS.islnk, any: undefined }[
    args.file_type
  ];
  return (entry) => {
    const name = posix.basename(entry.path);
    const matches = (expression: RegExp) => firstMatch(name, expression)?.index === 0;
    const actual = entry.bits & 0o170000;
    return (
      actual === (kind ?? actual) &&
      (args.hidden || !name.startsWith(".")) &&
      (wanted.length === 0 || wanted.some(matches)) &&
      !unwanted.some(matches) &&
      (args.mode === undefined ||
        (args.exact_mode ? (entry.bits & 0o7777) === args.mode : (entry.bits & args.mode) !== 0)) &&
      within(now - entry[args.age_stamp], args.age) &&
      (actual !== KINDS.isreg || within(entry.size, args.size))
    );
  };
}

const denied = (path: string): [string, string] => [path, `[Errno 13] Permission denied: '${path}'`];

async function search(host: HostReader, folder: string, args: Args): Promise<Search> {
  const output = await host.run(listing(searchScript(folder, args)));
  if (output.code === NO_FOLDER)
    return { entries: [], examined: 0, skipped: [[folder, `'${folder}' is not a directory`]] };
  if (output.code === SHUT) return { entries: [], examined: 0, skipped: [denied(folder)] };
  const doing = `search ${folder}`;
  // Only the rows that pass are kept, since the host may have let a million through.
  const rows = rowsOf(bytesOf(output, doing));
  const [root = "", now] = [rows.next().value, rows.next().value];
  const isWanted = filter(args, Number(now));
  const entries: Entry[] = [];
  // The names in a complaint may be quoted, so those of the closed folders are listed apart.
  const shut: Search["skipped"] = [];
  const numbers: number[] = [];
  for (const row of rows) {
    if (row.startsWith("./")) shut.push(denied(posix.join(root, row)));
    else if (!row.includes(":./")) numbers.push(Number(row));
    else {
      const entry = parseRow(root, row);
      if (isWanted(entry))
        entries.push({ ...entry, pw_name: entry.pw_name ?? "", gr_name: entry.gr_name ?? "" });
    }
  }
  const [code, examined] = numbers.slice(-2);
  if (code !== 0 && code !== 1) outputOf({ ...output, code: code ?? 1 }, doing);
  const unread = (code === 1 ? passedOver(root, output.stderr) : []).filter(
    ([, cause]) => cause !== "Permission denied" || shut.length === 0,
  );
  return {
    entries: sortedBy(entries, ({ path }) => path),
    examined: examined ?? 0,
    skipped: [...shut, ...unread],
  };
}

async function containing(
  host: HostReader,
  entries: Entry[],
  pattern: string,
  whole: boolean,
): Promise<Entry[]> {
  const has = async ({ path }: Entry) => {
    const pieces = piecesOf(host, path);
    if (whole)
      return (
        (await firstMatchIn(pieces, pythonRegex(pattern), (text) => text.replaceAll("\r\n", "\n"))) !== null
      );
    for await (const { text } of pieces)
      if (matchLines(linesOf(text), pattern).some((match) => match?.index === 0)) return true;
    return false;
  };
  // The search of a large file holds a piece of it while it waits for the next.
  const large = new Semaphore(1);
  const kept = await Promise.all(
    entries.map((entry) => (entry.size > LIMITS.editedFileBytes ? large.run(() => has(entry)) : has(entry))),
  );
  return entries.filter((_, at) => kept[at]);
}

async function withChecksum(host: HostReader, entry: Entry, algorithm: string): Promise<Entry> {
  if ((entry.bits & 0o170000) !== KINDS.isreg) return entry;
  return { ...entry, checksum: await sumOf(host, entry.path, algorithm) };
}

export const find = defineModule({
  name: "find",
  summary: "Lists files by name, age, size or content.",
  notes:
    "Returns `files`, in order of path and with the fields of stat, `matched`, `examined`, and in `skipped_paths` what it could not search.",
  example: 'find:\n  paths: /var/log/queue\n  patterns: "*.gz"\n  age: 7d\nregister: old',
  fields,
  effect: "reads",
  async inspect(args, { host }) {
    if ((args.depth ?? 0) < 0) throw new TaskFailure("depth must not be negative");
    const found = await Promise.all(args.paths.map((folder) => search(host, folder, args)));
    const named = found.flatMap(({ entries }) => entries);
    // As in Ansible, content counts only in a search for files.
    const pattern = args.file_type === "file" ? args.contains : undefined;
    const matching =
      pattern === undefined ? named : await containing(host, named, pattern, args.read_whole_file);
    const entries = matching.slice(0, args.limit);
    const summed = (entry: Entry) =>
      args.get_checksum ? withChecksum(host, entry, args.checksum_algorithm) : entry;
    return {
      entries: await Promise.all(entries.map(summed)),
      examined: found.reduce((sum, { examined }) => sum + examined, 0),
      skipped: found.flatMap(({ skipped }) => skipped),
    };
  },
  plan({ limit }, { entries, examined, skipped }) {
    const ended = entries.length === limit ? "Limit of matches reached" : "All paths examined";
    return {
      result: {
        files: entries.map(statusFields),
        matched: entries.length,
        examined,
        msg: skipped.length > 0 ? "Not all paths examined" : ended,
        skipped_paths: Object.fromEntries(skipped),
      },
    };
  },
});

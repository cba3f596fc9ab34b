import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { formatBytes } from "../../../base/limits.ts";
import { type Command, sh } from "../../../base/shell.ts";
import type { PlannedCommand } from "../../../changes/command/change.ts";
import { library } from "../../../host/shell.ts";
import { lastErrorLine } from "../../commands/program-output.ts";
import { integer, text, textList } from "../../fields.ts";
import { globRegex } from "../../files/common/glob.ts";
import { type Context, defineModule } from "../../module.ts";
import { excessOf, readDisks } from "./disks.ts";
import source from "./free.sh?raw";
import { isPacked, rotatedFrom } from "./log-names.ts";
import { chooseText, classify, KINDS, type Kind, LISTED_BYTES, type Log, listFiles, nameOf } from "./logs.ts";
import { rawPath, word } from "./names.ts";
import { readOpenFiles } from "./open-files.ts";

const FUNCTIONS = library(source);
/** Of the files that one step removes, only the first have their ends saved, as /run is memory. */
const MOST_TAILS = 20;

const NOUNS: Record<Kind, string> = {
  deleted: "deleted but open log",
  rotated: "rotated log",
  journal: "archived journal file",
  current: "current log",
};

/** A log that has been tried is not tried again, or one that is flooded would be emptied for ever. */
const triedIn = (recorded: Context["recorded"]) =>
  new Set(
    recorded.flatMap(({ change, isMade }) =>
      isMade && "evidence" in change ? (change.evidence?.table?.rows.map(([name]) => name) ?? []) : [],
    ),
  );

function lineFor(log: Log, index: number): Command {
  const { kind, path, identity, open, isEmptied } = log;
  if (kind === "deleted") return sh`free empty_path ${nameOf(log)} ${open?.descriptor ?? ""} ${identity} 0\n`;
  const file = sh`${nameOf(log)} ${word(posix.dirname(path))} ${word(posix.basename(path))} ${identity}`;
  const hasTail = kind === "rotated" && !isPacked(path) && log.bytes > 0 && index < MOST_TAILS;
  return isEmptied ? sh`free empty ${file}\n` : sh`free remove ${file} ${hasTail ? "with_tail" : []}\n`;
}

function planStep(kind: Kind, logs: Log[], settings: Command): PlannedCommand[] {
  const [first] = logs;
  if (!first) return [];
  const size = formatBytes(logs.reduce((sum, { bytes }) => sum + bytes, 0));
  const what =
    logs.length === 1
      ? `the ${NOUNS[kind]} ${nameOf(first)}`
      : `${logs.length} ${NOUNS[kind]}s, from ${nameOf(first)} on`;
  const rows = logs.map((log) => [
    nameOf(log),
    formatBytes(log.bytes),
    log.isEmptied ? "emptied" : "removed",
  ]);
  return [
    {
      kind: "command",
      subject: `free ${size}: ${what}`,
      script: sh`${FUNCTIONS}${settings}\n${logs.map(lineFor)}`,
      evidence: { table: { columns: ["File", "Size", "Is"], rows } },
      repeatable: true,
    },
  ];
}

export const freeLogs = defineModule({
  name: "free_logs",
  summary: "Deletes logs, those of least worth first, until their disk has room.",
  notes: `It lists the files before it acts, and measures the disk again before each. It needs root and GNU \`find\`, \
and no room on the disk. It cannot be undone. Too few logs to make room is no failure: check with \`disk_use\`.

| Kind | Files | Are |
|---|---|---|
| \`deleted\` | Logs that were deleted while a program has them open | Emptied |
| \`rotated\` | Such as \`messages.1\` and \`api.log-20240131.gz\`: the largest first, or for inodes the oldest | Removed, or emptied if they are open |
| \`journal\` | journald's archived files, the oldest first | Removed |
| \`current\` | syslog's files and \`*.log\`, if one takes 1% of the disk | Emptied |

It follows no link below the folder and enters no mount. It leaves a file that has a second name, one that is neither \
compressed nor text, and one that was replaced since it was listed. The end of each log that it empties, and of the \
first ${MOST_TAILS} plain ones that a step removes, is saved in \`/run/log-tails.*\` until the host restarts.

Returns lists: \`freed\`, \`left\` (each with the reason), \`tails\` (the folders) and \`holders\` (the systemd \
services that still have a deleted or rotated log open).`,
  example: "- free_logs: { below: 80, kinds: [rotated, journal] }",
  fields: {
    folder: text("The folder of the logs.").default("/var/log"),
    below: integer("Stop once the disk has less than this percentage of its blocks and inodes in use."),
    kinds: textList("The kinds of log that may go. Their order is fixed.").default([...KINDS]),
    spare: textList("Shell patterns for the whole paths of files to leave alone.").default([]),
    keep: integer("How many bytes to save of a log's end.").default(65_536),
  },
  effect: "changes",
  irreversible: true,
  readsBack: true,
  async inspect({ folder: asked, below, kinds, spare }, { host, recorded }) {
    const unknown = kinds.find((kind) => !KINDS.some((known) => known === kind));
    if (unknown !== undefined) throw new TaskFailure(`"${unknown}" is not one of ${KINDS.join(", ")}`);
    if (below < 1 || below > 100) throw new TaskFailure("below must be a percentage, from 1 to 100");
    const { disks, mounts } = await readDisks(host, [asked]);
    const [disk, folder] = [disks[0], disks[0]?.paths[0]?.real];
    if (!disk || !folder) throw new TaskFailure(`there is no folder ${asked}`);
    if (folder === "/") throw new TaskFailure(`${asked} is the root folder, and no folder of logs`);

    const wanted = (path: string) => rotatedFrom(path) !== undefined;
    const { files: open, complete: sawAllOpen } = await readOpenFiles(host, disk.device, { folder, wanted });
    const holders = open
      .filter(({ path }) => path.startsWith(`${folder}/`))
      .flatMap(({ unit }) => unit ?? []);
    const gaps = sawAllOpen
      ? []
      : ["Not every open file could be looked at, so a program may still hold a log."];
    const facts = { folder, holders: [...new Set(holders)], gaps };
    if (excessOf(disk.bytes, below) + excessOf(disk.inodes, below) === 0) return { ...facts, logs: [] };
    if ((await host.identity()).uid !== 0)
      throw new TaskFailure("only root can free logs; it needs -b, or become");

    const [tried, spared] = [triedIn(recorded), spare.map((pattern) => globRegex(rawPath(pattern)))];
    // A pattern may name the folder by the link that leads to it.
    const names = (path: string) => [path, posix.join(rawPath(asked), path.slice(folder.length))];
    const mayGo = (log: Log) =>
      kinds.includes(log.kind) &&
      !tried.has(nameOf(log)) &&
      !spared.some((pattern) => names(log.path).some((name) => pattern.test(name)));
    for (const most of LISTED_BYTES) {
      const { files, complete } = await listFiles(host, folder, mounts, most);
      const logs = await chooseText(host, classify(files, open, folder, disk).filter(mayGo), disk, below);
      if (complete || logs.length > 0) return { ...facts, logs };
    }
    return {
      ...facts,
      logs: [],
      gaps: [...gaps, `${asked} has too many files to list, so there may be more logs.`],
    };
  },

  plan({ below, keep }, { folder, holders, logs, gaps }) {
    const settings = sh`export LC_ALL=C; logs=${word(folder)} below=${below} keep=${keep}`;
    const of = (kind: Kind) => logs.filter((log) => log.kind === kind);
    return {
      result: { holders, freed: [], left: [], tails: [] },
      display: gaps.length > 0 ? { text: gaps.join("\n") } : undefined,
      changes: KINDS.flatMap((kind) => planStep(kind, of(kind), settings)),
    };
  },
  conclude(_, outputs) {
    const lines = outputs.flatMap(({ stdout }) => stdout.toString().split("\n"));
    const list = (name: string) =>
      lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
    const broken = outputs.find(({ code }) => code !== 0);
    const freed = list("freed");
    // The disk may have got room meanwhile, or each log may have been replaced.
    const freedNothing = freed.length === 0 && !broken && outputs.every(({ cut }) => cut.length === 0);
    return {
      ...{ freed, left: list("left"), tails: list("tails") },
      ...(freedNothing && { changed: false }),
      ...(broken && { failed: true, msg: lastErrorLine(broken) }),
    };
  },
});

import { basename } from "node:path/posix";
import type { Table } from "../../base/change.ts";
import { formatDuration } from "../../base/duration.ts";
import type { Process } from "./selection.ts";

const SECRET_OPTION = /^--?[\w-]*(token|password|passwd|secret|literal)(?==|$)/i;
const COMMAND_LENGTH = 300;

export const processCount = (count: number) => `${count} ${count === 1 ? "process" : "processes"}`;

/** The listing goes into the journal, so credentials on a command line are left out. */
function commandOf({ argv }: Process): string {
  const words = argv.map((word, index) => {
    const before = argv[index - 1] ?? "";
    if (SECRET_OPTION.test(before) && !before.includes("=")) return "***";
    return SECRET_OPTION.test(word) ? word.replace(/=.*/s, "=***") : word;
  });
  const line = words.join(" ").replace(/\s/g, " ");
  return line.length > COMMAND_LENGTH ? `${line.slice(0, COMMAND_LENGTH)}...` : line;
}

/** A parent that runs a script is known by the script. */
function labelOf({ name, argv: [program = "", first = ""] = [] }: Process["parents"][number]): string {
  return /^\.{0,2}\/\S+$/.test(first) ? `${basename(program)} ${first}` : name;
}

function sourceOf({ parents, unit, name }: Process): string {
  const labels = [...parents.map(labelOf).reverse(), name];
  const chain = labels.filter((label, index) => label !== labels[index - 1]).join(" > ");
  return unit ? `${chain} (in ${unit})` : chain;
}

/** The distinct parent chains, the commonest first. */
function sourcesOf(found: Process[]): string[] {
  const counts = new Map<string, number>();
  for (const source of found.map(sourceOf)) counts.set(source, (counts.get(source) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a).map(([source]) => source);
}

/** Those that a person may be watching come first, since a long table is shown in part. */
export function tableOf(found: Process[]): Table {
  const watchedFirst = (a: Process, b: Process) =>
    Number(!a.terminal) - Number(!b.terminal) || a.age - b.age || a.pid - b.pid;
  return {
    columns: ["pid", "age", "user", "terminal", "command"],
    rows: [...found]
      .sort(watchedFirst)
      .map((one) => [one.pid, formatDuration(one.age), one.user, one.terminal ?? "-", commandOf(one)]),
  };
}

export function resultOf(found: Process[], young: number) {
  return {
    count: found.length,
    young,
    oldest: found.reduce((oldest, { age }) => Math.max(oldest, age), 0),
    sources: sourcesOf(found),
    processes: found.map((process) => ({
      pid: process.pid,
      ppid: process.ppid,
      age: process.age,
      user: process.user,
      terminal: process.terminal ?? null,
      command: commandOf(process),
      parents: process.parents.map(labelOf),
    })),
  };
}

import { basename } from "node:path/posix";
import type { Table } from "../../base/display.ts";
import { groupBy } from "../../base/group.ts";
import { CREDENTIAL, withoutCredentials } from "../../base/text/credentials.ts";
import { startOf } from "../../base/text/cut.ts";
import { formatDuration } from "../../base/text/duration.ts";
import { type Process, RELAYS, type Selection } from "./selection.ts";

const SECRET_OPTION = /^--?[\w-]*(token|password|passwd|secret|literal)(?==|$)/i;
const COMMAND_LENGTH = 300;
const A_PERSON = "a person at a terminal";

export const processCount = (count: number) => `${count} ${count === 1 ? "process" : "processes"}`;

/** The listing goes into the journal, so credentials on a command line are left out. */
function commandOf({ argv }: Process): string {
  const words = argv.map((word, index) => {
    const before = argv[index - 1] ?? "";
    if (SECRET_OPTION.test(before) && !before.includes("=")) return "***";
    return SECRET_OPTION.test(word) ? word.replace(/=.*/s, "=***") : word;
  });
  const line = withoutCredentials(words.join(" ").replace(/\s/g, " "));
  return startOf(line.replaceAll(CREDENTIAL, "***"), COMMAND_LENGTH);
}

/** A parent that runs a script is known by the script. */
function labelOf({ name, argv: [program = "", first = ""] = [] }: Process["parents"][number]): string {
  return /^\.{0,2}\/\S+$/.test(first) ? `${basename(program)} ${first}` : name;
}

/** A shell that waits for a person to type, and runs no script or command of its own. */
function isPrompt({ name, terminal, argv: [, ...words] = [] }: Process["parents"][number]): boolean {
  const onlyOptions = words.every((word) => /^(--[\w-]+|-[a-bd-z]+)$/.test(word));
  return terminal !== undefined && /^(ba|da|z|k|c|tc|fi|a)?sh$/.test(name) && onlyOptions;
}

/** What started the process. At a terminal, that is at most what the person typed. */
function sourceOf({ parents, unit, name, terminal, attended }: Process): string {
  if (attended && !terminal) return A_PERSON;
  const typed = parents.findIndex((parent) => isPrompt(parent) || !parent.terminal);
  const starters = terminal && typed >= 0 ? parents.slice(0, typed) : parents;
  const labels = [...starters.map(labelOf).reverse(), name];
  const chain = labels.filter((label, index) => label !== labels[index - 1]).join(" > ");
  if (!terminal) return unit ? `${chain} (in ${unit})` : chain;
  return starters.some((parent) => !RELAYS.has(parent.name)) ? `${chain} (at a terminal)` : A_PERSON;
}

/** The distinct parent chains, the commonest first. One that a person has run once is no leak. */
function sourcesOf(found: Process[]): { sources: string[]; leaks: string[] } {
  const chains = [...groupBy(found, sourceOf)].sort(([, a], [, b]) => b.length - a.length);
  const leaks = chains.filter(
    ([source, [first, second]]) => source !== A_PERSON && (!first.terminal || second),
  );
  return { sources: chains.map(([source]) => source), leaks: leaks.map(([source]) => source) };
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

export function resultOf({ found, young, watched }: Selection) {
  return {
    count: found.length,
    young,
    watched,
    oldest: found.reduce((oldest, { age }) => Math.max(oldest, age), 0),
    ...sourcesOf(found),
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

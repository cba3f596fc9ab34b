import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path/posix";
import type { HostReader } from "../../host/reader.ts";
import { type ArgsOf, duration, field, text, textList } from "../fields.ts";
import {
  ancestorsOf,
  checkAllVisible,
  type Details,
  type Entry,
  frugally,
  type ProcessTable,
  parseStat,
  readDetails,
  readTable,
} from "./table.ts";

const NAME_LENGTH = 15;
/** These only pass on the command that they are given. */
export const RELAYS = new Set(["sudo", "su", "timeout", "time"]);

export const selectionFields = {
  program: field("text", "The program's exact name.", "a program's name, with no folder", (value) =>
    typeof value === "string" && /^[^/]+$/.test(value) ? value : undefined,
  ),
  arguments: textList("Words that stand side by side in its arguments, before any `--`.").default([]),
  user: text("Only this user's processes.").optional(),
  min_age: duration("Only processes at least this old.").default(0),
  terminal_age: duration(
    "The same for those at a terminal or run directly by `ssh`, which a person may be watching.",
  ).default(0),
};

type Selector = ArgsOf<typeof selectionFields>;

export interface Process extends Entry, Details {
  age: number;
  /** Nearest first. */
  parents: (Entry & Partial<Details>)[];
  /** The parents that were given its command line to run, and so should end with it. */
  wrappers: Entry[];
  /** Ending it would end the host, or this run. */
  vital: boolean;
  /** It has a terminal, or is the very command of an `ssh`, so a person may be watching it. */
  attended: boolean;
}

export interface Selection {
  found: Process[];
  /** How many more match, but for their age. */
  young: number;
  /** How many more match, and are spared only for being at a terminal. */
  watched: number;
}

function holdsInRow(words: string[], wanted: string[]): boolean {
  const fitsAt = (start: number) => wanted.every((word, offset) => words[start + offset] === word);
  return wanted.length === 0 || words.some((_, start) => fitsAt(start));
}

function matches({ argv, user }: Details, selector: Selector): boolean {
  // What follows `--` is another program's command line.
  const end = argv.indexOf("--");
  const namedInFull = argv.slice(0, 2).some((word) => basename(word) === selector.program);
  return (
    (selector.program.length < NAME_LENGTH || namedInFull) &&
    (selector.user === undefined || selector.user === user) &&
    holdsInRow(argv.slice(1, end < 0 ? undefined : end), selector.arguments)
  );
}

function vitalPids(table: ProcessTable): Set<number> {
  const ours = [table.reader];
  // A process with the runner's PID and start time is the runner, under whatever name we came here.
  const runner = existsSync("/proc/self/stat") && parseStat(readFileSync("/proc/self/stat", "utf8"));
  if (runner && table.entries.get(runner.pid)?.start === runner.start) {
    const links = [...table.entries.values()].filter((entry) => entry.ppid === runner.pid);
    ours.push(runner.pid, ...links.map((entry) => entry.pid));
  }
  return new Set([1, ...ours, ...ours.flatMap((pid) => ancestorsOf(table, pid).map((entry) => entry.pid))]);
}

/** A login sees its own processes, whatever else is hidden from it. */
async function asksForOwn(host: HostReader, { user }: Selector): Promise<boolean> {
  return user !== undefined && `${(await host.run(frugally("id", "-un"))).stdout}`.trim() === user;
}

/** The matching is done here, so no command line on the host holds what is searched for. */
export async function select(host: HostReader, selector: Selector): Promise<Selection> {
  const table = await readTable(host);
  if (!(await asksForOwn(host, selector))) checkAllVisible(table);
  const name = selector.program.slice(0, NAME_LENGTH);
  const named = [...table.entries.values()].filter((entry) => entry.name === name && !entry.zombie);
  const family = named.flatMap((entry) => [entry, ...ancestorsOf(table, entry.pid)]);
  const details = await readDetails(host, [...new Set(family.map((entry) => entry.pid))]);
  const vital = vitalPids(table);

  const matching = named.flatMap((entry): Process[] => {
    const own = details.get(entry.pid);
    if (!own || !matches(own, selector)) return [];
    const parents = ancestorsOf(table, entry.pid).map((parent) => ({
      ...parent,
      ...details.get(parent.pid),
    }));
    const line = [selector.program, ...own.argv.slice(1)].join(" ");
    const wrappers = parents.filter(({ pid, argv }) => !vital.has(pid) && argv?.join(" ").endsWith(line));
    const starter = parents.find(({ name }) => !RELAYS.has(name));
    const attended = entry.terminal !== undefined || starter?.name.startsWith("sshd") === true;
    return [
      { ...entry, ...own, attended, age: table.ageOf(entry), parents, wrappers, vital: vital.has(entry.pid) },
    ];
  });
  const old = matching.filter((process) => process.age >= selector.min_age);
  const found = old.filter((process) => !process.attended || process.age >= selector.terminal_age);
  return { found, young: matching.length - old.length, watched: old.length - found.length };
}

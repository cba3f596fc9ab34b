import { posix } from "node:path";
import { groupBy } from "../../base/group.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { PathState } from "../../host/path-state.ts";

// Commands that take many entries at once, as a process for each would take minutes. They run in the
// folder that the names start from.

const MOST_CHARACTERS = 32 * 1024;

/** The names as arguments, in lists that fit on a command line. No program takes "./-x" for an option. */
export function batches(names: string[]): string[][] {
  const lists: string[][] = [];
  let room = 0;
  for (const name of names) {
    if (room <= 0) {
      lists.push([]);
      room = MOST_CHARACTERS;
    }
    lists.at(-1)?.push(name === "." ? name : `./${name}`);
    room -= name.length + 3;
  }
  return lists;
}

export const forAll = (program: Command, names: string[]) =>
  batches(names).map((batch) => sh`${program} ${batch}`);

/** Stops at the first that fails. */
export const inTurn = (steps: Command[]) => sh`(${steps.map((step) => sh`${step} || exit\n`)} :)`;

/** Makes the folder `to`, with the entries at the same names in it. With `-al`, they are hard links. */
export function copyAll(option: "-a" | "-al", names: string[], to: string): Command {
  return inTurn([
    sh`mkdir -- ${to}`,
    ...forAll(sh`cp ${option} --parents -t ${to}`, names),
    sh`find ${to} -type d -exec chmod u+rwx {} +`,
  ]);
}

/** Renames each to the same name below `to`, whose folders must be there. */
export function moveAll(names: string[], to: string): Command[] {
  return [...groupBy(names, (name) => posix.dirname(name))].flatMap(([folder, inside]) =>
    forAll(sh`mv -fZ -t ${posix.join(to, folder)}`, inside),
  );
}

/** The owner goes first, since changing it clears the set-id bits. With fewer than five digits, chmod keeps a folder's. */
export function setAttributes(entries: { name: string; from: PathState; to: PathState }[]): Command[] {
  const owner = ({ uid, gid }: PathState) => `${uid}:${gid}`;
  const given = entries.filter(({ from, to }) => owner(from) !== owner(to));
  const moded = entries.filter(
    ({ from, to }) => to.type !== "link" && (from.mode !== to.mode || owner(from) !== owner(to)),
  );
  const each = (program: Command, some: typeof entries, value: (state: PathState) => string) =>
    [...groupBy(some, ({ to }) => value(to))].flatMap(([word, alike]) =>
      forAll(sh`${program} ${word}`, alike.map(({ name }) => name).reverse()),
    );
  return [
    ...each(sh`chown -h`, given, owner),
    ...each(sh`chmod`, moded, ({ mode = 0 }) => mode.toString(8).padStart(5, "0")),
  ];
}

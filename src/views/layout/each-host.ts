import type { Table } from "../../base/display.ts";
import type { Block, Item } from "./blocks.ts";

/** A number that could be a count. */
const COUNT = new RegExp(
  [
    // Not the end of a name, a path or an address, and not a diff's `+1 -1`.
    /(?<![\w./+-]|\d:)/,
    /(?<!\b(?:port|status|code|exit|line|pid) )/,
    // Not the value of a flag, in a command that is shown.
    /(?<!\s--?[a-z][\w-]*[ =])/,
    // Not a mode, an address, a date or a time.
    /(?!0\d|\d+\.\d+\.\d|\d+[:-]\d\d[:-])\d/,
  ]
    .map(({ source }) => source)
    .join(""),
);

export const tableHoldsCount = ({ rows }: Table): boolean =>
  rows.some((row) => row.some((cell) => COUNT.test(String(cell))));

function holdsCount(block: Block): boolean {
  if (block.kind === "table") return tableHoldsCount(block.table);
  if (block.kind === "code") return block.language !== "diff" && COUNT.test(block.text);
  if (block.kind !== "item") return false;
  return COUNT.test(`${block.text} ${block.note ?? ""}`) || (block.body ?? []).some(holdsCount);
}

/** What a delegated task counts is not on the hosts that it ran for. */
export const eachOf = (delegated = false): string => (delegated ? "for each of" : "on each of");

export const onEachOf = (hosts: number, delegated?: boolean): string => `${eachOf(delegated)} ${hosts} hosts`;

/** What to add to a text that is printed once for several hosts, so that a count in it is not read as their total. */
export function eachHostNote(text: string, hosts: number): string | undefined {
  return hosts > 1 && COUNT.test(text) ? onEachOf(hosts) : undefined;
}

/** An item that is printed once for several hosts. If there is a count in it, its note says that it is each host's. */
export function forEachHost(one: Item, hosts: number, delegated?: boolean): Item {
  if (hosts < 2 || !holdsCount(one)) return one;
  return { ...one, note: [one.note, onEachOf(hosts, delegated)].filter(Boolean).join(", ") };
}

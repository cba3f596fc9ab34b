import type { Display, Table } from "../../base/display.ts";
import type { Tone } from "./style.ts";

export const MARKS = {
  ok: { sign: "✔", tone: "green" },
  changed: { sign: "~", tone: "yellow" },
  undone: { sign: "←", tone: "cyan" },
  skipped: { sign: "-", tone: "dim" },
  unknown: { sign: "?", tone: "cyan" },
  asking: { sign: "▶", tone: "cyan" },
  waiting: { sign: "…", tone: "dim" },
  warning: { sign: "!", tone: "yellow" },
  failed: { sign: "✖", tone: "red" },
} as const satisfies Record<string, { sign: string; tone: Tone }>;

export type Mark = keyof typeof MARKS;

/** `from` is for what a host reported, and `for` for what was done on its behalf. */
export type Each = "from" | "for";

export interface Item {
  kind: "item";
  text: string;
  mark?: Mark;
  /** The hosts that it applies to, folded into ranges. */
  hosts?: string;
  /** A quieter remark after the text. */
  note?: string;
  /** If several hosts share it, its note says that it is from, or for, each of them. */
  each?: Each;
  body?: Block[];
}

export interface Code {
  kind: "code";
  text: string;
  language?: "diff";
  /** Of a diff: show this many lines, without their long unchanged stretches. */
  abridgedTo?: number;
}

/**
 * Content, independent of the output format. A block holds raw text, and each format's
 * renderer escapes it, so no view can forget to.
 */
export type Block =
  | Item
  | { kind: "heading"; text: string; note?: string; tone?: Tone; minor?: boolean }
  | { kind: "facts"; facts: { label: string; value: string }[] }
  | Code
  /** `unbroken`: how many of the first columns hold names to copy, which stay whole on a narrow screen. */
  | { kind: "table"; table: Table; unbroken?: number }
  | { kind: "commands"; commands: { command: string; purpose: string }[] };

export function item(text: string, rest: Omit<Item, "kind" | "text"> = {}): Item {
  return { kind: "item", text, ...rest };
}

/** What a task reported of a host, such as a finding. */
export const reported = (text: string, mark?: Mark): Item => item(text, { mark, each: "from" });

/** Nothing, if there is nothing to put under the heading. */
export function section(text: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [{ kind: "heading", text }, ...blocks] : [];
}

export function displayBlocks({ text, causes = [], table }: Display = {}): Block[] {
  return [
    ...(text ? [reported(text)] : []),
    ...causes.map((cause) => reported(`cause: ${cause}`)),
    ...(table?.rows.length ? [{ kind: "table", table } as const] : []),
  ];
}

export function codeBlocks(text: string | undefined, language?: "diff"): Block[] {
  return text?.trim() ? [{ kind: "code", text, language }] : [];
}

/** Leaves out the facts that have no value. */
export function factBlocks(all: { label: string; value: string | undefined }[]): Block[] {
  const facts = all.flatMap(({ label, value }) => (value ? { label, value } : []));
  return facts.length > 0 ? [{ kind: "facts", facts }] : [];
}

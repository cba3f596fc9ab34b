import type { Value } from "../../../base/values/value.ts";
import { order } from "../../python/compare.ts";
import { characters, isTuple, tuple } from "../../python/kinds.ts";
import { formatAll, repr, splitLines } from "../../python/text.ts";

const WIDTH = 80;
const widthOf = (value: Value) => characters(repr(value)).length;

function sorted(value: Value): Value {
  if (Array.isArray(value)) return isTuple(value) ? tuple(value.map(sorted)) : value.map(sorted);
  if (!(value instanceof Map)) return value;
  return new Map([...value].sort(([a], [b]) => order(a, b)).map(([key, item]) => [key, sorted(item)]));
}

/** Cuts text after line ends, and where that is not enough, after spaces. */
function piecesOf(text: string, room: number, reserved: number): string[] {
  return splitLines(text, true).flatMap((line, row, lines) => {
    const spare = row === lines.length - 1 ? reserved : 0;
    if (widthOf(line) <= room - spare) return line;
    const pieces = [""];
    const words = line.match(/\S+\s*|\s+/g) ?? [];
    for (const [at, word] of words.entries()) {
      const longer = pieces.at(-1) + word;
      if (widthOf(longer) > room - (at === words.length - 1 ? spare : 0)) pieces.push(word);
      else pieces[pieces.length - 1] = longer;
    }
    return pieces.filter(Boolean);
  });
}

/** `reserved` is the room that closing brackets need on its last line. */
function layOut(value: Value, indent: number, reserved: number): string {
  if (widthOf(value) <= WIDTH - indent - reserved) return repr(value);
  if (typeof value === "string") {
    const bracket = Number(indent === 0);
    const pieces = piecesOf(value, WIDTH - indent - bracket, reserved + bracket);
    const text = formatAll(pieces, repr, `\n${" ".repeat(indent + bracket)}`);
    return pieces.length < 2 ? repr(value) : bracket ? `(${text})` : text;
  }
  if (!Array.isArray(value) && !(value instanceof Map)) return repr(value);
  const entries = Array.isArray(value)
    ? value.map((item) => ({ head: "", item }))
    : [...value].map(([key, item]) => ({ head: `${repr(key)}: `, item }));
  const [open, close] =
    value instanceof Map
      ? ["{", "}"]
      : isTuple(value)
        ? ["(", entries.length === 1 ? ",)" : ")"]
        : ["[", "]"];
  const line = (entry: (typeof entries)[number]) =>
    entry.head +
    layOut(
      entry.item,
      indent + 1 + characters(entry.head).length,
      entry === entries.at(-1) ? reserved + close.length : 1,
    );
  return open + formatAll(entries, line, `,\n${" ".repeat(indent + 1)}`) + close;
}

/** Python's `pprint.pformat`. */
export const prettyPrint = (value: Value) => layOut(sorted(value), 0, 0);

import { Float, type Value } from "../../base/values/value.ts";
import { checkLength, joinText, spend } from "../budget.ts";
import { fail } from "../error.ts";
import { Instance } from "./instance.ts";
import { isTuple, read } from "./kinds.ts";

/** What `str.isspace` accepts, as the inside of a character class. */
export const SPACES = "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";
const SPACE = new RegExp(`[${SPACES}]`);
const WORD = new RegExp(`[^${SPACES}]+`, "g");
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at each of these
const LINE_END = /(\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029])/;
const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\", " ": " " };

export function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/(?<=e[-+])\d$/, "0$&");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

export function hexEscape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [mark, width] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${mark}${code.toString(16).padStart(width, "0")}`;
}

function quoted(text: string): string {
  const body = text.replace(/[\\\p{C}\p{Z}]/gu, (character) => ESCAPES[character] ?? hexEscape(character));
  return text.includes("'") && !text.includes('"') ? `"${body}"` : `'${body.replaceAll("'", "\\'")}'`;
}

/** Formats and joins the items, failing as soon as the text passes the size limit. */
export function formatAll<T>(items: Iterable<T>, format: (item: T) => string, separator: string): string {
  let length = 0;
  const parts = Array.from(items, (item) => {
    const part = format(item);
    length += part.length;
    checkLength(length);
    return part;
  });
  spend(parts.length);
  return joinText(parts, separator);
}

/** Python's `repr`. */
export function repr(value: Value): string {
  const known = read(value);
  if (typeof known === "string") return quoted(known);
  if (known === null) return "None";
  if (typeof known === "boolean") return known ? "True" : "False";
  if (typeof known !== "object") return String(known);
  if (known instanceof Float) return floatText(known.value);
  if (known instanceof Map)
    return `{${formatAll(known, ([key, item]) => `${repr(key)}: ${repr(item)}`, ", ")}}`;
  const items = formatAll(known, repr, ", ");
  return isTuple(known) ? `(${items}${known.length === 1 ? "," : ""})` : `[${items}]`;
}

/** Python's `str`. */
export function toText(value: Value): string {
  return typeof value === "string" ? value : value instanceof Instance ? value.text() : repr(value);
}

export function strip(
  text: string,
  marks: string | null = null,
  sides: "both" | "start" | "end" = "both",
): string {
  const goes = (character: string) => (marks === null ? SPACE.test(character) : marks.includes(character));
  let [start, end] = [0, text.length];
  while (sides !== "end" && start < end && goes(text.charAt(start))) start++;
  while (sides !== "start" && start < end && goes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

export function split(text: string, separator: string | null, most: number): string[] {
  if (separator === "") fail("cannot split at an empty separator", "| list gives the characters");
  if (separator !== null) {
    const parts = text.split(separator);
    return most < 0 || parts.length <= most
      ? parts
      : [...parts.slice(0, most), parts.slice(most).join(separator)];
  }
  const words: string[] = [];
  for (const match of text.matchAll(WORD)) {
    if (words.length === most) return [...words, text.slice(match.index)];
    words.push(match[0]);
  }
  return words;
}

export function splitLines(text: string, keepEnds = false): string[] {
  const parts = text.split(LINE_END);
  const lines: string[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const [line = "", end = ""] = [parts[at], parts[at + 1]];
    if (line || end) lines.push(keepEnds ? line + end : line);
  }
  return lines;
}

export function replace(text: string, old: string, replacement: string, most: number): string {
  if (old !== "") return joinText(split(text, old, most), replacement);
  const parts = ["", ...text, ""];
  return most < 0
    ? joinText(parts, replacement)
    : joinText(parts.slice(0, most + 1), replacement) + parts.slice(most + 1).join("");
}

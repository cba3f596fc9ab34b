import { SPACES } from "../python/text.ts";

const UNICODE: Record<string, string> = { d: "\\p{Nd}", w: "\\p{L}\\p{N}_", s: SPACES };
const ASCII: Record<string, string> = { d: "0-9", w: "a-zA-Z0-9_", s: "\\t-\\r " };
const CONTROLS: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

export const ANY = "[\\s\\S]";

/** Reads a pattern from left to right. */
export interface Cursor {
  /** Consumes what the sticky `form` matches here. */
  take(form: RegExp): RegExpExecArray | null;
  refuse(cause: string): never;
}

export function literal(code: number): string {
  const character = String.fromCodePoint(code);
  return /\w/.test(character) ? character : `\\u{${code.toString(16)}}`;
}

/** The inside of the class that `\d`, `\w` or `\s` stands for. */
export function shorthand(letter: string, ascii: boolean): string {
  return (ascii ? ASCII : UNICODE)[letter.toLowerCase()] ?? "";
}

/** The code of the next character, which may be an escape. */
export function character(cursor: Cursor): number {
  if (!cursor.take(/\\/y))
    return cursor.take(/./suy)?.[0].codePointAt(0) ?? cursor.refuse("a [ is never closed");
  const hex = cursor.take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y);
  if (hex) return Number.parseInt(hex[0].slice(1), 16);
  const octal = cursor.take(/[0-7]{1,3}/y);
  if (octal) return Number.parseInt(octal[0], 8);
  const escaped = cursor.take(/./suy)?.[0] ?? cursor.refuse("it ends in a backslash");
  if (/[a-zA-Z\d]/.test(escaped))
    return CONTROLS[escaped] ?? cursor.refuse(`\\${escaped} is not a known escape`);
  return escaped.codePointAt(0) ?? 0;
}

/** Translates what follows a `[`. JavaScript cannot nest `\W` in a class, so those become alternatives. */
export function characterClass(cursor: Cursor, ascii: boolean): string {
  const negated = cursor.take(/\^/y) !== null;
  let inside = "";
  const outsides: string[] = [];
  do {
    // Python reads [[:digit:]] as a class and a bracket, which no author means.
    if (cursor.take(/\[:[a-z]+:\]/y))
      cursor.refuse("Python has no POSIX classes; write \\d, \\s, \\w or a range");
    const letter = cursor.take(/\\([dws])/iy)?.[1];
    if (letter) {
      if (cursor.take(/-(?!\])/y)) cursor.refuse(`a range cannot start at \\${letter}`);
      if (/[dws]/.test(letter)) inside += shorthand(letter, ascii);
      else outsides.push(`[^${shorthand(letter, ascii)}]`);
      continue;
    }
    const low = character(cursor);
    const high = cursor.take(/-(?!\])/y) ? character(cursor) : low;
    if (high < low) cursor.refuse("a range in [ ] runs backwards");
    inside += low === high ? literal(low) : `${literal(low)}-${literal(high)}`;
  } while (!cursor.take(/\]/y));
  if (outsides.length === 0) return `[${negated ? "^" : ""}${inside}]`;
  return `(?:(?${negated ? "!" : "="}[${inside}]|${outsides.join("|")})${ANY})`;
}

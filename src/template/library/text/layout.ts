import type { Value } from "../../../base/values/value.ts";
import { joinText, spend } from "../../budget.ts";
import { fail } from "../../error.ts";
import { operate } from "../../python/arithmetic.ts";
import { asInteger, asString, characters, isTrue } from "../../python/kinds.ts";
import { replace, splitLines, strip, toText } from "../../python/text.ts";
import { type Builtins, builtin, variadic } from "../builtin.ts";
import { capitalize, center } from "./methods.ts";
import { prettyPrint } from "./pretty.ts";

function truncate(
  input: Value,
  size: Value = 255,
  killWords: Value = false,
  ending: Value = "...",
  leeway: Value = null,
) {
  const [letters, end, spare] = [[...asString(input)], asString(ending), asInteger(leeway ?? 5)];
  const room = asInteger(size) - characters(end).length;
  if (room < 0 || spare < 0) fail("the length must hold the ending, and the leeway cannot be negative");
  if (letters.length <= asInteger(size) + spare) return input;
  const kept = letters.slice(0, room).join("");
  return (isTrue(killWords) || !kept.includes(" ") ? kept : kept.slice(0, kept.lastIndexOf(" "))) + end;
}

const [SPACE, WORD, LETTER] = ["[\\t-\\r ]", "[\\p{L}\\p{N}_]", "[\\p{L}\\p{Nl}\\p{No}_]"];
const BEFORE_DASH = `(?<=${WORD}|[!"'&.,?])`;
const HYPHEN = `-(?<=${LETTER}{2}-|${LETTER}-${LETTER}-)(?=${LETTER}-?${LETTER})`;

/** Where Python's `textwrap` may break a line: at spaces, and after a hyphen or around a dash. */
const CHUNK = `${SPACE}+|${BEFORE_DASH}-{2,}(?=${WORD})|[^\\t-\\r ]+?(?:${HYPHEN}|(?=${SPACE}|$)|${BEFORE_DASH}(?=-{2,}${WORD}))`;

function wrapLine(text: string, width: number, breaksWords: boolean, atHyphens: boolean): string[] {
  const form = new RegExp(atHyphens ? CHUNK : `${SPACE}+|[^\\t-\\r ]+`, "gu");
  const chunks = (text.match(form) ?? []).map((chunk) => [...chunk]).reverse();
  const isBlank = (chunk: string[] | undefined) => chunk !== undefined && strip(chunk.join("")) === "";
  const lines: string[] = [];
  while (chunks.length > 0) {
    if (lines.length > 0 && isBlank(chunks.at(-1))) chunks.pop();
    const line: string[][] = [];
    let room = width;
    for (let next = chunks.at(-1); next && next.length <= room; next = chunks.at(-1)) {
      line.push(...chunks.splice(-1));
      room -= next.length;
    }
    const long = chunks.at(-1) ?? [];
    spend(1 + long.length / 16);
    if (long.length > width && breaksWords && room > 0) {
      const hyphen = atHyphens ? long.slice(0, room).lastIndexOf("-") : -1;
      line.push(
        long.splice(0, long.slice(0, Math.max(0, hyphen)).some((one) => one !== "-") ? hyphen + 1 : room),
      );
    } else if (long.length > width && line.length === 0) line.push(...chunks.splice(-1));
    if (isBlank(line.at(-1))) line.pop();
    if (line.length > 0) lines.push(line.flat().join(""));
  }
  return lines;
}

function wordWrap(
  text: Value,
  width: Value = 79,
  breaksWords: Value = true,
  ending: Value = null,
  atHyphens: Value = true,
) {
  if (asInteger(width) < 1) fail("the width must be at least 1");
  const between = asString(ending ?? "\n");
  const wrap = (line: string) =>
    joinText(wrapLine(line, asInteger(width), isTrue(breaksWords), isTrue(atHyphens)), between);
  return joinText(splitLines(asString(text)).map(wrap), between);
}

const COMMENTS = new Map([
  ["plain", ["", "# ", ""]],
  ["erlang", ["", "% ", ""]],
  ["c", ["", "// ", ""]],
  ["cblock", ["/*", " * ", " */"]],
  ["xml", ["<!--", " - ", "-->"]],
]);

const comment = variadic((text, [given], named) => {
  const style = COMMENTS.get(asString(given ?? named.get("style") ?? "plain"));
  if (!style) fail(`the style is one of ${[...COMMENTS.keys()].join(", ")}`);
  const option = (name: string, otherwise = "") => asString(named.get(name) ?? otherwise);
  const times = (part: string, name: string) => asString(operate("*", part, named.get(name) ?? 1));
  const [newline, margin] = [option("newline", "\n"), option("decoration", style[1])];
  const bare = strip(margin, null, "end");
  const [beginning, end, prefix] = [
    option("beginning", style[0]),
    option("end", style[2]),
    option("prefix", bare),
  ];
  const body = margin + replace(asString(text), newline, newline + margin, -1);
  return [
    beginning && beginning + newline,
    prefix && times(prefix === newline ? newline : prefix + newline, "prefix_count"),
    replace(body, margin + newline, bare + newline, -1),
    times(newline + option("postfix", bare), "postfix_count"),
    end && newline + end,
  ].join("");
}, "style? decoration? newline? beginning? end? prefix? prefix_count? postfix? postfix_count?");

export const layoutFilters: Builtins = {
  capitalize: builtin("", (text) => capitalize(toText(text))),
  title: builtin("", (text) =>
    toText(text).replace(
      /([^-\s({[<])([^-\s({[<]*)/gu,
      (_, first, rest) => first.toUpperCase() + rest.toLowerCase(),
    ),
  ),
  center: builtin("width?", (text, width = 80) => center(toText(text), width)),
  truncate: builtin("length? killwords? end? leeway?", truncate),
  wordcount: builtin("", (text) => toText(text).match(new RegExp(`${WORD}+`, "gu"))?.length ?? 0),
  wordwrap: builtin("width? break_long_words? wrapstring? break_on_hyphens?", wordWrap),
  comment,
  pprint: builtin("", prettyPrint),
};

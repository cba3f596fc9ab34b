import { withinSeconds } from "../../base/time-limit.ts";
import { checkLength, spend } from "../budget.ts";
import { cached } from "../cache.ts";
import { fail } from "../error.ts";
import { ANY } from "./classes.ts";
import { Translation } from "./translate.ts";

interface RegexOptions {
  ignoreCase?: boolean;
  multiline?: boolean;
  dotAll?: boolean;
}

const MATCH_SECONDS = 5;
const HARMLESS_STEPS = 1e9;
const CONTROLS: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
};

const translations = new WeakMap<RegExp, Translation>();
const translate = cached(
  (key) => new Translation(key.slice(key.indexOf(":") + 1), key.slice(0, key.indexOf(":"))),
);

/**
 * A pattern in the dialect of Python's `re`. What has no exact equivalent is a `TemplateError`.
 * Run it through this file's functions: its own methods have no time limit.
 */
export function pythonRegex(pattern: string, { ignoreCase, multiline, dotAll }: RegexOptions = {}): RegExp {
  const translation = translate(
    `${ignoreCase ? "i" : ""}${multiline ? "m" : ""}${dotAll ? "s" : ""}:${pattern}`,
  );
  const regex = new RegExp(translation.whole.source, translation.flags.includes("i") ? "iu" : "u");
  translations.set(regex, translation);
  return regex;
}

/** Searches that are sure to be quick are spared the cost of the limit. */
export function withTimeLimit<T>(regex: RegExp, text: string, work: () => T): T {
  const translation = translations.get(regex);
  if (!translation || text.length ** translation.degree < HARMLESS_STEPS) return work();
  return withinSeconds(MATCH_SECONDS, work, () =>
    translation.refuse(
      `matching passed the limit of ${MATCH_SECONDS} seconds; avoid a repeat inside a repeat`,
    ),
  );
}

/** Python's `re.search`, within the time limit. It passes over the matches that start before `from`. */
export function firstMatch(text: string, regex: RegExp, from = 0): RegExpExecArray | null {
  const scanner = from > 0 ? Object.assign(new RegExp(regex, `${regex.flags}g`), { lastIndex: from }) : regex;
  return withTimeLimit(regex, text, () => scanner.exec(text));
}

/** Python's `re.finditer`, within the time limit. */
export function allMatches(text: string, regex: RegExp): RegExpExecArray[] {
  return withTimeLimit(regex, text, () => [...matchesOf(text, regex)]);
}

/** Refuses a match whose groups Python would have filled differently. */
function checkGroup(regex: RegExp, match: RegExpMatchArray, group: number): void {
  const translation = translations.get(regex);
  if (
    translation?.mayEndEmpty.has(group) ||
    (match[group] === undefined && translation?.clearedByRepeat.has(group))
  ) {
    translation.refuse(`reading group ${group}, which a repeat may leave empty, is not supported`);
  }
}

export function groupText(match: RegExpMatchArray, group: string, regex?: RegExp): string | undefined {
  const numbered = /^\d+$/.test(group);
  if (numbered ? Number(group) >= match.length : !(group in (match.groups ?? {}))) {
    fail(`the regular expression has no group ${group}`, "before a digit, write \\g<1> in place of \\1");
  }
  if (regex)
    checkGroup(regex, match, numbered ? Number(group) : (translations.get(regex)?.names.get(group) ?? 0));
  return numbered ? match[Number(group)] : match.groups?.[group];
}

/** After an empty match, Python tries for a longer one at the same place. */
function* matchesOf(text: string, regex: RegExp): Generator<RegExpExecArray> {
  const { flags } = regex;
  const retries = translations.get(regex)?.whole.prefersEmpty;
  const scanner = new RegExp(regex.source, `${flags}g`);
  for (let match = scanner.exec(text); match; match = scanner.exec(text)) {
    const { index } = match;
    // V8 can find an empty match between the halves of one character.
    if ((text.codePointAt(index - 1) ?? 0) > 0xffff) {
      scanner.lastIndex = index + 1;
      continue;
    }
    spend(1);
    yield match;
    if (match[0] !== "") continue;
    scanner.lastIndex = index + ((text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);
    if (!retries) continue;
    spend(index);
    const longer = new RegExp(
      `(?:${regex.source})(?<!^${ANY}{${[...text.slice(0, index)].length}})`,
      `${flags}y`,
    );
    longer.lastIndex = index;
    const second = longer.exec(text);
    if (!second) continue;
    yield second;
    scanner.lastIndex = longer.lastIndex;
  }
}

/** Python's `match.expand`: `\1`, `\g<name>` and the escapes of a string. */
export function expandReplacement(replacement: string, match: RegExpMatchArray, regex?: RegExp): string {
  return replacement.replace(
    /\\(?:g<(\w+)>|(0[0-7]{0,2}|[1-3][0-7]{2})|(\d\d?)|(.?))/gs,
    (whole: string, name?: string, octal?: string, number?: string, other = "") => {
      if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
      const group = name ?? number;
      if (group) return groupText(match, group, regex) ?? "";
      const known = CONTROLS[other];
      if (known || !/^[a-zA-Z]?$/.test(other)) return known ?? whole;
      return fail(`the replacement has the unknown escape ${whole}`, "write a backslash as \\\\");
    },
  );
}

/** Python's `re.sub`. A `count` of 0 replaces every match. */
export function regexReplace(text: string, regex: RegExp, replacement: string, count = 0): string {
  // A wrong replacement is an error even where nothing matches, as in Python.
  const noGroups = new RegExp(`(?!)(?:${regex.source})|`, "u").exec("");
  if (noGroups) expandReplacement(replacement, noGroups);
  return withTimeLimit(regex, text, () => {
    let [result, end, done] = ["", 0, 0];
    for (const match of count < 0 ? [] : matchesOf(text, regex)) {
      result += text.slice(end, match.index) + expandReplacement(replacement, match, regex);
      checkLength(result.length);
      end = match.index + match[0].length;
      if (++done === count) break;
    }
    return result + text.slice(end);
  });
}

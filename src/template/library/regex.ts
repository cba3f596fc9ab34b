import type { Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { asInteger, asString, isTrue, tuple } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import { allMatches, firstMatch, groupText, pythonRegex, regexReplace } from "../regex/regex.ts";
import { type Builtins, builtin, variadic } from "./builtin.ts";

function compile(pattern: Value, ignoreCase: Value = false, multiline: Value = false): RegExp {
  return pythonRegex(asString(pattern), { ignoreCase: isTrue(ignoreCase), multiline: isTrue(multiline) });
}

function findAll(text: string, regex: RegExp): Value[] {
  return allMatches(text, regex).map((match) => {
    const groups = match.slice(1).map((_, at) => groupText(match, String(at + 1), regex) ?? "");
    return groups.length > 1 ? tuple(groups) : (groups[0] ?? match[0]);
  });
}

function groupNamed(reference: Value): string {
  const [, number, name] = /^\\(?:(\d+)|g<(\w+)>)/.exec(asString(reference)) ?? [];
  return (
    number ??
    name ??
    fail("regex_search takes groups as '\\1' or '\\g<name>'", "outside {{ }}, write '\\\\1'")
  );
}

export const regexFilters: Builtins = {
  regex_replace: builtin(
    "pattern replacement? ignorecase? multiline? count? mandatory_count?",
    (text, pattern, replacement = "", ignoreCase = false, multiline = false, count = 0, mandatory = 0) => {
      const regex = compile(pattern, ignoreCase, multiline);
      const made = () => Math.min(allMatches(toText(text), regex).length, asInteger(count) || Infinity);
      if (isTrue(mandatory) && made() !== mandatory)
        fail(`the pattern should match ${mandatory} times, and not ${made()}`);
      return regexReplace(toText(text), regex, asString(replacement), asInteger(count));
    },
  ),
  regex_search: variadic((text, [pattern = null, ...references], named) => {
    const regex = compile(pattern, named.get("ignorecase"), named.get("multiline"));
    const groups = references.map(groupNamed);
    const match = firstMatch(toText(text), regex);
    if (!match) return null;
    return groups.length === 0 ? match[0] : groups.map((group) => groupText(match, group, regex) ?? null);
  }, "ignorecase? multiline?"),
  regex_findall: builtin(
    "regex multiline? ignorecase?",
    (text, pattern, multiline = false, ignoreCase = false) =>
      findAll(toText(text), compile(pattern, ignoreCase, multiline)),
  ),
  regex_escape: builtin("re_type?", (text, type = "python") => {
    if (type !== "python" && type !== "posix_basic") fail("re_type is python or posix_basic");
    return toText(text).replace(
      type === "python" ? /[()[\]{}?*+\-|^$\\.&~# \t-\r]/g : /[[\].^$*\\]/g,
      "\\$&",
    );
  }),
};

export const regexTests: Builtins = {
  regex: builtin(
    "pattern? ignorecase? multiline? match_type?",
    (text, pattern = "", ignoreCase, multiline, type = "search") => {
      if (type !== "search" && type !== "match" && type !== "fullmatch")
        fail("match_type is search, match or fullmatch");
      // Flags must stay at the pattern's start.
      const whole =
        type === "fullmatch"
          ? asString(pattern).replace(/^((?:\(\?[a-z]+\))*)(.*)$/s, "$1(?:$2)\\Z")
          : pattern;
      const at = firstMatch(toText(text), compile(whole, ignoreCase, multiline))?.index;
      return type === "search" ? at !== undefined : at === 0;
    },
  ),
  search: builtin(
    "pattern ignorecase? multiline?",
    (text, pattern, ignoreCase, multiline) =>
      firstMatch(toText(text), compile(pattern, ignoreCase, multiline)) !== null,
  ),
  match: builtin(
    "pattern ignorecase? multiline?",
    (text, pattern, ignoreCase, multiline) =>
      firstMatch(toText(text), compile(pattern, ignoreCase, multiline))?.index === 0,
  ),
};

import { readFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { wildcardSource } from "../../base/text/wildcard.ts";
import { badConfiguration, shortageHere } from "../failures.ts";

/** One line of ssh_config, with its keyword in lower case. */
export type Directive = [keyword: string, value: string];

export function directivesIn(text: string): Directive[] {
  return text.split("\n").flatMap((line): Directive[] => {
    const [, keyword, value] = /^(\w+)\s*[=\s]\s*(.*)$/.exec(line.trim()) ?? [];
    return keyword && value ? [[keyword.toLowerCase(), value]] : [];
  });
}

/** A file that cannot be read is empty, as it is to `ssh`. */
export function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    // A known_hosts that only could not be opened just now must not pass for an empty one.
    const shortage = shortageHere(error);
    if (shortage) throw shortage;
    return "";
  }
}

/** Splits as a shell would, and expands nothing. */
export function splitWords(line: string): string[] {
  const piece = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|[^\s'"\\]/gs;
  const word = new RegExp(`(?:${piece.source})+`, "gs");
  if (line.replace(word, "").trim()) throw badConfiguration("a quote is not closed");
  return (line.match(word) ?? []).map((text) =>
    text.replace(piece, (plain, single?: string, double?: string, escaped?: string) => {
      return single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain;
    }),
  );
}

const FLAG_KEYWORDS: Record<string, string> = {
  F: "file",
  J: "proxyjump",
  i: "identityfile",
  l: "user",
  p: "port",
};

/** The arguments of `ssh` that set something, as directives. `-F` gives the keyword `file`. */
export function directivesInArgs(args: string[]): Directive[] {
  return args.flatMap((arg, index): Directive[] => {
    const [, flag, attached] = /^-[46AaCqTtvXxY]*([oFJilp])(.*)$/s.exec(arg) ?? [];
    if (!flag) return [];
    const value = attached || (args[index + 1] ?? "");
    const keyword = FLAG_KEYWORDS[flag];
    return keyword ? [[keyword, value]] : directivesIn(value);
  });
}

export const hasWildcard = (pattern: string): boolean => /[*?]/.test(pattern);

export function wildcard(pattern: string): RegExp {
  const literal = pattern.replace(/[^\w*?]/g, "\\$&");
  return new RegExp(`^${wildcardSource(literal.replaceAll("?", ".").split(/\*+/))}$`);
}

/** Most lines of a long file differ from a name at an end, and need no expression. */
function fitsWildcard(pattern: string, name: string): boolean {
  const fixed = pattern.split(/[*?]/);
  return name.startsWith(fixed[0] ?? "") && name.endsWith(fixed.at(-1) ?? "") && wildcard(pattern).test(name);
}

/** OpenSSH's rule: some pattern matches, and none that starts with `!` does. */
export function matchesList(patterns: string[], name: string): boolean {
  const matching = patterns.filter((pattern) => fitsWildcard(pattern.replace(/^!/, ""), name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith("!"));
}

export function expandTokens(text: string, tokens: Record<string, string>): string {
  return text.replace(/%(.)/g, (token, letter: string) => (letter === "%" ? "%" : (tokens[letter] ?? token)));
}

/** `ssh` finds the home folder in the password database, whatever HOME says. */
export const account = (() => {
  try {
    return userInfo();
  } catch {
    return { username: process.env.USER ?? "root", homedir: homedir(), uid: process.getuid?.() ?? 0 };
  }
})();

export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => account.homedir);

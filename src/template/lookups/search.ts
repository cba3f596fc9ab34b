import { dirname, join } from "node:path";
import type { Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import type { Named } from "../library/builtin.ts";
import { joinPaths } from "../library/paths.ts";
import { asString, members } from "../python/kinds.ts";
import type { Scope } from "../scope.ts";
import { candidatesFor, filesMatching, kindAt } from "./files.ts";
import { eachText, flagOption, type Lookup } from "./lookup.ts";

const find = (name: string, inner: string | undefined, scope: Scope) =>
  candidatesFor(name, inner, scope).find((path) => kindAt(path, scope) !== undefined);

const listed = (value: Value, separator: RegExp): string[] =>
  Array.isArray(value)
    ? members(value).flatMap((one) => listed(one, separator))
    : asString(value).split(separator);

function firstFound(terms: Value[], named: Named, scope: Scope, folder?: string): Value[] {
  // What one term sets holds for those after it.
  const options = new Map(named);
  const namesIn = (term: Value): string[] => {
    if (Array.isArray(term)) return members(term).flatMap(namesIn);
    if (term instanceof Map) {
      options.clear();
      for (const [name, value] of term) options.set(String(name), value);
    }
    const files = listed(term instanceof Map ? (options.get("files") ?? []) : term, /[,;]/);
    const paths = listed(options.get("paths") ?? [], /[,:;]/);
    return paths.length === 0 ? files : paths.flatMap((path) => files.map((file) => joinPaths([path, file])));
  };
  const names = namesIn(terms.length > 0 ? terms : (named.get("files") ?? []));
  for (const name of names) {
    const path = find(name, folder, scope);
    if (path !== undefined) return [path];
  }
  if (flagOption(options, "skip", false)) return [];
  return fail(
    `first_found found none of ${names.join(", ") || "its files"}`,
    "add skip: true if none need be there",
  );
}

function fileGlob(pattern: string, _: Named, scope: Scope): string[] {
  const name = pattern.slice(pattern.lastIndexOf("/") + 1);
  const folders =
    name === pattern
      ? candidatesFor(".", "files", scope)
      : [find(dirname(`${pattern}x`), "files", scope) ?? []].flat();
  for (const folder of folders) {
    const files = filesMatching(join(folder, name), scope);
    if (files.length > 0) return files;
  }
  return [];
}

export const searchLookups: Record<string, Lookup> = {
  first_found: { keywords: ["files", "paths", "skip"], run: firstFound },
  fileglob: eachText("", fileGlob),
};

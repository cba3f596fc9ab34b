import { didYouMean } from "../../base/errors/suggest.ts";
import type { Dict } from "../../base/values/value.ts";
import { fail, Missing } from "../error.ts";
import { lazyDict } from "../lazy-dict.ts";
import { asString } from "../python/kinds.ts";
import { firstMatch, pythonRegex } from "../regex/regex.ts";
import type { Scope } from "../scope.ts";
import { eachText, type Lookup } from "./lookup.ts";
import { readEnvironment } from "./outside.ts";

function namesIn(scope: Scope): string[] {
  // Facts are among the names only once they are gathered, which listing them brings about.
  const facts = scope.get("ansible_facts");
  if (facts instanceof Map) facts.keys();
  return [...scope.names()];
}

/** The variable `vars`. */
export function allVariables(scope: Scope): Dict {
  return lazyDict(
    () => namesIn(scope),
    (name) => scope.get(name),
  );
}

export const variableLookups: Record<string, Lookup> = {
  env: eachText("default", (term, named, scope) => {
    const [[name = ""], [otherwise = ""]] = [term.trim().split(/\s/), [named.get("default")]];
    return [readEnvironment(name, scope) ?? otherwise];
  }),
  vars: eachText("default", (name, named, scope) => {
    const value = scope.get(name);
    if (value !== undefined) return [value];
    return [
      named.get("default") ?? new Missing(`"${name}" is undefined`, () => didYouMean(name, scope.names())),
    ];
  }),
  varnames: eachText("", (pattern, _, scope) =>
    namesIn(scope).filter((name) => firstMatch(name, pythonRegex(pattern))),
  ),
  inventory_hostnames: {
    keywords: [],
    run: (terms, _, scope) =>
      scope.matchHosts?.(terms.flat().map(asString).join(",")) ??
      fail("there is no inventory to match against yet"),
  },
};

import type { Value } from "../../base/values/value.ts";
import { fail, Missing, missingOrThrow, TemplateError } from "../error.ts";
import { Catalogue, type Named } from "../library/builtin.ts";
import { findPlugin } from "../plugins.ts";
import type { Scope } from "../scope.ts";
import { commandLookups } from "./commands.ts";
import { contentLookups } from "./contents.ts";
import { listLookups } from "./lists.ts";
import type { Lookup } from "./lookup.ts";
import { password } from "./password.ts";
import { searchLookups } from "./search.ts";
import { template } from "./template.ts";
import { variableLookups } from "./variables.ts";
import { hashiVault } from "./vault/hashi-vault.ts";

/** A lookup that the site's Ansible has. It may read anything, as a command may. */
function fromPlugin(name: string): Lookup | undefined {
  const plugin = findPlugin("lookup", name);
  if (!plugin) return undefined;
  return {
    keywords: [],
    isPlugin: true,
    run(terms, named, scope) {
      scope.lookedUp?.();
      scope.beforeCommand?.();
      const options = [...named].filter(([keyword]) => keyword !== "wantlist" && keyword !== "errors");
      return [plugin(terms, new Map(options), scope)].flat();
    },
  };
}

export const LOOKUPS = new Catalogue<Lookup>(
  "lookup",
  {
    ...variableLookups,
    ...listLookups,
    ...contentLookups,
    ...searchLookups,
    ...commandLookups,
    template,
    password,
    hashi_vault: hashiVault,
    "community.hashi_vault.hashi_vault": hashiVault,
    "community.general.hashi_vault": hashiVault,
  },
  {
    filetree: "register a find with delegate_to: localhost, and loop over its files",
    dig: "use the dns_lookup module",
    config: "set a variable",
  },
  fromPlugin,
);

export function findLookup(name: string, keywords: string[]): Lookup {
  const lookup = LOOKUPS.find(name);
  if (lookup.isPlugin) return lookup;
  const known = [...lookup.keywords, "wantlist", "errors"];
  const unknown = keywords.find((keyword) => !known.includes(keyword));
  return unknown
    ? fail(`the ${name} lookup has no argument "${unknown}"`, `it takes ${known.join(", ")}`)
    : lookup;
}

/** Gives its items, or what is undefined, or none if it failed and may. */
export function lookUp(
  name: string,
  terms: Value[],
  named: Named,
  scope: Scope,
  folder?: string,
): Value[] | Missing | null {
  const lookup = findLookup(name, [...named.keys()]);
  const errors = named.get("errors") ?? "strict";
  if (errors !== "strict" && errors !== "ignore" && errors !== "warn")
    fail("a lookup's errors is strict, warn or ignore");
  const missing = terms.find((term) => term instanceof Missing);
  if (missing) return missing;
  try {
    return scope.answerLookup?.(name, terms) ?? lookup.run(terms, named, scope, folder);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return errors === "strict" || error.undefinedName ? missingOrThrow(error) : null;
  }
}

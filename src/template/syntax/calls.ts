import { fail } from "../error.ts";
import type { Catalogue } from "../library/builtin.ts";
import { FILTERS, NAMING_ARGUMENT } from "../library/filters.ts";
import { FUNCTIONS, isLookup } from "../library/functions.ts";
import { findLookup } from "../library/lookups.ts";
import { METHODS } from "../library/methods.ts";
import { TESTS } from "../library/tests.ts";
import type { Arguments, Expression } from "./tree.ts";

const CATALOGUES = { filter: FILTERS, test: TESTS, method: METHODS } satisfies Record<string, Catalogue>;

export function constantText(node: Expression | undefined): string | undefined {
  return node?.kind === "constant" && typeof node.value === "string" ? node.value : undefined;
}

/** Finds a builtin while parsing, so that a wrong name or argument is refused before anything runs. */
export function bindBuiltin(
  kind: keyof typeof CATALOGUES,
  name: string,
  input: Expression,
  given: Arguments,
): Expression {
  const target = CATALOGUES[kind].find(name);
  const keywords = given.named.map(([keyword]) => keyword);
  target.check(name, given.args.length, keywords);
  const [position = -1, catalogue] = NAMING_ARGUMENT.get(target) ?? [];
  const inner = constantText(given.args[position]);
  if (inner !== undefined) catalogue?.find(inner).check(inner, given.args.length - position - 1, keywords);
  return { kind, name, target, input, ...given };
}

/** `embed` expands the `{{ }}` in a string literal, as Ansible does for a lookup's terms. */
export function bindCall(
  callee: Expression,
  given: Arguments,
  embed: (node: Expression) => Expression,
): Expression {
  const method = callee.kind === "item" ? constantText(callee.key) : undefined;
  if (callee.kind === "item" && method !== undefined)
    return bindBuiltin("method", method, callee.owner, given);
  if (callee.kind !== "name") fail("only a function or a method can be called");
  const target = FUNCTIONS.find(callee.name);
  if (!isLookup(target)) return { kind: "call", target, ...given };
  const lookup = constantText(given.args[0]);
  if (lookup !== undefined)
    findLookup(
      lookup,
      given.named.map(([keyword]) => keyword),
    );
  return { kind: "call", target, args: given.args.map(embed), named: given.named };
}

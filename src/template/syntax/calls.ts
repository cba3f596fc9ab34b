import { fail } from "../error.ts";
import type { Catalogue } from "../library/builtin.ts";
import { FILTERS, NAMING_ARGUMENT } from "../library/filters.ts";
import { FUNCTIONS, isLookup } from "../library/functions.ts";
import { METHODS } from "../library/methods.ts";
import { TESTS } from "../library/tests.ts";
import { findLookup } from "../lookups/lookups.ts";
import type { Arguments, Expression } from "./tree.ts";

const CATALOGUES = { filter: FILTERS, test: TESTS, method: METHODS } satisfies Record<string, Catalogue>;

export function constantText(node: Expression | undefined): string | undefined {
  return node?.kind === "constant" && typeof node.value === "string" ? node.value : undefined;
}

/** Such arguments can be checked only once their values are known. */
export function hasSpread({ args, named }: Arguments): boolean {
  return args.some(({ kind }) => kind === "spread") || named.some(([name]) => name === "**");
}

/** What a template may call besides Jinja's and Ansible's own. */
export interface Declared {
  has(name: string): boolean;
}

const HEADS = /\b(?:macro|call|import|set|with)\b(?=([^=%]*(?:\([^%]*)?))/g;

/** The names that the template's tags may give to something callable, wherever they stand. It errs towards more. */
export function declaredIn(source: string, isIncluded: boolean): Declared {
  const heads = () => [...source.matchAll(HEADS)].flatMap(([, head]) => head?.match(/\w+/g) ?? []);
  let names: Set<string> | undefined;
  let macros: Set<string | undefined> | undefined;
  return {
    has(name) {
      macros ??= new Set(Array.from(source.matchAll(/\bmacro\s+(\w+)\s*\(/g), ([, macro]) => macro));
      if (FUNCTIONS.has(name)) return macros.has(name);
      names ??= new Set(["caller", "loop", "super", ...heads()]);
      // The template that includes this one may have declared anything.
      return isIncluded || names.has(name);
    },
  };
}

/** Finds a builtin while parsing, so that a wrong name or argument is refused before anything runs. */
export function bindBuiltin(
  kind: keyof typeof CATALOGUES,
  name: string,
  input: Expression,
  given: Arguments,
): Expression {
  const target = CATALOGUES[kind].find(name);
  if (hasSpread(given)) return { kind, name, target, input, ...given };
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
  declared: Declared,
): Expression {
  const method = callee.kind === "item" ? constantText(callee.key) : undefined;
  if (callee.kind === "item" && method !== undefined) {
    const isImported =
      !METHODS.has(method) && callee.owner.kind === "name" && declared.has(callee.owner.name);
    return isImported
      ? { kind: "invoke", callee, ...given }
      : bindBuiltin("method", method, callee.owner, given);
  }
  if (callee.kind !== "name") fail("only a function or a method can be called");
  if (declared.has(callee.name)) return { kind: "invoke", callee, ...given };
  const target = FUNCTIONS.find(callee.name);
  if (!isLookup(target)) return { kind: "call", target, ...given };
  const lookup = constantText(given.args[0]);
  if (lookup !== undefined)
    findLookup(
      lookup,
      given.named.flatMap(([keyword]) => (keyword === "**" ? [] : keyword)),
    );
  return { kind: "call", target, args: given.args.map(embed), named: given.named };
}

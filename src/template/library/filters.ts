import type { Value } from "../../base/values/value.ts";
import { reserveText, spend } from "../budget.ts";
import { collectionFilters } from "../collections/index.ts";
import { fail, Missing, missingOrThrow, TemplateError } from "../error.ts";
import { vaultFilters } from "../lookups/vault/builtins.ts";
import { pathOf, readUnlessMissing } from "../python/access.ts";
import { asString, isTrue, members } from "../python/kinds.ts";
import { type Builtin, builtin, Catalogue, fromPlugin, type Named, variadic } from "./builtin.ts";
import { chanceFilters } from "./chance.ts";
import { dateFilters } from "./dates.ts";
import { dictFilters } from "./dicts.ts";
import { encodingFilters } from "./encodings.ts";
import { groupingFilters } from "./grouping.ts";
import { hashFilters } from "./hashes.ts";
import { listFilters } from "./lists.ts";
import { pathFilters } from "./paths.ts";
import { regexFilters } from "./regex.ts";
import { scalarFilters } from "./scalars.ts";
import { TESTS } from "./tests.ts";
import { layoutFilters } from "./text/layout.ts";
import { sizeFilters } from "./text/sizes.ts";
import { webFilters } from "./text/web.ts";

const isMissing = (value: Value) => value instanceof Missing;

/** As in Ansible, an undefined input or argument passes through, so that a later `default` still applies. */
export function apply(name: string, target: Builtin, input: Value, args: Value[], named: Named): Value {
  if (!target.takesMissing) {
    const missing = isMissing(input)
      ? input
      : (args.find(isMissing) ?? (named.size > 0 && [...named.values()].find(isMissing)));
    if (missing) return missing;
  }
  try {
    const result = readUnlessMissing(target.call(readUnlessMissing(input), args, named));
    if (typeof input === "string") spend(input.length / 64);
    if (typeof result === "string" && result !== input) reserveText(result.length);
    return result;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    if (error.undefinedName) return missingOrThrow(error);
    throw error.message.includes(name) ? error : new TemplateError(`${name}: ${error.message}`, error.hint);
  }
}

/** The filter or test that the first argument names, given the other arguments. */
function byName(
  catalogue: Catalogue,
  [first = null, ...args]: Value[],
  named: Named,
): (item: Value) => Value {
  const name = asString(first);
  const target = catalogue.find(name);
  target.check(name, args.length, [...named.keys()]);
  return (item) => apply(name, target, item, args, named);
}

const mapAttribute = builtin("attribute default?", (list, path, otherwise = null) =>
  members(list).map((item) => {
    const value = pathOf(item, path);
    return isMissing(value) && otherwise !== null ? otherwise : value;
  }),
);

const map: Builtin = {
  check: (name, count, keywords) => (count === 0 ? mapAttribute.check(name, 0, keywords) : undefined),
  call(list, args, named) {
    if (!isTrue(list)) return [];
    return args.length === 0
      ? mapAttribute.call(list, args, named)
      : members(list).map(byName(FILTERS, args, named));
  },
};

const selectOrReject = (keep: boolean, byAttribute: boolean) =>
  variadic((list, args, named) => {
    if (byAttribute && args.length === 0) fail("the name of an attribute is missing");
    if (!isTrue(list)) return [];
    const [path = null, ...test] = byAttribute ? args : [null, ...args];
    const passes = test.length === 0 ? (item: Value) => item : byName(TESTS, test, named);
    return members(list).filter((item) => isTrue(passes(pathOf(item, path))) === keep);
  });

export const FILTERS: Catalogue = new Catalogue(
  "filter",
  {
    ...scalarFilters,
    ...listFilters,
    ...dictFilters,
    ...regexFilters,
    ...encodingFilters,
    ...groupingFilters,
    ...layoutFilters,
    ...sizeFilters,
    ...webFilters,
    ...pathFilters,
    ...hashFilters,
    ...dateFilters,
    ...chanceFilters,
    ...collectionFilters,
    ...vaultFilters,
    map,
    select: selectOrReject(true, false),
    reject: selectOrReject(false, false),
    selectattr: selectOrReject(true, true),
    rejectattr: selectOrReject(false, true),
  },
  {
    "failed changed succeeded success skipped search match version version_compare":
      "it is a test: write `is` in place of |",
  },
  fromPlugin("filter"),
);

/** Where a filter's argument is the name of another filter or of a test. */
export const NAMING_ARGUMENT = new Map<Builtin, [position: number, catalogue: Catalogue]>([
  [map, [0, FILTERS]],
  [FILTERS.find("select"), [0, TESTS]],
  [FILTERS.find("reject"), [0, TESTS]],
  [FILTERS.find("selectattr"), [1, TESTS]],
  [FILTERS.find("rejectattr"), [1, TESTS]],
]);

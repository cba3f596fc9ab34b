import { toValue, type Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail } from "../error.ts";
import type { Named } from "../library/builtin.ts";
import { elementsOf, product, zipLongest } from "../library/grouping.ts";
import { toBool } from "../library/scalars.ts";
import { diceOf, pick } from "../python/dice.ts";
import { asDict, asList, asString, members, tuple } from "../python/kinds.ts";
import { percentFormat } from "../python/percent.ts";
import { toText } from "../python/text.ts";
import { integerOption, type Lookup, textOption, withInlineOptions } from "./lookup.ts";

const shaping = (run: (terms: Value[]) => Value[]): Lookup => ({ keywords: [], run });

/** By one level. */
const flattened = (items: readonly Value[]) => members(items.flat()).slice();

const listsIn = (terms: Value[]) =>
  terms.length > 0 ? terms.map(members) : fail("the lookup needs at least one list");

function nested(terms: Value[]): Value[] {
  const [first = [], ...others] = listsIn(terms);
  const rows = others.reduce<readonly Value[]>(
    (before, list) => product([before, list]).map(flattened),
    first,
  );
  return rows.map((row) => flattened(members(row)));
}

const isSkipped = (value: Value) => value instanceof Map && (value.get("skipped") ?? false) !== false;

/** The element without the list at the path, and that list. */
function takeList(element: Value, [key = "", ...rest]: string[], skipsMissing: boolean): [Value, Value[]] {
  const dict = new Map(asDict(element));
  const inner = dict.get(key);
  if (inner === undefined || (rest.length > 0 && !(inner instanceof Map)))
    return skipsMissing
      ? [element, []]
      : fail(`an item has no ${rest.length > 0 ? "dict" : "list"} "${key}"`, "add skip_missing: true");
  if (rest.length === 0) {
    dict.delete(key);
    return [dict, asList(inner)];
  }
  const [without, list] = takeList(inner, rest, skipsMissing);
  return [dict.set(key, without), list];
}

function subelements([all = null, path, flags = new Map(), ...extra]: Value[]): Value[] {
  if (path === undefined || extra.length > 0)
    fail("subelements takes a list, the name of a list in each item, and flags");
  const [keys, skipsMissing] = [
    asString(path).split("."),
    toBool(asDict(flags).get("skip_missing") ?? false),
  ];
  return (isSkipped(all) ? [] : elementsOf(all)).flatMap((element) => {
    const [without, list] = isSkipped(element) ? [element, []] : takeList(element, keys, skipsMissing);
    return members(list).map((item) => tuple([without, item]));
  });
}

function sequence(named: Named): Value[] {
  const [start, stride] = [integerOption(named, "start", 1), integerOption(named, "stride", 1)];
  if (named.has("count") === named.has("end")) fail("a sequence needs either end or count");
  const count = named.has("count") ? integerOption(named, "count", 0) : undefined;
  if (count === 0 || stride === 0) return [];
  const end = count === undefined ? integerOption(named, "end", 0) : start + count * stride - 1;
  if ((end - start) * stride < 0) fail("the sequence's stride leads away from its end");
  const format = textOption(named, "format", "%d");
  if (format.split("%").length !== 2) fail("a sequence's format has one %");
  const length = Math.floor((end - start) / stride) + 1;
  spend(length * 8);
  return Array.from({ length }, (_, at) => percentFormat(format, start + at * stride));
}

const spelledSequence = withInlineOptions("start end stride count format", (rest, named) =>
  rest === "" ? sequence(named) : fail("a sequence looks like start=1 end=9 stride=2, or 1-9/2"),
);

const sequences: Lookup = {
  keywords: spelledSequence.keywords,
  run: (terms, named, scope) =>
    (terms.length > 0 ? terms.map(toText) : [""]).flatMap((term) => {
      const match = /^(?:(?<start>\d+)-)?(?<end>\d+)(?:\/(?<stride>\d+))?(?::(?<format>.+))?$/.exec(term);
      if (!match) return spelledSequence.run([term], named, scope);
      return sequence(
        new Map([...named, ...Object.entries({ ...match.groups }).filter(([, value]) => value)]),
      );
    }),
};

const cartesian = shaping((terms) => product(listsIn(terms)).map(flattened));

function flatten(terms: readonly Value[]): Value[] {
  return terms.flatMap((term) => (Array.isArray(term) ? flatten(members(term)) : [term]));
}

export const listLookups: Record<string, Lookup> = {
  list: shaping((terms) => terms),
  items: shaping(flattened),
  indexed_items: shaping((terms) => flattened(terms).map((item, at) => tuple([at, item]))),
  dict: shaping((terms) =>
    terms.flatMap((dict) => [...asDict(dict)].map(([key, value]) => toValue({ key, value }))),
  ),
  nested: shaping(nested),
  together: shaping((terms) => zipLongest(listsIn(terms), null).map(flattened)),
  subelements: shaping(subelements),
  sequence: sequences,
  random_choice: shaping((terms) => (terms.length === 0 ? [] : [pick(terms, diceOf(null)) ?? null])),
  cartesian,
  "community.general.cartesian": cartesian,
  flattened: shaping(flatten),
  "community.general.flattened": shaping(flatten),
};

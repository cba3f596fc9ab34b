import type { Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { Missing } from "../error.ts";
import { itemOf, pathOf, sliceOf } from "../python/access.ts";
import { operate } from "../python/arithmetic.ts";
import { order } from "../python/compare.ts";
import {
  asInteger,
  characters,
  expected,
  isTrue,
  isTuple,
  members,
  readMembers,
  readOperand,
  tuple,
} from "../python/kinds.ts";
import { formatAll, toText } from "../python/text.ts";
import { ValueSet } from "../python/value-set.ts";
import { type Builtins, builtin, variadic } from "./builtin.ts";

/** Jinja sorts and compares text without regard to case, unless told otherwise. */
export function sortKey(item: Value, caseSensitive: Value, attribute: Value): Value {
  const key = readOperand(pathOf(item, attribute));
  return typeof key === "string" && !isTrue(caseSensitive) ? key.toLowerCase() : key;
}

function sort(
  list: Value,
  reverse: Value = false,
  caseSensitive: Value = false,
  attribute: Value = null,
): Value[] {
  const paths = typeof attribute === "string" ? attribute.split(",") : [attribute];
  const direction = isTrue(reverse) ? -1 : 1;
  return members(list)
    .map((item) => ({ item, key: paths.map((path) => sortKey(item, caseSensitive, path)) }))
    .sort((a, b) => direction * order(a.key, b.key))
    .map(({ item }) => item);
}

const emptyListError = (filter: string) => new Missing(`an empty list has no ${filter} item`);

const extreme = (name: string, direction: number) =>
  builtin("case_sensitive? attribute?", (list, caseSensitive = false, attribute = null) => {
    const items = members(list).map((item) => ({ item, key: sortKey(item, caseSensitive, attribute) }));
    if (items.length === 0) return emptyListError(name);
    return items.reduce((best, next) => (direction * order(next.key, best.key) > 0 ? next : best)).item;
  });

const end = (name: string, index: number) =>
  builtin("", (list) => {
    const items = Array.isArray(list) ? list : [...members(list)];
    return items.length === 0 ? emptyListError(name) : itemOf(items, index);
  });

function distinct(items: readonly Value[], keyOf = (item: Value) => item): Value[] {
  const seen = new ValueSet();
  return items.filter((item) => seen.add(keyOf(item)));
}

const filterByMembership = (keep: boolean) =>
  builtin("b", (list, other) => {
    const others = new ValueSet(members(other));
    return distinct(members(list).filter((item) => others.has(item) === keep));
  });

function flatten(list: Value, levels: number, skipNulls: boolean): Value[] {
  return readMembers(list).flatMap((item) => {
    if (skipNulls && (item === null || item === "None" || item === "null")) return [];
    return Array.isArray(item) && levels > 0 ? flatten(item, levels - 1, skipNulls) : [item];
  });
}

const length = builtin("", (value) => {
  if (typeof value === "string") return characters(value).length;
  if (Array.isArray(value)) return value.length;
  return value instanceof Map ? value.size : expected("text, a list or a dict", value);
});

export const listFilters: Builtins = {
  length,
  count: length,
  list: builtin("", (value) => [...members(value)]),
  join: builtin("d? attribute?", (list, separator = "", attribute = null) =>
    formatAll(members(list), (item) => toText(pathOf(item, attribute)), toText(separator)),
  ),
  first: end("first", 0),
  last: end("last", -1),
  min: extreme("smallest", -1),
  max: extreme("largest", 1),
  sum: builtin("attribute? start?", (list, attribute = null, start = 0) => {
    if (typeof start === "string") expected("a number or a list to start from", start);
    const terms = [start, ...members(list).map((item) => pathOf(item, attribute))];
    // Adding lists one by one would copy the total each time.
    if (terms.every((term) => Array.isArray(term) && !isTuple(term))) return terms.flatMap(members);
    return terms.reduce((total, term) => operate("+", total, term));
  }),
  sort: builtin("reverse? case_sensitive? attribute?", sort),
  reverse: builtin("", (value) =>
    typeof value === "string" ? sliceOf(value, null, null, -1) : members(value).toReversed(),
  ),
  unique: builtin("case_sensitive? attribute?", (list, caseSensitive = false, attribute = null) =>
    distinct(members(list), (item) => sortKey(item, caseSensitive, attribute)),
  ),
  flatten: builtin("levels? skip_nulls?", (list, levels = null, skipNulls = true) =>
    flatten(list, levels === null ? Infinity : asInteger(levels), isTrue(skipNulls)),
  ),
  difference: filterByMembership(false),
  intersect: filterByMembership(true),
  union: builtin("b", (list, other) => distinct([...members(list), ...members(other)])),
  symmetric_difference: builtin("b", (list, other) => {
    const [own, others] = [new ValueSet(members(list)), new ValueSet(members(other))];
    return distinct([...members(list), ...members(other)]).filter(
      (item) => own.has(item) !== others.has(item),
    );
  }),
  zip: variadic((list, others) => {
    const lists = [list, ...others].map(members);
    const shortest = Math.min(...lists.map((one) => one.length));
    spend(shortest * 8);
    return Array.from({ length: shortest }, (_, at) => tuple(lists.map((one) => one[at] ?? null)));
  }, ""),
};

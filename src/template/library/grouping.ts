import type { Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail, Missing } from "../error.ts";
import { itemOf, pathOf } from "../python/access.ts";
import { equal, order } from "../python/compare.ts";
import {
  asDict,
  asInteger,
  asList,
  asString,
  dictOf,
  isTrue,
  keyIn,
  members,
  namedTuple,
  read,
  tuple,
} from "../python/kinds.ts";
import { type Builtins, builtin, variadic } from "./builtin.ts";
import { sortKey } from "./lists.ts";

/** Every way to take one item from each list. */
export function product(lists: (readonly Value[])[]): Value[][] {
  return lists.reduce<Value[][]>(
    (rows, list) => {
      spend(rows.length * list.length * (8 + lists.length));
      return rows.flatMap((row) => list.map((item) => [...row, item]));
    },
    [[]],
  );
}

export function zipLongest(lists: (readonly Value[])[], filler: Value): Value[][] {
  const length = Math.max(...lists.map((list) => list.length));
  spend(length * (8 + lists.length));
  return Array.from({ length }, (_, at) =>
    lists.map((list) => (at < list.length ? (list[at] ?? null) : filler)),
  );
}

function selections(items: readonly Value[], size: number, isOrdered: boolean): Value[][] {
  if (size < 0) fail("r cannot be negative");
  spend(8 + items.length);
  if (size === 0) return [[]];
  return items.flatMap((first, at) => {
    const rest = isOrdered ? items.toSpliced(at, 1) : items.slice(at + 1);
    return selections(rest, size - 1, isOrdered).map((row) => [first, ...row]);
  });
}

function positive(count: Value): number {
  spend(Math.max(0, asInteger(count)));
  return asInteger(count) > 0 ? asInteger(count) : fail("the count must be at least 1");
}

function batch(list: Value, count: Value, filler: Value = null): Value {
  const [items, size] = [members(list), positive(count)];
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => {
    const row = items.slice(at * size, (at + 1) * size);
    return filler === null ? row : row.concat(Array(size - row.length).fill(filler));
  });
}

function slice(list: Value, count: Value, filler: Value = null): Value {
  const [items, length] = [members(list), positive(count)];
  const longer = items.length % length;
  const start = (at: number) => at * Math.floor(items.length / length) + Math.min(at, longer);
  return Array.from({ length }, (_, at) => [
    ...items.slice(start(at), start(at + 1)),
    ...(filler !== null && at >= longer ? [filler] : []),
  ]);
}

function groupBy(
  list: Value,
  attribute: Value,
  otherwise: Value = null,
  caseSensitive: Value = false,
): Value {
  const keyed = members(list).map((item) => {
    const found = pathOf(item, attribute);
    const grouper = found instanceof Missing && otherwise !== null ? otherwise : found;
    return { item, grouper, key: sortKey(grouper, caseSensitive, null) };
  });
  const groups: { key: Value; grouper: Value; list: Value[] }[] = [];
  for (const { item, grouper, key } of keyed.sort((a, b) => order(a.key, b.key))) {
    const last = groups.at(-1);
    if (last && equal(last.key, key)) last.list.push(item);
    else groups.push({ key, grouper, list: [item] });
  }
  return groups.map(({ grouper, list }) => namedTuple({ grouper, list }));
}

function dictSort(
  dict: Value,
  caseSensitive: Value = false,
  by: Value = "key",
  reverse: Value = false,
): Value {
  if (by !== "key" && by !== "value") fail("dictsort sorts by key or value");
  const keyOf = (pair: Value[]) => sortKey(pair, caseSensitive, by === "key" ? 0 : 1);
  const direction = isTrue(reverse) ? -1 : 1;
  return Array.from(asDict(dict), tuple).sort((a, b) => direction * order(keyOf(a), keyOf(b)));
}

export const elementsOf = (value: Value) => (value instanceof Map ? [...value.values()] : asList(value));

function subelements(all: Value, path: Value, skipMissing: Value = false): Value {
  const keys = Array.isArray(path) ? path : asString(path).split(".");
  return elementsOf(all).flatMap((element) => {
    let found = element;
    for (const key of keys) {
      found = itemOf(asDict(found), key, "an item");
      if (found instanceof Missing) return isTrue(skipMissing) ? [] : fail(found.detail);
    }
    return members(asList(found)).map((item) => tuple([element, item]));
  });
}

function rekey(all: Value, key: Value, duplicates: Value = "error"): Value {
  if (duplicates !== "error" && duplicates !== "overwrite") fail("duplicates is error or overwrite");
  const entries = members(elementsOf(all)).map((item): [Value, Value] => {
    const dict = asDict(item);
    return [dict.has(keyIn(dict, key)) ? read(itemOf(dict, key)) : fail("an item lacks the key"), item];
  });
  const dict = dictOf(entries);
  return duplicates === "error" && dict.size < entries.length ? fail("two items have the same key") : dict;
}

export const groupingFilters: Builtins = {
  product: variadic((list, others, named) => {
    const lists = [list, ...others].map(members);
    return product(Array.from({ length: positive(named.get("repeat") ?? 1) }, () => lists).flat()).map(tuple);
  }, "repeat?"),
  zip_longest: variadic(
    (list, others, named) =>
      zipLongest([list, ...others].map(members), named.get("fillvalue") ?? null).map(tuple),
    "fillvalue?",
  ),
  permutations: builtin("r?", (list, size = null) =>
    selections(members(list), size === null ? members(list).length : asInteger(size), true).map(tuple),
  ),
  combinations: builtin("r", (list, size) => selections(members(list), asInteger(size), false).map(tuple)),
  batch: builtin("linecount fill_with?", batch),
  slice: builtin("slices fill_with?", slice),
  groupby: builtin("attribute default? case_sensitive?", groupBy),
  dictsort: builtin("case_sensitive? by? reverse?", dictSort),
  items: builtin("", (dict) => Array.from(asDict(dict), tuple)),
  subelements: builtin("subelements skip_missing?", subelements),
  rekey_on_member: builtin("key duplicates?", rekey),
};

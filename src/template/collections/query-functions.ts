import { Float, type Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { dumpJson } from "../library/json.ts";
import { sliceOf } from "../python/access.ts";
import { negate, operate } from "../python/arithmetic.ts";
import { contains, order } from "../python/compare.ts";
import {
  asDict,
  asNumeric,
  asString,
  isTuple,
  type Known,
  members,
  read,
  readMembers,
} from "../python/kinds.ts";
import { parseFloatText, parseIntegerText, truncate } from "../python/numbers.ts";
import { formatAll } from "../python/text.ts";

/** What `&expression` gives. */
type Key = (item: Known) => Known;

export const isList = (value: Value): value is Value[] => Array.isArray(value) && !isTuple(value);

export function typeOf(value: Known): string {
  if (value === null) return "null";
  if (typeof value === "string" || typeof value === "boolean") return typeof value;
  return Array.isArray(value) ? "array" : value instanceof Map ? "object" : "number";
}

function ofOneType(items: Known[], types: RegExp): Known[] {
  const [type = "number", other] = new Set(items.map(typeOf));
  return other || !types.test(type)
    ? fail("a function of the query is given items of the wrong type")
    : items;
}

function sorted(list: Known, key: Key = (item) => item, direction = 1): Known[] {
  const items = readMembers(list);
  const keys = ofOneType(items.map(key), /number|string/);
  return [...items.keys()]
    .sort((a, b) => direction * order(keys[a] ?? null, keys[b] ?? null))
    .map((at) => items[at] ?? null);
}

const sum = (list: Known) =>
  ofOneType(readMembers(list), /number/).reduce((total: Value, item) => operate("+", total, item), 0);

const rounded = (way: "ceil" | "floor") => (value: Known) =>
  value instanceof Float ? truncate(new Float(Math[way](value.value))) : value;

function toNumber(value: Known): Value {
  if (typeof value !== "string") return typeOf(value) === "number" ? value : null;
  const float = parseFloatText(value);
  return parseIntegerText(value, 10) ?? (float === undefined ? null : new Float(float));
}

/** By name: the types of the arguments, where `...` repeats the one before, and what it does. */
const FUNCTIONS: Record<string, [signature: string, run: (first: Known, ...others: Known[]) => Value]> = {
  abs: ["number", (value) => (order(value, 0) < 0 ? negate(asNumeric(value)) : value)],
  avg: [
    "array",
    (list) => (members(list).length === 0 ? null : operate("/", sum(list), members(list).length)),
  ],
  ceil: ["number", rounded("ceil")],
  contains: ["array|string any", contains],
  ends_with: ["string string", (text, end) => asString(text).endsWith(asString(end))],
  floor: ["number", rounded("floor")],
  join: ["string array", (separator, list) => formatAll(members(list), asString, asString(separator))],
  keys: ["object", (dict) => [...asDict(dict).keys()]],
  length: ["string|array|object", (value) => members(value).length],
  max: ["array", (list) => sorted(list, undefined, -1)[0] ?? null],
  merge: ["object ...", (...dicts) => new Map(dicts.flatMap((dict) => [...asDict(dict)]))],
  min: ["array", (list) => sorted(list)[0] ?? null],
  not_null: ["any ...", (...values) => values.find((value) => value !== null) ?? null],
  reverse: ["array|string", (value) => sliceOf(value, null, null, -1)],
  sort: ["array", (list) => sorted(list)],
  starts_with: ["string string", (text, start) => asString(text).startsWith(asString(start))],
  sum: ["array", sum],
  to_array: ["any", (value) => (isList(value) ? value : [value])],
  to_number: ["any", toNumber],
  to_string: [
    "any",
    (value) => (typeof value === "string" ? value : dumpJson(value, { ascii: true, separators: [",", ":"] })),
  ],
  type: ["any", typeOf],
  values: ["object", (dict) => [...asDict(dict).values()]],
};

const WITH_KEY: Record<string, (list: Known, key: Key) => Value> = {
  map: (list, key) => readMembers(list).map(key),
  sort_by: sorted,
  min_by: (list, key) => sorted(list, key)[0] ?? null,
  max_by: (list, key) => sorted(list, key, -1)[0] ?? null,
};

const entryOf = <T>(table: Record<string, T>, name: string) =>
  Object.hasOwn(table, name) ? table[name] : undefined;

export function callFunction(name: string, args: (Known | Key)[]): Known {
  const misfit = () => fail(`the query's ${name}() is given the wrong arguments`);
  const withKey = entryOf(WITH_KEY, name);
  if (withKey) {
    const [list = null, key] = name === "map" ? args.toReversed() : args;
    const fits = args.length === 2 && typeof key === "function" && typeof list !== "function" && isList(list);
    return fits ? read(withKey(list, key)) : misfit();
  }
  const [signature, run] = entryOf(FUNCTIONS, name) ?? fail(`JMESPath has no function ${name}()`);
  const types = signature.replace(" ...", "").split(" ");
  if (args.length < types.length || (args.length > types.length && !signature.endsWith("..."))) misfit();
  const [first = null, ...others] = args.map((value, at) => {
    const wanted = types[at] ?? types[0] ?? "";
    return typeof value !== "function" && (wanted === "any" || wanted.includes(typeOf(value)))
      ? value
      : misfit();
  });
  return read(run(first, ...others));
}

import { type Dict, Float, type Key, Unread, Unreadable, type Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail, Missing } from "../error.ts";
import { Instance } from "./instance.ts";

export type Known = Exclude<Value, Unreadable>;
export type Numeric = boolean | number | bigint | Float;

/** Every use of a value goes through this, which throws if the value is undefined or unreadable. */
export function read(value: Value): Known {
  if (!(value instanceof Unreadable)) return value;
  if (value instanceof Instance) fail(value.detail);
  throw value instanceof Missing ? value.error() : new Unread(value);
}

/** For operators, which some instances have. */
export function readOperand(value: Value): Known | Instance {
  return value instanceof Instance ? value : read(value);
}

/** Tuples exist only inside a template, where `%` and `==` tell them from lists. */
const tuples = new WeakSet<Value[]>();

export function tuple(items: Value[]): Value[] {
  tuples.add(items);
  return items;
}

const fieldNames = new WeakMap<Value[], string[]>();

export function namedTuple(fields: Record<string, Value>): Value[] {
  const items = tuple(Object.values(fields));
  fieldNames.set(items, Object.keys(fields));
  return items;
}

export function fieldOf(items: Value[], name: string): Value | undefined {
  return items[fieldNames.get(items)?.indexOf(name) ?? -1];
}

export function isTuple(value: Value): boolean {
  return Array.isArray(value) && tuples.has(value);
}

export function isNumeric(value: Value): value is Numeric {
  return typeof value === "object" ? value instanceof Float : typeof value !== "string";
}

export function magnitude(value: Numeric): number | bigint {
  if (typeof value === "boolean") return Number(value);
  return value instanceof Float ? value.value : value;
}

/** For messages, which name kinds because a value may be a secret. */
export function kindOf(value: Value): string {
  if (value instanceof Instance) return value.kind;
  const known = read(value);
  if (known === null) return "none";
  if (typeof known === "string") return "text";
  if (typeof known === "boolean") return "a boolean";
  if (known instanceof Float) return "a float";
  if (known instanceof Map) return "a dict";
  if (Array.isArray(known)) return isTuple(known) ? "a tuple" : "a list";
  return "an integer";
}

export function expected(what: string, value: Value): never {
  return fail(`expected ${what}, not ${kindOf(value)}`);
}

export function isTrue(value: Value): boolean {
  if (value instanceof Instance) return value.isTrue();
  const known = read(value);
  if (known === null || typeof known !== "object") return Boolean(known);
  if (known instanceof Float) return known.value !== 0;
  return (known instanceof Map ? known.size : known.length) > 0;
}

export function asString(value: Value): string {
  return typeof value === "string" ? value : expected("text", value);
}

export function asInteger(value: Value): number {
  return isNumeric(value) && !(value instanceof Float) ? Number(value) : expected("an integer", value);
}

export function asNumeric(value: Value): Numeric {
  return isNumeric(value) ? value : expected("a number", value);
}

export function asList(value: Value): Value[] {
  return Array.isArray(value) ? value : expected("a list", value);
}

export function asDict(value: Value): Dict {
  return value instanceof Map ? value : expected("a dict", value);
}

/** The form of a key that `dict` already uses, since 1, 1.0 and true are one key in Python. */
export function keyIn(dict: Dict, value: Value): Key {
  if (typeof value === "string" || value === null) return value;
  const number = isNumeric(value) ? magnitude(value) : undefined;
  if (typeof number !== "number") return expected("text, an integer or a boolean as a key", value);
  if ((number === 0 || number === 1) && dict.has(number === 1)) return number === 1;
  return typeof value === "boolean" && !dict.has(number) ? value : number;
}

export function dictOf(entries: Iterable<readonly [Value, Value]>): Dict {
  const dict: Dict = new Map();
  for (const [key, value] of entries) {
    if (key instanceof Float) expected("text, an integer or a boolean as a key", key);
    dict.set(keyIn(dict, key), value);
  }
  return dict;
}

/** Python counts code points; most text has none that take two units. */
export function characters(text: string): string | string[] {
  return /[\ud800-\udbff]/.test(text) ? [...text] : text;
}

/** What a loop over the value visits. Items are not read, so some may be undefined or unknown. */
export function members(value: Value): readonly Value[] {
  if (Array.isArray(value) || typeof value === "string") {
    spend(value.length);
    return typeof value === "string" ? [...value] : value;
  }
  return value instanceof Map ? members([...value.keys()]) : expected("a list", value);
}

export function readMembers(value: Value): Known[] {
  return members(value).map(read);
}

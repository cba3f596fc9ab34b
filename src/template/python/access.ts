import { didYouMean } from "../../base/errors/suggest.ts";
import { Float, type Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail, Missing, missingOrThrow } from "../error.ts";
import { Instance } from "./instance.ts";
import {
  asInteger,
  characters,
  expected,
  fieldOf,
  isNumeric,
  isTuple,
  keyIn,
  kindOf,
  read,
  readOperand,
  tuple,
} from "./kinds.ts";
import { refuseIfLacking } from "./lacking.ts";
import { repr } from "./text.ts";

function lookUp(owner: Value, key: Value): Value | undefined {
  if (owner instanceof Map) {
    try {
      return owner.get(keyIn(owner, key));
    } catch (error) {
      return missingOrThrow(error);
    }
  }
  if (typeof key === "string" && owner instanceof Instance) return owner.attribute(key);
  if (typeof key === "string" && Array.isArray(owner)) return fieldOf(owner, key);
  if (!isNumeric(key) || key instanceof Float) return undefined;
  if (typeof owner === "string") return characters(owner).at(Number(key));
  return Array.isArray(owner) ? owner.at(Number(key)) : undefined;
}

/** Lets an undefined value pass, but not an unknown one: that could turn out either way. */
export function readUnlessMissing(value: Value): Value {
  return value instanceof Missing ? value : readOperand(value);
}

/** `owner.key` and `owner[key]`. `spelling` is how the template wrote the owner. */
export function itemOf(owner: Value, key: Value, spelling?: string): Value {
  if (owner instanceof Missing) return owner;
  if (key instanceof Missing) return key;
  const item = lookUp(readOperand(owner), read(key));
  if (item !== undefined) return readUnlessMissing(item);
  if (owner instanceof Map) refuseIfLacking(owner, key);
  const what = typeof key === "string" ? `attribute "${key}"` : `item ${repr(key)}`;
  return new Missing(`${spelling ?? kindOf(owner)} has no ${what}`, () => {
    if (Array.isArray(owner)) return `it is a list of length ${owner.length}`;
    if (!(owner instanceof Map)) return `it is ${kindOf(owner)}`;
    const keys = Array.from(owner.keys(), String);
    const some = `${keys.slice(0, 12).join(", ") || "no keys"}${keys.length > 12 ? ", ..." : ""}`;
    return didYouMean(String(key), keys) ?? `it has ${some}`;
  });
}

/** Follows the `attribute=` of a filter, as in `stat.exists` or `ports.0`. */
export function pathOf(owner: Value, path: Value): Value {
  if (typeof path !== "string") return path === null ? owner : itemOf(owner, path);
  return path.split(".").reduce((at, part) => itemOf(at, /^\d+$/.test(part) ? Number(part) : part), owner);
}

export function sliceOf(owner: Value, from: Value, to: Value, by: Value): Value {
  if (typeof owner !== "string" && !Array.isArray(owner)) return expected("text or a list to slice", owner);
  const items = typeof owner === "string" ? characters(owner) : owner;
  const step = by === null ? 1 : asInteger(by);
  if (step === 0) fail("a slice's step cannot be zero");
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const bound = (value: Value, otherwise: number) => {
    if (value === null) return otherwise;
    const index = asInteger(value);
    return Math.min(highest, Math.max(lowest, index < 0 ? index + items.length : index));
  };
  const start = bound(from, step > 0 ? lowest : highest);
  const end = bound(to, step > 0 ? highest : lowest);
  if (typeof items === "string" && step === 1) return items.slice(start, end);
  const length = Math.max(0, Math.ceil((end - start) / step));
  spend(length);
  const picked = Array.from({ length }, (_, at) => items[start + at * step] ?? null);
  if (typeof owner === "string") return picked.join("");
  return isTuple(owner) ? tuple(picked) : picked;
}

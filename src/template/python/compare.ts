import type { Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail } from "../error.ts";
import { Instance } from "./instance.ts";
import {
  asString,
  isNumeric,
  isTuple,
  keyIn,
  kindOf,
  magnitude,
  members,
  read,
  readOperand,
} from "./kinds.ts";
import { refuseIfLacking } from "./lacking.ts";
import { textIndexOf } from "./text-index.ts";

export function equal(left: Value, right: Value): boolean {
  const a = readOperand(left);
  const b = readOperand(right);
  if (a instanceof Instance) return a === b || a.order?.(b) === 0;
  if (typeof a === "string" || typeof b === "string") return a === b;
  if (isNumeric(a) && isNumeric(b)) return order(a, b) === 0;
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length || isTuple(a) !== isTuple(b)) return false;
    return members(a).every((item, at) => equal(item, b[at] ?? null));
  }
  if (!(a instanceof Map && b instanceof Map)) return a === b;
  spend(a.size);
  return (
    a.size === b.size &&
    [...a].every(([key, item]) => {
      const other = b.get(keyIn(b, key));
      return other !== undefined && equal(item, other);
    })
  );
}

/** By code point. JavaScript's own order puts U+10000 before U+FFFF. */
function orderText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  spend(at / 16);
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** Negative, zero or positive; NaN if either is NaN, so that every comparison with it is false. */
export function order(a: Value, b: Value): number {
  if (isNumeric(a) && isNumeric(b)) {
    const [x, y] = [magnitude(a), magnitude(b)];
    return x < y ? -1 : x > y ? 1 : x >= y ? 0 : Number.NaN;
  }
  if (typeof a === "string" && typeof b === "string") return orderText(a, b);
  if (Array.isArray(a) && Array.isArray(b) && isTuple(a) === isTuple(b)) {
    const at = members(a).findIndex((item, at) => at < b.length && !equal(item, b[at] ?? null));
    return at < 0 ? a.length - b.length : order(a[at] ?? null, b[at] ?? null);
  }
  const own = a instanceof Instance ? a.order?.(b) : undefined;
  if (own !== undefined) return own;
  const hint =
    typeof a === "string" || typeof b === "string"
      ? "turn text into a number with | int or | float"
      : undefined;
  return fail(`cannot compare ${kindOf(a)} with ${kindOf(b)}`, hint);
}

export function contains(container: Value, item: Value): boolean {
  read(item);
  if (container instanceof Map) {
    const has = container.has(keyIn(container, item));
    if (!has) refuseIfLacking(container, item);
    return has;
  }
  if (typeof container === "string") {
    spend(container.length / 256);
    return container.includes(asString(item));
  }
  const index = typeof item === "string" && Array.isArray(container) && textIndexOf(container);
  return index ? index.has(item) : members(container).some((member) => equal(member, item));
}

export const COMPARISONS = {
  "==": equal,
  "!=": (a, b) => !equal(a, b),
  "<": (a, b) => order(a, b) < 0,
  "<=": (a, b) => order(a, b) <= 0,
  ">": (a, b) => order(a, b) > 0,
  ">=": (a, b) => order(a, b) >= 0,
  in: (a, b) => contains(b, a),
  "not in": (a, b) => !contains(b, a),
} satisfies Record<string, (a: Value, b: Value) => boolean>;

import type { Value } from "../base/values/value.ts";
import { spend } from "./budget.ts";
import { LazyDict } from "./lazy-dict.ts";
import { isNumeric } from "./python/kinds.ts";
import { toText } from "./python/text.ts";

const isCharacter = (item: Value) => typeof item === "string" && [...item.slice(0, 3)].length === 1;

/** The texts and numbers in a value, and its keys. A text that was cut into its characters stays one. */
export function textsIn(value: Value): string[] {
  spend(0.1);
  if (typeof value === "string" || (isNumeric(value) && typeof value !== "boolean")) return [toText(value)];
  if (Array.isArray(value))
    return value.length > 1 && value.every(isCharacter) ? [toText(value)] : value.flatMap(textsIn);
  return value instanceof Map && !(value instanceof LazyDict) ? [...value].flat().flatMap(textsIn) : [];
}

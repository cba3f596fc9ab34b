import type { Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { cached } from "../cache.ts";
import { LazyDict } from "../lazy-dict.ts";
import { IN_PLACE } from "../library/in-place.ts";

// A template that may change a list or dict in place works on copies, so no variable of the run changes.

const CHANGES = new RegExp(
  `\\b(?:${Object.keys(IN_PLACE).join("|")})['"\\]\\s]*\\(|\\{%[-+]?\\s*(?:include|import|from|extends)\\b|^#jinja2:`,
);

/** It errs towards yes, as for a template that reads others. */
export const mayChangeInPlace = cached((source) => CHANGES.test(source));

export function privateCopy(value: Value): Value {
  spend(1);
  if (Array.isArray(value)) return value.map(privateCopy);
  if (!(value instanceof Map)) return value;
  if (!(value instanceof LazyDict)) return new Map([...value].map(([key, item]) => [key, privateCopy(item)]));
  const entries = new Map<string, Value>();
  return new LazyDict(
    () => Array.from(value.keys(), String),
    (key) => {
      const entry = entries.has(key) ? undefined : value.get(key);
      if (entry !== undefined) entries.set(key, privateCopy(entry));
      return entries.get(key);
    },
  );
}

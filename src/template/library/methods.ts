import type { Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { itemOf, sliceOf } from "../python/access.ts";
import { contains, equal } from "../python/compare.ts";
import { Cycler } from "../python/instance.ts";
import { asDict, asInteger, asList, expected, members, tuple } from "../python/kinds.ts";
import { Loop } from "../run/loop.ts";
import { builtin, Catalogue, variadic } from "./builtin.ts";
import { dateMethods } from "./dates.ts";
import { IN_PLACE } from "./in-place.ts";
import { countInText, indexInText, textMethods } from "./text/methods.ts";

const asLoop = (value: Value) => (value instanceof Loop ? value : expected("the variable loop", value));
const asCycler = (value: Value) => (value instanceof Cycler ? value : expected("a cycler", value));

function indexInList(list: Value[], item: Value, start: Value = 0, end: Value = null): number {
  const at = members(sliceOf(list, start, end, null)).findIndex((one) => equal(one, item));
  return at < 0 ? fail("the list has no such item") : at + list.slice(0, asInteger(start)).length;
}

export const METHODS = new Catalogue(
  "method",
  {
    ...textMethods,
    ...IN_PLACE,
    ...dateMethods,
    count: builtin("value start? end?", (input, item, start, end) => {
      if (typeof input === "string") return countInText(input, item, start, end);
      if (start !== undefined) fail("a list's count takes only the item");
      return members(asList(input)).filter((one) => equal(one, item)).length;
    }),
    index: builtin("value start? end?", (input, item, start, end) =>
      typeof input === "string"
        ? indexInText(input, item, start, end)
        : indexInList(asList(input), item, start, end),
    ),
    copy: builtin("", (input) => (input instanceof Map ? new Map(input) : [...members(asList(input))])),
    keys: builtin("", (dict) => [...asDict(dict).keys()]),
    values: builtin("", (dict) => [...asDict(dict).values()]),
    items: builtin("", (dict) => Array.from(asDict(dict), tuple)),
    get: builtin("key default?", (input, key, otherwise = null) => {
      const dict = asDict(input);
      return contains(dict, key) ? itemOf(dict, key) : otherwise;
    }),
    cycle: variadic(
      (loop, items) =>
        items.length === 0
          ? fail("there is nothing to cycle through")
          : (items[asLoop(loop).at % items.length] ?? null),
      "",
    ),
    changed: variadic((loop, values) => asLoop(loop).hasChanged(values), ""),
    next: builtin("", (input) => {
      const { current } = asCycler(input);
      asCycler(input).position++;
      return current;
    }),
    reset: builtin("", (input) => {
      asCycler(input).position = 0;
      return null;
    }),
  },
  {
    "iteritems has_key": "use items(), or the operator in",
    "encode decode": "there are no bytes: leave it out, or use b64encode or b64decode",
    "date time": "use strftime()",
  },
);

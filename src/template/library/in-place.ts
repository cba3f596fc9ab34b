import type { Dict, Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail } from "../error.ts";
import { LazyDict } from "../lazy-dict.ts";
import { equal, order } from "../python/compare.ts";
import { asDict, asInteger, dictOf, expected, isTrue, isTuple, keyIn, members } from "../python/kinds.ts";
import { dropTextIndex } from "../python/text-index.ts";
import { type Builtin, type Builtins, builtin, type Named, variadic } from "./builtin.ts";

function holds(value: Value, container: Value): boolean {
  spend(1);
  if (value === container) return true;
  if (Array.isArray(value)) return value.some((item) => holds(item, container));
  return value instanceof Map && !(value instanceof LazyDict) && holds([...value.values()], container);
}

function refuseCircle(container: Value, added: Value): void {
  if (holds(added, container)) fail("a list or dict cannot hold itself");
}

function listOf(value: Value, added: Value = null): Value[] {
  if (!Array.isArray(value) || isTuple(value)) return expected("a list", value);
  refuseCircle(value, added);
  dropTextIndex(value);
  return value;
}

function dictToChange(value: Value, added: Value = null): Dict {
  if (value instanceof LazyDict) fail("hostvars, vars and ansible_facts cannot be changed", "use combine");
  refuseCircle(asDict(value), added);
  return asDict(value);
}

/** What `dict(...)` makes of its arguments. */
export function dictFrom([source = [], ...rest]: Value[], named: Named): Dict {
  if (rest.length > 0) fail("dict takes one dict or list of pairs");
  const pair = (item: Value): [Value, Value] => {
    const [key = null, value, extra] = members(item);
    return value === undefined || extra !== undefined
      ? fail("dict takes pairs of a key and a value")
      : [key, value];
  };
  return dictOf([...(source instanceof Map ? source : members(source).map(pair)), ...named]);
}

/** These give none, as in Python. */
const changing = (signature: string, change: (input: Value, ...args: Value[]) => unknown) =>
  builtin(signature, (...args) => {
    change(...args);
    return null;
  });

function takeOut(list: Value[], at: number): Value {
  spend(list.length - at);
  return list.splice(at, 1)[0] ?? null;
}

function pop(input: Value, ...[key, otherwise]: Value[]): Value {
  if (input instanceof Map) {
    const dict = dictToChange(input);
    const name = key === undefined ? fail("a dict's pop needs a key") : keyIn(dict, key);
    const value = dict.has(name) ? dict.get(name) : otherwise;
    dict.delete(name);
    return value === undefined ? fail("the dict has no such key") : value;
  }
  if (otherwise !== undefined) fail("a list's pop takes only an index");
  const [list, index] = [listOf(input), key === undefined ? -1 : asInteger(key)];
  if (list.at(index) === undefined) fail("the list has no such item");
  return takeOut(list, index < 0 ? list.length + index : index);
}

/** The methods that change a list or dict. */
export const IN_PLACE: Builtins = {
  append: changing("object", (list, item) => listOf(list, item).push(item)),
  extend: changing("iterable", (list, more) => {
    const items = [...members(more)];
    const own = listOf(list, items);
    for (const item of items) own.push(item);
  }),
  insert: changing("index object", (list, index, item) => {
    spend(members(list).length / 16);
    listOf(list, item).splice(asInteger(index), 0, item);
  }),
  remove: changing("value", (list, item) => {
    const at = members(list).findIndex((one) => equal(one, item));
    takeOut(listOf(list), at < 0 ? fail("the list has no such item") : at);
  }),
  reverse: changing("", (list) => spend(listOf(list).reverse().length)),
  sort: variadic((list, args, named) => {
    if (args.length > 0) fail("sort takes only reverse=");
    const direction = isTrue(named.get("reverse") ?? false) ? -1 : 1;
    spend(listOf(list).sort((a, b) => direction * order(a, b)).length);
    return null;
  }, "reverse?"),
  clear: changing("", (input) =>
    input instanceof Map ? dictToChange(input).clear() : listOf(input).splice(0),
  ),
  pop: builtin("key? default?", pop),
  update: variadic((input, args, named) => {
    const added = dictFrom(args, named);
    const dict = dictToChange(input, added);
    for (const [key, value] of added) dict.set(keyIn(dict, key), value);
    return null;
  }),
  setdefault: builtin("key default?", (input, key, otherwise = null) => {
    const dict = dictToChange(input, otherwise);
    const name = keyIn(dict, key);
    if (!dict.has(name)) dict.set(name, otherwise);
    return dict.get(name) ?? null;
  }),
};

const ALL = new Set(Object.values(IN_PLACE));

export const changesInPlace = (method: Builtin) => ALL.has(method);

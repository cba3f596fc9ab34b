import { groupBy } from "../../base/group.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { fail } from "../error.ts";
import { itemOf } from "../python/access.ts";
import { equal } from "../python/compare.ts";
import { asDict, dictOf, expected, isTrue, keyIn, members, read } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import { ValueSet } from "../python/value-set.ts";
import { type Builtins, builtin, variadic } from "./builtin.ts";

type ListMerge = (old: Value[], added: Value[]) => Value[];

const without: ListMerge = (old, added) => {
  const present = new ValueSet(members(added));
  return old.filter((item) => !present.has(item));
};

const LIST_MERGES = new Map<string, ListMerge>([
  ["replace", (_old, added) => added],
  ["keep", (old) => old],
  ["append", (old, added) => [...old, ...added]],
  ["prepend", (old, added) => [...added, ...old]],
  ["append_rp", (old, added) => [...without(old, added), ...added]],
  ["prepend_rp", (old, added) => [...added, ...without(old, added)]],
]);

function merge(base: Dict, over: Dict, recursive: boolean, mergeLists: ListMerge): Dict {
  spend(base.size + over.size);
  // Ansible does not double the lists of a dict that is merged with its equal.
  if (mergeLists !== LIST_MERGES.get("replace") && equal(base, over)) return over;
  const merged = new Map(base);
  for (const [name, added] of over) {
    const key = keyIn(merged, name);
    const old = merged.get(key);
    if (recursive && old instanceof Map && added instanceof Map)
      merged.set(key, merge(old, added, true, mergeLists));
    else merged.set(key, Array.isArray(old) && Array.isArray(added) ? mergeLists(old, added) : added);
  }
  return merged;
}

/** As `merge` from right to left where lists are replaced, but without a copy of the result for each dict. */
function mergeMany(dicts: Dict[], recursive: boolean): Dict {
  const entries = dicts.flatMap((dict) => [...dict]);
  spend(entries.length);
  const merged = dictOf(entries);
  for (const [key, rivals] of recursive ? groupBy(entries, ([name]) => keyIn(merged, name)) : []) {
    const inner = rivals.map(([, value]) => value).filter((value) => value instanceof Map);
    if (inner.length > 1 && merged.get(key) instanceof Map) merged.set(key, mergeMany(inner, true));
  }
  return merged;
}

export const dictFilters: Builtins = {
  combine: variadic((first, others, named) => {
    const mergeLists = LIST_MERGES.get(toText(named.get("list_merge") ?? "replace"));
    if (!mergeLists) fail(`list_merge is one of ${[...LIST_MERGES.keys()].join(", ")}`);
    const recursive = isTrue(named.get("recursive") ?? false);
    const dicts = [first, ...others]
      .flat()
      .filter((one) => one !== null)
      .map(asDict);
    if (dicts.length > 2 && mergeLists === LIST_MERGES.get("replace")) return mergeMany(dicts, recursive);
    return dicts.length === 0
      ? new Map()
      : dicts.reduceRight((over, base) => merge(base, over, recursive, mergeLists));
  }, "recursive? list_merge?"),
  dict2items: builtin("key_name? value_name?", (dict, keyName = "key", valueName = "value") =>
    Array.from(asDict(dict), ([key, value]) =>
      dictOf([
        [keyName, key],
        [valueName, value],
      ]),
    ),
  ),
  items2dict: builtin("key_name? value_name?", (list, keyName = "key", valueName = "value") => {
    if (!Array.isArray(list)) return expected("a list", list);
    const field = (item: Value, name: Value) => read(itemOf(asDict(item), name, "an item"));
    return dictOf(list.map((item) => [field(item, keyName), field(item, valueName)]));
  }),
  extract: builtin("container morekeys?", (key, container, more = null) =>
    [key].concat(more ?? []).reduce((owner, next) => itemOf(owner, next), container),
  ),
};

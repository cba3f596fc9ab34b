import type { Dict, Value } from "../../base/values/value.ts";
import { at, isEqual, writeJson } from "./json.ts";

type Maybe = Value | undefined;

/** What tells the items of a list apart, in Kubernetes' own types. The first that fits is used. */
const ITEM_KEYS = [
  ["mountPath"],
  ["name"],
  ["containerPort", "protocol"],
  ["port", "protocol"],
  ["key", "effect"],
  ["key"],
  ["type"],
  ["ip"],
];

/** The lists as maps, if their items have keys. Any other list, such as a command line, is one value. */
function asMaps(path: string, lists: Maybe[]): Dict[] | undefined {
  if (!lists.every((list) => list === undefined || Array.isArray(list))) return undefined;
  const items = lists.map((list) => list ?? []);
  for (const fields of path === "metadata.finalizers" ? [[]] : ITEM_KEYS) {
    const keyOf = (item: Value) => (fields.length > 0 ? fields.map((field) => at(item, field)) : [item]);
    const isKeyed = (item: Value) => keyOf(item).every((part) => /^(string|number)$/.test(typeof part));
    if (!items.flat().every(isKeyed)) continue;
    const maps = items.map((list): Dict => new Map(list.map((item) => [keyOf(item).join("/"), item])));
    if (maps.every((map, index) => map.size === items[index]?.length)) return maps;
  }
  return undefined;
}

/** A map or list that is missing counts as empty, but an item of a list is there or not as a whole. */
function partsOf(path: string, values: Maybe[]): { maps: Dict[]; isList: boolean } | undefined {
  if (path.endsWith("]") && values.includes(undefined)) return undefined;
  if (values.every((value) => value === undefined || value instanceof Map)) {
    // An empty map may say something, as `emptyDir: {}` does.
    const isMarker = values.includes(undefined) && values.every((value) => !value?.size);
    return isMarker ? undefined : { maps: values.map((value) => value ?? new Map()), isList: false };
  }
  const maps = asMaps(path, values);
  return maps?.some(({ size }) => size > 0) ? { maps, isList: true } : undefined;
}

const below = (path: string, key: unknown, isList: boolean) =>
  isList ? `${path}[${key}]` : `${path}${path && "."}${key}`;

const keysOf = (...maps: Dict[]) => [...new Set(maps.flatMap((map) => [...map.keys()]))];

/** The keys of the first map that the others have too, in its order. */
const orderOf = (map: Dict, ...others: Dict[]) =>
  writeJson([...map.keys()].filter((key) => others.every((other) => other.has(key))));

export interface Difference {
  /** Such as `spec.template.spec.containers[web].image`. */
  field: string;
  from: Maybe;
  to: Maybe;
}

export function differences(from: Maybe, to: Maybe, field = ""): Difference[] {
  if (isEqual(from, to)) return [];
  const { maps: [old, next] = [], isList = false } = partsOf(field, [from, to]) ?? {};
  if (!old || !next || (isList && orderOf(old, next) !== orderOf(next, old))) return [{ field, from, to }];
  return keysOf(old, next).flatMap((key) =>
    differences(old.get(key), next.get(key), below(field, key, isList)),
  );
}

/** An item that comes back goes after the one that it followed. */
function inOrder(items: Dict, before: Dict, restoresOrder: boolean, now: Dict): Value[] {
  const order = [...now.keys()].filter((key) => items.has(key) && !(restoresOrder && before.has(key)));
  let last = -1;
  for (const key of [...before.keys()].filter((one) => items.has(one))) {
    if (!order.includes(key)) order.splice(last + 1, 0, key);
    last = order.indexOf(key);
  }
  return order.flatMap((key) => [items.get(key) ?? null]);
}

/**
 * Takes the step from `before` to `after` out of `now`, and leaves all other edits. `conflicts` are the fields
 * of that step which somebody has changed again. They are set back too, for an undo that is forced.
 */
export function takeBack(before: Dict, after: Dict, now: Dict): { merged: Dict; conflicts: string[] } {
  const conflicts: string[] = [];
  const merge = (path: string, old: Maybe, ours: Maybe, current: Maybe): Maybe => {
    if (isEqual(old, ours) || isEqual(current, old)) return current;
    if (isEqual(current, ours)) return old;
    const { maps: [was, left, is] = [], isList = false } = partsOf(path, [old, ours, current]) ?? {};
    if (!was || !left || !is) {
      conflicts.push(path);
      return old;
    }
    const merged: Dict = new Map();
    for (const key of keysOf(is, was)) {
      const value = merge(below(path, key, isList), was.get(key), left.get(key), is.get(key));
      if (value !== undefined) merged.set(key, value);
    }
    if (merged.size === 0 && (old === undefined || current === undefined)) return undefined;
    if (!isList) return merged;
    const differsFrom = (one: Dict) => orderOf(is, was, left) !== orderOf(one, is, was, left);
    const restoresOrder = orderOf(was, left) !== orderOf(left, was);
    if (restoresOrder && differsFrom(left) && differsFrom(was)) conflicts.push(path);
    return inOrder(merged, was, restoresOrder, is);
  };
  const merged = merge("", before, after, now);
  return { merged: merged instanceof Map ? merged : now, conflicts };
}

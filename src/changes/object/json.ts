import { type Dict, Float, Unread, Unreadable, type Value } from "../../base/values/value.ts";

// Objects are held as values, since `JSON.parse` would round a 64-bit integer.

export function at(value: Value | undefined, ...path: string[]): Value | undefined {
  return path.reduce((inner, key) => (inner instanceof Map ? inner.get(key) : undefined), value);
}

export function textAt(value: Value | undefined, ...path: string[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === "string" ? found : undefined;
}

export function countAt(value: Value | undefined, ...path: string[]): number | undefined {
  const found = at(value, ...path);
  return typeof found === "number" ? found : undefined;
}

export function listAt(value: Value | undefined, ...path: string[]): Value[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** With sorted keys, so that equal values have equal texts. */
export function writeJson(value: Value): string {
  if (value instanceof Unreadable) throw new Unread(value);
  if (value instanceof Float) return JSON.stringify(value.value);
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(writeJson).join(",")}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  const members = [...value].map(([key, item]) => `${JSON.stringify(String(key))}:${writeJson(item)}`);
  return `{${members.sort().join(",")}}`;
}

export function isEqual(one: Value | undefined, other: Value | undefined): boolean {
  return one === undefined || other === undefined ? one === other : writeJson(one) === writeJson(other);
}

/** A JSON merge patch (RFC 7386), in which null removes a key. The target stays as it is. */
export function patched(target: Value | undefined, patch: Dict): Dict {
  const result: Dict = new Map(target instanceof Map ? target : []);
  for (const [key, value] of patch) {
    if (value === null) result.delete(key);
    else result.set(key, value instanceof Map ? patched(result.get(key), value) : value);
  }
  return result;
}

/** A copy without the field, and without the maps that this leaves empty. */
export function without(object: Dict, [key = "", ...rest]: readonly string[]): Dict {
  const [copy, inner] = [new Map(object), object.get(key)];
  if (rest.length > 0 && !(inner instanceof Map && at(inner, ...rest) !== undefined)) return object;
  const left = inner instanceof Map && rest.length > 0 ? without(inner, rest) : undefined;
  if (left?.size) copy.set(key, left);
  else copy.delete(key);
  return copy;
}

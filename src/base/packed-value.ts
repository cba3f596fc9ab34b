import { Float, type Json, type Key, toJson, Unreadable, type Value } from "./value.ts";

/** An object keeps neither the kind nor the order of other keys, and `$` starts our tags. */
const isPlainKey = (key: Key): boolean => typeof key === "string" && !/^(\$|\d+$)/.test(key);

/** JSON that `unpackValue` turns back into the same value. Most values are just their JSON. */
export function packValue(value: Value): Json {
  if (typeof value === "bigint") return { $int: String(value) };
  if (value instanceof Float) return { $float: Object.is(value.value, -0) ? "-0" : String(value.value) };
  if (value instanceof Unreadable) return { $unreadable: [value.reason, value.detail] };
  if (Array.isArray(value)) return value.map(packValue);
  if (!(value instanceof Map)) return toJson(value);
  const entries = [...value].map(([key, item]): [Key, Json] => [key, packValue(item)]);
  return entries.every(([key]) => isPlainKey(key)) ? Object.fromEntries(entries) : { $dict: entries };
}

export function unpackValue(json: Json): Value {
  if (json === null || typeof json !== "object") return json;
  if (Array.isArray(json)) return json.map(unpackValue);
  if (json.$int !== undefined) return BigInt(String(json.$int));
  if (json.$float !== undefined) return new Float(Number(json.$float));
  if (json.$unreadable !== undefined) return new Unreadable(...(json.$unreadable as ["cut", string]));
  const entries = (json.$dict ?? Object.entries(json)) as [Key, Json][];
  return new Map(entries.map(([key, item]) => [key, unpackValue(item)]));
}

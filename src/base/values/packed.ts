import * as z from "zod";
import { Encrypted } from "./encrypted.ts";
import { type Dict, Float, type Json, type Key, toJson, Unreadable, type Value } from "./value.ts";

/** Whether a JSON object can hold the key: it would reorder or retype any other, and `$` starts our tags. */
const isPlainKey = (key: Key): boolean => typeof key === "string" && !/^(\$|\d+$)/.test(key);

/** JSON that `unpackValue` turns back into the same value. Most values are just their JSON. */
export function packValue(value: Value): Json {
  if (typeof value === "bigint") return { $int: String(value) };
  if (value instanceof Float) return { $float: Object.is(value.value, -0) ? "-0" : String(value.value) };
  if (value instanceof Encrypted) return { $vault: [value.form, value.ciphertext()] };
  if (value instanceof Unreadable) return { $unreadable: [value.reason, value.detail] };
  if (Array.isArray(value)) return value.map(packValue);
  if (!(value instanceof Map)) return toJson(value);
  const entries = [...value].map(([key, item]): [Key, Json] => [key, packValue(item)]);
  return entries.every(([key]) => isPlainKey(key)) ? Object.fromEntries(entries) : { $dict: entries };
}

const unreadableSchema = z.tuple([z.enum(["unknown", "cut"]), z.string()]);
const encryptedSchema = z.tuple([z.enum(["text", "packed"]), z.string()]);
const entriesSchema = z.array(
  z.tuple([z.union([z.string(), z.number(), z.boolean(), z.null()]), z.custom<Json>()]),
);

/** Throws a `ZodError` or a `SyntaxError` for a tag that `packValue` would not have written. */
export function unpackValue(json: Json): Value {
  if (json === null || typeof json !== "object") return json;
  if (Array.isArray(json)) return json.map(unpackValue);
  if (json.$int !== undefined) return BigInt(String(json.$int));
  if (json.$float !== undefined) return new Float(Number(json.$float));
  if (json.$unreadable !== undefined) return new Unreadable(...unreadableSchema.parse(json.$unreadable));
  if (json.$vault !== undefined) {
    const [form, ciphertext] = encryptedSchema.parse(json.$vault);
    return new Encrypted(form, () => ciphertext);
  }
  const entries = json.$dict === undefined ? Object.entries(json) : entriesSchema.parse(json.$dict);
  return new Map(entries.map(([key, item = null]) => [key, unpackValue(item)]));
}

/** A packed mapping in a stored file. */
export const packedDictSchema = z.custom<Json>().transform((json, context): Dict => {
  try {
    const value = unpackValue(json);
    if (value instanceof Map) return value;
  } catch {
    // It is reported below.
  }
  context.addIssue("it is not a packed mapping");
  return z.NEVER;
});

import { type Data, type Dict, toValue } from "../../base/values/value.ts";
import type { Result } from "../../modules/module.ts";
import { isTrue, toText } from "../../template/index.ts";

export function says(result: Dict, flag: "changed" | "failed" | "skipped"): boolean {
  return isTrue(result.get(flag) ?? false);
}

export function dictOf(fields: Dict | Readonly<Record<string, Data | undefined>>): Dict {
  const value = toValue(fields);
  return value instanceof Map ? value : new Map();
}

/** What `register` stores. Later parts win. */
export function resultOf(...parts: (Result | Dict)[]): Dict {
  const result: Dict = new Map().set("changed", false).set("failed", false);
  for (const part of parts) for (const [key, value] of dictOf(part)) result.set(key, value);
  return result;
}

/** A result in words, without the fields that every one has. */
export function restOf(result: Dict, ...besides: string[]): string | undefined {
  const rest = [...result].filter(([key]) => !["changed", "failed", ...besides].includes(String(key)));
  const text = rest.length > 0 ? toText(new Map(rest)) : undefined;
  // A text that is cut goes whole, since half a secret would not be masked.
  return text && text.length > 600
    ? `${text.slice(0, 600).replace(/(?<=[:,] |\[)(?:(?![:,] ['"[{]).)*$/s, "")}…`
    : text;
}

/** Why a result counts as failed: its message, or else the rest of it. */
export function causeOf(result: Dict): string {
  const message = toText(result.get("msg") ?? "");
  if (message.trim() !== "") return message;
  const rest = restOf(result, "msg");
  return `the module gave no message${rest ? `, and returned ${rest}` : ""}`;
}

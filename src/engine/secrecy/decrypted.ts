import { isUtf8 } from "node:buffer";
import { SHORTEST_DERIVED } from "../../base/secrets.ts";
import type { Value } from "../../base/values/value.ts";
import { Float } from "../../base/values/value.ts";
import { isTemplate, toText } from "../../template/index.ts";

/** A shorter line of a longer text, such as `set -e`, would be found in text that is no secret. */
const SHORTEST_LINE = 12;
/** Each mask slows all output down. */
const MOST_LINES = 500;
const MOST_BYTES = 64 * 1024;

/** A module such as `k8s` parses JSON and YAML, and shows its values one by one. */
const STRUCTURE = /^[{[].*[}\]]$|\n[ -]*[\w.-]+: /s;

/** How to keep something that was decrypted out of sight. */
export interface Concealment {
  masks: string[];
  /** It has a part that cannot be masked, such as a `1`, so the task that uses it is hidden whole. */
  hidesTask: boolean;
}

function scalarsOf(value: Value): string[] {
  if (Array.isArray(value)) return value.flatMap(scalarsOf);
  if (value instanceof Map) return [...value.values()].flatMap(scalarsOf);
  const isNumber = typeof value === "number" || typeof value === "bigint" || value instanceof Float;
  return typeof value === "string" || isNumber || typeof value === "boolean" ? [toText(value)] : [];
}

function masksOf(text: string): string[] {
  const whole = text.trim();
  const lines = whole.split("\n").map((line) => line.trim());
  const long = lines.filter((line) => line.length >= SHORTEST_LINE).slice(0, MOST_LINES);
  return whole.length >= SHORTEST_DERIVED && whole.length <= MOST_BYTES ? [whole, ...long] : long;
}

export function concealValue(value: Value): Concealment {
  const texts = scalarsOf(value).filter((text) => text.trim() !== "");
  const isMaskable = (text: string) =>
    masksOf(text)[0] === text.trim() && !isTemplate(text) && !STRUCTURE.test(text.trim());
  return { masks: [...new Set(texts.flatMap(masksOf))], hidesTask: !texts.every(isMaskable) };
}

/** A file of many lines may be rendered or cut up, and its masks would then miss a part. */
export function concealFile(bytes: Buffer): Concealment {
  if (!isUtf8(bytes)) return { masks: [], hidesTask: true };
  const text = bytes.toString();
  const { masks, hidesTask } = concealValue(text);
  return { masks, hidesTask: hidesTask || text.trim().includes("\n") };
}

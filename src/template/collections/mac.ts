import type { Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { asString } from "../python/kinds.ts";
import { toText } from "../python/text.ts";

/** By the number of groups that it is written in: how many digits each has. */
const GROUPS: Record<number, [least: number, most: number]> = {
  1: [11, 12],
  2: [5, 6],
  3: [1, 4],
  6: [1, 2],
};

/** Its twelve digits. */
function digitsOf(text: string): string | undefined {
  const separator = /[-:.]/.exec(text)?.[0] ?? ":";
  const groups = text.toLowerCase().split(separator);
  const [least, most] = GROUPS[groups.length] ?? [];
  if (!most || (separator === "." && groups.length !== 3)) return undefined;
  const form = new RegExp(`^[\\da-f]{${least},${most}}$`);
  return groups.every((group) => form.test(group))
    ? groups.map((group) => group.padStart(most, "0")).join("")
    : undefined;
}

const grouped = (digits: string, size: number, separator: string) =>
  digits.replace(new RegExp(`.{${size}}(?!$)`, "g"), `$&${separator}`);

const SPELLINGS: Record<string, (digits: string) => Value> = {
  bool: () => true,
  int: (digits) => Number.parseInt(digits, 16),
  bare: (digits) => digits.toUpperCase(),
  cisco: (digits) => grouped(digits, 4, "."),
  "eui48 win": (digits) => grouped(digits, 2, "-").toUpperCase(),
  linux: (digits) => grouped(digits, 2, ":"),
  unix: (digits) => grouped(digits, 2, ":").replace(/\b0(?=\w)/g, ""),
  "pgsql postgresql psql": (digits) => grouped(digits, 6, ":"),
};

export function hardwareAddress(value: Value, wanted: Value = ""): Value {
  const [text, query] = [asString(value), toText(wanted)];
  if (/^\d+$/.test(text) && !digitsOf(text)) fail("a hardware address as a number is not supported");
  if (/^(?:[\da-f]{1,2}[-:]){7}[\da-f]{1,2}$|^[\da-f]{16}$/i.test(text))
    fail("a 64-bit hardware address is not supported");
  const digits = digitsOf(text);
  if (!digits) return query === "" || query === "bool" ? null : fail("the text is no hardware address");
  if (query === "") return text;
  const spell = Object.entries(SPELLINGS).find(([names]) => names.split(" ").includes(query))?.[1];
  return spell
    ? spell(digits)
    : fail(`there is no query "${query}"`, `use one of ${Object.keys(SPELLINGS).join(" ")}`);
}

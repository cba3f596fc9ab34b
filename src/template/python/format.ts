import { Float, type Value } from "../../base/values/value.ts";
import { reserveText } from "../budget.ts";
import { fail } from "../error.ts";
import { itemOf } from "./access.ts";
import { operate } from "./arithmetic.ts";
import { characters, isNumeric, magnitude, type Numeric } from "./kinds.ts";
import { formatNumber } from "./percent.ts";
import { repr, toText } from "./text.ts";

const FIELD = /\{\{|\}\}|\{((?:[^{}]|\{[^{}]*\})*)\}|[{}]/g;
const SPEC = /^(?:(.)?([<>^=]))?([-+ ]?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?([sdboxXf%]?)$/su;

export function pad(text: string, width: number, align: string, fill = " "): string {
  const room = Math.max(0, width - characters(text).length);
  reserveText(room);
  const before = align === ">" ? room : align === "^" ? Math.floor(room / 2) : 0;
  return fill.repeat(before) + text + fill.repeat(room - before);
}

function digitsOf(value: Numeric, type: string, precision: number | undefined): [boolean, string] {
  if ((precision ?? 0) > 400) fail("cannot format a number to more than 400 places");
  if (type === "f") return formatNumber(value, "f", precision);
  if (type === "%") {
    const [negative, digits] = formatNumber(operate("*", value, new Float(100)), "f", precision);
    return [negative, `${digits}%`];
  }
  if (precision !== undefined || type === "s" || (value instanceof Float && type !== ""))
    fail("this format does not fit the number", "give a float the type f, as in {:.2f}");
  if (!(value instanceof Float)) return formatNumber(magnitude(value), type || "d", undefined);
  return [toText(value).startsWith("-"), toText(value).replace("-", "")];
}

/** Python's `format(value, spec)`. */
function formatValue(value: Value, spec: string): string {
  if (spec === "") return toText(value);
  const [, given, align, sign, prefixed, zero, width, group, places, type = ""] =
    SPEC.exec(spec) ??
    fail(`the format :${spec} is not supported`, "the types are s, d, b, o, x, X, f and %");
  const precision = places === undefined ? undefined : Number(places);
  const fill = given ?? (zero || " ");
  if (typeof value === "string" && !sign && !prefixed && !group && align !== "=" && /^s?$/.test(type))
    return pad([...value].slice(0, precision).join(""), Number(width), align ?? "<", fill);
  const isBased = /[boxX]/.test(type);
  if (!isNumeric(value) || (group && (zero || isBased)) || (prefixed && !isBased && type !== "d"))
    return fail(`the format :${spec} does not fit its value`);
  const [negative, digits] = digitsOf(value, type, precision);
  const head = (negative ? "-" : (sign ?? "").replace("-", "")) + (prefixed && isBased ? `0${type}` : "");
  const body = group ? digits.replace(/^\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, group)) : digits;
  return (align ?? (zero && "=")) === "="
    ? head + pad(body, Number(width) - head.length, ">", fill)
    : pad(head + body, Number(width), align ?? ">", fill);
}

/** Python's `str.format`. */
export function braceFormat(format: string, args: Value[], named: ReadonlyMap<string, Value>): string {
  let [next, isNumbered, length] = [0, false, 0];
  const fill = (text: string): string =>
    text.replace(FIELD, (whole: string, field: string | undefined) => {
      if (field === undefined)
        return whole.length === 2 ? whole.charAt(0) : fail(`the format has a lone ${whole}`);
      const [, name = "", path = "", conversion, spec = ""] =
        /^(\w*)((?:\[[^\]]+\])*)(?:!([sr]))?(?::(.*))?$/s.exec(field) ??
        fail(`the format field ${whole} is not supported`);
      isNumbered ||= /^\d+$/.test(name);
      const first = name === "" ? args[next++] : /^\d+$/.test(name) ? args[Number(name)] : named.get(name);
      if (isNumbered && next > 0) fail("a format numbers all of its fields, or none");
      if (first === undefined) fail(`the format has no value for ${whole}`);
      const keys = path.match(/[^[\]]+/g) ?? [];
      const value = keys.reduce(
        (owner: Value, key) => itemOf(owner, /^\d+$/.test(key) ? Number(key) : key),
        first,
      );
      const made = formatValue(conversion ? (conversion === "r" ? repr : toText)(value) : value, fill(spec));
      length += made.length;
      reserveText(length);
      return made;
    });
  return fill(format);
}

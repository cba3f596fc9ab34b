import { Float, type Value } from "../../base/values/value.ts";
import { reserveText } from "../budget.ts";
import { fail } from "../error.ts";
import { asDict, asNumeric, characters, expected, isTuple } from "./kinds.ts";
import { isNegative, scaled, toFloat, truncate } from "./numbers.ts";
import { floatText, repr, toText } from "./text.ts";

const FIELD = /%(?:\(([^()]*)\))?([-+ 0]*)(\d*)(?:\.(\d*))?(.?)/gs;
const RADIX: Record<string, number> = { b: 2, d: 10, i: 10, o: 8, x: 16, X: 16 };

/** The sign and the digits of a number. */
export function formatNumber(value: Value, type: string, precision: number | undefined): [boolean, string] {
  const radix = RADIX[type];
  if (radix === undefined) {
    const number = toFloat(asNumeric(value));
    if (!Number.isFinite(number)) return [number < 0, floatText(Math.abs(number))];
    const places = precision ?? 6;
    const digits = String(scaled(number, places)).padStart(places + 1, "0");
    return [
      isNegative(number),
      places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`,
    ];
  }
  if (radix !== 10 && value instanceof Float) expected("an integer", value);
  const whole = BigInt(truncate(asNumeric(value)));
  const digits = (whole < 0n ? -whole : whole).toString(radix).padStart(precision ?? 0, "0");
  return [whole < 0n, type === "X" ? digits.toUpperCase() : digits];
}

function formatField(
  value: Value,
  flags: string,
  width: number,
  precision: number | undefined,
  type: string,
): string {
  let text: string;
  if (type === "s" || type === "r") {
    text = type === "s" ? toText(value) : repr(value);
    if (precision !== undefined) text = [...text].slice(0, precision).join("");
  } else {
    if ((precision ?? 0) > 400) fail("cannot format a number to more than 400 places");
    const [negative, digits] = formatNumber(value, type, precision);
    const sign = negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
    text =
      sign +
      (flags.includes("0") && !flags.includes("-") ? digits.padStart(width - sign.length, "0") : digits);
  }
  const padding = " ".repeat(Math.max(0, width - characters(text).length));
  return flags.includes("-") ? text + padding : padding + text;
}

/** Python's `format % values`. */
export function percentFormat(format: string, values: Value): string {
  const queue = Array.isArray(values) && isTuple(values) ? [...values] : [values];
  const next = (name: string | undefined): Value => {
    if (name !== undefined) queue.length = 0;
    const value = name === undefined ? queue.shift() : asDict(values).get(name);
    return value === undefined ? fail(`the format has no value for ${name ?? "one of its fields"}`) : value;
  };
  let length = 0;
  const text = format.replace(
    FIELD,
    (
      field: string,
      name: string | undefined,
      flags: string,
      width: string,
      precision: string | undefined,
      type: string,
    ) => {
      if (field === "%%") return "%";
      if (!/[srdioxXf]/.test(type)) {
        fail(
          `the format field ${field} is not supported`,
          "use %s, %r, %d, %o, %x or %f, and %% for a percent sign",
        );
      }
      reserveText(length + Number(width));
      const places = precision === undefined ? undefined : Number(precision);
      const formatted = formatField(next(name), flags, Number(width), places, type);
      length += formatted.length;
      return formatted;
    },
  );
  const mayBeUnused = values instanceof Map || (Array.isArray(values) && !isTuple(values));
  return queue.length > 0 && !mayBeUnused ? fail("the format has fewer fields than values") : text;
}

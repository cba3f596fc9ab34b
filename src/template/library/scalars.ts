import { quote } from "../../base/shell.ts";
import { Float, type Value } from "../../base/values/value.ts";
import { joinText } from "../budget.ts";
import { fail, Missing } from "../error.ts";
import { negate, operate } from "../python/arithmetic.ts";
import { Instance } from "../python/instance.ts";
import {
  asInteger,
  asNumeric,
  asString,
  isNumeric,
  isTrue,
  isTuple,
  magnitude,
  read,
  tuple,
} from "../python/kinds.ts";
import { isNegative, parseFloatText, parseIntegerText, round, toFloat, truncate } from "../python/numbers.ts";
import { percentFormat } from "../python/percent.ts";
import { replace, splitLines, strip, toText } from "../python/text.ts";
import { type Builtins, builtin, takingMissing, variadic } from "./builtin.ts";
import { optionalText, textMethods } from "./text/methods.ts";

/** The `bool` filter. */
export function toBool(value: Value): boolean {
  const known = read(value);
  if (typeof known === "string") return /^(?:yes|on|true|1)$/i.test(known);
  return isNumeric(known) && magnitude(known) === 1;
}

function floatOf(value: Value): number | undefined {
  if (typeof value === "string") return parseFloatText(value);
  return isNumeric(value) ? toFloat(value) : undefined;
}

function int(value: Value, otherwise: Value = 0, base: Value = 10): Value {
  if (isNumeric(value) && !(value instanceof Float)) return magnitude(value);
  const whole = typeof value === "string" ? parseIntegerText(value, asInteger(base)) : undefined;
  if (whole !== undefined) return whole;
  const float = floatOf(value);
  return float === undefined || Number.isNaN(float) ? otherwise : truncate(new Float(float));
}

function roundBy(value: Value, places: Value = 0, method: Value = "common"): Value {
  if (method === "common") return round(asNumeric(value), asInteger(places));
  if (method !== "ceil" && method !== "floor") fail("round's method is common, ceil or floor");
  const scale = operate("**", 10, asInteger(places));
  const large = operate("*", asNumeric(value), scale);
  return operate("/", large instanceof Float ? truncate(new Float(Math[method](large.value))) : large, scale);
}

function indent(text: Value, width: Value = 4, first: Value = false, blank: Value = false): string {
  const margin = typeof width === "string" ? width : asString(operate("*", " ", width));
  const indented = (line: string, at: number) => (at === 0 ? isTrue(first) : line !== "" || isTrue(blank));
  const lines = splitLines(`${asString(text)}\n`);
  return joinText(
    lines.map((line, at) => (indented(line, at) ? margin + line : line)),
    "\n",
  );
}

/** Spelt as Python's `shlex.quote` spells it, so that a command reads the same as under Ansible. */
function shellWord(value: Value): string {
  const text = value === null ? "" : toText(value);
  if (text.includes("\0")) fail("a shell word cannot hold a NUL byte");
  const isBare = text !== "" && text.split("=").every((part) => part === "" || quote(part) === part);
  return isBare ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

function dirname(path: Value): string {
  const head = asString(path).slice(0, asString(path).lastIndexOf("/") + 1);
  return strip(head, "/", "end") || head;
}

function typeName(value: Value): string {
  if (value instanceof Missing) return "UndefinedMarker";
  if (value instanceof Instance) return value.type;
  if (read(value) === null) return "NoneType";
  if (Array.isArray(value)) return isTuple(value) ? "tuple" : "list";
  if (typeof value === "object") return value instanceof Float ? "float" : "dict";
  return typeof value === "string" ? "str" : typeof value === "boolean" ? "bool" : "int";
}

const calculating = (signature: string, calculate: (value: number, other?: number) => number) =>
  builtin(signature, (...args) => {
    const [value = 0, other] = args.filter((one) => one !== undefined).map((one) => toFloat(asNumeric(one)));
    const result = calculate(value, other);
    return Number.isFinite(result) ? new Float(result) : fail("the result is no finite, real number");
  });

const fallBack = takingMissing(
  builtin("default_value? boolean?", (value, otherwise = "", ifFalse = false) =>
    value instanceof Missing || (isTrue(ifFalse) && !isTrue(value)) ? otherwise : value,
  ),
);

export const scalarFilters: Builtins = {
  default: fallBack,
  d: fallBack,
  mandatory: takingMissing(
    builtin("msg?", (value, message = null) => {
      if (!(value instanceof Missing)) return value;
      return message === null
        ? fail(`a mandatory value is missing: ${value.detail}`, value.error().hint)
        : fail(toText(message));
    }),
  ),
  ternary: takingMissing(
    builtin("true_val false_val none_val?", (value, yes, no, ifNone = null) => {
      if (value instanceof Missing) return value;
      return value === null && ifNone !== null ? ifNone : isTrue(value) ? yes : no;
    }),
  ),
  bool: builtin("", toBool),
  int: builtin("default? base?", int),
  float: builtin("default?", (value, otherwise = new Float(0)) => {
    const float = floatOf(value);
    return float === undefined ? otherwise : new Float(float);
  }),
  round: builtin("precision? method?", roundBy),
  abs: builtin("", (value) =>
    isNegative(magnitude(asNumeric(value))) ? negate(value) : operate("+", value, 0),
  ),
  log: calculating("base?", (value, base = Math.E) =>
    base === 10 ? Math.log10(value) : Math.log(value) / Math.log(base),
  ),
  pow: calculating("y", (value, power = 1) => value ** power),
  root: calculating("base?", (value, base = 2) => (base === 2 ? Math.sqrt(value) : value ** (1 / base))),
  type_debug: takingMissing(builtin("", typeName)),
  attr: builtin("name", (value, name) => {
    const found = value instanceof Instance ? value.attribute(asString(name)) : undefined;
    return found === undefined
      ? new Missing(`there is no attribute "${name}"`, () => "attr does not read a dict's keys")
      : found;
  }),
  string: builtin("", toText),
  safe: builtin("", toText),
  quote: builtin("", shellWord),
  lower: builtin("", (text) => toText(text).toLowerCase()),
  upper: builtin("", (text) => toText(text).toUpperCase()),
  trim: builtin("chars?", (text, marks = null) => strip(toText(text), optionalText(marks))),
  replace: builtin("old new count?", (text, old, replacement, most = null) =>
    replace(toText(text), toText(old), toText(replacement), asInteger(most ?? -1)),
  ),
  split: textMethods.split,
  format: variadic((format, args, named) => {
    if (args.length > 0 && named.size > 0) fail("format takes values by position or by name, not both");
    return percentFormat(toText(format), named.size > 0 ? new Map(named) : tuple([...args]));
  }),
  indent: builtin("width? first? blank?", indent),
  basename: builtin("", (path) => asString(path).slice(asString(path).lastIndexOf("/") + 1)),
  dirname: builtin("", dirname),
};

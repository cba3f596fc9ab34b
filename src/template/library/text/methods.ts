import type { Value } from "../../../base/values/value.ts";
import { fail } from "../../error.ts";
import { sliceOf } from "../../python/access.ts";
import { braceFormat, pad } from "../../python/format.ts";
import { asInteger, asString, characters, isTrue, isTuple, members, tuple } from "../../python/kinds.ts";
import { formatAll, replace, split, splitLines, strip } from "../../python/text.ts";
import { type Builtins, builtin, variadic } from "../builtin.ts";

export const optionalText = (value: Value) => (value === null ? null : asString(value));
const choices = (value: Value) => (isTuple(value) ? members(value) : [value]).map(asString);
const reversed = (text: string) => [...text].reverse().join("");

const onText = (signature: string, run: (text: string, ...args: Value[]) => Value) =>
  builtin(signature, (text, ...args) => run(asString(text), ...args));

/** The part that a search is kept to, and where it starts. Undefined if it starts after it ends. */
function windowOf(text: string, start: Value = 0, end: Value = null) {
  const { length } = characters(text);
  const position = (index: number) => (index < 0 ? Math.max(0, length + index) : index);
  const from = position(asInteger(start ?? 0));
  const to = end === null ? length : position(asInteger(end));
  return from > Math.min(to, length) ? undefined : { from, part: asString(sliceOf(text, from, to, null)) };
}

const finding =
  (search: "indexOf" | "lastIndexOf") => (text: string, wanted: Value, start?: Value, end?: Value) => {
    const { from = 0, part } = windowOf(text, start, end) ?? {};
    const at = part?.[search](asString(wanted)) ?? -1;
    return at < 0 ? -1 : from + characters(part?.slice(0, at) ?? "").length;
  };

const surely = (at: number) => (at < 0 ? fail("the text does not hold that") : at);

export const indexInText = (text: string, wanted: Value, start?: Value, end?: Value) =>
  surely(finding("indexOf")(text, wanted, start, end));

export function countInText(text: string, wanted: Value, start?: Value, end?: Value): number {
  const part = windowOf(text, start, end)?.part;
  if (part === undefined) return 0;
  return wanted === "" ? characters(part).length + 1 : part.split(asString(wanted)).length - 1;
}

const atEdge = (name: string, test: "startsWith" | "endsWith") =>
  onText(`${name} start? end?`, (text, wanted, start, end) => {
    const part = windowOf(text, start, end)?.part;
    return choices(wanted).some((one) => part?.[test](one));
  });

function splitFromEnd(text: string, separator: string | null, most: number): string[] {
  return split(reversed(text), separator && reversed(separator), most)
    .map(reversed)
    .reverse();
}

export function capitalize(text: string): string {
  const [first = ""] = text;
  const [upper = "", ...more] = first.toUpperCase();
  return upper + (more.join("") + text.slice(first.length)).toLowerCase();
}

const fillOf = (fill: Value) =>
  characters(asString(fill)).length === 1 ? asString(fill) : fail("the fill is one character");

export function center(text: string, size: Value, fill: Value = " "): string {
  const [width, { length }] = [asInteger(size), characters(text)];
  // An odd space goes to the left if the width is odd.
  const left = width > length ? Math.floor((width - length) / 2) + ((width - length) & width & 1) : 0;
  return pad(pad(text, length + left, ">", fillOf(fill)), width, "<", fillOf(fill));
}

export const isLower = (text: string) => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
export const isUpper = (text: string) => /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);

const stripping = (sides: "both" | "start" | "end") =>
  onText("chars?", (text, marks = null) => strip(text, optionalText(marks), sides));
const madeOf = (form: RegExp) => onText("", (text) => form.test(text));

export const textMethods = {
  split: onText("sep? maxsplit?", (text, separator = null, most = -1) =>
    split(text, optionalText(separator), asInteger(most)),
  ),
  rsplit: onText("sep? maxsplit?", (text, separator = null, most = -1) =>
    splitFromEnd(text, optionalText(separator), asInteger(most)),
  ),
  partition: onText("sep", (text, separator) => {
    const [head = "", tail] = split(text, asString(separator), 1);
    return tuple(tail === undefined ? [head, "", ""] : [head, separator, tail]);
  }),
  rpartition: onText("sep", (text, separator) => {
    const [head = "", tail] = splitFromEnd(text, asString(separator), 1);
    return tuple(tail === undefined ? ["", "", head] : [head, separator, tail]);
  }),
  splitlines: onText("keepends?", (text, keep = false) => splitLines(text, isTrue(keep))),
  join: onText("iterable", (separator, items) => formatAll(members(items), asString, separator)),
  startswith: atEdge("prefix", "startsWith"),
  endswith: atEdge("suffix", "endsWith"),
  strip: stripping("both"),
  lstrip: stripping("start"),
  rstrip: stripping("end"),
  removeprefix: onText("prefix", (text, head) =>
    text.startsWith(asString(head)) ? text.slice(asString(head).length) : text,
  ),
  removesuffix: onText("suffix", (text, tail) =>
    text.endsWith(asString(tail)) ? text.slice(0, text.length - asString(tail).length) : text,
  ),
  replace: onText("old new count?", (text, old, replacement, most = -1) =>
    replace(text, asString(old), asString(replacement), asInteger(most)),
  ),
  find: onText("sub start? end?", finding("indexOf")),
  rfind: onText("sub start? end?", finding("lastIndexOf")),
  rindex: onText("sub start? end?", (...args) =>
    surely(finding("lastIndexOf")(args[0], args[1] ?? null, args[2], args[3])),
  ),
  lower: onText("", (text) => text.toLowerCase()),
  upper: onText("", (text) => text.toUpperCase()),
  capitalize: onText("", capitalize),
  title: onText("", (text) => text.replace(/\p{Cased}+/gu, capitalize)),
  swapcase: onText("", (text) =>
    text.replace(/\p{Cased}/gu, (one) => (isUpper(one) ? one.toLowerCase() : one.toUpperCase())),
  ),
  center: onText("width fillchar?", center),
  ljust: onText("width fillchar?", (text, width, fill = " ") =>
    pad(text, asInteger(width), "<", fillOf(fill)),
  ),
  rjust: onText("width fillchar?", (text, width, fill = " ") =>
    pad(text, asInteger(width), ">", fillOf(fill)),
  ),
  zfill: onText("width", (text, width) => {
    const sign = /^[-+]?/.exec(text)?.[0] ?? "";
    return sign + pad(text.slice(sign.length), asInteger(width) - sign.length, ">", "0");
  }),
  format: variadic((format, args, named) => braceFormat(asString(format), args, named)),
  isdecimal: madeOf(/^\p{Nd}+$/u),
  isdigit: madeOf(/^[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$/u),
  isnumeric: madeOf(/^\p{N}+$/u),
  isalpha: madeOf(/^\p{L}+$/u),
  isalnum: madeOf(/^[\p{L}\p{N}]+$/u),
  isspace: onText("", (text) => text !== "" && strip(text) === ""),
  islower: onText("", isLower),
  isupper: onText("", isUpper),
} satisfies Builtins;

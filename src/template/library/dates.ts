import { Float, type Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { currentTime } from "../evaluation.ts";
import { Duration, localOffset, MONTHS, Moment, SECOND, spelledOut, WEEKDAYS } from "../python/dates.ts";
import { asString, expected, isTrue } from "../python/kinds.ts";
import { parseFloatText } from "../python/numbers.ts";
import { toText } from "../python/text.ts";
import { type Builtins, builtin } from "./builtin.ts";

const short = (names: string[]) => names.map((name) => name.slice(0, 3));
const DAY_OF_MONTH = "3[01]|[12]\\d|0[1-9]|[1-9]| [1-9]";

const DIRECTIVES: Record<string, string> = {
  Y: "\\d{4}",
  y: "\\d\\d",
  m: "1[0-2]|0[1-9]|[1-9]",
  B: MONTHS.join("|"),
  b: short(MONTHS).join("|"),
  d: DAY_OF_MONTH,
  e: DAY_OF_MONTH,
  A: WEEKDAYS.join("|"),
  a: short(WEEKDAYS).join("|"),
  H: "2[0-3]|[01]\\d|\\d",
  I: "1[0-2]|0[1-9]|[1-9]",
  p: "am|pm",
  M: "[0-5]\\d|\\d",
  S: "[0-5]\\d|\\d",
  f: "\\d{1,6}",
  z: "[-+]\\d\\d:?[0-5]\\d|Z",
  Z: "utc|gmt",
};

function fieldsIn(text: string, format: string): Record<string, string | undefined> {
  const seen = new Set<string>();
  const pattern = spelledOut(format).replace(/%(.?)|\s+|[^\w]/gs, (whole, letter) => {
    if (letter === undefined) return whole.trim() === "" ? "\\s+" : `\\${whole}`;
    if (letter === "%") return "%";
    if (!DIRECTIVES[letter] || seen.has(letter)) fail(`the date format ${whole} is not supported here`);
    seen.add(letter);
    return `(?<${letter}>${DIRECTIVES[letter]})`;
  });
  const match = new RegExp(`^${pattern}`, "i").exec(text);
  return match?.[0] === text ? { ...match.groups } : fail(`the text does not fit the format ${format}`);
}

/** `strptime`. */
function parseDate(text: Value, format: Value = "%Y-%m-%d %H:%M:%S"): Moment {
  const {
    Y,
    y,
    m = 1,
    B,
    b = B,
    e = 1,
    d = e,
    H = 0,
    I,
    p,
    M = 0,
    S = 0,
    f = "",
    z,
  } = fieldsIn(asString(text), asString(format));
  const year = Y ? Number(Y) : y ? Number(y) + (Number(y) < 69 ? 2000 : 1900) : 1900;
  const month = b
    ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(b.toLowerCase()))
    : Number(m) - 1;
  const hour = I ? (Number(I) % 12) + (p?.toLowerCase() === "pm" ? 12 : 0) : Number(H);
  const date = new Date(0);
  date.setUTCFullYear(year, month, Number(d));
  if (date.getUTCMonth() !== month) fail("the month has no such day");
  const wall = BigInt(date.setUTCHours(hour, Number(M), Number(S))) * 1000n + BigInt(f.padEnd(6, "0"));
  if (z === undefined || z.length === 1) return new Moment(wall, z === undefined ? undefined : 0);
  return new Moment(wall, (z.startsWith("-") ? -1 : 1) * (Number(z.slice(1, 3)) * 60 + Number(z.slice(-2))));
}

function momentAt(milliseconds: number, inUtc: Value, knowsZone: boolean): Moment {
  if (!(Math.abs(milliseconds) < 1e15)) fail("the date is out of range");
  const offset = isTrue(inUtc) ? 0 : localOffset(milliseconds);
  return new Moment(BigInt(milliseconds + offset * 60_000) * 1000n, knowsZone ? offset : undefined);
}

function strftime(format: Value, second: Value = null, inUtc: Value = false): string {
  const seconds = second === null ? currentTime() / 1000 : parseFloatText(toText(second));
  if (seconds === undefined) expected("a number of seconds", second);
  // C's strftime, which this filter is, knows no fractions.
  if (/%f/.test(asString(format).replaceAll("%%", "")))
    fail("the date format %f is not supported", "use now()");
  return momentAt(Math.floor(seconds) * 1000, inUtc, true).format(asString(format));
}

export const now = builtin("utc? fmt?", (_, inUtc = false, format = null) => {
  const moment = momentAt(currentTime(), inUtc, false);
  return isTrue(format) ? moment.format(asString(format)) : moment;
});

export const dateFilters: Builtins = {
  to_datetime: builtin("format?", parseDate),
  strftime: builtin("second? utc?", strftime),
};

const asMoment = (value: Value) => (value instanceof Moment ? value : expected("a date", value));

export const dateMethods: Builtins = {
  strftime: builtin("format", (date, format) => asMoment(date).format(asString(format))),
  isoformat: builtin("sep?", (date, separator = "T") => asMoment(date).text(asString(separator))),
  timestamp: builtin("", (date) => asMoment(date).timestamp()),
  weekday: builtin("", (date) => Number(asMoment(date).format("%u")) - 1),
  isoweekday: builtin("", (date) => Number(asMoment(date).format("%u"))),
  total_seconds: builtin("", (span) =>
    span instanceof Duration ? new Float(Number(span.length) / Number(SECOND)) : expected("a duration", span),
  ),
};

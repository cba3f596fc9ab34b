import { Float, type Value } from "../../base/values/value.ts";
import { fail } from "../error.ts";
import { Instance } from "./instance.ts";

// Times are in microseconds.
export const SECOND = 1_000_000n;
const DAY = 86_400n * SECOND;

export const MONTHS =
  "January February March April May June July August September October November December".split(" ");
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** Directives that stand for several, in the C locale. */
const SHORTHANDS: Record<string, string> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  x: "%m/%d/%y",
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%H:%M:%S",
  R: "%H:%M",
  r: "%I:%M:%S %p",
  h: "%b",
};

export const spelledOut = (format: string) =>
  format.replace(/%(.)/gs, (whole, letter) => SHORTHANDS[letter] ?? whole);

const remainder = (value: bigint, unit: bigint) => ((value % unit) + unit) % unit;
const floored = (value: bigint, unit: bigint) => (value - remainder(value, unit)) / unit;
const digits = (value: number | bigint, width = 2) => String(value).padStart(width, "0");
const fraction = (time: bigint) => (time % SECOND === 0n ? "" : `.${digits(remainder(time, SECOND), 6)}`);

/** Python's `timedelta`. */
export class Duration extends Instance {
  constructor(readonly length: bigint) {
    super("a duration", "timedelta");
  }

  override attribute(name: string): Value | undefined {
    if (name === "days") return Number(floored(this.length, DAY));
    if (name === "seconds") return Number(remainder(this.length, DAY) / SECOND);
    return name === "microseconds" ? Number(remainder(this.length, SECOND)) : undefined;
  }

  override text(): string {
    const [days, seconds] = [floored(this.length, DAY), remainder(this.length, DAY) / SECOND];
    const head = days === 0n ? "" : `${days} day${days * days === 1n ? "" : "s"}, `;
    return `${head}${seconds / 3600n}:${digits((seconds / 60n) % 60n)}:${digits(seconds % 60n)}${fraction(this.length)}`;
  }

  override isTrue(): boolean {
    return this.length !== 0n;
  }

  override operate(operator: string, other: Value): Value | undefined {
    if (operator === "*" && typeof other === "number") return new Duration(this.length * BigInt(other));
    if (operator === "+" && other instanceof Moment) return other.operate("+", this);
    if (!(other instanceof Duration) || (operator !== "+" && operator !== "-")) return undefined;
    return new Duration(this.length + (operator === "+" ? other.length : -other.length));
  }

  override order(other: Value): number | undefined {
    return other instanceof Duration ? Number(this.length - other.length) : undefined;
  }
}

/** This machine's distance from UTC at a time, in minutes. */
export const localOffset = (milliseconds: number) => -new Date(milliseconds).getTimezoneOffset();

/** Python's `datetime`. */
export class Moment extends Instance {
  /** Its UTC fields are those of the wall clock. */
  readonly date: Date;

  constructor(
    /** What the wall clock shows, counted from 1970. */
    readonly wall: bigint,
    /** Minutes east of UTC, if it knows its zone. */
    readonly offset?: number,
  ) {
    super("a date", "datetime");
    this.date = new Date(Number(floored(wall, 1000n)));
    if (!(this.date.getUTCFullYear() >= 1 && this.date.getUTCFullYear() <= 9999))
      fail("the date is out of range");
  }

  override attribute(name: string): Value | undefined {
    const letter = { year: "Y", month: "m", day: "d", hour: "H", minute: "M", second: "S", microsecond: "f" }[
      name
    ];
    return typeof letter === "string" ? Number(this.format(`%${letter}`)) : undefined;
  }

  /** Seconds since 1970. A date with no zone is in this machine's. */
  timestamp(): Float {
    const shown = this.date.getTime();
    const offset = this.offset ?? localOffset(shown - localOffset(shown) * 60_000);
    return new Float(Number(this.wall - BigInt(offset * 60) * SECOND) / 1e6);
  }

  override text(separator = " "): string {
    const zone = this.format("%z").replace(/..$/, ":$&");
    return `${this.date.toISOString().slice(0, 19).replace("T", separator)}${fraction(this.wall)}${zone}`;
  }

  override operate(operator: string, other: Value): Value | undefined {
    if (other instanceof Duration && (operator === "+" || operator === "-"))
      return new Moment(this.wall + (operator === "+" ? other.length : -other.length), this.offset);
    const since = operator === "-" ? this.since(other) : undefined;
    return since === undefined ? undefined : new Duration(since);
  }

  override order(other: Value): number | undefined {
    const since = this.since(other);
    return since === undefined ? undefined : Number(since);
  }

  private since(other: Value): bigint | undefined {
    if (!(other instanceof Moment) || (this.offset === undefined) !== (other.offset === undefined))
      return undefined;
    return this.wall - other.wall - BigInt(((this.offset ?? 0) - (other.offset ?? 0)) * 60) * SECOND;
  }

  /** `strftime`. */
  format(format: string): string {
    return spelledOut(format).replace(/%(-?)(.?)/gs, (whole, bare, letter) => {
      const field = this.field(letter) ?? fail(`the date format ${whole} is not supported`);
      return bare ? field.replace(/^[0 ]+(?=.)/, "") : field;
    });
  }

  private field(letter: string): string | undefined {
    const { date, offset } = this;
    const [year, hour, weekday] = [date.getUTCFullYear(), date.getUTCHours(), date.getUTCDay()];
    const dayOfYear = (at: Date) => Math.round((at.getTime() - new Date(at).setUTCMonth(0, 1)) / 86_400_000);
    const thursday = () => new Date(date.getTime() + (3 - ((weekday + 6) % 7)) * 86_400_000);
    const east = Math.abs(offset ?? 0);
    const fields: Record<string, () => string | number | undefined> = {
      Y: () => year,
      y: () => digits(year % 100),
      m: () => digits(date.getUTCMonth() + 1),
      B: () => MONTHS[date.getUTCMonth()],
      b: () => MONTHS[date.getUTCMonth()]?.slice(0, 3),
      d: () => digits(date.getUTCDate()),
      e: () => String(date.getUTCDate()).padStart(2),
      j: () => digits(dayOfYear(date) + 1, 3),
      A: () => WEEKDAYS[weekday],
      a: () => WEEKDAYS[weekday]?.slice(0, 3),
      w: () => weekday,
      u: () => weekday || 7,
      U: () => digits(Math.floor((dayOfYear(date) + 7 - weekday) / 7)),
      W: () => digits(Math.floor((dayOfYear(date) + 7 - ((weekday + 6) % 7)) / 7)),
      V: () => digits(Math.floor(dayOfYear(thursday()) / 7) + 1),
      G: () => thursday().getUTCFullYear(),
      H: () => digits(hour),
      I: () => digits(hour % 12 || 12),
      p: () => (hour < 12 ? "AM" : "PM"),
      M: () => digits(date.getUTCMinutes()),
      S: () => digits(date.getUTCSeconds()),
      f: () => digits(remainder(this.wall, SECOND), 6),
      s: () => Math.floor(new Moment(this.wall).timestamp().value),
      z: () =>
        offset === undefined
          ? ""
          : `${offset < 0 ? "-" : "+"}${digits(Math.floor(east / 60))}${digits(east % 60)}`,
      Z: () => (offset === undefined ? "" : offset === 0 ? "UTC" : undefined),
      n: () => "\n",
      t: () => "\t",
      "%": () => "%",
    };
    return fields[letter]?.()?.toString();
  }
}

import { Float, type Value } from "../../../base/values/value.ts";
import { fail } from "../../error.ts";
import { asNumeric, asString, expected, isTrue, tuple } from "../../python/kinds.ts";
import { parseFloatText, round, toFloat, truncate } from "../../python/numbers.ts";
import { percentFormat } from "../../python/percent.ts";
import { toText } from "../../python/text.ts";
import { type Builtins, builtin } from "../builtin.ts";

const LETTERS = "BKMGTPEZY";
const PREFIXES = ["", "kilo", "mega", "giga", "tera", "peta", "exa", "zeta", "yotta"];

const withUnit = (places: number, size: number, unit: string) =>
  percentFormat(`%.${places}f %s`, tuple([new Float(size), unit]));

/** The largest power of `base`, up to the eighth, that the size reaches. */
const powerOf = (size: number, base: number) =>
  Math.max(
    0,
    PREFIXES.findLastIndex((_, power) => size >= base ** power),
  );

function humanReadable(value: Value, isBits: Value = false, unit: Value = null): string {
  const size = toFloat(asNumeric(value));
  const power =
    unit === null ? powerOf(size, 1024) : Math.max(0, [...LETTERS].indexOf(asString(unit).toUpperCase()));
  const name = isTrue(isBits) ? "bits" : "Bytes";
  return withUnit(2, size / 1024 ** power, power === 0 ? name : LETTERS.charAt(power) + name.charAt(0));
}

function humanToBytes(value: Value, usual: Value = null, isBits: Value = false): Value {
  const [, number, unit = usual === null ? "B" : asString(usual)] =
    /^(\d+|\d*\.\d+)\s*([A-Za-z]+)?\s*$/.exec(toText(value)) ?? fail("a size looks like 10, 1.5 MB or 2G");
  const power = [...LETTERS].indexOf(unit.charAt(0).toUpperCase());
  const [word, mark] = isTrue(isBits) ? ["bit", "b"] : ["byte", "B"];
  const fits =
    unit.length === 1 ||
    unit.toLowerCase() === PREFIXES[power] + word ||
    (power > 0 && unit === LETTERS[power] + mark);
  if (power < 0 || !fits) fail(`the unit is one such as K, K${mark} or kilo${word}`);
  return truncate(round(new Float(Number(number) * 1024 ** power), 0));
}

function fileSize(value: Value, isBinary: Value = false): string {
  const size =
    typeof value === "string"
      ? (parseFloatText(value) ?? expected("a number", value))
      : toFloat(asNumeric(value));
  const base = isTrue(isBinary) ? 1024 : 1000;
  const power = powerOf(size, base);
  if (power === 0) return size === 1 ? "1 Byte" : `${truncate(new Float(size))} Bytes`;
  const unit = isTrue(isBinary) ? `${LETTERS[power]}iB` : `${LETTERS.charAt(power).replace("K", "k")}B`;
  return withUnit(1, (base * size) / base ** (power + 1), unit);
}

export const sizeFilters: Builtins = {
  human_readable: builtin("isbits? unit?", humanReadable),
  human_to_bytes: builtin("default_unit? isbits?", humanToBytes),
  filesizeformat: builtin("binary?", fileSize),
};

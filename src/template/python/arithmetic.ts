import { Float, integer, type Value } from "../../base/values/value.ts";
import { reserveText, spend } from "../budget.ts";
import { fail } from "../error.ts";
import { Instance } from "./instance.ts";
import { asInteger, asNumeric, isNumeric, isTuple, kindOf, magnitude, type Numeric, tuple } from "./kinds.ts";
import { MOST_DIGITS, toFloat } from "./numbers.ts";
import { percentFormat } from "./percent.ts";

export type Operator = "+" | "-" | "*" | "/" | "//" | "%" | "**";

const LARGEST = 10n ** BigInt(MOST_DIGITS);
const tooLarge = () => fail(`the integer passed the limit of ${MOST_DIGITS} digits`);

/** The remainder takes the divisor's sign. */
function floatRemainder(a: number, b: number): number {
  const rest = a % b;
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 === b < 0 ? rest : rest + b;
}

const FLOATS: Record<Operator, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": floatRemainder,
  "//": (a, b) => {
    const rest = a % b;
    const quotient = (a - rest) / b - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
    if (quotient === 0) return 0 * (a / b);
    return Math.floor(quotient) + (quotient - Math.floor(quotient) > 0.5 ? 1 : 0);
  },
  "**": (a, b) => (Number.isFinite(a ** b) ? a ** b : fail("this power has no finite, real value")),
};

const INTEGERS: Record<Exclude<Operator, "/">, (a: bigint, b: bigint) => bigint> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "%": (a, b) => ((a % b) + b) % b,
  "//": (a, b) => (a - INTEGERS["%"](a, b)) / b,
  "**": (a, b) => (Math.log10(Math.abs(Number(a))) * Number(b) > MOST_DIGITS ? tooLarge() : a ** b),
};

/** Rounds once. Turning each integer into a float first would round three times. */
function divideLarge(a: bigint, b: bigint): number {
  const shift = Math.max(0, 70 + b.toString(2).length - a.toString(2).length);
  const wide = a << BigInt(shift);
  const remainderBit = wide % b === 0n ? 0n : wide / b < 0n ? -1n : 1n;
  return toFloat((wide / b) * 2n + remainderBit) / 2 ** (shift + 1);
}

function calculate(operator: Operator, left: Numeric, right: Numeric): Numeric {
  const [a, b] = [magnitude(left), magnitude(right)];
  if (b === 0 && (operator === "/" || operator === "//" || operator === "%")) fail("division by zero");
  const hasFloat = left instanceof Float || right instanceof Float;
  if (operator === "/" && !hasFloat && a !== 0 && (typeof a === "bigint" || typeof b === "bigint")) {
    return new Float(divideLarge(BigInt(a), BigInt(b)));
  }
  if (operator === "/" || hasFloat || (operator === "**" && b < 0)) {
    return new Float(FLOATS[operator](toFloat(left), toFloat(right)));
  }
  const exact = INTEGERS[operator](BigInt(a), BigInt(b));
  const result = integer(exact);
  if (typeof result === "number") return result;
  spend(100);
  return exact >= LARGEST || -exact >= LARGEST ? tooLarge() : result;
}

function repeat(sequence: string | Value[], times: Value): Value {
  const wanted = Math.max(0, asInteger(times));
  const count = sequence.length === 0 ? 0 : wanted;
  if (typeof sequence === "string") {
    reserveText(sequence.length * count);
    return sequence.repeat(count);
  }
  spend(sequence.length * count);
  const items = Array.from(
    { length: sequence.length * count },
    (_, at) => sequence[at % sequence.length] ?? null,
  );
  return isTuple(sequence) ? tuple(items) : items;
}

export function operate(operator: Operator, a: Value, b: Value): Value {
  if (isNumeric(a) && isNumeric(b)) return calculate(operator, a, b);
  const own = a instanceof Instance ? a.operate?.(operator, b) : undefined;
  if (own !== undefined) return own;
  if (operator === "%" && typeof a === "string") return percentFormat(a, b);
  if (operator === "+" && typeof a === "string" && typeof b === "string") {
    reserveText(a.length + b.length);
    return a + b;
  }
  if (operator === "+" && Array.isArray(a) && Array.isArray(b) && isTuple(a) === isTuple(b)) {
    spend(a.length + b.length);
    return isTuple(a) ? tuple(a.concat(b)) : a.concat(b);
  }
  if (operator === "*" && (typeof a === "string" || Array.isArray(a))) return repeat(a, b);
  if (operator === "*" && (typeof b === "string" || Array.isArray(b))) return repeat(b, a);
  const hasText = typeof a === "string" || typeof b === "string";
  return fail(
    `cannot apply ${operator} to ${kindOf(a)} and ${kindOf(b)}`,
    hasText ? "turn text into a number with | int, or join text with ~" : undefined,
  );
}

export function negate(value: Value): Numeric {
  return value instanceof Float ? new Float(-value.value) : calculate("-", 0, asNumeric(value));
}

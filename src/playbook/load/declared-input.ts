import { Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import { DURATION_FORMS } from "../../base/text/duration.ts";
import type { Value } from "../../base/values/value.ts";
import * as fields from "../../modules/fields.ts";
import { firstMatch, pythonRegex, TemplateError, toText } from "../../template/index.ts";
import { parseYaml } from "../../yaml/yaml.ts";
import {
  choice,
  define,
  flag,
  kind,
  part,
  prose,
  readKeywords,
  reference,
} from "../grammar/keyword-kinds.ts";
import type { Input } from "../model.ts";
import type { Located } from "./located.ts";

export const INPUT = {
  type: choice(
    ["int", "bool", "string", "duration", "list"],
    "Its kind; by default that of its default, or string.",
  ),
  default: part({}, "The value if none is given. Without one, the input is required."),
  min: part(reference("duration"), "The least value of an int or duration."),
  max: part(reference("duration"), "The greatest value of an int or duration."),
  choices: kind({ type: "array" }, (at) => at.items("values"))(
    "The values that it, or each of its items, may have.",
  ),
  pattern: prose("A regular expression that all of it, or of each item, must match."),
  secret: flag("Ask for it without echo, and keep it out of the output and the journal."),
  help: prose("What it is for."),
};

function toList(value: Value): Value[] | undefined {
  if (Array.isArray(value)) return value;
  if (value === null || value instanceof Map) return undefined;
  const text = toText(value).trim();
  if (!text.startsWith("[")) return text.split(",").flatMap((item) => item.trim() || []);
  try {
    const parsed = parseYaml(text, "").value;
    return Array.isArray(parsed) ? parsed : undefined;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

const through = (field: fields.Field<Value>) => (value: Value) => field.check(value).value;
const whole = (number: Value | undefined) => (Number.isSafeInteger(number) ? number : undefined);

const TYPES: Record<Input["type"], { expected: string; convert(value: Value): Value | undefined }> = {
  int: { expected: "a whole number", convert: (value) => whole(through(fields.integer(""))(value)) },
  bool: { expected: "true or false", convert: through(fields.flag("")) },
  string: { expected: "text", convert: through(fields.text("")) },
  duration: {
    expected: DURATION_FORMS,
    convert: (value) => whole(Math.ceil(fields.duration("").check(value).value ?? Number.NaN)),
  },
  list: { expected: "a list, as in a,b,c", convert: toList },
};

function matches(pattern: string, text: string): boolean {
  // Python takes flags such as (?i) only at the very start.
  const [, flags = "", body] = /^(\(\?[a-z]+\))?(.*)$/s.exec(pattern) ?? [];
  try {
    return firstMatch(text, pythonRegex(`${flags}\\A(?:${body})\\Z`)) !== null;
  } catch (error) {
    throw error instanceof TemplateError ? new Refusal({ message: error.message }) : error;
  }
}

/** The value as the input's type, or what it should have been. */
export function convertInput(
  input: Input,
  given: Value,
): { value: Value } | { expected: string; hint?: string } {
  const { min, max, choices, pattern } = input;
  const value = TYPES[input.type].convert(given);
  if (value === undefined) return { expected: TYPES[input.type].expected };
  const unit = input.type === "duration" ? " seconds" : "";
  if (typeof value === "number" && min !== undefined && value < min)
    return { expected: `at least ${min}${unit}` };
  if (typeof value === "number" && max !== undefined && value > max)
    return { expected: `at most ${max}${unit}` };
  const allowed = choices?.map(toText);
  for (const text of (Array.isArray(value) ? value : [value]).map(toText)) {
    if (allowed && !allowed.includes(text)) {
      return {
        expected: `one of ${allowed.join(", ")}`,
        hint: input.secret ? undefined : didYouMean(text, allowed),
      };
    }
    if (pattern !== undefined && !matches(pattern, text)) return { expected: `text that matches ${pattern}` };
  }
  return { value };
}

function typeOf(value: Value | undefined): Input["type"] {
  if (Array.isArray(value)) return "list";
  return typeof value === "number" ? "int" : typeof value === "boolean" ? "bool" : "string";
}

function readPattern(at: Located, pattern: string | undefined): string | undefined {
  try {
    if (pattern !== undefined) pythonRegex(pattern);
    return pattern;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return at.get("pattern")?.refuse(error.message, error.hint);
  }
}

export function readInput(at: Located): Input {
  define(at, at.key);
  const isLiteral = at.value !== null && !(at.value instanceof Map);
  if (isLiteral) at.mustBe("a mapping", `for a default, write ${at.key}: { default: ... }`);
  const given = at.value instanceof Map ? readKeywords(at, INPUT, "an input") : {};
  const type = given.type ?? typeOf(given.default?.value);
  const plain: Input = { type, secret: given.secret ?? false, help: given.help };
  const read = (one: Located, input: Input) => {
    const result = convertInput(input, one.value);
    return "value" in result ? result.value : one.mustBe(result.expected, result.hint);
  };
  const [min, max] = [given.min, given.max].map((bound) => {
    if (bound && type !== "int" && type !== "duration")
      return bound.refuseKey(`${bound.label} is only for an int or a duration`);
    const value = bound && read(bound, plain);
    return typeof value === "number" ? value : undefined;
  });
  if (min !== undefined && max !== undefined && min > max) given.max?.refuse('"max" is less than "min"');
  const choices = given.choices?.map((one) => (type === "list" ? one.value : (read(one, plain) ?? null)));
  const input = { ...plain, min, max, choices, pattern: readPattern(at, given.pattern) };
  const fallback = at.get("default");
  return fallback ? { ...input, default: fallback.value === null ? null : read(fallback, input) } : input;
}

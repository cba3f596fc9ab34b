import { didYouMean } from "../base/errors/suggest.ts";
import { DURATION_FORMS, parseDuration } from "../base/text/duration.ts";
import { type Dict, Float, type Json, type Value } from "../base/values/value.ts";
import { toText } from "../template/index.ts";

export interface Traits {
  type: "text" | "integer" | "duration" | "boolean" | "list" | "mapping" | "any";
  help: string;
  required: boolean;
  fallback?: Json;
  choices?: readonly string[];
  aliases?: readonly string[];
  /** `shell`: rendered under the shell-syntax guard. `expression`: not rendered; the module evaluates it. */
  syntax?: "shell" | "expression";
}

/** A value as its module takes it, or what is wrong with it, as in "must be text". */
type Checked<T> = { value: T; problem?: undefined } | { value?: undefined; problem: string };

/**
 * One argument of a module: its check, and what the reference and the JSON Schema say of it.
 * Every command declares a thousand of these as it starts, so a check is a plain function.
 */
export class Field<T> {
  constructor(
    readonly check: (value: Value | undefined) => Checked<T>,
    readonly traits: Traits,
  ) {}

  optional(): Field<T | undefined> {
    const check = (value?: Value) => (value === undefined ? { value } : this.check(value));
    return new Field<T | undefined>(check, { ...this.traits, required: false });
  }

  default(fallback: T & Json): Field<T> {
    const check = (value?: Value): Checked<T> => {
      const checked = value === undefined ? { value: fallback } : this.check(value);
      return checked.problem === undefined ? { value: checked.value ?? fallback } : checked;
    };
    return new Field(check, { ...this.traits, required: false, fallback });
  }

  alias(...aliases: string[]): Field<T> {
    return new Field(this.check, { ...this.traits, aliases });
  }

  syntax(syntax: "shell" | "expression"): Field<T> {
    return new Field(this.check, { ...this.traits, syntax });
  }
}

export type Fields = Record<string, Field<unknown>>;
export type ArgsOf<F extends Fields> = { [Name in keyof F]: F[Name] extends Field<infer T> ? T : never };

/** A field that `read` converts; undefined from it means that the value is not `expected`. */
export function field<T>(
  type: Traits["type"],
  help: string,
  expected: string | ((value: Value) => string),
  read: (value: Value) => T | undefined,
  choices?: readonly string[],
): Field<T> {
  const check = (given: Value = null): Checked<T> => {
    const value = read(given);
    if (value !== undefined) return { value };
    return { problem: `must be ${typeof expected === "string" ? expected : expected(given)}` };
  };
  return new Field(check, { type, help, required: true, choices });
}

function scalarText(value: Value): string | undefined {
  return value === null || Array.isArray(value) || value instanceof Map ? undefined : toText(value);
}

export const text = (help: string) => field("text", help, "text", scalarText);

export const integer = (help: string) =>
  field("integer", help, "a whole number", (value) => {
    const digits = value instanceof Float ? String(value.value) : scalarText(value)?.trim();
    return digits !== undefined && /^[-+]?\d+$/.test(digits) ? Number(digits) : undefined;
  });

/** In seconds. */
export const duration = (help: string) =>
  field("duration", help, DURATION_FORMS, (value) => parseDuration(scalarText(value) ?? ""));

export const flag = (help: string) =>
  field("boolean", help, "true or false", (value) => {
    const word = scalarText(value) ?? "";
    if (/^(true|yes|on|y|t|1)$/i.test(word)) return true;
    return /^(false|no|off|n|f|0)$/i.test(word) ? false : undefined;
  });

export const oneOf = <const Choice extends string>(choices: readonly Choice[], help: string) =>
  field(
    "text",
    help,
    (value) =>
      [`one of ${choices.join(", ")}`, didYouMean(toText(value), choices)].filter(Boolean).join("; "),
    (value) => choices.find((choice) => choice === scalarText(value)),
    choices,
  );

/** A list of texts. As in Ansible, one text is split at its commas. */
export const textList = (help: string) =>
  field("list", help, "a list of texts", (value) => {
    const items = Array.isArray(value) ? value.map(scalarText) : scalarText(value)?.split(",");
    return items?.every((item) => item !== undefined) ? items : undefined;
  });

export const mapping = (help: string) =>
  field<Dict>("mapping", help, "a mapping", (value) => (value instanceof Map ? value : undefined));

/** A mapping of known options. `help` describes them, as the reference lists only the outer one. */
export function options<F extends Fields>(help: string, fields: F): Field<ArgsOf<F>> {
  const read = (value: Value): ArgsOf<F> | string => {
    const names = Object.keys(fields);
    if (!(value instanceof Map)) return `a mapping, of ${names.join(", ")}`;
    const unknown = [...value.keys()].map(String).find((key) => !names.includes(key));
    if (unknown)
      return `without "${unknown}"; ${didYouMean(unknown, names) ?? `its options are: ${names.join(", ")}`}`;
    const given: Record<string, unknown> = {};
    for (const [name, { check, traits }] of Object.entries(fields)) {
      const inner = value.get(name) ?? undefined;
      if (inner === undefined && traits.required) return `given "${name}"`;
      const checked = check(inner);
      if (checked.problem) return `valid: its "${name}" ${checked.problem}`;
      given[name] = checked.value;
    }
    return given as ArgsOf<F>;
  };
  return field(
    "mapping",
    help,
    (value) => `${read(value)}`,
    (value) => {
      const given = read(value);
      return typeof given === "string" ? undefined : given;
    },
  );
}

export const anything = (help: string) => field<Value>("any", help, "a value", (value) => value);

/** A module's `check` for two arguments that exclude each other. */
export const notBoth = (one: string, other: string) => (given: ReadonlySet<string>) =>
  given.has(one) && given.has(other) ? `give ${one} or ${other}, not both` : undefined;

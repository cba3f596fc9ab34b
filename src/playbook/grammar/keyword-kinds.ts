import { didYouMean } from "../../base/errors/suggest.ts";
import { DURATION_FORMS } from "../../base/text/duration.ts";
import { Encrypted } from "../../base/values/encrypted.ts";
import type { Dict, Json, Value } from "../../base/values/value.ts";
import * as fields from "../../modules/fields.ts";
import { isTemplate, toText } from "../../template/index.ts";
import { checkTemplates, holdsTemplate, readConditions } from "../lint/templates.ts";
import type { Located } from "../load/located.ts";
import type { Templated } from "../model.ts";
import { insteadOfKeyword } from "./unsupported.ts";

export type Schema = { [key: string]: Json | undefined };

/** One key of the language: how it is read, and what editors are told of it. */
interface Keyword<T> {
  help: string;
  schema: Schema;
  /** Reports what is wrong, and then gives undefined. */
  read(at: Located): T | undefined;
}

export type Keywords = Record<string, Keyword<unknown>>;
export type Given<K extends Keywords> = { [Key in keyof K]?: K[Key] extends Keyword<infer T> ? T : never };

export const reference = (name: string): Schema => ({ $ref: `#/definitions/${name}` });

export function refuseKeyword(entry: Located, key: string, keywords: Keywords, what: string): void {
  const names = Object.keys(keywords);
  const hint = insteadOfKeyword(key, what) ?? didYouMean(key, names) ?? `it takes: ${names.join(", ")}`;
  entry.refuseKey(`${what} does not take "${key}"`, hint);
}

/** Reads a mapping's keywords. Any other entry is refused, unless `other` takes it. */
export function readKeywords<K extends Keywords>(
  at: Located,
  keywords: K,
  what: string,
  other: (entry: Located) => boolean = () => false,
): Given<K> {
  const given: Record<string, unknown> = {};
  if (!(at.value instanceof Map)) at.mustBe("a mapping");
  for (const entry of at.value instanceof Map ? at.children() : []) {
    const { key } = entry;
    if (Object.hasOwn(keywords, key)) {
      const value = entry.value === null ? undefined : keywords[key]?.read(entry);
      if (value !== undefined) given[key] = value;
    } else if (!other(entry)) refuseKeyword(entry, key, keywords, what);
  }
  return given as Given<K>;
}

/** Defines a type of keyword. Call the result with a help text to get a keyword. */
export function kind<T>(schema: Schema, read: Keyword<T>["read"]): (help: string) => Keyword<T> {
  return (help) => ({ help, schema, read });
}

function converted<T>(field: fields.Field<T>, expected: string, fits = (_: T) => true): Keyword<T>["read"] {
  return (at) => {
    const { value, problem } = field.check(at.value);
    return problem === undefined && fits(value) ? value : at.mustBe(expected);
  };
}

/** Lets a template stand for the value. */
export function templated<T>({ help, schema, read }: Keyword<T>): Keyword<Templated<T>> {
  return {
    help,
    schema: { anyOf: [schema, reference("template")] },
    read(at) {
      if (typeof at.value !== "string" || !isTemplate(at.value)) return read(at);
      return checkTemplates(at) ? at.value : undefined;
    },
  };
}

export const flag = kind(reference("boolean"), converted(fields.flag(""), "true or false"));
export const duration = kind(reference("duration"), converted(fields.duration(""), DURATION_FORMS));

export const count = (least: number, help: string): Keyword<number> => ({
  help,
  schema: reference("integer"),
  read: converted(fields.integer(""), `a whole number, ${least} or more`, (number) => number >= least),
});

export function readProse(at: Located): string | undefined {
  if (at.value === null || Array.isArray(at.value) || at.value instanceof Encrypted) return at.mustBe("text");
  return at.value instanceof Map
    ? at.mustBe("text", 'put quotes around text that holds ": "')
    : toText(at.value);
}

export function readText(at: Located): string | undefined {
  const text = readProse(at);
  return text !== undefined && checkTemplates(at) ? text : undefined;
}

/** Text that is never rendered. */
export const prose = kind(reference("text"), readProse);
export const text = kind(reference("text"), readText);
export const texts = kind(reference("texts"), (at) => at.oneOrMany().flatMap((item) => readText(item) ?? []));
export const conditions = kind(reference("texts"), readConditions);
export const anything = kind<Value>({}, (at) => (checkTemplates(at) ? at.value : undefined));

/** A keyword whose value is left unread, so that the caller can read it once its context is known. */
export const part = (schema: Schema, help: string): Keyword<Located> => ({ help, schema, read: (at) => at });

export function choice<const C extends string>(choices: C[], help: string, instead?: string): Keyword<C> {
  const expected = choices.length > 2 ? `one of ${choices.join(", ")}` : choices.join(" or ");
  return {
    help,
    schema: { enum: choices },
    read: (at) =>
      choices.find((one) => one === at.value) ??
      at.mustBe(expected, didYouMean(toText(at.value), choices) ?? instead),
  };
}

/** A choice among Ansible's own plugins, which may be named in full. */
export function plugin<const C extends string>(choices: C[], help: string, instead?: string): Keyword<C> {
  const { read } = choice(choices, help, instead);
  return {
    help,
    schema: { enum: [...choices, ...choices.map((name) => `ansible.builtin.${name}`)] },
    read: (at) =>
      read(
        typeof at.value === "string"
          ? at.withValue(at.value.replace(/^ansible\.(builtin|legacy)\./, ""))
          : at,
      ),
  };
}

export function schemaOf(keywords: Keywords, required: string[] = []): Schema {
  const properties = Object.entries(keywords).map(([key, { help, schema }]) => [
    key,
    // An editor shows no description that stands beside a reference.
    schema.$ref ? { description: help, allOf: [schema] } : { description: help, ...schema },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: required.length > 0 ? required : undefined,
    additionalProperties: false,
  };
}

export function group<K extends Keywords>(keywords: K, help: string): Keyword<Given<K>> {
  return { help, schema: schemaOf(keywords), read: (at) => readKeywords(at, keywords, at.key) };
}

const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** Notes that the playbook sets this variable. */
export function define(at: Located, name: string): string | undefined {
  at.session.usage.defined.add(name);
  if (IDENTIFIER.test(name)) return name;
  const hint = "use letters, digits and underscores, and start with no digit";
  return at.refuseKey(`"${name}" cannot be the name of a variable`, hint);
}

export const variableName = kind({ type: "string", pattern: IDENTIFIER.source }, (at) =>
  typeof at.value === "string" ? define(at, at.value) : at.mustBe("the name of a variable"),
);

/** A mapping, or a list of mappings as in older playbooks. */
export const variables = kind<Dict>({ type: ["object", "array", "null"] }, (at) => {
  const mappings = at.oneOrMany().filter((one) => one.value instanceof Map || one.mustBe("a mapping"));
  const entries = mappings.flatMap((mapping) => mapping.children());
  for (const entry of entries) {
    define(entry, entry.key);
    checkTemplates(entry);
  }
  const seal = at.session.encrypted.get(at.file)?.seal;
  return new Map(entries.map(({ key, value }) => [key, seal ? seal(value) : value]));
});

/** A value that `fits`, or a template that should give one. */
export function readShaped(
  at: Located,
  expected: string,
  fits: (value: Value) => boolean,
): Value | undefined {
  if (fits(at.value) || (typeof at.value === "string" && holdsTemplate(at.value)))
    return anything("").read(at);
  const isName = typeof at.value === "string" && /^[A-Za-z_][\w.]*$/.test(at.value);
  return at.mustBe(expected, isName ? `for a variable, write "{{ ${at.value} }}"` : undefined);
}

import { type Dict, Float, type Key, type Value } from "../../base/values/value.ts";
import { isTrue, parseJson, TemplateError, toText } from "../../template/index.ts";
import { flag } from "../fields.ts";

// Checks values against an argument spec. It converts them only to check them, as Ansible's roles do.

const NUMBER = /^\s*[-+]?(\d[\d_]*\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i;
const SIZE = /^\s*\d*\.?\d+\s*([kmgtpezy]?b?|[a-z]*(byte|bit)s?)\s*$/i;

const isNumber = (value: Value) =>
  typeof value === "number" || typeof value === "bigint" || value instanceof Float;
const isScalar = (value: Value) => !(Array.isArray(value) || value instanceof Map);

function numberOf(value: Value): number | undefined {
  if (typeof value === "boolean") return Number(value);
  const isNumeric = isNumber(value) || (typeof value === "string" && NUMBER.test(value));
  return isNumeric ? Number(toText(value).replaceAll("_", "")) : undefined;
}

function dictOf(value: Value): Value | undefined {
  if (typeof value !== "string") return value instanceof Map ? value : undefined;
  if (value.startsWith("{")) {
    try {
      return parseJson(value.includes('"') ? value : value.replaceAll("'", '"'));
    } catch (error) {
      if (error instanceof TemplateError) return undefined;
      throw error;
    }
  }
  const pairs = (value.match(/(?:"[^"]*"|'[^']*'|[^,\s])+/g) ?? []).map((pair) =>
    /^([^=]*)=(.*)$/s.exec(pair),
  );
  if (pairs.length === 0 || pairs.includes(null)) return undefined;
  return new Map(pairs.map((pair) => [pair?.[1] ?? "", (pair?.[2] ?? "").replace(/["']/g, "")]));
}

const asText = (value: Value) => (value === null ? "" : toText(value));
const asJson = (value: Value) => (typeof value === "string" || !isScalar(value) ? value : undefined);
const asSize = (value: Value) => (isScalar(value) && SIZE.test(toText(value)) ? value : undefined);

/** Each gives undefined for a value that is not of its type. */
const TYPES: Record<string, (value: Value) => Value | undefined> = {
  str: asText,
  path: asText,
  raw: (value) => value,
  bool: (value) =>
    flag("").check(typeof value === "string" ? value.trim() : (numberOf(value) ?? value)).value,
  int: (value) => (Number.isInteger(numberOf(value)) ? numberOf(value) : undefined),
  float(value) {
    const number = numberOf(value);
    return number === undefined ? undefined : new Float(number);
  },
  list(value) {
    if (Array.isArray(value)) return value;
    return value === null || value instanceof Map ? undefined : toText(value).split(",");
  },
  dict: dictOf,
  json: asJson,
  jsonarg: asJson,
  bytes: asSize,
  bits: asSize,
};

const listOf = (value: Value | undefined): Value[] =>
  value === undefined || value === null ? [] : [value].flat();
const namesOf = (value: Value | undefined) => listOf(value).map(toText);

function isChoice(value: Value, choices: Value[]): boolean {
  if (
    choices.some(
      (choice) =>
        (typeof choice === "string") === (typeof value === "string") && toText(choice) === toText(value),
    )
  )
    return true;
  if (typeof value !== "string")
    return isScalar(value) && choices.some((one) => isNumber(one) && numberOf(one) === numberOf(value));
  // YAML reads an unquoted yes as true, which still stands for the one choice that means it.
  if (value !== "True" && value !== "False") return false;
  return choices.filter((choice) => TYPES.bool?.(choice) === (value === "True")).length === 1;
}

/** The rules that an option gives for the options inside it. */
function relationErrors(rules: Dict, given: Dict, values: Dict): string[] {
  const sets = (rule: string) => listOf(rules.get(rule)).map(namesOf);
  const present = (names: string[], among = values) => names.filter((name) => among.has(name));
  const lacking = (names: string[]) => names.filter((name) => !values.has(name));
  const requiredBy = rules.get("required_by");
  return [
    ...sets("mutually_exclusive")
      .filter((names) => present(names, given).length > 1)
      .map((names) => `parameters are mutually exclusive: ${names.join("|")}`),
    ...sets("required_together")
      .filter((names) => present(names).length > 0 && lacking(names).length > 0)
      .map((names) => `parameters are required together: ${names.join(", ")}`),
    ...sets("required_one_of")
      .filter((names) => present(names).length === 0)
      .map((names) => `one of the following is required: ${names.join(", ")}`),
    ...listOf(rules.get("required_if")).flatMap((rule) => {
      const [key = null, wanted = null, names, isAny = false] = listOf(rule);
      const [value, missing] = [values.get(toText(key)), lacking(namesOf(names))];
      const isMet = isTrue(isAny) ? present(namesOf(names)).length > 0 : missing.length === 0;
      if (isMet || value === undefined || toText(value) !== toText(wanted)) return [];
      return `${toText(key)} is ${toText(wanted)}, so it needs ${missing.join(isTrue(isAny) ? " or " : ", ")}`;
    }),
    ...[...(requiredBy instanceof Map ? requiredBy : [])].flatMap(([key, names]) => {
      const missing = namesOf(names).filter((name) => (values.get(name) ?? null) === null);
      return (values.get(key) ?? null) !== null && missing.length > 0
        ? `${key} needs ${missing.join(", ")}`
        : [];
    }),
  ];
}

function checkOption(name: string, option: Dict, given: Value, errors: string[]): Value {
  const convert = (value: Value, type: string, what: string) => {
    const converted = Object.hasOwn(TYPES, type) ? TYPES[type]?.(value) : undefined;
    if (converted === undefined)
      errors.push(
        Object.hasOwn(TYPES, type)
          ? `${what} must be of type ${type}`
          : `${what} has the unknown type ${type}`,
      );
    return converted;
  };
  let value = convert(given, toText(option.get("type") ?? "str"), name);
  if (value === undefined) return given;
  const [elements, choices, options] = ["elements", "choices", "options"].map(
    (key) => option.get(key) ?? undefined,
  );
  if (elements !== undefined && Array.isArray(value))
    value = value.map((item) => convert(item, toText(elements), `each item of ${name}`) ?? item);
  const items = Array.isArray(value) ? value : [value];
  const isSecret = isTrue(option.get("no_log") ?? false);
  for (const item of Array.isArray(choices) ? items.filter((one) => !isChoice(one, choices)) : [])
    errors.push(
      `value of ${name} must be one of: ${namesOf(choices).join(", ")}${isSecret ? "" : `, got: ${toText(item)}`}`,
    );
  if (options instanceof Map)
    for (const item of items.filter((one) => one instanceof Map))
      errors.push(...specErrors(options, item, option).map((error) => `${error}, in ${name}`));
  return value;
}

/** What is wrong with `provided`. `rules` is the option that `spec` stands in, if any. */
export function specErrors(spec: Dict, provided: Dict, rules: Dict = new Map()): string[] {
  const errors: string[] = [];
  const [given, values]: [Dict, Dict] = [new Map(), new Map()];
  const declared = new Set<Key>();
  for (const [key, written] of spec) {
    const [name, option]: [string, Dict] = [String(key), written instanceof Map ? written : new Map()];
    const spellings = [name, ...namesOf(option.get("aliases"))];
    for (const spelling of spellings) declared.add(spelling);
    const [isRequired, fallback] = [
      isTrue(option.get("required") ?? false),
      option.get("default") ?? undefined,
    ];
    if (isRequired && fallback !== undefined)
      errors.push(`${name} cannot both be required and have a default`);
    const own = spellings.map((spelling) => provided.get(spelling)).findLast((one) => one !== undefined);
    if (own !== undefined) given.set(name, own);
    let value = own === undefined ? fallback : own;
    if (isTrue(option.get("apply_defaults") ?? false)) value ??= new Map();
    if (value === undefined) {
      if (isRequired) errors.push(`missing required arguments: ${name}`);
    } else if (value === null && !isRequired && fallback === undefined) {
      values.set(name, null);
      if (Array.isArray(option.get("choices")) && !listOf(option.get("choices")).includes(null))
        errors.push(
          `value of ${name} must be one of: ${namesOf(option.get("choices")).join(", ")}, got: None`,
        );
    } else values.set(name, checkOption(name, option, value, errors));
  }
  const unknown = [...provided.keys()].filter((name) => !declared.has(name));
  if (unknown.length > 0)
    errors.push(
      `unsupported parameters: ${unknown.join(", ")}; the supported ones are ${[...declared].join(", ")}`,
    );
  return [...errors, ...relationErrors(rules, given, values)];
}

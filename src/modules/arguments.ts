import { didYouMean } from "../base/errors/suggest.ts";
import type { Dict, Value } from "../base/values/value.ts";
import type { ArgsOf, Fields, Traits } from "./fields.ts";
import type { Module } from "./module.ts";

interface ArgumentProblem {
  message: string;
  hint?: string;
  /** The argument at fault, as it was spelt. */
  key?: string;
  part?: "key" | "value";
}

/** The declared name of an argument that may be spelt by an alias. */
export function fieldName(module: Module, key: string): string | undefined {
  if (key === module.rest) return undefined;
  if (Object.hasOwn(module.fields, key)) return key;
  return Object.keys(module.fields).find((name) => module.fields[name]?.traits.aliases?.includes(key));
}

export function traitsOf(module: Module, key: string): Traits | undefined {
  const name = fieldName(module, key);
  return name === undefined ? undefined : module.fields[name]?.traits;
}

/** Checks and converts arguments. Values that are `pending` a render are only checked for their name. */
export function readArguments(
  module: Module,
  written: Dict,
  pending: (value: Value) => boolean = () => false,
): { args: ArgsOf<Fields>; problems: ArgumentProblem[] } {
  const problems: ArgumentProblem[] = [];
  const given = new Map<string, { key: string; value: Value }>();
  const rest: Dict = new Map();
  for (const [writtenKey, value] of written) {
    const key = String(writtenKey);
    const name = fieldName(module, key);
    if (name === undefined && module.rest) rest.set(key, value);
    else if (name === undefined) {
      const names = Object.keys(module.fields);
      const hint = didYouMean(key, names) ?? `its options are: ${names.join(", ") || "none"}`;
      problems.push({ message: `${module.name} has no option "${key}"`, hint, key, part: "key" });
    } else if (given.has(name)) {
      const message = `"${key}" and "${given.get(name)?.key}" are the same option`;
      problems.push({ message, hint: "keep one of them", key, part: "key" });
    } else if (value !== null || module.fields[name]?.traits.type === "any") given.set(name, { key, value });
  }
  if (module.rest) given.set(module.rest, { key: module.rest, value: rest });
  const misspelt = problems.length > 0;

  const args: ArgsOf<Fields> = {};
  for (const [name, { check, traits }] of Object.entries(module.fields)) {
    const { key, value } = given.get(name) ?? {};
    if (value === undefined && traits.required) {
      if (!misspelt) problems.push({ message: `${module.name} needs "${name}"`, hint: traits.help });
    } else if (value === undefined || !pending(value)) {
      const { value: converted, problem } = check(value);
      if (problem) problems.push({ message: `${module.name}'s "${key}" ${problem}`, key, part: "value" });
      else args[name] = converted;
    }
  }
  const clash = misspelt ? undefined : module.check?.(new Set(given.keys()));
  if (clash) problems.push({ message: `${module.name}: ${clash}` });
  return { args, problems };
}

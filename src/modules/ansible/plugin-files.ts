import { readdirSync, readFileSync } from "node:fs";
import { codeOf, messageOf, Refusal } from "../../base/errors/problem.ts";
import type { Value } from "../../base/values/value.ts";
import { parseYaml } from "../../yaml/yaml.ts";

// Ansible's files are only read here, and never run.

/** The paths that are there and could not be read, each with the cause. */
const unreadable = new Map<string, string>();

/** Ansible passes over what it cannot read, so the search goes on too. */
function readOr<T>(nothing: T, path: string, read: () => T): T {
  unreadable.delete(path);
  try {
    return read();
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")) unreadable.set(path, messageOf(error));
    return nothing;
  }
}

/** For a plugin that was not found: says where the search could not look, if anywhere. */
export function whyMaybeMissed(): string | undefined {
  const [cause] = unreadable.values();
  return cause && `Ansible may have it, but not all of its plugins could be read: ${cause}`;
}

export const namesIn = (folder: string): string[] =>
  readOr([], folder, () => readdirSync(folder)).filter((name) => !/^(\.|__)/.test(name));

export const textOf = (file: string): string => readOr("", file, () => readFileSync(file, "utf8"));

/** Null if the text is not YAML. */
export function yamlIn(text: string): Value {
  try {
    return parseYaml(text, "").value;
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

export function valueAt(value: Value | undefined, ...keys: string[]): Value | undefined {
  return keys.reduce((inner, key) => (inner instanceof Map ? inner.get(key) : undefined), value);
}

/** The folder and those below it, as Ansible searches a `library`. */
export function withSubfolders(folder: string, depth = 2): string[] {
  const inner = depth === 0 ? [] : namesIn(folder).filter((name) => !name.includes("."));
  return [folder, ...inner.flatMap((name) => withSubfolders(`${folder}/${name}`, depth - 1))].filter(
    (one) => namesIn(one).length > 0,
  );
}

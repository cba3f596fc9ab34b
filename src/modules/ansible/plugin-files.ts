import { readdirSync, readFileSync } from "node:fs";
import { Refusal } from "../../base/errors/problem.ts";
import type { Value } from "../../base/values/value.ts";
import { parseYaml } from "../../yaml/yaml.ts";

// Ansible's files are only read here, and never run.

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !/^(\.|__)/.test(name));
  } catch {
    return [];
  }
}

/** Empty if it cannot be read. */
export function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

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

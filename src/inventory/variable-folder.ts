import { extname, join } from "node:path";
import { type Place, Refusal } from "../base/errors/problem.ts";
import type { Value } from "../base/values/value.ts";
import { parseOpened, sealVariables } from "../base/vault/contents.ts";
import { overlay } from "./builder.ts";
import { entriesOf, openFile, parseDocument, statOf } from "./files.ts";
import { NO_VARIABLES, type Variables } from "./inventory.ts";

const EXTENSIONS = ["", ".yml", ".yaml", ".json"];

/** The group_vars and host_vars in one folder. A file is read only when its group or host is asked for. */
export interface VariableFolder {
  group(name: string): Variables | undefined;
  host(name: string): Variables | undefined;
}

export function asVariables(value: Value | undefined, place: () => Place): Variables {
  if (value === null || value === undefined) return NO_VARIABLES;
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [String(key), item]));
  throw new Refusal({
    message: "variables must be a mapping of names to values",
    place: place(),
    hint: 'write each as "name: value"',
  });
}

function readVariables(path: string): Variables {
  if (!statOf(path)?.isDirectory()) {
    const opened = openFile(path);
    const { value } = parseOpened(opened, path, (text) => parseDocument(text, path));
    return sealVariables(
      asVariables(value, () => ({ file: path })),
      opened,
    );
  }
  const names = entriesOf(path).filter((name) => EXTENSIONS.includes(extname(name)));
  return overlay(...names.map((name) => readVariables(join(path, name))));
}

function readerOf(folder: string): (name: string) => Variables | undefined {
  const present = new Set(statOf(folder)?.isDirectory() ? entriesOf(folder) : []);
  if (present.size === 0) return () => undefined;
  return (name) => {
    const extension = EXTENSIONS.find((candidate) => present.has(name + candidate));
    return extension === undefined ? undefined : readVariables(join(folder, name + extension));
  };
}

/** The groups or hosts that the folder may have variables for. */
export function namesWithVariables(folder: string, kind: "group" | "host"): string[] {
  const path = join(folder, `${kind}_vars`);
  const entries = statOf(path)?.isDirectory() ? entriesOf(path) : [];
  return [...new Set(entries.map((entry) => entry.replace(/\.(ya?ml|json)$/, "")))];
}

export function openVariableFolder(folder: string): VariableFolder {
  return { group: readerOf(join(folder, "group_vars")), host: readerOf(join(folder, "host_vars")) };
}

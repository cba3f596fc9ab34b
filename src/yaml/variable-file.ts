import { formatPlace, Refusal } from "../base/errors/problem.ts";
import { TaskFailure } from "../base/errors/task-failure.ts";
import { decodeText } from "../base/text/file.ts";
import type { Dict, Value } from "../base/values/value.ts";
import { openText, parseOpened, sealVariables } from "../base/vault/contents.ts";
import { Locked } from "../base/vault/keyring.ts";
import { parseYaml } from "./yaml.ts";

function parse(bytes: Buffer, path: string): Value {
  try {
    const opened = openText(decodeText(bytes, path), path);
    const { value } = parseOpened(opened, path, (text) => parseYaml(text, path));
    return value instanceof Map ? sealVariables(value, opened) : value;
  } catch (error) {
    if (!(error instanceof Refusal) || error instanceof Locked) throw error;
    throw new TaskFailure(`${formatPlace(error.problems[0]?.place ?? { file: path })}: ${error.message}`);
  }
}

/** The variables of a file that is read during a run, which Vault may have encrypted. */
export function variablesIn(bytes: Buffer, path: string): Dict {
  const found = parse(bytes, path) ?? new Map();
  if (found instanceof Map) return found;
  throw new TaskFailure(`${path} must hold a mapping of names to values`);
}

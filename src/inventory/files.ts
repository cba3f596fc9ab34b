import { readdirSync, type Stats, statSync } from "node:fs";
import { codeOf, messageOf, type Place, type Problem, Refusal } from "../base/errors/problem.ts";
import { LIMITS } from "../base/limits.ts";
import { readTextFile } from "../base/text/file.ts";
import { openTextOrPassOver } from "../base/vault/contents.ts";
import { parseYaml, type YamlDocument } from "../yaml/yaml.ts";

function unreadable(path: string, error: unknown): Refusal {
  return new Refusal({ message: `cannot be read: ${messageOf(error).split(",")[0]}`, place: { file: path } });
}

/** Undefined where there is no such path. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(codeOf(error) ?? "")) return undefined;
    throw unreadable(path, error);
  }
}

/** A folder's entries in order, without hidden files and editors' backups. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !/^[.#]|~$/.test(name))
      .sort();
  } catch (error) {
    throw unreadable(folder, error);
  }
}

export const openFile = (file: string) => openTextOrPassOver(readTextFile(file, LIMITS.inventoryBytes), file);

export const readText = (file: string) => openFile(file).text;

/** Any line of an inventory may hold a password, so errors give its number and never its text. */
const withoutExcerpt = ({ file, line, column }: Place): Place => ({ file, line, column });

/** A syntax error may quote the text that it stumbled on, such as an unquoted password `!abc` or `*abc`. */
function withoutSecrets({ place, ...problem }: Problem): Problem {
  if (!place) return problem;
  const { excerpt = "", column = 1 } = place;
  const inSecret = /(pass|pw|secret|token)\w*["']?\s*:/i.test(excerpt.slice(0, column - 1));
  const vague = { message: "this value is not valid YAML", hint: "put it in single quotes" };
  return { ...(inSecret ? vague : problem), place: withoutExcerpt(place) };
}

export function parseDocument(text: string, file: string): YamlDocument {
  try {
    const document = parseYaml(text, file);
    return { value: document.value, placeOf: (...path) => withoutExcerpt(document.placeOf(...path)) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.problems.map(withoutSecrets));
  }
}

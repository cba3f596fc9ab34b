import { Refusal } from "../base/errors/problem.ts";
import { readTextFile } from "../base/text/file.ts";
import { pathFrom } from "../playbook/paths.ts";

const LARGEST_BYTES = 65_536;

/** The one line of a file that holds a secret. No error quotes it. */
export function readSecretLine(file: string, flag: string): string {
  const line = readTextFile(pathFrom(process.cwd(), file), LARGEST_BYTES).trim();
  if (/^[\x21-\x7e]+$/.test(line)) return line;
  throw new Refusal({
    message: `the file of ${flag} must hold one line of ASCII, with no spaces`,
    place: { file },
  });
}

/** The value of a flag that takes a URL, or `@FILE` with one in it. No error quotes it. */
export function urlOf(given: string, flag: string): URL {
  const text = given.startsWith("@") ? readSecretLine(given.slice(1), flag) : given;
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new Refusal({
    message: `${flag} needs a URL that starts with http:// or https://`,
    hint: `to read it from a file, write ${flag} @FILE`,
  });
}

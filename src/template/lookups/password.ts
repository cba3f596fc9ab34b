import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../base/errors/problem.ts";
import { fail } from "../error.ts";
import type { Named } from "../library/builtin.ts";
import { passwordHash, randomSalt } from "../library/hashes.ts";
import { diceOf, pick } from "../python/dice.ts";
import { asString, members } from "../python/kinds.ts";
import { strip } from "../python/text.ts";
import type { Scope } from "../scope.ts";
import { candidatesFor, readFirst } from "./files.ts";
import { integerOption, textOption, withInlineOptions } from "./lookup.ts";

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const DIGITS = "0123456789";
const LONGEST = 4096;

const SETS = new Map(
  Object.entries({
    ascii_letters: LOWER + LOWER.toUpperCase(),
    ascii_lowercase: LOWER,
    ascii_uppercase: LOWER.toUpperCase(),
    digits: DIGITS,
    hexdigits: `${DIGITS}abcdefABCDEF`,
    octdigits: DIGITS.slice(0, 8),
    punctuation: "!#$%&()*+,-./:;<=>?@[\\]^_`{|}~",
  }),
);

function makePassword(named: Named): string {
  const given = named.get("chars") ?? ["ascii_letters", "digits", ".,:-_"];
  const names =
    typeof given === "string"
      ? [given.includes(",,") ? "," : "", ...given.split(",")]
      : members(given).map(asString);
  if (names.includes("printable") || names.includes("whitespace"))
    fail("a password with line breaks is not supported");
  const letters = [
    ...names
      .map((name) => SETS.get(name) ?? name)
      .join("")
      .replace(/["']/g, ""),
  ];
  const length = integerOption(named, "length", 20);
  if (letters.length === 0 || length < 1 || length > LONGEST)
    fail(`a password has 1 to ${LONGEST} characters, from some set`);
  const seed = named.get("seed") ?? null;
  const dice = diceOf(seed === null ? null : textOption(named, "seed", ""), "password");
  return Array.from({ length }, () => pick(letters, dice)).join("");
}

/** Reads the file, or makes it with a new password. */
function contentOf(name: string, named: Named, scope: Scope, scheme: string): string {
  const fresh = () => makePassword(named) + (scheme && ` salt=${randomSalt(scheme)}`);
  if (name === "/dev/null") return fresh();
  const path = candidatesFor(name, undefined, scope).at(-1) ?? name;
  const read = () => readFirst([path], scope, { optional: true, secret: true })?.text;
  const stored = read();
  if (stored !== undefined) return strip(stored, null, "end");
  scope.beforeWriting?.(path);
  const content = fresh();
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, `${content}\n`, { mode: 0o600, flag: "wx", flush: true });
  } catch (error) {
    fail(`the password lookup cannot write ${path}: ${messageOf(error)}`);
  }
  // The run's copy notes that the file is there now.
  read();
  return content;
}

export const password = withInlineOptions("length chars seed encrypt", (name, named, scope) => {
  const scheme = textOption(named, "encrypt", "");
  const content = contentOf(name, named, scope, scheme);
  const [, secret = content, salt] = /^(.*) salt=(\S*)(?: ident=\S*)?$/s.exec(content) ?? [];
  if (scheme && !salt) fail(`${name} holds no salt, and is not rewritten`, "use the filter password_hash");
  const value = scheme && salt ? passwordHash(secret, scheme, salt) : secret;
  for (const text of new Set([secret, value])) if (text !== "") scope.hide?.(text);
  return [value];
});

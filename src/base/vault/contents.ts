import { type Problem, Refusal } from "../errors/problem.ts";
import { decodeText } from "../text/file.ts";
import { Encrypted } from "../values/encrypted.ts";
import { packValue, unpackValue } from "../values/packed.ts";
import type { Value } from "../values/value.ts";
import { isEncrypted } from "./format.ts";
import { keyring, Locked, type Opened } from "./keyring.ts";

const plainValues = new WeakMap<Encrypted, Value>();
const inlineTexts = new Set<string>();

/** An inline value that no password opens. A filter that has its own password may still take it. */
export class LockedValue extends Locked {
  constructor(
    readonly value: Encrypted,
    problems: Problem[],
  ) {
    super(problems);
  }
}

function plainOf(value: Encrypted): string {
  try {
    return keyring().open(value.ciphertext(), "a value", value.place).plain.toString();
  } catch (error) {
    throw error instanceof Locked ? new LockedValue(value, error.problems) : error;
  }
}

/** Throws `Locked` if there is no password for it. */
export function decryptValue(value: Encrypted): Value {
  const known = plainValues.get(value);
  if (known !== undefined) return known;
  const text = plainOf(value);
  if (value.form === "packed") return unpackValue(JSON.parse(text));
  inlineTexts.add(text);
  return text;
}

export function isLocked(value: Encrypted): boolean {
  try {
    decryptValue(value);
    return false;
  } catch (error) {
    if (error instanceof Locked) return true;
    throw error;
  }
}

/** A text does not carry where it came from, so this holds for any that equals a `!vault` value which was read. */
export const wasInline = (value: Value) => typeof value === "string" && inlineTexts.has(value);

/** Undefined if the file is not encrypted. */
export function decryptBytes(bytes: Buffer, file: string): Buffer | undefined {
  return isEncrypted(bytes) ? keyring().open(bytes.toString(), file).plain : undefined;
}

/** A file of YAML or an inventory, decrypted if it has to be. */
export interface OpenedText {
  text: string;
  wasEncrypted: boolean;
  /** For each of its variables' values: gives one that stays as secret as the file was. */
  seal(value: Value): Value;
}

function sealed(value: Value, { encrypt }: Opened): Value {
  if (value instanceof Encrypted) return value;
  let ciphertext: string | undefined;
  const encrypted = new Encrypted("packed", () => {
    ciphertext ??= encrypt(Buffer.from(JSON.stringify(packValue(value))));
    return ciphertext;
  });
  plainValues.set(encrypted, value);
  return encrypted;
}

export function openText(text: string, file: string): OpenedText {
  if (!isEncrypted(text)) return { text, wasEncrypted: false, seal: (value) => value };
  const opened = keyring().open(text, file);
  return { text: decodeText(opened.plain, file), wasEncrypted: true, seal: (value) => sealed(value, opened) };
}

/** The same, but for `lint` a file that stays locked is noted, and counts as empty. */
export function openTextOrPassOver(text: string, file: string): OpenedText {
  try {
    return openText(text, file);
  } catch (error) {
    if (!(error instanceof Locked && keyring().onlyChecks)) throw error;
    keyring().passedOver.push(...error.problems.map(notChecked));
    return openText("", file);
  }
}

export const notChecked = (problem: Problem): Problem => ({
  ...problem,
  message: `not checked: ${problem.message}`,
  warning: true,
});

export function sealVariables<Name>(
  variables: ReadonlyMap<Name, Value>,
  { seal }: OpenedText,
): Map<Name, Value> {
  return new Map([...variables].map(([name, value]) => [name, seal(value)]));
}

/** An error in a decrypted text may quote it, so only its line is told. */
export function parseOpened<T>(
  { text, wasEncrypted }: OpenedText,
  file: string,
  parse: (text: string) => T,
): T {
  try {
    return parse(text);
  } catch (error) {
    if (!(wasEncrypted && error instanceof Refusal)) throw error;
    throw new Refusal({
      message: "what this file holds is not valid, once decrypted",
      place: { file, line: error.problems[0]?.place?.line },
      hint: "see that line with ansible-vault edit; it is not quoted here, as it may hold a secret",
    });
  }
}

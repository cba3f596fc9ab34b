import type { Place } from "../errors/problem.ts";
import { Unreadable, type Value } from "./value.ts";

/** A value under Ansible Vault. It is decrypted as a variable or an argument is rendered, and stored as ciphertext. */
export class Encrypted extends Unreadable {
  constructor(
    /** `text` is from `!vault`. `packed` is a variable of an encrypted file, which may be of any kind. */
    readonly form: "text" | "packed",
    readonly ciphertext: () => string,
    readonly place?: Place,
  ) {
    super(
      "cut",
      "a value is encrypted with Ansible Vault: read it by its variable's name, and give its password with --vault-password-file, --vault-id or --ask-vault-pass",
    );
  }
}

/** For showing a value as it is written, or telling it from another. */
export function replaceEncrypted(value: Value, textOf = (_: Encrypted) => "‹encrypted›"): Value {
  if (value instanceof Encrypted) return textOf(value);
  if (Array.isArray(value)) return value.map((item) => replaceEncrypted(item, textOf));
  if (!(value instanceof Map)) return value;
  return new Map([...value].map(([key, item]) => [key, replaceEncrypted(item, textOf)]));
}

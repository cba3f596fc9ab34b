import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { identitiesOfFlags } from "../../src/base/vault/identities.ts";
import { Keyring, useKeyring } from "../../src/base/vault/keyring.ts";

/** A file that make-files.sh had the real ansible-vault make. */
export const pathOf = (name: string) => join(import.meta.dirname, "files", name);
export const fixture = (name: string) => readFileSync(pathOf(name), "utf8");

/** As a new process would begin, with these password files. */
export function give(...names: string[]): Keyring {
  const keyring = new Keyring(identitiesOfFlags({ vaultPasswordFile: names.map(pathOf) }));
  useKeyring(keyring);
  onTestFinished(() => useKeyring(new Keyring()));
  return keyring;
}

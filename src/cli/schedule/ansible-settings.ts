import { Refusal } from "../../base/errors/problem.ts";
import { identitiesOfFlags, type VaultFlags } from "../../base/vault/identities.ts";
import { keyring } from "../../base/vault/keyring.ts";
import { copiesOf } from "../../runs/history/copies/write.ts";
import type { Prepared } from "../../runs/prepare.ts";

// A schedule starts in `/` with none of the operator's variables, and must act as `apply` would here.

const PASSWORDS = /^ANSIBLE_(BECOME|SUDO)_PASS$/;
const PLUGINS = /^ANSIBLE_(LIBRARY|MODULE_UTILS|COLLECTIONS_PATHS?|(ACTION|FILTER|TEST|LOOKUP)_PLUGINS)$/;
const PATHS = /_(FILE|PATHS?|HOME|LIBRARY|UTILS|PLUGINS)$/;
/** The schedule's flags say the same. */
const AS_FLAGS = /^ANSIBLE_(INVENTORY|VAULT_PASSWORD_FILE|VAULT_IDENTITY_LIST|ASK_VAULT_PASS)$/;

/** The variables that lead to the same settings from any folder. */
export function configEnvironment({ configured }: Prepared): Record<string, string> {
  if (!configured) return {};
  const { source } = configured;
  const ofPlugins = Object.keys(process.env).filter((name) => PLUGINS.test(name));
  const names = [...new Set([...source.variablesRead, ...ofPlugins])].filter((name) => !AS_FLAGS.test(name));
  const password = names.find((name) => PASSWORDS.test(name));
  if (password) {
    throw new Refusal({
      message: `$${password} is a secret, and every user can read a schedule's variables`,
      hint: "put it in a file that only you can read, and name that in ANSIBLE_BECOME_PASSWORD_FILE",
    });
  }
  const textOf = (name: string) =>
    (PATHS.test(name) ? source.paths(name)?.join(":") : process.env[name]) ?? "";
  return Object.fromEntries([
    ...(source.file === undefined ? [] : [["ANSIBLE_CONFIG", source.file]]),
    ...names.map((name) => [name, textOf(name)]),
  ]);
}

/** Each as `LABEL@FILE`, with `permanent` applied to the file. */
export function vaultIds(flags: VaultFlags, permanent: (path: string) => string): string[] {
  const typed = identitiesOfFlags(flags);
  if (typed.some(({ path }) => path === undefined)) {
    throw new Refusal({
      message: "a schedule has nobody to ask for a Vault password",
      hint: "put it in a file that only you can read, and name that with --vault-password-file",
    });
  }
  const all = [...typed, ...keyring().filesRead];
  return [...new Set(all.map(({ label = "", path = "" }) => `${label}@${permanent(path)}`))];
}

/** Whether the playbook, its files or its variables hold ciphertext that the schedule has no password for. */
export function lacksVaultPassword({ site, playbook, sources }: Prepared): boolean {
  if (keyring().hasPasswords) return false;
  const marks = ["$ANSIBLE_VAULT;", Buffer.from("$ANSIBLE_VAULT;").toString("base64")];
  const copies = JSON.stringify(copiesOf(site, playbook, sources));
  return marks.some((mark) => copies.includes(mark));
}

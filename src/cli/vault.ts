import { Refusal } from "../base/errors/problem.ts";
import { identitiesOfFlags, type VaultFlags } from "../base/vault/identities.ts";
import { Keyring, useKeyring } from "../base/vault/keyring.ts";

async function loadAtTerminal(passwords: Keyring): Promise<void> {
  const { openScreen } = await import("../views/terminal/screen.ts");
  const { credentials, close } = await openScreen({ json: true });
  try {
    if (!credentials) {
      const hint = "put it in a file that only you can read, and name that with --vault-password-file";
      throw new Refusal({ message: "there is no terminal to ask for the Vault password at", hint });
    }
    await passwords.load((prompt) => credentials.secret(prompt));
  } finally {
    await close();
  }
}

/** Gives the command the passwords that its flags name. With `onlyChecks`, no script is run for one. */
export async function openVault(flags: VaultFlags, onlyChecks: boolean): Promise<void> {
  const identities = identitiesOfFlags(flags);
  const asks = identities.some(({ path }) => path === undefined);
  const passwords = new Keyring(identities);
  passwords.onlyChecks = onlyChecks;
  useKeyring(passwords);
  await (asks ? loadAtTerminal(passwords) : passwords.load());
}

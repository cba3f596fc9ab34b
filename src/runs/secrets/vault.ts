import { AnsibleConfig } from "../../base/ansible-config.ts";
import { Refusal } from "../../base/errors/problem.ts";
import { HOW_TO_GIVE, keyring, Locked } from "../../base/vault/keyring.ts";
import type { RunStore } from "../../journal/history/store.ts";
import type { Operator } from "../../journal/operator.ts";
import { optionsSchema, parseCopy } from "../history/copies/read.ts";

// A run stores ciphertext and no password, so whoever goes on with it gives the passwords again.

/** The run's ansible.cfg as it is now, for the passwords that it names. Undefined if it cannot be read. */
export function configOfRun({
  config,
}: {
  config?: { file?: string; folder?: string };
}): AnsibleConfig | undefined {
  try {
    return config && new AnsibleConfig(config.file, process.env, config.folder);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

function opens(proof: string): boolean {
  try {
    return Boolean(keyring().open(proof, "it"));
  } catch (error) {
    if (error instanceof Locked) return false;
    throw error;
  }
}

/** Refuses to go on without each password that the run has used. On a terminal it asks for one that is missing. */
export async function needVaultPasswords(
  store: RunStore,
  run: string,
  ask?: Operator["line"],
): Promise<void> {
  const { options, vault = [] } = parseCopy(store, run, "options", optionsSchema);
  const config = configOfRun(options);
  if (config) keyring().configure(config);
  for (const proof of vault) {
    if (opens(proof)) continue;
    const label = /^.*;AES256;(.+)/.exec(proof)?.[1];
    const wasWrong = keyring().hasPasswords;
    if (ask) {
      await keyring().askFor(label, (prompt) => ask(prompt, false));
      if (opens(proof)) continue;
    }
    const which = `a Vault password${label === undefined ? "" : ` for the id "${label}"`}`;
    const lack = wasWrong || ask ? "none that was given is that one" : "it is needed again";
    const message = `run ${run} used ${which}, and ${lack}`;
    throw new Refusal([{ message, hint: `nothing was done; ${HOW_TO_GIVE}` }, ...keyring().failures]);
  }
}

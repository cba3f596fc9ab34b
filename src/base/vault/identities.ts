import { type AnsibleConfig, expandPath, isOn, listOf } from "../ansible-config.ts";
import type { Place } from "../errors/problem.ts";

/** Where one password comes from, as `--vault-id LABEL@SOURCE` says it. */
export interface Identity {
  label?: string;
  /** A file or a script. Without one, the operator is asked. */
  path?: string;
  /** The line of ansible.cfg that names it. */
  place?: Place;
}

export interface VaultFlags {
  vaultId?: string[];
  vaultPasswordFile?: string[];
  /** Ansible's other name for it. */
  vaultPassFile?: string[];
  askVaultPass?: boolean;
}

function identityOf(id: string, folder: string): Identity {
  const [, label, source = id] = /^([^@]*)@(.*)$/s.exec(id) ?? [];
  const path = /^prompt(_ask_vault_pass)?$/.test(source) ? undefined : expandPath(source, folder);
  return { label: label || undefined, path };
}

export function identitiesOfFlags({
  vaultId = [],
  vaultPasswordFile = [],
  vaultPassFile = [],
  askVaultPass,
}: VaultFlags): Identity[] {
  const ids = [
    ...vaultId,
    ...[...vaultPasswordFile, ...vaultPassFile, ...(askVaultPass ? ["prompt"] : [])].map((one) => `@${one}`),
  ];
  return ids.map((id) => identityOf(id, process.cwd()));
}

export interface VaultSettings {
  identities: Identity[];
  /** The label of a password, or of a ciphertext, that has none. */
  defaultLabel: string;
  /** Whether only the passwords with a ciphertext's own label are tried. */
  matchesLabels: boolean;
}

export function vaultSettings(config: AnsibleConfig): VaultSettings {
  const list = config.setting("ANSIBLE_VAULT_IDENTITY_LIST defaults.vault_identity_list");
  const file = config.setting("ANSIBLE_VAULT_PASSWORD_FILE defaults.vault_password_file");
  const asks = config.setting("ANSIBLE_ASK_VAULT_PASS defaults.ask_vault_pass");
  return {
    identities: [
      // Ansible takes the list's paths from the working folder, and the file's from ansible.cfg's.
      ...listOf(list).map((id) => ({ ...identityOf(id, config.workingFolder), place: list?.place })),
      ...(file?.text ? [{ path: expandPath(file.text, file.folder), place: file.place }] : []),
      ...(isOn(asks) ? [{ place: asks?.place }] : []),
    ],
    defaultLabel: config.setting("ANSIBLE_VAULT_IDENTITY defaults.vault_identity")?.text ?? "default",
    matchesLabels: isOn(config.setting("ANSIBLE_VAULT_ID_MATCH defaults.vault_id_match")),
  };
}

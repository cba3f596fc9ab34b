import * as z from "zod";

const text = z.string().optional();
const flag = z.boolean().optional();
const count = z.number().optional();

/** What a run keeps of ansible.cfg and the `ANSIBLE_*` variables, beside what has become its flags. It has no password. */
export const runConfigSchema = z.object({
  file: text,
  /** The working folder, from which Ansible takes some of the file's paths. */
  folder: text,
  /** The names of the variables that set something. */
  variables: z.array(z.string()),
  rolesPath: z.array(z.string()).optional(),
  collectionsPath: z.array(z.string()).optional(),
  /** Unset is not the same as false, which makes even an included role's variables public. */
  privateRoleVars: flag,
  connection: text,
  /** Also among the flags, which stay with the first machine. */
  user: text,
  port: count,
  becomeUser: text,
  sshArgs: text,
  sshCommonArgs: text,
  sshExtraArgs: text,
  pkcs11Provider: text,
  checksHostKeys: flag,
  forks: count,
  connectSeconds: count,
  /** Whether a group that the inventory lacks is an error, and does not count as empty. */
  needsEveryGroup: flag,
  factsAsVariables: flag,
  ansibleManaged: text,
  /** Defaults for the `hashi_vault` lookup. */
  hashiVault: z.record(z.string(), text).optional(),
  /** Defaults for the keywords of every play. */
  play: z.object({
    any_errors_fatal: flag,
    force_handlers: flag,
    gather_facts: flag,
    no_log: flag,
    timeout: count,
  }),
});

export type RunConfig = z.output<typeof runConfigSchema>;

/** Where its settings came from. Empty if there were none. */
export function originOf({ file, variables }: RunConfig): string {
  return [...(file === undefined ? [] : [file]), ...variables.map((name) => `$${name}`)].join(", ");
}

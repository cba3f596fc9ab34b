import { existsSync } from "node:fs";
import { AnsibleConfig, findAnsibleConfig } from "../../base/ansible-config.ts";
import type { Problem } from "../../base/errors/problem.ts";
import { openText } from "../../base/vault/contents.ts";
import { isEncrypted } from "../../base/vault/format.ts";
import { type AskPassword, keyring } from "../../base/vault/keyring.ts";
import { isBuiltIn } from "../paths.ts";
import type { Sources } from "../sources.ts";
import { type Configured, readConfig } from "./read.ts";
import { problemAt } from "./refused.ts";

/** Ansible's playbook is a list, and one with a header is a mapping. */
const PLAIN = /^(?:\s|#.*\n|%.*\n|---\s)*(?:-(?!--)|\[)/;

async function isPlain(file: string, sources: Sources, ask?: AskPassword): Promise<boolean> {
  if (isBuiltIn(file)) return false;
  const text = sources.text(file);
  if (isEncrypted(text)) {
    keyring().configure(new AnsibleConfig(findAnsibleConfig().file));
    await keyring().load(ask);
  }
  return PLAIN.test(openText(text, file).text);
}

/**
 * Has `sources` and the keyring follow ansible.cfg, if the playbook is a plain one of Ansible's. Any other
 * must work whatever file lies about, so none is read for it.
 */
export async function configureFor(
  file: string,
  sources: Sources,
  ask?: AskPassword,
): Promise<Configured | undefined> {
  if (!(await isPlain(file, sources, ask))) return undefined;
  const configured = readConfig();
  keyring().configure(configured.source);
  await keyring().load(ask);
  sources.config = { ...configured.config, variables: [...configured.source.variablesRead] };
  return configured;
}

/** The inventory's sources: `-i`, else ansible.cfg's unless `RUNBOOK_INVENTORY` is set. Ansible passes over one that is not there. */
export function inventorySources(
  given: string[] = [],
  configured?: Configured,
): { paths: string[]; missing: Problem[] } {
  const setting = configured?.inventory;
  if (given.length > 0 || process.env.RUNBOOK_INVENTORY || !setting) return { paths: given, missing: [] };
  const missing = setting.paths.filter((path) => !existsSync(path));
  return {
    paths: setting.paths.filter((path) => !missing.includes(path)),
    missing: missing.map((path) =>
      problemAt(setting, `names ${path}, which is not there`, "correct it, or name another with -i"),
    ),
  };
}

import { Refusal } from "../../base/errors/problem.ts";
import { sh } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import { openText } from "../../base/vault/contents.ts";
import type { Run } from "../../engine/run.ts";
import { PASSWORD_VARIABLES } from "../../inventory/snapshot.ts";
import { temporaryFixes } from "../../journal/state.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import { variablesRead } from "../../playbook/variable-flow.ts";
import { leaves } from "../../playbook/walk.ts";
import { optionsSchema, parseCopy } from "../../runs/history/copies/read.ts";
import type { RunSite } from "../../runs/history/history.ts";
import { savedPlaybook } from "../../runs/saved-run.ts";
import { checkSecrets } from "../../runs/secrets/hashes.ts";
import { secretsToUndo } from "../../runs/secrets/inputs.ts";
import { gatherEach, type ReadShell } from "../../schedule/gather.ts";
import { parseYaml } from "../../yaml/yaml.ts";

/** One name for each of the passwords that Ansible has many names for. */
function usualName(name: string): string {
  if (!PASSWORD_VARIABLES.has(name)) return name;
  return /become|sudo/.test(name) ? "ansible_become_password" : "ansible_password";
}

/** The secret inputs, and the credentials from `-e`, that the checks and undos of the run's temporary fixes use. */
export function neededInputs({ id, state, site, setup }: Run, { fetched }: RunSite): string[] {
  const { withheld = [] } = parseCopy(setup.store, id, "options", optionsSchema);
  const secrets = [...(state.started?.secrets ?? []), ...withheld];
  if (secrets.length === 0) return [];
  const ids = temporaryFixes(state).map(({ play }) => play);
  const toUndo = secretsToUndo(state, ids);
  const checks = savedPlaybook(setup.store, id, site.extraVars, { elsewhere: fetched })
    .playbook.plays.filter((play) => ids.includes(play.id))
    .map((play) => variablesRead(play, [...leaves(play.temporary?.check ?? [])]));
  return secrets.filter((name) => toUndo.includes(name) || checks.some((read) => read.spells(name)));
}

export const needsVaultPassword = ({ id, setup }: Run) =>
  Boolean(parseCopy(setup.store, id, "options", optionsSchema).vault?.length);

/** The passwords that this machine needed for the run, and that the inventory does not have. */
export function neededPasswords({ site: { passwords, extraVars } }: Run): string[] {
  const names = [
    ...[...extraVars.keys()].map(String).filter((name) => PASSWORD_VARIABLES.has(name)),
    ...(passwords.login === undefined ? [] : ["ansible_password"]),
    ...(passwords.become === undefined ? [] : ["ansible_become_password"]),
  ];
  return [...new Set(names.map(usualName))];
}

async function variablesOf(shell: ReadShell, extraVars: string[]): Promise<Dict> {
  const texts = await gatherEach(shell, extraVars, (flag) =>
    flag.startsWith("@") ? sh`cat -- ${flag.slice(1)}` : sh`:`,
  );
  const all = extraVars.map((flag, index) =>
    flag.startsWith("@")
      ? parseYaml(openText(`${texts[index]}\n`, flag).text, flag).value
      : parseExtraVars([flag]),
  );
  return new Map(all.flatMap((values) => (values instanceof Map ? [...values] : [])));
}

/** Why these `-e` flags, with their files as `shell` finds them, do not give `expire` the `needed` secrets. */
export async function lackOfSecrets(
  { state }: Run,
  needed: string[],
  shell: ReadShell,
  extraVars: string[],
): Promise<string | undefined> {
  // A wrong secret stops `expire` even where it is not needed.
  if (needed.length === 0 && !state.started?.secrets.length) return undefined;
  // An error's own words are left out, since they may quote the file.
  let reason = "its --extra-vars cannot be read";
  try {
    const given = await variablesOf(shell, extraVars);
    const names = [...given.keys()].map((name) => usualName(String(name)));
    const missing = needed.find((name) => !names.includes(name));
    if (missing) return `it is not given the secret "${missing}"`;
    reason = "it is given another value of a secret than this run had";
    checkSecrets(state.started, given);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return reason;
    throw error;
  }
}

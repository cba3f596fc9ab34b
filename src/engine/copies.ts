import { packValue, unpackValue } from "../base/packed-value.ts";
import { Refusal } from "../base/problem.ts";
import { Secrets, secretsNamedIn } from "../base/secrets.ts";
import type { Dict, Json, Value } from "../base/value.ts";
import { PASSWORD_VARIABLES, packInventory, unpackInventory } from "../inventory/snapshot.ts";
import { type Copy, readCopy } from "../journal/folder.ts";
import type { Playbook } from "../playbook/model.ts";
import { Sources } from "../playbook/sources.ts";
import { toText } from "../template/index.ts";
import type { Passwords } from "./fleet.ts";
import { type RunOptions, Site } from "./site.ts";

/** `options.json`: how a run was started, without its secrets. */
interface Saved {
  options: RunOptions;
  /** Packed. */
  extraVars: Json;
  /** The names that the playbook declares as inputs. */
  inputs: string[];
  /** The names whose values were left out. */
  secrets: string[];
}

export function secretNames({ inputs }: Playbook): string[] {
  return [...(inputs ?? [])].filter(([, input]) => input.secret).map(([name]) => name);
}

export function secretsOf(names: string[], values: Dict): Secrets {
  const secrets = new Secrets();
  for (const name of names) {
    const value = values.get(name);
    if (value === undefined) continue;
    if (secretsNamedIn(toText(value)).length > 0) {
      const message = `"${name}" is given as the placeholder that hides it, and not as its value`;
      throw new Refusal({ message, hint: "give the value with -e @FILE, or leave it out to be asked" });
    }
    secrets.add(name, toText(value));
    if (Array.isArray(value)) for (const item of value) secrets.hide(toText(item));
  }
  return secrets;
}

/** `-e` and the inputs, without secret inputs and passwords. */
export function openVariables(site: Site, playbook: Playbook): Map<string, Value> {
  const secret = new Set([...secretNames(playbook), ...PASSWORD_VARIABLES]);
  return new Map(
    [...site.extraVars]
      .map(([name, value]) => [String(name), value] as const)
      .filter(([name]) => !secret.has(name)),
  );
}

export function playbookCopy(file: string, sources: Sources): Json {
  return { file, files: sources.snapshot() };
}

/** What a run's folder keeps, so that it can be taken up again whatever becomes of the files. */
export function copiesOf(site: Site, playbook: Playbook, sources: Sources): Record<Copy, Json> {
  const saved = {
    options: { ...site.options },
    extraVars: packValue(openVariables(site, playbook)),
    inputs: [...site.inputs],
    secrets: secretNames(playbook),
  } satisfies Saved;
  return {
    playbook: playbookCopy(playbook.file, sources),
    inventory: packInventory(site.inventory),
    options: saved,
  };
}

export function savedPlaybook(run: string): { file: string; sources: Sources } {
  const { file, files } = readCopy(run, "playbook") as { file: string; files: Record<string, string> };
  return { file, sources: new Sources(files) };
}

/** `given` may hold the secrets and passwords again, and nothing else: the rest of a run is fixed. */
export async function savedSite(run: string, given: Dict, passwords: Passwords): Promise<Site> {
  const saved = readCopy(run, "options") as unknown as Saved;
  const [other] = [...given.keys()]
    .map(String)
    .filter((name) => !saved.secrets.includes(name) && !PASSWORD_VARIABLES.has(name));
  if (other !== undefined) {
    throw new Refusal({
      message: `"${other}" is not a secret of run ${run}, and its other inputs cannot be changed`,
      hint: "to use other values, roll the run back and apply the playbook again",
    });
  }
  const extraVars = new Map([...(unpackValue(saved.extraVars) as Dict), ...given]);
  const inventory = await unpackInventory(readCopy(run, "inventory"));
  return new Site(inventory, saved.options, extraVars, new Set(saved.inputs), passwords);
}

import { Refusal } from "../base/errors/problem.ts";
import { Withheld } from "../base/values/credentials.ts";
import { Encrypted } from "../base/values/encrypted.ts";
import { type Dict, type Key, Unread } from "../base/values/value.ts";
import { keyring } from "../base/vault/keyring.ts";
import { ifKnown } from "../engine/host-error.ts";
import { Site, type SiteSetup } from "../engine/variables/site.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { PASSWORD_VARIABLES, snapshotSchema, unpackInventory } from "../inventory/snapshot.ts";
import type { RunReader } from "../journal/history/store.ts";
import { isAnswer, promptedName, withAnswers } from "../playbook/answers.ts";
import { configuredPasswords } from "../playbook/config/passwords.ts";
import { FileCopies } from "../playbook/file-copies.ts";
import { type LoadedPlaybook, loadPlaybook } from "../playbook/load/load.ts";
import { foldersHere, Sources } from "../playbook/sources.ts";
import {
  nameOfCopy,
  optionsSchema,
  parseCopy,
  playbookSchema,
  savedConfig,
  savedFiles,
  WORKS_WITHOUT,
} from "./history/copies/read.ts";
import { withSecrets } from "./secrets/playbook-files.ts";
import { configOfRun } from "./secrets/vault.ts";

// A run is taken up again from the copies beside its journal, whatever has become of the files.

export function savedPlaybook(
  store: RunReader,
  run: string,
  extraVars: Dict,
  /** `elsewhere`: another machine made the run, so its files come from its copy and not from this disk. */
  { elsewhere = false } = {},
): { playbook: LoadedPlaybook; sources: Sources } {
  const { file, files, ahead, folders = foldersHere() } = parseCopy(store, run, "playbook", playbookSchema);
  const sources = new Sources(
    withSecrets(elsewhere ? { ...ahead, ...files } : files, elsewhere),
    new FileCopies(savedFiles(store, run)),
    elsewhere ? folders : undefined,
  );
  sources.runsCommands = true;
  sources.config = savedConfig(store, run);
  try {
    const playbook = loadPlaybook(file, sources, extraVars);
    // The names were checked as the run began. Now only the inventory, or a withheld text, may mention one.
    for (const name of extraVars.keys()) playbook.usage.mentioned.add(String(name));
    return { playbook, sources };
  } catch (error) {
    if (error instanceof Unread && error.value instanceof Withheld)
      throw new Refusal({ message: error.value.detail, hint: "give it with -e @FILE" });
    if (!(error instanceof Refusal)) throw error;
    // Its problems name the original files, where the operator would not find them.
    const message = `${nameOfCopy(run, "playbook")} cannot be loaded`;
    throw new Refusal([{ message, hint: WORKS_WITHOUT }, ...error.problems]);
  }
}

/** For a command that asks for no inputs, as `expire`: what the saved site takes from its playbook. */
export function useSavedPlaybook(site: Site, { inputs }: LoadedPlaybook, sources: Sources): void {
  site.sources = sources;
  for (const [name, input] of inputs ?? [])
    if (!input.secret && !site.extraVars.has(name))
      site.extraVars.set(name, input.default ?? new Withheld(name));
}

export interface SiteNow extends Pick<SiteSetup, "passwords" | "purpose"> {
  /** For a run that another machine made: this machine's inventory, which has what the copy leaves out. */
  ownInventory?: Inventory;
}

/** `given` may hold the secrets and passwords again, and nothing else: the rest of a run is fixed. */
export async function savedSite(
  store: RunReader,
  run: string,
  written: Dict,
  { ownInventory, ...now }: SiteNow,
): Promise<Site> {
  const { options, inputs, extraVars, secrets, vault } = parseCopy(store, run, "options", optionsSchema);
  // A name that was only asked for stands for the answer, and becomes no variable of the whole run.
  const isOnlyAsked = (name: Key) =>
    !secrets.includes(`${name}`) && secrets.some((one) => isAnswer(one) && promptedName(one) === name);
  const given = new Map([...withAnswers(written, secrets)].filter(([name]) => !isOnlyAsked(name)));
  // The encrypted file that the run was given may be given again. Its values are the run's own copies.
  const isStored = (name: Key) =>
    given.get(name) instanceof Encrypted && extraVars.get(name) instanceof Encrypted;
  const other = [...given.keys()]
    .map(String)
    .find((name) => !secrets.includes(name) && !PASSWORD_VARIABLES.has(name) && !isStored(name));
  if (other !== undefined) {
    throw new Refusal({
      message: `"${other}" is not a secret of run ${run}, and its other inputs cannot be changed`,
      hint: "to use other values, roll the run back and apply the playbook again",
    });
  }
  const config = now.passwords && configOfRun(options);
  if (config) keyring().configure(config);
  // Without a purpose, only its logins are wanted, perhaps by another run.
  if (now.purpose) keyring().isResuming = vault !== undefined;
  const inventory = await unpackInventory(parseCopy(store, run, "inventory", snapshotSchema), ownInventory);
  const passwords = (config && ifKnown(() => configuredPasswords(config, now.passwords))) ?? now.passwords;
  const again = [...given].filter(([name]) => !isStored(name));
  return new Site({
    ...now,
    passwords,
    inventory,
    options,
    inputs,
    extraVars: new Map([...extraVars, ...again]),
  });
}

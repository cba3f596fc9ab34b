import { dirname } from "node:path";
import type { Dict } from "../base/values/value.ts";
import { checkPlaybook } from "../engine/play/playbook.ts";
import { Site } from "../engine/variables/site.ts";
import { type Inventory, LOCAL_NAMES } from "../inventory/inventory.ts";
import { loadInventory, NoInventory } from "../inventory/load.ts";
import { selectHosts } from "../inventory/pattern.ts";
import { findPlaybook } from "../playbook/catalogue.ts";
import { parseExtraVars, resolveInputs } from "../playbook/inputs.ts";
import { type LoadedPlaybook, loadPlaybook } from "../playbook/load/load.ts";
import type { OnFailure, Playbook } from "../playbook/model.ts";
import { isBuiltIn } from "../playbook/paths.ts";
import { Sources } from "../playbook/sources.ts";
import type { Runner } from "./runner.ts";
import { maskInputs, secretNames } from "./secrets/inputs.ts";
import { keyPath, type SiteFlags, spellSiteFlags } from "./site-flags.ts";

export interface PlaybookFlags extends SiteFlags {
  extraVars?: string[];
  tags?: string[];
  skipTags?: string[];
  force?: boolean;
  onFailure?: OnFailure;
}

export interface Prepared {
  playbook: LoadedPlaybook;
  sources: Sources;
  site: Site;
}

/** An Ansible playbook has no header, and must not reach hosts that Ansible would leave alone. */
export const hasHeader = ({ title, inputs, detect }: Playbook) =>
  title !== undefined || inputs !== undefined || detect.length > 0;

async function inventoryFor(playbook: Playbook, given: string[]): Promise<Inventory> {
  const { file, detect, plays } = playbook;
  try {
    return await loadInventory(given, {
      playbookFolder: isBuiltIn(file) ? undefined : dirname(file),
      installers: hasHeader(playbook),
    });
  } catch (error) {
    const local = [...detect, ...plays].every(({ hosts }) => LOCAL_NAMES.has(hosts));
    if (error instanceof NoInventory && local) return error.hostless;
    throw error;
  }
}

const tagsOf = (lists: string[] = []) =>
  lists.flatMap((list) => list.split(",").map((tag) => tag.trim())).filter(Boolean);

type Asking = Partial<Pick<Runner, "passwords" | "ask" | "dryRun">>;

/** Reads and checks all that the operator gave. No host is contacted. */
export async function prepare(name: string, flags: PlaybookFlags, runner: Asking): Promise<Prepared> {
  const given = parseExtraVars(flags.extraVars ?? []);
  const sources = new Sources();
  sources.runsCommands = true;
  const playbook = loadPlaybook(findPlaybook(name), sources, given);
  const inventory = await inventoryFor(playbook, flags.inventory ?? []);
  return { playbook, sources, site: await siteFor({ playbook, sources, inventory }, given, flags, runner) };
}

/** The site at the start of a run. `given` are the variables of `-e`. */
export async function siteFor(
  { playbook, sources, inventory }: Omit<Prepared, "site"> & { inventory: Inventory },
  given: Dict,
  flags: PlaybookFlags,
  { passwords, ask, dryRun }: Asking,
): Promise<Site> {
  const { limit, user, become, force, onFailure } = flags;
  const privateKey = flags.privateKey && keyPath(flags.privateKey);
  const options = {
    ...{ limit, user, privateKey, become, force, onFailure },
    limitHosts: limit === undefined ? undefined : selectHosts(inventory, limit, "--limit"),
    tags: tagsOf(flags.tags),
    skipTags: tagsOf(flags.skipTags),
    siteFlags: spellSiteFlags({ ...flags, privateKey }, inventory),
  };
  const extraVars = await resolveInputs(playbook, given, ask);
  const purpose = dryRun ? "dry-run" : "run";
  const site = new Site({
    inventory,
    options,
    extraVars,
    inputs: playbook.inputs?.keys(),
    passwords,
    purpose,
  });
  site.sources = sources;
  maskInputs(site, secretNames(playbook));
  checkPlaybook(site, playbook);
  return site;
}

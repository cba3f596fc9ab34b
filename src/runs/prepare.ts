import { dirname } from "node:path";
import { formatPlace, type Problem, Refusal } from "../base/errors/problem.ts";
import type { Dict } from "../base/values/value.ts";
import { checkPlaybook } from "../engine/play/playbook.ts";
import { Site } from "../engine/variables/site.ts";
import { type Inventory, LOCAL_NAMES } from "../inventory/inventory.ts";
import { loadInventory, NoInventory } from "../inventory/load.ts";
import { selectHosts } from "../inventory/pattern.ts";
import { askPrompts, promptedName } from "../playbook/answers.ts";
import { findPlaybook } from "../playbook/catalogue.ts";
import { configureFor, inventorySources } from "../playbook/config/configure.ts";
import { configuredPasswords } from "../playbook/config/passwords.ts";
import type { Configured } from "../playbook/config/read.ts";
import { originOf } from "../playbook/config/settings.ts";
import { parseExtraVars, resolveInputs } from "../playbook/inputs.ts";
import { hiddenPlugins } from "../playbook/load/ansible/hidden-plugins.ts";
import { type LoadedPlaybook, loadPlaybook } from "../playbook/load/load.ts";
import type { OnFailure, Playbook } from "../playbook/model.ts";
import { isBuiltIn } from "../playbook/paths.ts";
import { mayRegroup } from "../playbook/regrouping.ts";
import { Sources } from "../playbook/sources.ts";
import type { Runner } from "./runner.ts";
import { maskInputs, secretNames } from "./secrets/inputs.ts";
import { keyPath, type SiteFlags, spellSiteFlags } from "./site-flags.ts";

export interface PlaybookFlags extends SiteFlags {
  extraVars?: string[];
  /** In place of `extraVars`, where one command's `-e` serves several playbooks: this one's share. */
  given?: Dict;
  tags?: string[];
  skipTags?: string[];
  force?: boolean;
  onFailure?: OnFailure;
  /** The name of the schedule that started it. */
  schedule?: string;
}

export interface Prepared {
  playbook: LoadedPlaybook;
  sources: Sources;
  site: Site;
  /** Set for a plain Ansible playbook. */
  configured?: Configured;
  /** What to tell as the run begins. */
  notices: string[];
}

/** An Ansible playbook has no header, and must not reach hosts that Ansible would leave alone. */
export const hasHeader = ({ title, inputs, detect }: Playbook) =>
  title !== undefined || inputs !== undefined || detect.length > 0;

async function inventoryFor(
  playbook: Playbook,
  { paths, missing }: ReturnType<typeof inventorySources>,
  ignored?: string[],
): Promise<Inventory> {
  const { file, detect, plays } = playbook;
  const local = [...detect, ...plays].every(
    ({ hosts, addedBefore }) => LOCAL_NAMES.has(hosts) || addedBefore.length > 0,
  );
  // The hosts that would be found in its place are not those that ansible.cfg means.
  if (paths.length === 0 && missing.length > 0 && !local) throw new Refusal(missing);
  try {
    return await loadInventory(paths, {
      playbookFolder: isBuiltIn(file) ? undefined : dirname(file),
      installers: hasHeader(playbook),
      grows: mayRegroup(playbook),
      ignored,
    });
  } catch (error) {
    if (error instanceof NoInventory && local) return error.hostless;
    throw error;
  }
}

const tagsOf = (lists: string[] = []) =>
  lists.flatMap((list) => list.split(",").map((tag) => tag.trim())).filter(Boolean);

type Asking = Partial<Pick<Runner, "passwords" | "ask" | "dryRun">>;

/** As in Ansible, ansible.cfg gives the defaults of some flags, and its tags add to those that are typed. */
export function withDefaults(typed: PlaybookFlags, configured?: Configured): PlaybookFlags {
  if (!configured) return typed;
  const { flags } = configured;
  const {
    user = flags.user,
    privateKey = flags.privateKey,
    become = flags.become,
    tags = [],
    skipTags = [],
  } = typed;
  return {
    ...typed,
    user,
    privateKey,
    become,
    tags: [...flags.tags, ...tags],
    skipTags: [...flags.skipTags, ...skipTags],
  };
}

function noticesOf({ config }: Sources, warnings: Problem[]): string[] {
  const origin = config && originOf(config);
  return [
    ...(origin ? [`Settings are taken from ${origin}.`] : []),
    ...warnings.map(({ place, message }) => `${place ? `${formatPlace(place)}: ` : ""}${message}.`),
  ];
}

/** Reads and checks all that the operator gave. No host is contacted. */
export async function prepare(name: string, typed: PlaybookFlags, runner: Asking): Promise<Prepared> {
  const { ask } = runner;
  const file = findPlaybook(name);
  const sources = new Sources();
  sources.runsCommands = true;
  const configured = await configureFor(file, sources, ask && ((prompt) => ask(prompt, false)));
  // Nobody is there to see that another file has taken the place of the schedule's own.
  if (typed.schedule !== undefined && process.env.ANSIBLE_CONFIG && configured?.passedOver[0])
    throw new Refusal({ message: configured.passedOver[0], hint: "put it back, or add the schedule again" });
  const flags = withDefaults(typed, configured);
  const given = flags.given ?? parseExtraVars(flags.extraVars ?? []);
  const playbook = loadPlaybook(file, sources, given);
  const named = inventorySources(flags.inventory, configured);
  const inventory = await inventoryFor(playbook, named, configured?.ignored);
  const passwords = configured ? configuredPasswords(configured.source, runner.passwords) : runner.passwords;
  const siteFlags = { ...flags, inventory: named.paths.length > 0 ? named.paths : undefined };
  const site = await siteFor({ playbook, sources, inventory }, given, siteFlags, { ...runner, passwords });
  const warnings = [...(configured?.warnings ?? []), ...named.missing, ...hiddenPlugins(sources)];
  const notices = noticesOf(sources, warnings);
  return { playbook, sources, site, configured, notices };
}

/** The site at the start of a run. `given` are the variables of `-e`. */
export async function siteFor(
  { playbook, sources, inventory }: Pick<Prepared, "playbook" | "sources"> & { inventory: Inventory },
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
    config: sources.config,
  };
  const resolved = await resolveInputs(playbook, given, ask);
  const answers = await askPrompts(playbook, resolved, ask);
  const extraVars = new Map([...resolved, ...answers]);
  const purpose = dryRun ? "dry-run" : "run";
  const site = new Site({
    inventory,
    options,
    extraVars,
    inputs: [
      ...(playbook.inputs?.keys() ?? []),
      ...[...answers.keys()].filter((name) => !given.has(promptedName(`${name}`))),
    ].map(String),
    passwords,
    purpose,
  });
  site.sources = sources;
  maskInputs(site, secretNames(playbook));
  checkPlaybook(site, playbook);
  return site;
}

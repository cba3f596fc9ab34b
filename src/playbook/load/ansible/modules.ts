import { resolve } from "node:path";
import { Refusal } from "../../../base/errors/problem.ts";
import { didYouMean } from "../../../base/errors/suggest.ts";
import type { Value } from "../../../base/values/value.ts";
import { documentedOptions } from "../../../modules/ansible/documentation.ts";
import { PluginFinder } from "../../../modules/ansible/finder.ts";
import { findAnsible } from "../../../modules/ansible/installation.ts";
import { type AnsibleModule, ansibleModule, findAnsibleModule } from "../../../modules/ansible/module.ts";
import { valueAt, whyMaybeMissed } from "../../../modules/ansible/plugin-files.ts";
import { fieldName, readArguments } from "../../../modules/arguments.ts";
import type { Module } from "../../../modules/module.ts";
import { toText } from "../../../template/index.ts";
import { holdsTemplate } from "../../lint/templates.ts";
import { isBuiltIn } from "../../paths.ts";
import type { Sources } from "../../sources.ts";
import type { Context } from "../context.ts";
import type { Located } from "../located.ts";

/** These act on the play, or on the connection, which are not Ansible's here. */
const OF_THE_PLAY =
  /^(ansible\.(builtin|legacy)\.)?(include\w*|import_\w+|add_host|group_by|set_stats|async_\w+|validate_argument_spec|meta|normal)$/;
/** Ours do more than Ansible's would here, or must end here. */
const NEVER_HANDED_ON = [
  "fetch",
  "reboot",
  "setup",
  "wait_for_connection",
  "async_status",
  "add_host",
  "group_by",
];
/** Where Ansible has the modules that are built in here. */
const HOMES = ["ansible.builtin", "ansible.posix", "kubernetes.core", "community.general"];

/** Ansible's `package` passes its other options on to one of these. */
const PACKAGE_MODULES = ["ansible.builtin.apt", "ansible.builtin.dnf", "community.general.zypper"];

const onlyReads = (name: string) => /_(info|facts)$/.test(name);

/** Undefined if this machine has no Ansible. Only what is not built in leads here. */
export function finderFor(sources: Sources): PluginFinder | Refusal | undefined {
  const ansible = findAnsible(sources.config?.file);
  if (ansible instanceof Refusal) return ansible;
  return (
    ansible &&
    new PluginFinder(
      ansible,
      [...sources.pluginOwners].filter((folder) => !isBuiltIn(folder)),
    )
  );
}

/** An Ansible that does not start has nothing. The hint of a refusal says why. */
function finderAt({ session }: Located): PluginFinder | undefined {
  const found = finderFor(session.sources);
  return found instanceof Refusal ? undefined : found;
}

const listings = new WeakMap<Sources, { owners: number; files: Map<string, string> }>();

/** The modules and action plugins beside the playbook and in its roles, by name. */
function ownPlugins(sources: Sources): Map<string, string> {
  const { pluginOwners } = sources;
  const { owners, files } = listings.get(sources) ?? { owners: 0, files: new Map<string, string>() };
  if (owners === pluginOwners.size) return files;
  // Each role adds an owner, so only the new ones are listed.
  for (const owner of [...pluginOwners].slice(owners))
    for (const folder of [`${owner}/library`, `${owner}/action_plugins`])
      for (const file of sources.list(folder))
        if (file.endsWith(".py")) files.set(file.slice(0, -3), `${folder}/${file}`);
  listings.set(sources, { owners: pluginOwners.size, files });
  return files;
}

/** The modules of the site's Ansible, as one task may name them. */
export class SiteModules {
  private readonly collections: string[];

  constructor(
    private readonly task: Located,
    private readonly context: Context,
  ) {
    const own = task.get("collections")?.oneOrMany();
    this.collections = own?.map(({ value }) => toText(value)) ?? context.settings.collections ?? [];
  }

  get hasDefaults(): boolean {
    return this.context.moduleDefaults.size > 0 || this.task.get("module_defaults") !== undefined;
  }

  find(name: string): AnsibleModule | undefined {
    const finder = OF_THE_PLAY.test(name) ? undefined : finderAt(this.task);
    return finder && findAnsibleModule(finder, name, this.collections);
  }

  /** A run that another machine began has been checked there. This one stops if it comes to need the module. */
  module(name: string): Module | undefined {
    const found = this.find(name);
    if (!found && (!this.task.session.sources.elsewhere || OF_THE_PLAY.test(name))) return undefined;
    if (found?.action || name.endsWith("_facts")) this.task.session.usage.incomplete = true;
    return ansibleModule(found?.name ?? name, found, onlyReads(name));
  }

  /** Whether the playbook has a module of its own, which Ansible would run in the place of a built-in one. */
  overrides(name: string): boolean {
    const { sources } = this.task.session;
    const [role] = this.context.roles;
    const file =
      role?.collection && !name.includes(".")
        ? ["modules", "action"]
            .map((kind) => resolve(role.path, `../../plugins/${kind}/${name}.py`))
            .find((path) => sources.exists(path))
        : ownPlugins(sources).get(name.replace(/^ansible\.legacy\./, ""));
    // With the file in the run's copy, another machine decides in the same way.
    if (file) this.task.session.attempt(this.task.place, () => sources.text(file));
    return file !== undefined;
  }

  /** What Ansible can say of a name that it does not have either. */
  hint(name: string): string | undefined {
    const finder = OF_THE_PLAY.test(name) ? undefined : finderFor(this.task.session.sources);
    if (finder instanceof Refusal) return `Ansible may have it, but ${finder.message}`;
    const collection = /^\w+\.\w+(?=\.)/.exec(name)?.[0];
    if (finder && collection && !finder.hasCollection(collection))
      return (
        whyMaybeMissed() ?? `Ansible has no collection ${collection} here: install it with ansible-galaxy`
      );
    return finder && (didYouMean(name, finder.modulesLike(name)) ?? whyMaybeMissed());
  }
}

/** Values that only Ansible takes, of options for which it lists no choices. */
const OWN_VALUES: Record<string, RegExp> = {
  repo: /^ppa:\S+$/,
  modification_time: /^\d{12}\.\d\d$/,
  name: /(^|')@/,
  access_time: /^\d{12}\.\d\d$/,
  encoding: /^(latin|iso-?8859|cp|windows|utf)[-_]?\d[\w-]*$/i,
};

const allows = (option: Value | undefined, value: Value) =>
  [valueAt(option, "choices") ?? []].flat().some((choice) => toText(choice) === toText(value));

/**
 * Ansible's own module, for a task that gives a built-in one an option or a choice which only Ansible has.
 * Undefined if any argument is unknown to Ansible too, as a misspelt one is.
 */
export function handedToAnsible(
  module: Module,
  written: Map<string, Located>,
  at: Located,
): Module | undefined {
  const args = new Map([...written].map(([key, { value }]) => [key, value]));
  const { effect } = module;
  if (effect === "none" || effect === "runs" || NEVER_HANDED_ON.includes(module.name)) return undefined;
  const { problems } = readArguments(module, args, holdsTemplate);
  const isRefused = (one: [string, Value]) =>
    readArguments(module, new Map([one])).problems.some(({ key }) => key === module.rest);
  const refused = problems.flatMap(({ key }) =>
    key !== undefined && key === module.rest
      ? [...args].filter(isRefused).map(([name]) => name)
      : (key ?? []),
  );
  if (refused.length === 0) return undefined;

  const finder = finderAt(at);
  const named = (home: string) => finder && findAnsibleModule(finder, `${home}.${module.name}`);
  const found = HOMES.reduce<AnsibleModule | undefined>((first, home) => first ?? named(home), undefined);
  if (found?.module) {
    const others = module.name === "package" ? PACKAGE_MODULES : [];
    const files = [found.module, ...others.flatMap((name) => found.finder.find("modules", name) ?? [])];
    const options = new Map(
      files.reverse().flatMap(({ file }) => [...documentedOptions(found.finder, file)]),
    );
    const isChoice = (key: string) =>
      allows(options.get(key), args.get(key) ?? null) || OWN_VALUES[key]?.test(toText(args.get(key) ?? ""));
    if (![...args.keys()].every((key) => options.has(key))) return undefined;
    if (!refused.every((key) => fieldName(module, key) === undefined || isChoice(key))) return undefined;
  } else if (!at.session.sources.elsewhere) return undefined;
  if (found?.action) at.session.usage.incomplete = true;
  const keys = refused.map((key) => `"${key}"`).join(" and ");
  at.warn(
    `this ${module.name} is run by Ansible, since the built-in one does not take this ${keys}`,
    effect === "changes" ? "without that, it would have an undo of its own" : undefined,
  );
  return ansibleModule(found?.name ?? module.name, found, effect === "reads");
}

/** Ansible refuses an unknown option only when the task is reached. Documentation may be incomplete, so this warns. */
export function warnOfMisspelt(module: Module, written: Map<string, Located>, at: Located): void {
  const finder = finderAt(at);
  const file = finder?.find("modules", module.name)?.file;
  const options = finder && file ? [...documentedOptions(finder, file).keys()] : [];
  for (const [key, argument] of written) {
    const near = options.includes(key) ? undefined : didYouMean(key, options);
    if (near) argument.warn(`${module.name} documents no option "${key}"`, near);
  }
}

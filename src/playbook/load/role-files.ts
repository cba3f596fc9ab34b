import { basename, dirname } from "node:path";
import { didYouMean } from "../../base/errors/suggest.ts";
import type { Dict } from "../../base/values/value.ts";
import type { Given } from "../grammar/keyword-kinds.ts";
import type { IMPORT_ROLE } from "../grammar/keywords.ts";
import type { RolePlace } from "../model.ts";
import { pathFrom } from "../paths.ts";
import { findCollection, installedCollection } from "./ansible/collections.ts";
import { type Context, merged } from "./context.ts";
import { findFile, readVariableFile, refuseUnreadable } from "./files.ts";
import type { Located } from "./located.ts";
import { staticText } from "./static-render.ts";

const ENDINGS = [".yml", ".yaml", ".json", ""];

export type RoleOptions = Given<typeof IMPORT_ROLE>;

/** By its full name, or by a short one in the collections of the `collections` keyword. */
function inCollection(
  at: Located,
  given: string,
  { settings }: Context,
  rootOf: (collection: string) => string | undefined,
): RolePlace | undefined {
  const { sources } = at.session;
  const [, named, name = given] = /^(\w+\.\w+)\.(\w+)$/.exec(given) ?? [];
  if (!/^\w+$/.test(name)) return undefined;
  for (const collection of named ? [named] : (settings.collections ?? [])) {
    const root = rootOf(collection);
    const path = root && sources.find([`${root}/roles/${name}`], { folder: true, optional: true });
    if (path) return { name, path, collection };
  }
  return undefined;
}

export function findRole(at: Located, name: string, context: Context): RolePlace | undefined {
  const { sources } = at.session;
  const { playFolder, roles, files } = context;
  const ofCollection = inCollection(at, name, context, (collection) =>
    findCollection(sources, collection, [dirname(files.at(-1) ?? ""), playFolder]),
  );
  if (ofCollection) return ofCollection;
  const folders = [
    `${playFolder}/roles`,
    ...sources.folders.roles,
    ...roles.map(({ path }) => dirname(path)),
  ];
  const candidates = [...folders, playFolder].map((folder) => pathFrom(folder, name));
  const found = name === "" ? undefined : sources.find(candidates, { folder: true });
  // A role of this name that cannot be read must not give way to a later one.
  const passed = candidates.slice(0, found ? candidates.indexOf(found) : undefined);
  if (
    refuseUnreadable(
      at,
      passed.filter((path) => sources.stat(path)),
    )
  )
    return undefined;
  if (found) {
    sources.pluginOwners.add(found);
    return { name: basename(found), path: found };
  }
  // Last, since it starts Ansible.
  const installed = inCollection(at, name, context, (collection) => installedCollection(sources, collection));
  if (installed) return installed;
  if (refuseUnreadable(at, folders)) return undefined;
  if (/^\w+\.\w+\.\w+$/.test(name))
    return at.refuse(
      `there is no role "${name}"`,
      `install its collection in ${playFolder}/collections, or in the collections_path of ansible.cfg`,
    );
  const near = didYouMean(
    name,
    folders.flatMap((folder) => sources.list(folder)).filter((one) => one !== name),
  );
  return at.refuse(
    `there is no role "${name}"`,
    near ?? `put it in ${playFolder}/roles, or set roles_path in ansible.cfg, or ANSIBLE_ROLES_PATH`,
  );
}

/** The files of one role, as the options of an import or include choose them. */
export class RoleFiles {
  constructor(
    private readonly at: Located,
    private readonly path: string,
    private readonly context: Context,
    private readonly options: RoleOptions,
  ) {}

  /** A role may lack `main`, but not a file that is asked for by name. */
  file(part: "tasks" | "handlers" | "defaults" | "vars" | "meta"): string | undefined {
    const { at } = this;
    const folder = `${this.path}/${part}`;
    const chosen = part === "meta" ? undefined : this.options[`${part}_from`];
    const name = chosen === undefined ? "main" : staticText(at, chosen, this.context, "or use include_tasks");
    if (name === undefined) return undefined;
    const candidates = ENDINGS.map((ending) => pathFrom(folder, name + ending));
    const found = at.session.sources.find(candidates, { optional: name === "main" });
    if (!found && refuseUnreadable(at, [folder])) return undefined;
    return (
      found ?? (name === "main" ? undefined : findFile(at, [name.replace(/(\.ya?ml)?$/, ".yml")], [folder]))
    );
  }

  /** The name under which `argument_specs` has the tasks that are run. */
  entryPoint(): string {
    const { tasks_from: chosen = "main" } = this.options;
    return staticText(this.at, chosen, this.context, "or use include_tasks") ?? "";
  }

  /** From the part's file, or from all files in its folder `main`. */
  variables(part: "defaults" | "vars"): Dict {
    const file = this.file(part);
    const files = file ? [file] : this.filesUnder(`${this.path}/${part}/main`, 0);
    return merged(...files.map((one) => readVariableFile(this.at, one)));
  }

  private filesUnder(folder: string, depth: number): string[] {
    const { sources } = this.at.session;
    refuseUnreadable(this.at, [folder]);
    const names = depth < 8 ? sources.list(folder) : [];
    return names
      .filter((name) => /^[^.]+$|^[^.].*\.(ya?ml|json)$/.test(name) && !name.endsWith("~"))
      .map((name) => `${folder}/${name}`)
      .flatMap((path) => (sources.exists(path) ? [path] : this.filesUnder(path, depth + 1)));
  }
}

import { dirname } from "node:path";
import { toValue, type Value } from "../../base/values/value.ts";
import { entriesOf, statOf } from "../../inventory/files.ts";
import type { Include, Meta, Play, Task } from "../../playbook/model.ts";
import { fullRoleName } from "../../playbook/paths.ts";
import { renderDeep, type Scope, TemplateError } from "../../template/index.ts";
import type { Site } from "./site.ts";

// More of Ansible's special variables. A variable that the playbook or the inventory sets wins over these.

interface HostScope extends Scope {
  site: Site;
  host: string;
  folders: readonly string[];
  position: { play?: Play; node?: Task | Include | Meta };
}

type Special = (scope: HostScope, name: string) => Value | undefined;

/** No `default` absorbs this error, since Ansible would not take the default. */
function lacking(name: string, why: string): never {
  throw new TemplateError(`Ansible sets ${name}, but ${why}`, `give it with -e ${name}=VALUE`);
}

const notKept: Special = (_, name) => lacking(name, "runbook does not");

/** The one file that the hosts are from, or the one folder of files. */
const inventoryPath: Special = ({ site, host }, name) => {
  const { sources, hosts } = site.givenInventory;
  if (!hosts.has(host)) return site.inventory.hosts.has(host) ? null : undefined;
  const [source = ""] = sources;
  const stats = sources.length === 1 ? statOf(source) : undefined;
  if (stats?.isFile()) return name === "inventory_dir" ? dirname(source) : source;
  const isNested = (entry: string) =>
    !/^(group|host)_vars$/.test(entry) && statOf(`${source}/${entry}`)?.isDirectory();
  if (stats?.isDirectory() && name === "inventory_dir" && !entriesOf(source).some(isNested)) return source;
  return lacking(name, `runbook does not know which file names ${host}`);
};

const inPlay =
  (read: Special): Special =>
  (scope, name) =>
    scope.position.play && read(scope, name);

const inRole =
  (read: Special): Special =>
  (scope, name) =>
    scope.position.node?.role && read(scope, name);

const listedRoles: Special = ({ position }) => position.play?.roleNames.listed;

const parentRoles =
  (part: "name" | "path"): Special =>
  ({ position }) => {
    const parents = position.node?.parentRoles ?? [];
    return parents.length > 0
      ? parents.map((role) => (part === "name" ? fullRoleName(role) : role.path))
      : undefined;
  };

/** What a task's keyword or a flag says of its login. */
const ofLogin =
  (keyword: "connection" | "remoteUser", fallback: Special = () => undefined): Special =>
  (scope, name) => {
    const { node } = scope.position;
    if (node?.kind !== "task") return undefined;
    const written = node[keyword];
    // A keyword that reads the variable itself is asking whether the inventory sets it.
    if (typeof written === "string" && /ansible_/.test(written)) return undefined;
    return written === undefined ? fallback(scope, name) : renderDeep(written, scope);
  };

const SPECIAL: Record<string, Special> = {
  inventory_dir: inventoryPath,
  inventory_file: inventoryPath,
  ansible_inventory_sources: ({ site }) => [...site.inventory.sources],
  ansible_version: () => toValue({ string: "2.20.0", full: "2.20.0", major: 2, minor: 20, revision: 0 }),
  ansible_verbosity: ({ site }) => site.flags?.verbosity ?? 0,
  ansible_forks: (scope, name) => scope.site.flags?.forks ?? notKept(scope, name),
  ansible_diff_mode: notKept,
  ansible_config_file: ({ site }) => site.options.config?.file ?? null,
  ansible_playbook_python: notKept,
  ansible_current_hosts: inPlay(notKept),
  ansible_failed_hosts: inPlay(notKept),
  ansible_search_path: inPlay(({ folders }) => [...folders]),
  play_hosts: inPlay((scope) => scope.get("ansible_play_batch")),
  environment: ({ position: { node } }) => (node?.kind === "task" ? node.environment : undefined),
  role_names: listedRoles,
  ansible_play_role_names: listedRoles,
  ansible_dependent_role_names: ({ position }) => position.play?.roleNames.dependencies,
  ansible_role_names: ({ position: { play } }) => play && [...new Set(Object.values(play.roleNames).flat())],
  ansible_role_name: ({ position }) => position.node?.role && fullRoleName(position.node.role),
  ansible_collection_name: inRole(({ position }) => position.node?.role?.collection ?? null),
  role_uuid: inRole(notKept),
  ansible_parent_role_names: parentRoles("name"),
  ansible_parent_role_paths: parentRoles("path"),
  ansible_connection: ofLogin("connection", () => "ssh"),
  ansible_user: ofLogin("remoteUser", ({ site }) => site.options.user),
  ansible_ssh_user: inPlay((scope) => scope.get("ansible_user")),
  ansible_ssh_host: inPlay((scope) => scope.get("ansible_host")),
};

export const SPECIAL_NAMES = Object.keys(SPECIAL);

export const specialVariable = (scope: HostScope, name: string): Value | undefined =>
  Object.hasOwn(SPECIAL, name) ? SPECIAL[name]?.(scope, name) : undefined;

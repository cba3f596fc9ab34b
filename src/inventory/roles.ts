import { installersGroups } from "./installers.ts";
import { type Inventory, LOCAL_NAMES } from "./inventory.ts";

type Groups = ReadonlyMap<string, readonly string[]>;

/** The kinds of management node: our name for each, then those of CSM's pdsh groups and of CFS. */
const ROLES = [
  ["masters", "master", "Management_Master"],
  ["workers", "worker", "Management_Worker"],
  ["storage", "Management_Storage"],
] as const;

const ROLE_NAMES: readonly string[] = ROLES.flat();

/** Groups that say what a host is for, though it is no node. */
const OTHER_ROLES = ["balancers", "etcd", "bastion", "bootstrap", "nfs", "openstack", "amphorae"];

const aliasesOf = (name: string): readonly string[] | undefined =>
  ROLES.find((role) => role.some((other) => other === name));

/** The role that has this name or alias. */
export const roleNamed = (name: string) => aliasesOf(name)?.[0];

/** The hosts of a role, under any of its aliases. Undefined if the inventory has no role group at all. */
export function hostsInRole(groups: Groups, name: string): string[] | undefined {
  const names = aliasesOf(name);
  if (!names || !ROLE_NAMES.some((other) => groups.has(other))) return undefined;
  return [...new Set(names.flatMap((other) => groups.get(other) ?? []))];
}

/** The names of roles that a pattern can use on this site, whether or not its inventory has them. */
export const roleNamesOf = (groups: Groups) => ROLE_NAMES.filter((name) => hostsInRole(groups, name));

/**
 * The groups that a site lacks for `groups['masters']` and the like to work. Only a site with masters
 * gains empty ones, since `workers` and `storage` are common names in inventories of other kinds.
 */
function missingRoles(groups: Groups): [string, string[]][] {
  const hasMasters = ROLES[0].some((name) => groups.has(name));
  return ROLES.filter(([ours]) => !groups.has(ours))
    .filter((names) => hasMasters || names.some((name) => groups.has(name)))
    .map(([ours]) => [ours, hostsInRole(groups, ours) ?? []]);
}

const lacks = (groups: Groups, role: string) => !(aliasesOf(role) ?? [role]).some((name) => groups.has(name));

/** The groups with the roles added. A group that the site has, under any spelling, is never replaced. */
export function withRoles(written: Groups, installers: boolean): Pick<Inventory, "groups" | "emptyRoles"> {
  const translated = installers ? installersGroups(written).filter(([role]) => lacks(written, role)) : [];
  const groups = new Map([...written, ...translated]);
  const added = missingRoles(groups);
  const empty = added.map(([role]) => role).filter((role) => lacks(groups, role));
  return { groups: new Map([...groups, ...added]), emptyRoles: empty.length > 0 ? empty : undefined };
}

/** The roles for which the sources have no group, not even an empty one. */
export function absentRoles({ groups, emptyRoles = [] }: Inventory): string[] {
  return ROLES.map(([ours]) => ours).filter((role) => emptyRoles.includes(role) || lacks(groups, role));
}

/** The hosts of which the inventory does not say what they are for. */
export function hostsInNoRole({ groups, hosts }: Inventory): string[] {
  const placed = new Set([...ROLE_NAMES, ...OTHER_ROLES].flatMap((name) => groups.get(name) ?? []));
  return [...hosts.keys()].filter((host) => !placed.has(host) && !LOCAL_NAMES.has(host));
}

export function howToMap(role: string): string {
  return `to say which they are, add [${role}:children] with your group's name below it, or [${role}] with the \
hosts, to the inventory or to a second -i file`;
}

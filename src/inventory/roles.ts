type Groups = ReadonlyMap<string, readonly string[]>;

/** The kinds of management node: our name for each, then those of CSM's pdsh groups and of CFS. */
const ROLES = [
  ["masters", "master", "Management_Master"],
  ["workers", "worker", "Management_Worker"],
  ["storage", "Management_Storage"],
] as const;

const ROLE_NAMES: readonly string[] = ROLES.flat();

/** The hosts of the role with this name, at a site that knows any role by any name. */
export function hostsInRole(groups: Groups, name: string): string[] | undefined {
  const names = ROLES.find((role) => role.some((other) => other === name));
  if (!names || !ROLE_NAMES.some((other) => groups.has(other))) return undefined;
  return [...new Set(names.flatMap((other) => groups.get(other) ?? []))];
}

/**
 * The groups that a site lacks for `groups['masters']` and the like to work. Only a site with masters
 * gains empty ones, since `workers` and `storage` are common names in inventories of other kinds.
 */
export function missingRoles(groups: Groups): [string, string[]][] {
  const hasMasters = ROLES[0].some((name) => groups.has(name));
  return ROLES.filter(([ours]) => !groups.has(ours))
    .filter((names) => hasMasters || names.some((name) => groups.has(name)))
    .map(([ours]) => [ours, hostsInRole(groups, ours) ?? []]);
}

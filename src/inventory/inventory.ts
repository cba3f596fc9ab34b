import type { Value } from "../base/values/value.ts";

/** Variables as their author wrote them: strings may still hold templates. */
export type Variables = ReadonlyMap<string, Value>;

/** A site, with group membership and variable precedence worked out. */
export interface Inventory {
  /** What it was read from, as absolute paths or `a,b,c` lists; loading these gives it again. */
  sources: readonly string[];
  /** The folder whose group_vars and host_vars were read after the sources' own. */
  playbookFolder?: string;
  /** Patterns of the names that were passed over in its folders. */
  ignored?: readonly string[];
  /** Each host, in the order given, with the variables of its groups and its own. */
  hosts: ReadonlyMap<string, Variables>;
  /** Each group's hosts, those of its children included. `all` and `ungrouped` are always there. */
  groups: ReadonlyMap<string, readonly string[]>;
  /** The groups that a run adds. A pattern must name one in full, so no wildcard gains hosts by it. */
  runGroups?: ReadonlyMap<string, readonly string[]>;
  /** The roles, such as `workers`, that the sources lack, and that `groups` has as empty groups. */
  emptyRoles?: readonly string[];
  /** In a run's copy: the passwords that were left out, and could not be read again. */
  lostPasswords?: readonly string[];
  /** The variables of `localhost` where `hosts` does not list it; `variablesOf` reads them. */
  localhost?: Variables;
  /** Kept for a playbook that may add hosts or groups. */
  definition?: Definition;
}

/** An inventory before its groups' variables are merged into its hosts'. */
export interface Definition {
  installers: boolean;
  /** Those that hold group_vars and host_vars. */
  folders: readonly string[];
  groups: readonly { name: string; hosts: readonly string[]; children: readonly string[] }[];
  /** By `layerKey`. */
  layers: ReadonlyMap<string, Variables>;
  /** The keys of the files that are there, and are read only if a host comes to need them. */
  unread: readonly string[];
}

export const NO_VARIABLES: Variables = new Map();

/** Names for this machine, which a pattern may use though no inventory lists them. */
export const LOCAL_NAMES: ReadonlySet<string> = new Set(["localhost", "127.0.0.1", "::1"]);

export const emptyInventory: Inventory = {
  sources: [],
  hosts: new Map(),
  groups: new Map([
    ["all", []],
    ["ungrouped", []],
  ]),
};

import type { Value } from "../base/value.ts";

/** Variables as their author wrote them: strings may still hold templates. */
export type Variables = ReadonlyMap<string, Value>;

/** A site, with group membership and variable precedence worked out. */
export interface Inventory {
  /** What it was read from, as absolute paths or `a,b,c` lists; loading these gives it again. */
  sources: readonly string[];
  /** Each host, in the order given, with the variables of its groups and its own. */
  hosts: ReadonlyMap<string, Variables>;
  /** Each group's hosts, those of its children included. `all` and `ungrouped` are always there. */
  groups: ReadonlyMap<string, readonly string[]>;
}

import type { Destination } from "../../engine/connection-pool.ts";
import { ifKnown } from "../../engine/host-error.ts";
import { destinationOf } from "../../engine/keywords/route.ts";
import type { Site } from "../../engine/variables/site.ts";
import { Variables } from "../../engine/variables/variables.ts";

/** The hosts that keep the site's history. With none, it stays on this machine. */
export function keeperNames({ inventory: { groups } }: Site): readonly string[] {
  return groups.get("runbook_history") ?? groups.get("masters") ?? [];
}

/** How to log in to a host, by the inventory and the flags alone. Undefined if that takes a play's variables. */
export function loginAt(site: Site, host: string): Destination | undefined {
  return ifKnown(() => destinationOf({}, new Variables(site, host)));
}

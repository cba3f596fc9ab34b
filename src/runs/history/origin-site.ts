import { Refusal } from "../../base/errors/problem.ts";
import type { Passwords } from "../../engine/connection-pool.ts";
import { ifKnown } from "../../engine/host-error.ts";
import type { Site } from "../../engine/variables/site.ts";
import { emptyInventory, type Inventory } from "../../inventory/inventory.ts";
import type { Route } from "../../journal/events.ts";
import { type RunStore, routesOf } from "../../journal/history/store.ts";
import { savedSite } from "../saved-run.ts";
import { addressOf, keeperLogins, keeperNames, loginAt } from "./keeper-hosts.ts";
import { siteNoteOf } from "./site-note.ts";

// What a stored run says of the site where it was made.

export function unlessRefusal(error: unknown): undefined {
  if (error instanceof Refusal) return undefined;
  throw error;
}

/** The inventory's files are read again only for the keepers' `passwords`, as one may be a slow program. */
export async function savedLogins(
  store: RunStore,
  run: string,
  passwords?: Passwords,
): Promise<Site | undefined> {
  const read = (ownInventory?: Inventory) =>
    savedSite(store, run, new Map(), { passwords, ownInventory }).catch(unlessRefusal);
  const site = await read(emptyInventory);
  return site && passwords && keeperNames(site).length > 0 ? read() : site;
}

/** As `addressOf` gives them. */
export async function keepersOf(store: RunStore, run: string): Promise<string[]> {
  const note = siteNoteOf(store, run);
  const saved = note ? undefined : await savedLogins(store, run);
  return note?.keepers ?? (saved ? keeperLogins(saved).map(({ route }) => addressOf(route)) : []);
}

/** It recorded no operator. */
export const isOfFirstRelease = (store: RunStore, run: string) =>
  store.overview(run).operator === undefined && !siteNoteOf(store, run);

/** Whether the run has changed hosts of this site, and no others. */
export function changedOnly(store: RunStore, run: string, site: Site): boolean {
  const isHere = (route: Route) => {
    const ours = site.inventory.hosts.has(route.name) ? loginAt(site, route.name)?.route : undefined;
    return ours !== undefined && !route.local && addressOf(ours) === addressOf(route);
  };
  return (
    store.overview(run).changedHosts > 0 &&
    ifKnown(() => routesOf(store.read(run).state).every(isHere)) === true
  );
}

/** For a run with no note of whose history it belongs in. */
export function usedSudo(store: RunStore, run: string): boolean {
  return ifKnown(() => routesOf(store.read(run).state).some(({ become }) => become)) === true;
}

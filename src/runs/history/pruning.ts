import type { Inventory } from "../../inventory/inventory.ts";
import type { Route } from "../../journal/events.ts";
import { routesOf } from "../../journal/history/store.ts";
import type { Runner } from "../runner.ts";
import type { RunSite } from "./history.ts";
import { siteNoteOf } from "./site-note.ts";
import { siteOfRun } from "./site-of-run.ts";

const NO_KEEPER = "no keeper has answered, and the site would go on offering to undo it";

/** Why a run must stay for its keepers' sake. */
export function reasonToWait({ store }: Runner, run: string, at: RunSite | undefined): string | undefined {
  if (at?.history?.disagreements.has(run)) return "its copies disagree";
  // A run with no note has not been made for keepers.
  return at?.history?.keepers.answering.length === 0 && siteNoteOf(store, run) ? NO_KEEPER : undefined;
}

/** This machine's ways to the hosts that have a run's backups, and where it keeps their passwords. */
export async function ownRoutes(
  runner: Runner,
  id: string,
  at: RunSite,
): Promise<{ routes: Route[]; inventory: Inventory }> {
  const { state } = runner.store.read(id);
  const site = await siteOfRun(runner, { id, state, at }, new Map());
  return { routes: routesOf(state).map((route) => site.reroute(route, true)), inventory: site.inventory };
}

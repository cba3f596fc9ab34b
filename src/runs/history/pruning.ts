import { groupBy } from "../../base/group.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import type { Route } from "../../journal/events.ts";
import type { Overview } from "../../journal/history/overview.ts";
import { routesOf } from "../../journal/history/store.ts";
import type { Runner } from "../runner.ts";
import type { RunSite } from "./history.ts";
import { isForKeepers } from "./site-history.ts";
import { siteNoteOf } from "./site-note.ts";
import { siteOfRun } from "./site-of-run.ts";

const NO_KEEPER = "no keeper has answered, and the site would go on offering to undo it";

/** The sites of those of the runs that may be on keepers. Each site is asked once, for its versions of them. */
export async function sitesOf({ store, history }: Runner, runs: Overview[]): Promise<Map<string, RunSite>> {
  const sites = new Map<string, RunSite>();
  const alike = groupBy(runs.filter(isForKeepers), ({ run, inventory }) =>
    JSON.stringify(siteNoteOf(store, run) ?? inventory),
  );
  for (const group of history ? alike.values() : []) {
    const at = await history?.siteOf(group[0].run);
    if (!at?.history) continue;
    const ids = new Set(group.map(({ run }) => run));
    await at.history.ask(history?.options.seconds);
    await at.history.fetch(({ run }) => ids.has(run));
    for (const run of ids) sites.set(run, at);
  }
  return sites;
}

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

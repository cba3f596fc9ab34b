import { currentOrigin } from "../../base/origin.ts";
import type { Dict } from "../../base/values/value.ts";
import { Site } from "../../engine/variables/site.ts";
import type { OpenRun, RunStore } from "../../journal/history/store.ts";
import { savedSite } from "../saved-run.ts";
import type { History, RunSite } from "./history.ts";
import { rerouteFor } from "./reroute.ts";

interface Means {
  store: RunStore;
  passwords: Site["passwords"];
  history?: History;
}

/** A stored run that a command has in hand, and its site as this machine reaches it. */
export interface StoredRun extends Pick<OpenRun, "id" | "state"> {
  at?: RunSite;
}

/** Has the site reach the run's hosts by this machine's logins, wherever another machine's are recorded. */
export function withOwnRoutes(site: Site, { history }: Means, { state, at }: StoredRun): Site {
  if (!at) return site;
  const { user, privateKey, become } = history?.options ?? {};
  const hasFlags = [user, privateKey, become].some((flag) => flag !== undefined);
  site.reroute = rerouteFor({ ...at, saved: new Site(site), state, here: currentOrigin().machine, hasFlags });
  return site;
}

/** `given` may hold the run's secrets and passwords again. */
export async function siteOfRun(
  runner: Means,
  stored: StoredRun,
  given: Dict,
  purpose: Site["purpose"] = "run",
): Promise<Site> {
  const { store, passwords } = runner;
  const ownInventory = stored.at?.fetched ? stored.at.own.inventory : undefined;
  return withOwnRoutes(
    await savedSite(store, stored.id, given, { passwords, purpose, ownInventory }),
    runner,
    stored,
  );
}

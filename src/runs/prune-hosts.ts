import { TaskFailure } from "../base/errors/task-failure.ts";
import { Semaphore } from "../base/semaphore.ts";
import { hostErrorOf } from "../engine/host-error.ts";
import { destinationAt } from "../engine/keywords/route.ts";
import { Operation } from "../engine/operation.ts";
import { Site } from "../engine/variables/site.ts";
import { erase } from "../host/paths/library.ts";
import { storeOf } from "../host/receipt.ts";
import type { HostUser } from "../host/user.ts";
import { emptyInventory, type Inventory } from "../inventory/inventory.ts";
import { snapshotSchema, unpackInventory } from "../inventory/snapshot.ts";
import type { Route } from "../journal/events.ts";
import type { Retired } from "../journal/history/store.ts";
import type { Runner } from "./runner.ts";

const RUNS_AT_ONCE = 200;
const SECONDS = 60;

/** A retired run whose hosts are still to be cleared, with the inventory that has their passwords if that is at hand. */
export type Waiting = Retired & { inventory?: Inventory };

export interface PrunedHosts {
  cleared: string[];
  /** The hosts that still have backups, which the next prune tries again. */
  missed: { host: string; message: string }[];
}

async function removeStores(user: HostUser, runs: string[]): Promise<void> {
  for (let done = 0; done < runs.length; done += RUNS_AT_ONCE) {
    const stores = await Promise.all(runs.slice(done, done + RUNS_AT_ONCE).map((run) => storeOf(user, run)));
    const folders = stores.flatMap(({ disk, memory }) => [disk, memory]);
    const { code, stderr } = await user.run(erase(folders));
    if (code !== 0) throw new TaskFailure(stderr.toString().trim().split("\n")[0]);
  }
}

async function siteOf({ store, passwords }: Runner, run: string): Promise<Site> {
  const snapshot = snapshotSchema.safeParse(store.retiredInventory(run)).data;
  return new Site({ inventory: snapshot ? await unpackInventory(snapshot) : emptyInventory, passwords });
}

/** Removes the retired runs' backups and receipts from their hosts, and then what is left of the runs. */
export async function pruneHosts(runner: Runner, retired: Waiting[]): Promise<PrunedHosts> {
  const visits = new Map<string, { route: Route; site: Site; runs: string[] }>();
  for (const { run: id, routes, inventory } of retired) {
    let site: Site | undefined;
    for (const route of routes) {
      const key = JSON.stringify(route);
      if (!visits.has(key)) {
        site ??= inventory ? new Site({ inventory, passwords: runner.passwords }) : await siteOf(runner, id);
        visits.set(key, { route, site, runs: [] });
      }
      visits.get(key)?.runs.push(id);
    }
  }

  const operation = new Operation(runner);
  const missed = new Map<string, PrunedHosts["missed"][number]>();
  await new Semaphore(runner.forks).each(visits, async ([key, { route, site, runs }]) => {
    await removeStores(operation.connections.user(destinationAt(site, route, SECONDS)), runs).catch(
      (error: unknown) => {
        missed.set(key, { host: route.name, message: hostErrorOf(error, operation).message });
      },
    );
  });
  await operation.connections.close();

  for (const one of retired)
    runner.store.shrink({ ...one, routes: one.routes.filter((route) => missed.has(JSON.stringify(route))) });
  const cleared = [...visits].flatMap(([key, { route }]) => (missed.has(key) ? [] : route.name));
  return { cleared: [...new Set(cleared)], missed: [...missed.values()] };
}

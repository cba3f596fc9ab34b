import { sh } from "../base/shell.ts";
import { Slots } from "../base/slots.ts";
import { TaskFailure } from "../base/task-failure.ts";
import type { Account } from "../host/account.ts";
import { storeOf } from "../host/receipt.ts";
import { emptyInventory } from "../inventory/inventory.ts";
import { unpackInventory } from "../inventory/snapshot.ts";
import type { Route } from "../journal/events.ts";
import { type Retired, retiredInventory, shrink } from "../journal/retired.ts";
import type { Passwords } from "./fleet.ts";
import { forAll } from "./keywords.ts";
import { passwordsOf } from "./route.ts";
import type { Run } from "./run.ts";
import { Site } from "./site.ts";
import { troubleOf } from "./trouble.ts";
import { Variables } from "./variables.ts";

const RUNS_AT_ONCE = 200;
const TERMS = { seconds: 60 };

export interface Sweep {
  cleared: string[];
  /** The hosts that still have backups, which the next prune tries again. */
  missed: { host: string; message: string }[];
}

async function removeStores(account: Account, runs: string[]): Promise<void> {
  for (let done = 0; done < runs.length; done += RUNS_AT_ONCE) {
    const stores = await Promise.all(
      runs.slice(done, done + RUNS_AT_ONCE).map((run) => storeOf(account, run)),
    );
    const folders = stores.flatMap(({ disk, memory }) => [disk, memory]);
    // The backup of a removed tree may have folders that their owner cannot write to.
    const { code, stderr } = await account.run(sh`set -- ${folders}
      rm -rf -- "$@" 2>/dev/null || { find "$@" -type d -exec chmod u+rwx {} ';' 2>/dev/null; rm -rf -- "$@"; }`);
    if (code !== 0) throw new TaskFailure(stderr.toString().trim().split("\n")[0]);
  }
}

async function siteOf(run: string, passwords: Passwords): Promise<Site> {
  const inventory = await unpackInventory(forAll(() => retiredInventory(run)) ?? null).catch(
    () => emptyInventory,
  );
  const options = { tags: [], skipTags: [], become: false, force: false };
  return new Site(inventory, options, new Map(), undefined, passwords);
}

/** Removes the retired runs' backups and receipts from their hosts, and then what is left of the runs. */
export async function sweep(run: Run, retired: Retired[], passwords: Passwords): Promise<Sweep> {
  const visits = new Map<string, { route: Route; site: Site; runs: string[] }>();
  for (const { run: id, routes } of retired) {
    let site: Site | undefined;
    for (const route of routes) {
      const key = JSON.stringify(route);
      if (!visits.has(key)) {
        site ??= await siteOf(id, passwords);
        visits.set(key, { route, site, runs: [] });
      }
      visits.get(key)?.runs.push(id);
    }
  }

  const missed = new Map<string, Sweep["missed"][number]>();
  await new Slots(run.setup.forks).each(visits, async ([key, { route, site, runs }]) => {
    const known = forAll(() => passwordsOf(new Variables(run, site, route.name))) ?? passwords;
    await removeStores(run.fleet.account(route, known, TERMS), runs).catch((error: unknown) => {
      missed.set(key, { host: route.name, message: troubleOf(run, error).message });
    });
  });
  await run.fleet.close();

  for (const one of retired)
    shrink({ ...one, routes: one.routes.filter((route) => missed.has(JSON.stringify(route))) });
  const cleared = [...visits].flatMap(([key, { route }]) => (missed.has(key) ? [] : route.name));
  return { cleared: [...new Set(cleared)], missed: [...missed.values()] };
}

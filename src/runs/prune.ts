import { Refusal } from "../base/errors/problem.ts";
import { didYouMean } from "../base/errors/suggest.ts";
import type { Overview } from "../journal/history/overview.ts";
import {
  KEPT_SECONDS,
  oldRuns,
  type Pruning,
  reasonToKeep,
  surplusOf,
} from "../journal/history/retention.ts";
import { listRuns, type Retired, type RunStore, routesOf } from "../journal/history/store.ts";
import type { RunSite } from "./history/history.ts";
import { ownRoutes, reasonToWait } from "./history/pruning.ts";
import { type PrunedHosts, pruneHosts, type Waiting } from "./prune-hosts.ts";
import { needConsent, type Runner } from "./runner.ts";

export interface PruneOptions {
  /** In seconds. */
  olderThan: number;
  /** Hosts that are gone, with their backups. */
  forget?: string[];
  /** Shown the plan before anything is removed. It throws to call that off. */
  confirm?(plan: Pruning): Promise<void>;
}

/** The overview is a cache, so a journal may turn out to be damaged only now. */
function withRoutes(store: RunStore, overview: Overview): Overview & Pick<Retired, "routes"> {
  try {
    return { ...overview, routes: overview.changedHosts > 0 ? routesOf(store.read(overview.run).state) : [] };
  } catch {
    return { ...overview, ending: "damaged", routes: [] };
  }
}

/** The hosts that pruning would visit, now or still from an earlier time. */
function hostsToClear(store: RunStore, runs: Retired[], forget: string[] = []): string[] {
  const routes = [...runs, ...store.retired()].flatMap((run) => run.routes);
  const hosts = [...new Set(routes.map(({ name }) => name))];
  const unknown = forget.find((host) => !hosts.includes(host));
  if (unknown === undefined) return hosts.filter((host) => !forget.includes(host));
  throw new Refusal({
    message: `no backups wait to be pruned on "${unknown}"`,
    hint: didYouMean(unknown, hosts),
  });
}

const sitesOf = async ({ history }: Runner, runs: Overview[]) =>
  (await history?.fetchEach(runs)) ?? new Map<string, RunSite>();

/** Takes the runs out of the history here and on their keepers. Gives all that wait for their hosts to be cleared. */
async function retire(
  runner: Runner,
  runs: Overview[],
  sites: Map<string, RunSite>,
): Promise<{ removed: string[]; waiting: Waiting[] }> {
  const { store, history } = runner;
  const own = new Map<string, Partial<Waiting>>();
  store.removeDrafts();
  for (const overview of runs) {
    const at = sites.get(overview.run);
    const routes =
      at && overview.changedHosts > 0 ? await ownRoutes(runner, overview.run, at).catch(() => ({})) : {};
    if (!store.retire(overview)) continue;
    own.set(overview.run, routes);
    at?.history?.retired.add(overview.run);
  }
  for (const keepers of new Set([...sites.values()].flatMap((at) => at.history ?? [])))
    await history?.catchUp(keepers);
  return {
    removed: [...own.keys()],
    waiting: store.retired().map((one) => ({ ...one, ...own.get(one.run) })),
  };
}

/** Removes old runs from the history, and their backups and receipts from the hosts. */
export async function pruneRuns(
  runner: Runner,
  { olderThan, forget, confirm }: PruneOptions,
): Promise<Pruning> {
  const { store, clock, dryRun, history } = runner;
  needConsent(runner);
  await history?.fetchAll();
  const findOld = () => oldRuns(listRuns(store), olderThan, clock.now());
  const sites = await sitesOf(
    runner,
    findOld().map(({ run }) => run),
  );
  const old = findOld().flatMap(({ run, doubt }) => {
    const one = withRoutes(store, run);
    const keptFor = reasonToKeep(one) ?? doubt ?? reasonToWait(runner, one.run, sites.get(one.run));
    return store.has(one.run) ? { ...one, keptFor } : [];
  });
  const surplus = old.filter(({ keptFor }) => !keptFor);
  const plan: Pruning = {
    dryRun: true,
    olderThan,
    removed: surplus.map(({ run }) => run),
    kept: old.flatMap(({ run, keptFor }) => (keptFor ? { run, reason: keptFor } : [])),
    cleared: hostsToClear(store, surplus, forget),
    missed: [],
    ...(history?.isIncompleteWithout(forget ?? []) && { onlyHere: true }),
  };
  if (dryRun) return plan;
  await confirm?.(plan);

  const { removed, waiting } = await retire(runner, surplus, sites);
  const remembered = waiting.map((one) => ({
    ...one,
    routes: one.routes.filter(({ name }) => !forget?.includes(name)),
  }));
  return { ...plan, dryRun: false, removed, ...(await pruneHosts(runner, remembered)) };
}

/** Removes a schedule's own surplus runs, but for those of the last `neededSeconds`. */
export async function pruneSchedule(
  runner: Runner,
  schedule: string,
  neededSeconds = 0,
): Promise<PrunedHosts> {
  const { store, clock } = runner;
  const surplus = () =>
    surplusOf(listRuns(store), schedule, clock.now(), Math.max(KEPT_SECONDS, neededSeconds));
  const known = surplus();
  const sites = await sitesOf(runner, known);
  const runs = (sites.size > 0 ? surplus() : known).filter(
    ({ run }) => !reasonToWait(runner, run, sites.get(run)),
  );
  const { waiting } = await retire(runner, runs, sites);
  return pruneHosts(
    runner,
    waiting.filter((one) => one.schedule === schedule || one.routes.length === 0),
  );
}

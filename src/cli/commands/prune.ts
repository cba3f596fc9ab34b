import { type Command, Option } from "commander";
import { Exit, Refusal } from "../../base/problem.ts";
import { didYouMean } from "../../base/suggest.ts";
import { sweep } from "../../engine/prune.ts";
import { FORMAT } from "../../journal/events.ts";
import { noJournal } from "../../journal/journal.ts";
import type { Overview } from "../../journal/overview.ts";
import { isOlder, KEPT_SECONDS, reasonToKeep } from "../../journal/retention.ts";
import { type Retired, removeDrafts, retire, retiredRuns, routesOf } from "../../journal/retired.ts";
import { emptyState } from "../../journal/state.ts";
import { listRuns, readRun } from "../../journal/store.ts";
import { print, toJsonText } from "../../views/output.ts";
import { type Pruning, pruningBlocks } from "../../views/pruning.ts";
import { Driver } from "../drive.ts";
import { collect, connectionFlags, type DrivingFlags, dryRunFlags, examples } from "../flags.ts";
import { withUnit } from "../unattended.ts";

interface Flags extends DrivingFlags {
  olderThan: number;
  forget?: string[];
}

/** The overview is a cache, so a journal may turn out to be damaged only now. */
function withRoutes(overview: Overview): Overview & Pick<Retired, "routes"> {
  try {
    return { ...overview, routes: overview.changedHosts > 0 ? routesOf(readRun(overview.run).state) : [] };
  } catch {
    return { ...overview, ending: "damaged", routes: [] };
  }
}

/** The hosts that pruning would visit, now or still from an earlier time. */
function hostsToClear(runs: Retired[], forget: string[] = []): string[] {
  const routes = [...runs, ...retiredRuns()].flatMap((run) => run.routes);
  const hosts = [...new Set(routes.map(({ name }) => name))];
  const unknown = forget.find((host) => !hosts.includes(host));
  if (unknown === undefined) return hosts.filter((host) => !forget.includes(host));
  throw new Refusal({
    message: `no backups wait to be pruned on "${unknown}"`,
    hint: didYouMean(unknown, hosts),
  });
}

async function confirm({ ask, flags }: Driver, plan: Pruning): Promise<void> {
  if (flags.yes || plan.removed.length + plan.cleared.length === 0) return;
  print(pruningBlocks(plan), flags.json ? process.stderr : process.stdout);
  const answer = await ask?.("Those runs can then no longer be rolled back. Remove them? (yes/no)", true);
  if (!/^y(es)?$/i.test(answer?.trim() ?? ""))
    throw new Refusal({ message: "nothing was removed" }, Exit.interrupted);
}

async function prune(driver: Driver, { olderThan, forget, dryRun }: Flags): Promise<Pruning> {
  driver.needConsent();
  const old = [...listRuns()].filter((run) => isOlder(run, olderThan)).map(withRoutes);
  const surplus = old.filter((run) => !reasonToKeep(run));
  const plan: Pruning = {
    dryRun: true,
    olderThan,
    removed: surplus.map(({ run }) => run),
    kept: old
      .map((one) => ({ run: one.run, reason: reasonToKeep(one) ?? "" }))
      .filter(({ reason }) => reason),
    cleared: hostsToClear(surplus, forget),
    missed: [],
  };
  if (dryRun) return plan;
  await confirm(driver, plan);

  removeDrafts();
  const removed = surplus.filter(retire).map(({ run }) => run);
  const remembered = (one: Retired) => ({
    ...one,
    routes: one.routes.filter(({ name }) => !forget?.includes(name)),
  });
  const run = driver.newRun({ id: "", state: emptyState(), journal: noJournal });
  return {
    ...plan,
    dryRun: false,
    removed,
    ...(await sweep(run, retiredRuns().map(remembered), driver.passwords)),
  };
}

export function define(command: Command): void {
  const olderThan = new Option("--older-than <duration>", "remove the runs that ended longer ago");
  dryRunFlags(command.addOption(olderThan.argParser(withUnit).default(KEPT_SECONDS, "30d")))
    .option("--forget <host>", "give up on the old backups of a host that is gone; repeatable", collect)
    .option("-y, --yes", "ask nothing")
    .option("--json", "print the outcome as JSON");
  connectionFlags(command).action(async (flags: Flags) => {
    const pruning = await Driver.use(flags, (driver) => prune(driver, flags));
    const exitCode = pruning.missed.length > 0 ? Exit.failed : Exit.done;
    if (flags.json)
      process.stdout.write(toJsonText({ format: FORMAT, type: "summary", exitCode, ...pruning }));
    else print(pruningBlocks(pruning), process.stdout);
    process.exitCode = exitCode;
  });
  examples(command, "runbook prune --dry-run", "runbook prune --older-than 7d --yes");
}

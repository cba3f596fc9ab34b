import { messageOf } from "../base/problem.ts";
import { sweep } from "../engine/prune.ts";
import { noJournal } from "../journal/journal.ts";
import { KEPT_SECONDS, surplusOf } from "../journal/retention.ts";
import { removeDrafts, retire, retiredRuns } from "../journal/retired.ts";
import { emptyState } from "../journal/state.ts";
import { listRuns } from "../journal/store.ts";
import { print } from "../views/output.ts";
import { renderProblems } from "../views/problems.ts";
import { missedBlocks } from "../views/pruning.ts";
import type { Driver } from "./drive.ts";

/** Removes the schedule's own surplus runs. Trouble with that is told, but is not the run's failure. */
export async function pruneAfter(driver: Driver, schedule: string, neededSeconds = 0): Promise<void> {
  try {
    removeDrafts();
    for (const run of surplusOf(listRuns(), schedule, Math.max(KEPT_SECONDS, neededSeconds))) retire(run);
    const retired = retiredRuns().filter((one) => one.schedule === schedule || one.routes.length === 0);
    const run = driver.newRun({ id: "", state: emptyState(), journal: noJournal });
    print(missedBlocks((await sweep(run, retired, driver.passwords)).missed), process.stderr);
  } catch (error) {
    const message = `old runs were not pruned: ${messageOf(error)}`;
    process.stderr.write(renderProblems([{ message, warning: true }], process.stderr));
  }
}

import type { Command } from "commander";
import { Exit, Refusal } from "../../base/errors/problem.ts";
import { listRuns } from "../../journal/history/store.ts";
import { historyBlocks } from "../../views/commands/history.ts";
import { print, toJsonLines } from "../../views/layout/output.ts";
import { type ConnectionFlags, examples, type HistoryFlags, readingFlags } from "../flags.ts";
import { withHistory } from "../history.ts";

type Flags = HistoryFlags & ConnectionFlags & { all?: boolean; json?: boolean };

function runs(flags: Flags): Promise<void> {
  return withHistory(flags, async (history, store) => {
    await history.fetchAll();
    const overviews = [...listRuns(store)];
    const options = {
      all: flags.all === true,
      onlyHere: history.hasGaps,
      noSite: history.foundNoSite,
      flags: history.siteFlags,
    };
    if (flags.json) process.stdout.write(toJsonLines(overviews));
    else print(historyBlocks(overviews, options.all, new Date().toISOString(), options), process.stdout);
    const disagreements = [...history.disagreements.values()];
    if (disagreements.length > 0) throw new Refusal(disagreements, Exit.needsPerson);
  });
}

export function define(command: Command): void {
  command
    .option("-a, --all", "every run, and not only the latest")
    .option("--json", "every run, as JSON Lines");
  readingFlags(command).action(runs);
  examples(command, "runbook runs", "runbook runs --json | jq -r 'select(.undoable > 0).run'");
}

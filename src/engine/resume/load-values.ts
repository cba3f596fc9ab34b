import { Semaphore } from "../../base/semaphore.ts";
import type { CommandStarted, ValuesStored } from "../../journal/events.ts";
import { awaitsUndo } from "../../journal/state.ts";
import { hostErrorOf } from "../host-error.ts";
import { destinationAt } from "../keywords/route.ts";
import type { Run } from "../run.ts";
import { numberedIn, type WithheldValues } from "./withheld-values.ts";

const SECONDS = 60;

/** Fetches from the hosts what the command needs of the values that earlier processes stored there. */
export async function loadValues(run: Run, command: CommandStarted["command"]): Promise<void> {
  const { stored, changes } = run.state;
  if (stored.length === 0) return;
  const toUndo = new Set(
    [...changes.values()].filter(awaitsUndo).flatMap(({ change }) => numberedIn(change)),
  );
  const files = stored.filter(({ ids }) => command === "resume" || ids.some((id) => toUndo.has(id)));
  await loadFiles(run, files, run.withheld);
}

export async function loadFiles(run: Run, files: ValuesStored[], into: WithheldValues): Promise<void> {
  await new Semaphore(run.setup.forks).each(files, async (file) => {
    if (run.stopped) return;
    try {
      await into.load(run.connections.user(destinationAt(run.site, file.route, SECONDS)), file);
    } catch (error) {
      // The task or the undo that needs one of them reports it.
      if (!(error instanceof Error) || hostErrorOf(error).bug) throw error;
      into.noteUnreadable(file, error);
    }
  });
}

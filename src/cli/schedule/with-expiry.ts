import { Run } from "../../engine/run.ts";
import type { RunEvent, Summary } from "../../journal/events.ts";
import { temporaryFixes } from "../../journal/state.ts";
import type { Runner } from "../../runs/runner.ts";
import type { AnnounceFlags } from "./announce.ts";

/**
 * Runs `work`. If that leaves a temporary fix in force, its summary is held back until it can say what will
 * end the fix. By then the run and its hosts are free for others.
 */
export async function withExpiry(
  runner: Runner,
  flags: AnnounceFlags,
  work: (runner: Runner) => Promise<Summary>,
): Promise<Summary> {
  if (runner.dryRun) return work(runner);
  let run: Run | undefined;
  let held: (RunEvent & Summary) | undefined;
  try {
    return await work({
      ...runner,
      watch(operation, secrets) {
        if (operation instanceof Run) run = operation;
        return runner.watch?.(operation, secrets) ?? (() => {});
      },
      view(event, state) {
        if (run && event.type === "summary" && temporaryFixes(state).length > 0) held = event;
        else runner.view(event, state);
      },
    });
  } finally {
    if (run && held) await (await import("./announce.ts")).announceExpiry(runner, run, held, flags);
  }
}

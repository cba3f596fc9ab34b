import { systemClock } from "../base/clock.ts";
import type { Problem } from "../base/errors/problem.ts";
import { DiskStore } from "../journal/history/disk-store.ts";
import { History } from "../runs/history/history.ts";
import { renderProblems } from "../views/problems.ts";
import { access } from "./access.ts";
import type { ConnectionFlags, HistoryFlags } from "./flags.ts";

export function warn(problem: Problem): void {
  process.stderr.write(renderProblems([problem], process.stderr));
}

/** For a command that only reads the history. It answers at once, so it asks for nothing but with -k or -K. */
export async function withHistory<T>(
  flags: HistoryFlags & ConnectionFlags,
  work: (history: History, store: DiskStore) => Promise<T>,
): Promise<T> {
  const screen =
    flags.askPass || flags.askBecomePass
      ? await (await import("../views/terminal/screen.ts")).openScreen({
          json: true,
          verbosity: 0,
          diff: false,
        })
      : undefined;
  const store = new DiskStore();
  const history = new History(
    { ...(await access(flags, screen?.credentials)), store, clock: systemClock, forks: flags.forks },
    { ...flags, seconds: flags.timeout, warn },
  );
  try {
    return await work(history, store);
  } finally {
    await history.close();
    await screen?.close();
  }
}

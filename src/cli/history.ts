import { systemClock } from "../base/clock.ts";
import { Refusal } from "../base/errors/problem.ts";
import { DURATION_FORMS, parseDuration } from "../base/text/duration.ts";
import { DiskStore } from "../journal/history/disk-store.ts";
import { History, type HistoryOptions } from "../runs/history/history.ts";
import { printProblems } from "../views/problems.ts";
import { access } from "./access.ts";
import type { ConnectionFlags, HistoryFlags } from "./flags.ts";

export function historyOptions(flags: HistoryFlags & ConnectionFlags): HistoryOptions {
  const given = process.env.RUNBOOK_KEEPER_TIMEOUT || undefined;
  const patienceSeconds = given === undefined ? undefined : parseDuration(given);
  if (given !== undefined && !patienceSeconds)
    throw new Refusal({
      message: `RUNBOOK_KEEPER_TIMEOUT is "${given}"`,
      hint: `it must be ${DURATION_FORMS}`,
    });
  return { ...flags, seconds: flags.timeout, patienceSeconds, warn: (problem) => printProblems([problem]) };
}

/** For a command that only reads the history. It answers at once, so it asks for nothing but with -k or -K. */
export async function withHistory<T>(
  flags: HistoryFlags & ConnectionFlags,
  work: (history: History, store: DiskStore) => Promise<T>,
): Promise<T> {
  const screen =
    flags.askPass || flags.askBecomePass
      ? await (await import("../views/terminal/screen.ts")).openScreen({ json: true })
      : undefined;
  const store = new DiskStore();
  const history = new History(
    { ...(await access(flags, screen?.credentials)), store, clock: systemClock, forks: flags.forks },
    historyOptions(flags),
  );
  try {
    return await work(history, store);
  } finally {
    await history.close();
    await screen?.close();
  }
}

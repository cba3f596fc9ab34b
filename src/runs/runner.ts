import { Refusal } from "../base/errors/problem.ts";
import { currentOrigin, currentProcess, currentUser } from "../base/origin.ts";
import type { Secrets } from "../base/secrets.ts";
import { RealExecutor } from "../engine/apply/executor.ts";
import type { Passwords } from "../engine/connection-pool.ts";
import { DryRunExecutor } from "../engine/dry-run/executor.ts";
import type { Access, Operation } from "../engine/operation.ts";
import { loadValues } from "../engine/resume/load-values.ts";
import { Run, type RunSetup } from "../engine/run.ts";
import type { UndoContext } from "../engine/undo/rollback.ts";
import type { Site } from "../engine/variables/site.ts";
import type { CommandStarted, Ending, Summary } from "../journal/events.ts";
import type { OpenRun } from "../journal/history/store.ts";
import { noJournal } from "../journal/journal.ts";
import type { RunState } from "../journal/state.ts";
import { conclude } from "./summary.ts";

/** All that a command is given to work with. The CLI makes one of real things, and a test of stand-ins. */
export interface Runner
  extends Access,
    Pick<RunSetup, "store" | "view" | "operator" | "ask" | "assume" | "verbosity"> {
  passwords: Passwords;
  /** `--yes`. */
  yes?: boolean;
  dryRun?: boolean;
  /** `--reason`. */
  reason?: string;
  /** Told of each run as it starts, so that a signal or a deadline can stop it. Gives the way to stop watching. */
  watch?(operation: Operation, secrets: Secrets): () => void;
}

/** A run that nothing is stored of, as in a dry run or a diagnosis. */
export const unrecorded = (id: string, state: RunState): OpenRun => ({
  id,
  state,
  journal: noJournal,
  save() {},
  close() {},
});

/** Refuses to go on unless somebody can say yes, or has. */
export function needConsent({ yes, dryRun, operator }: Runner): void {
  if (yes || dryRun || operator) return;
  throw new Refusal({
    message: "this may change hosts, and there is no terminal to ask at",
    hint: "add --yes to go ahead without asking, or --dry-run to see the plan",
  });
}

/** Holds a stored run for as long as `work` lasts. A dry run only reads it. */
export async function withRun<T>(
  { store, dryRun }: Runner,
  id: string,
  work: (opened: OpenRun) => Promise<T>,
): Promise<T> {
  const opened = dryRun ? unrecorded(id, store.read(id).state) : store.open(id);
  try {
    return await work(opened);
  } finally {
    opened.close();
  }
}

/** Here, and only here, a run gets its executor. */
export function newRun(
  runner: Runner,
  { id, state, journal }: Pick<OpenRun, "id" | "state" | "journal">,
  site: Site,
  confirmsEachTask?: boolean,
): UndoContext {
  const operator = runner.yes || runner.dryRun ? undefined : runner.operator;
  const run = new Run({ ...runner, id, state, journal, site, operator, confirmsEachTask });
  return { run, executor: runner.dryRun ? new DryRunExecutor(run) : new RealExecutor(run) };
}

/** From `command-started` to `summary`. `again` is the command line that would do it again, for real. */
export async function drive(
  runner: Runner,
  run: Run,
  { command, again }: { command: CommandStarted["command"]; again: string },
  work: () => Promise<Ending>,
): Promise<Summary> {
  const stopWatching = runner.watch?.(run, run.secrets);
  try {
    const origin = { user: currentUser(), ...currentOrigin(runner.reason) };
    run.begin({ command, ...origin, dryRun: runner.dryRun === true }, currentProcess());
    await loadValues(run, command);
    return await conclude(run, await work(), again);
  } finally {
    await run.connections.close();
    stopWatching?.();
  }
}

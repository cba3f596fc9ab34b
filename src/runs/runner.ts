import { Refusal } from "../base/errors/problem.ts";
import { currentOrigin, currentProcess, currentUser } from "../base/origin.ts";
import type { Secrets } from "../base/secrets.ts";
import { RealExecutor } from "../engine/apply/executor.ts";
import { catchUp } from "../engine/catch-up.ts";
import type { Passwords } from "../engine/connection-pool.ts";
import { DryRunExecutor } from "../engine/dry-run/executor.ts";
import type { Executor } from "../engine/executor.ts";
import type { Access, Operation } from "../engine/operation.ts";
import { loadValues } from "../engine/resume/load-values.ts";
import { Run, type RunSetup } from "../engine/run.ts";
import type { UndoContext } from "../engine/undo/rollback.ts";
import type { Site } from "../engine/variables/site.ts";
import type { CommandStarted, Ending, Summary } from "../journal/events.ts";
import type { OpenRun, RunStore } from "../journal/history/store.ts";
import { noJournal } from "../journal/journal.ts";
import type { RunState } from "../journal/state.ts";
import type { History } from "./history/history.ts";
import { SharedRun } from "./history/shared-run.ts";
import type { SiteHistory } from "./history/site-history.ts";
import type { StoredRun } from "./history/site-of-run.ts";
import { noteOtherLocalhosts, type TakeOver, takeOver } from "./history/take-over.ts";
import { conclude } from "./summary.ts";

/** All that a command is given to work with. The CLI makes one of real things, and a test of stand-ins. */
export interface Runner extends Access, Pick<RunSetup, "view" | "operator" | "ask" | "assume" | "verbosity"> {
  store: RunStore;
  passwords: Passwords;
  /** Without one, runs stay in the store. */
  history?: History;
  /** `--yes`. */
  yes?: boolean;
  dryRun?: boolean;
  /** Whether `--forks` and `--timeout` were typed, and so win over ansible.cfg. */
  typed?: { forks: boolean; timeout: boolean };
  /** `--reason`. */
  reason?: string;
  /** Told how each run ends, while it can still add a notice to its journal. */
  report?(run: Run, summary: Summary): Promise<void>;
  /** Told of each run as it starts, so that a signal or a deadline can stop it. Gives the way to stop watching. */
  watch?(operation: Operation, secrets: Secrets): () => void;
}

/** A run that nothing is stored of, as in a dry run or a diagnosis. */
export const unrecorded = (id: string, state: RunState): OpenRun => ({
  id,
  state,
  journal: noJournal,
  driver: "",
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

/** The run as its site's keepers will have it too, if it has any. */
export function shareWith({ store, dryRun }: Runner, opened: OpenRun, keepers?: SiteHistory): OpenRun {
  return keepers && !dryRun ? new SharedRun(opened, store, keepers) : opened;
}

/** Holds a stored run, in the newest version that its site has, for as long as `work` lasts. A dry run only reads it. */
export async function withRun<T>(
  runner: Runner,
  id: string,
  work: (opened: OpenRun & StoredRun) => Promise<T>,
): Promise<T> {
  const { store, dryRun, history } = runner;
  const at = await history?.update(id);
  const opened = shareWith(
    runner,
    dryRun ? unrecorded(id, store.read(id).state) : store.open(id),
    at?.history,
  );
  try {
    return await work(Object.assign(opened, { at }));
  } finally {
    opened.close();
  }
}

type RunChoices = Partial<Pick<RunSetup, "confirmsEachTask" | "rebootAgain" | "state" | "journal">>;

/** A runner that need not be able to store a run. A scenario brings its own executor. */
export type Driver = Omit<Runner, "store"> & Pick<RunSetup, "store"> & { executorFor?(run: Run): Executor };

/** With the limits of the site's ansible.cfg. */
export function accessFor(
  { transport, forks, clock, typed, reconnectSeconds }: Driver,
  { options }: Site,
): Access {
  const connectSeconds = typed?.timeout ? undefined : options.config?.connectSeconds;
  return {
    ...{ clock, reconnectSeconds },
    forks: typed?.forks ? forks : (options.config?.forks ?? forks),
    transport: connectSeconds
      ? { connect: (target) => transport.connect({ connectSeconds, ...target }) }
      : transport,
  };
}

/** Here, and only here, a run gets its executor. */
export function newRun(
  runner: Driver,
  opened: Pick<OpenRun, "id" | "state" | "journal">,
  site: Site,
  { confirmsEachTask, rebootAgain, state = opened.state, journal = opened.journal }: RunChoices = {},
): UndoContext {
  const operator = runner.yes || runner.dryRun ? undefined : runner.operator;
  const shared = opened instanceof SharedRun ? opened : undefined;
  const run = new Run({
    ...runner,
    ...accessFor(runner, site),
    id: opened.id,
    state,
    journal,
    driver: shared?.driver,
    keepers: shared?.history.keepers,
    site,
    operator,
    confirmsEachTask,
    rebootAgain,
  });
  shared?.warnThrough(run);
  if (runner.executorFor) return { run, executor: runner.executorFor(run) };
  return { run, executor: runner.dryRun ? new DryRunExecutor(run) : new RealExecutor(run) };
}

interface Command {
  command: CommandStarted["command"];
  /** The command line that would do it again, for real. */
  again: string;
  /** For a run that is taken up again. */
  takes?: TakeOver & { opened: OpenRun };
}

/** From `command-started` to `summary`. */
export async function drive(
  runner: Driver,
  run: Run,
  { command, again, takes }: Command,
  work: () => Promise<Ending>,
): Promise<Summary> {
  const stopWatching = runner.watch?.(run, run.secrets);
  try {
    const origin = { user: currentUser(), ...currentOrigin(runner.reason) };
    const started = { type: "command-started", command, ...origin, dryRun: runner.dryRun === true } as const;
    run.claim(started, currentProcess());
    if (takes?.opened instanceof SharedRun) await takeOver(run, takes.opened, takes);
    catchUp(run);
    run.emit(started);
    noteOtherLocalhosts(run);
    await loadValues(run, command);
    return await conclude(run, await work(), again, runner.report);
  } finally {
    await run.connections.close();
    stopWatching?.();
  }
}

import { groupBy } from "../../base/group.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { type Change, isReload, traitsOf } from "../../changes/change.ts";
import type { RollbackStarted, UndoResult } from "../../journal/events.ts";
import { awaitsUndo, type ChangeRecord } from "../../journal/state.ts";
import { confirm } from "../apply/confirmation.ts";
import type { RunContext } from "../executor.ts";
import { hostErrorOf } from "../host-error.ts";
import { destinationOfChange } from "../keywords/route.ts";
import { Stopped } from "../operation.ts";
import { matchHiddenPieces } from "../resume/hidden-pieces.ts";
import { failedCommands, isSpared } from "./failed-commands.ts";
import { dueForUndo, targetOf, undoOrder } from "./order.ts";
import { Reloads } from "./reloads.ts";
import { pairsToLeave, ReversedPairs } from "./reversed.ts";

/** An undo needs no playbook. */
export type UndoContext = Pick<RunContext, "run" | "executor">;

/** Keeps track of the undos that did not work, and puts off those that depend on them. */
class Rollback {
  /** The hosts where a file or setting is not back, which a reload would then take up. */
  private readonly unrestored = new Set<string>();
  /** By host: the undo lines that did not work, and will be run again. */
  private readonly failedLines = new Map<string, Set<string>>();
  /** By host and script, so that the same reload runs once. */
  private readonly reloaded = new Map<string, UndoResult>();
  /** The plays where a reload failed, and whose `serial` protects the hosts that come after. */
  private readonly halted = new Set<string>();
  /** Back but for what they were marked as losing, such as a socket, which a restart may yet mend. */
  private readonly lossy: { record: ChangeRecord; saved?: string }[] = [];
  private readonly reloads: Reloads;
  private readonly reversed: ReversedPairs;

  constructor(
    private readonly context: UndoContext,
    private readonly records: ChangeRecord[],
    private readonly force: boolean,
  ) {
    this.reloads = new Reloads(context.run.state, records);
    this.reversed = new ReversedPairs(context.run, records);
  }

  async perform(): Promise<void> {
    const left = this.reversed.leaveSureOnes();
    const { undos, reloads } = undoOrder(this.records.filter((record) => !left.has(record)));
    for (const step of undos) await this.sideBySide(step, (record) => this.undo(record));
    for (const step of reloads) await this.sideBySide(step, (record, serial) => this.reload(record, serial));
    for (const { record, saved } of this.lossy) {
      const result = await this.attempt(record);
      if (result) this.context.run.emit({ type: "undone", id: record.id, ...result, saved });
    }
  }

  /** A step's hosts go side by side, as far as its play's `serial` lets them. */
  private async sideBySide(
    records: ChangeRecord[],
    work: (record: ChangeRecord, serial: boolean) => Promise<void>,
  ): Promise<void> {
    const { run } = this.context;
    const serial = run.state.plays.get(records[0]?.intent.play ?? "")?.serial;
    // Two names for one machine have the same boot, and their changes are undone in order.
    const byMachine = groupBy(records, ({ intent }) => intent.boot);
    await new Semaphore(Math.min(serial ?? Infinity, run.setup.forks)).each(
      byMachine.values(),
      async (ofMachine) => {
        for (const record of ofMachine) if (!run.stopped) await work(record, serial !== undefined);
      },
    );
  }

  private async undo(record: ChangeRecord): Promise<void> {
    const { run } = this.context;
    if (await this.reversed.leaves(record)) return;
    const { reload, starts, readable, undoLine } = traitsOf(record.change);
    const result = record.reloadDue ? undefined : await this.attempt(record);
    if (!result) return;
    this.reloads.noteUndo(record, result);
    const { outcome, onlyLosses, saved } = result;
    if (onlyLosses && traitsOf(record.change).removes) return void this.lossy.push({ record, saved });
    // A service that does not start yet may do so once its files are back.
    const goesOn = outcome === "restored" || outcome === "unchanged" || (starts && outcome === "failed");
    // A change that was never made, or that another run's rollback has settled, has no reload.
    const isSettled = record.outcome === "not-done" || result.settledBy !== undefined;
    if (reload && goesOn && !isSettled) return run.emit({ type: "reload-due", id: record.id });

    run.emit({ type: "undone", id: record.id, ...result });
    if (!awaitsUndo(record)) return;
    if (readable && !onlyLosses) this.unrestored.add(targetOf(record));
    if (undoLine === undefined) return;
    const host = targetOf(record);
    this.failedLines.set(host, (this.failedLines.get(host) ?? new Set<string>()).add(undoLine));
  }

  private async reload(record: ChangeRecord, serial: boolean): Promise<void> {
    const result = record.reloadDue || isReload(record.change) ? await this.reloadOnce(record) : undefined;
    if (!result) return;
    this.context.run.emit({ type: "undone", id: record.id, ...result });
    if (serial && result.outcome === "failed") this.halted.add(record.intent.play);
  }

  private async reloadOnce(record: ChangeRecord): Promise<UndoResult | undefined> {
    const putOff = (cause: string): UndoResult => ({
      outcome: "postponed",
      message: record.reloadDue ? `its reload waits, as ${cause}` : cause,
    });
    if (this.unrestored.has(targetOf(record))) return putOff("not all is back on this host");
    if (this.halted.has(record.intent.play)) return putOff("it failed on another host");
    const without = this.reloads.resultWithout(record);
    if (without) return without;
    const { reload } = traitsOf(record.change);
    const key = JSON.stringify([targetOf(record), reload?.script ?? reload?.key ?? record.id]);
    const result = this.reloaded.get(key) ?? (await this.attempt(record));
    if (result && result.outcome !== "unchanged") this.reloaded.set(key, result);
    return result;
  }

  /** A script or a saved copy must stay for as long as an undo line that names it has to be run again. */
  private isStillNeeded(record: ChangeRecord): boolean {
    const { path, creates } = traitsOf(record.change);
    if (this.force || path === undefined || !creates) return false;
    return [...(this.failedLines.get(targetOf(record)) ?? [])].some((line) => line.includes(path));
  }

  /** Undefined if the run was stopped first. */
  private async attempt(record: ChangeRecord): Promise<UndoResult | undefined> {
    const { run, executor } = this.context;
    if (this.isStillNeeded(record))
      return { outcome: "postponed", message: "an undo that did not work still needs it" };
    try {
      return await executor.undo(record, this.force);
    } catch (error) {
      if (error instanceof Stopped) return undefined;
      const { kind, message, hint } = hostErrorOf(error, run);
      return {
        outcome: kind === "unknown" ? "failed" : kind,
        message: [message, hint].filter(Boolean).join("; "),
      };
    }
  }
}

export async function rollBack(context: UndoContext, records: ChangeRecord[], force = false): Promise<void> {
  await new Rollback(context, records, force).perform();
}

/** The changes in the order in which they will be undone. */
function asUndone(records: ChangeRecord[]): Change[] {
  const { undos, reloads } = undoOrder(records);
  return [...new Set([...undos.flat(), ...reloads.flat(), ...records])].map(({ change }) => change);
}

/** Locks the hosts, asks the operator, and undoes whole plays. */
export async function rollBackPlays(
  context: UndoContext,
  plays: string[],
  { cause, force }: { cause: RollbackStarted["cause"]; force: boolean },
): Promise<void> {
  const { run, executor } = context;
  const records = dueForUndo(run.state, plays);
  if (records.length === 0) return;
  // The operator should hear of a damaged journal before the question.
  await matchHiddenPieces(run, records);
  const byHost = [...groupBy(records, targetOf)];
  await executor.lock(() =>
    byHost.map(([, [first]]) => run.connections.user(destinationOfChange(run.site, first))),
  );
  const left = new Set(pairsToLeave(run, records).flat());
  const question = {
    title: `${cause === "expiry" ? "Undo the temporary fix of" : "Roll back"} ${run.state.started?.playbook}`,
    undoing: true,
    hosts: byHost.map(([host, ofHost]) => ({
      host,
      changes: asUndone(ofHost.filter((record) => !isSpared(record) && !left.has(record))),
      failed: failedCommands(ofHost),
    })),
    again: false,
  };
  if (!run.stopped && !(await confirm(run, question))) run.stop();
  if (run.stopped) return;
  const hosts = [...run.state.steps]
    .filter(([, steps]) => [...steps.values()].some(({ play }) => plays.includes(play)))
    .map(([host]) => host);
  run.emit({ type: "rollback-started", cause, plays, hosts, changes: records.map(({ id }) => id) });
  await rollBack(context, records, force);
}

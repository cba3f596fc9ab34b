import { Exit, type ExitCode } from "../base/errors/problem.ts";
import type { Run } from "../engine/run.ts";
import { foldHosts } from "../inventory/fold.ts";
import type { Ending, Summary } from "../journal/events.ts";
import { listRuns, type RunReader } from "../journal/history/store.ts";
import {
  awaitsUndo,
  type ChangeRecord,
  findingsOf,
  isInForce,
  logicalTime,
  type RunState,
  skippedTasks,
  uncheckedOf,
  undoableChanges,
} from "../journal/state.ts";
import { afterJournalMoved } from "./moved-journal.ts";

const EXIT_CODES: Record<Ending, ExitCode> = {
  done: Exit.done,
  "nothing-to-fix": Exit.done,
  "rolled-back": Exit.done,
  failed: Exit.failed,
  "needs-person": Exit.needsPerson,
  held: Exit.held,
  interrupted: Exit.interrupted,
};

function isInDoubt(record: ChangeRecord): boolean {
  return awaitsUndo(record) && (record.outcome === "in-doubt" || record.undone?.outcome === "in-doubt");
}

/** Whether nobody knows how the change stands, or its undo was tried and did not work. */
function needsPerson(record: ChangeRecord): boolean {
  return (
    awaitsUndo(record) && (record.outcome === undefined || isInDoubt(record) || record.undone !== undefined)
  );
}

const isUndoing = ({ command }: RunState) => command?.command === "rollback" || command?.command === "expire";

type HostResult = keyof Summary["hosts"];

function afterRun({ steps, left, changes }: RunState): Map<string, HostResult> {
  const results = new Map<string, HostResult>();
  for (const [host, ofHost] of steps) {
    results.set(host, [...ofHost.values()].some(({ finished }) => finished?.planned) ? "changed" : "ok");
  }
  for (const record of changes.values()) if (isInForce(record)) results.set(record.intent.host, "changed");
  for (const [host, { reason }] of left) results.set(host, reason === "unreachable" ? reason : "failed");
  return results;
}

function afterUndo({ changes, command }: RunState): Map<string, HostResult> {
  const results = new Map<string, HostResult>();
  const tried = [...changes.values()].filter(
    ({ undone }) => undone && command && logicalTime(undone) >= logicalTime(command),
  );
  for (const { intent } of tried) results.set(intent.host, "ok");
  for (const { intent, undone } of tried)
    if (undone?.outcome === "restored") results.set(intent.host, "changed");
  for (const { intent, undone } of tried.filter(needsPerson)) {
    results.set(intent.host, undone?.outcome === "unreachable" ? "unreachable" : "failed");
  }
  return results;
}

function hostsOf(state: RunState): Summary["hosts"] {
  const hosts: Summary["hosts"] = { ok: [], changed: [], failed: [], unreachable: [] };
  for (const [host, result] of isUndoing(state) ? afterUndo(state) : afterRun(state))
    hosts[result].push(host);
  return hosts;
}

/** `last` may have been a run that failed before its first change, and not the one that was meant. */
function lastUndoable(store: RunReader): string | undefined {
  for (const { run, undoable } of listRuns(store)) if (undoable > 0) return run;
  return undefined;
}

/** Whether the run failed for its `not_checked` tasks alone: nothing stopped it, and no host left it. */
function isOnlyUnchecked({ state, stopped, takenOver }: Run, ending: Ending): boolean {
  return ending === "failed" && !stopped && !takenOver && state.left.size === 0;
}

function nextCommands(run: Run, reached: Ending, ending: Ending, again: string): Summary["next"] {
  const { id, state, stopped, setup } = run;
  const records = [...state.changes.values()];
  const undoing = isUndoing(state);
  const forward = undoing ? again : `runbook resume ${id}`;
  const diagnose = `runbook diagnose ${state.started?.siteFlags ?? ""}`.trim();
  const next: Summary["next"] = [];
  const offer = (wanted: boolean, command: string, purpose: string) =>
    wanted && next.push({ command, purpose });
  if (state.command?.dryRun || ending === "held") {
    // What stopped a dry run would stop the real one.
    const futile = ending === "failed" && (stopped !== undefined || hostsOf(state).changed.length === 0);
    offer(
      ending !== "nothing-to-fix" && !futile,
      again,
      ending === "held" ? "once that run has ended" : "to do it",
    );
    offer(ending === "nothing-to-fix", diagnose, "to look for another cause");
    return next;
  }
  const doubt = records.some(isInDoubt);
  const conflict = records.some(({ undone }) => undone?.outcome === "conflict");
  const open = ending === "failed" || ending === "interrupted" || ending === "needs-person";
  offer(doubt, `${forward} --assume done`, "if it did its work");
  offer(doubt, `${forward} --assume not-done`, "if it did not");
  offer(
    conflict,
    `${undoing ? again : `runbook rollback ${id}`} --force`,
    "to save their version and restore ours",
  );
  const goOn =
    reached === "nothing-to-fix" && ending === "failed"
      ? "to check again, once the cause is mended"
      : "to go on";
  // A run that failed only for what it could not check has no step left, and a resume would not look again.
  const isOver = stopped?.final || isOnlyUnchecked(run, ending);
  offer(open && !doubt && !conflict && !isOver, forward, undoing ? "to try again" : goOn);
  if (stopped?.flag) offer(open, `${forward} ${stopped.flag.name}`, stopped.flag.purpose);
  offer(ending === "nothing-to-fix", diagnose, "to look for another cause");
  offer(ending !== "nothing-to-fix" && (!open || records.length > 0), `runbook show ${id}`, "for the report");
  const undoable = undoableChanges(state).length > 0;
  offer(undoable && !conflict && !undoing, `runbook rollback ${id}`, "to undo it");
  const other = undoing && records.length === 0 && lastUndoable(setup.store);
  offer(Boolean(other), `runbook rollback ${other} --dry-run`, "for the newest run that can be undone");
  return next;
}

function endingOf({ state, stopped, takenOver }: Run, reached: Ending): Ending {
  if (stopped?.ending === "held") return "held";
  if (takenOver) return "failed";
  const undoing = reached === "rolled-back";
  // A rollback answers only for the changes that it came to.
  const records = [...state.changes.values()].filter(({ undone }) => !undoing || undone);
  if (records.some(needsPerson)) return "needs-person";
  const isPartial = !undoing && (state.left.size > 0 || uncheckedOf(state).length > 0);
  return stopped?.ending ?? (isPartial ? "failed" : reached);
}

/** A `detect` that fails has often named a cause, which "nothing was found" would deny. */
function whyNotChecked({ left }: RunState): string {
  const failed = [...left.values()].find(({ reason }) => reason === "failed");
  return failed
    ? `No fix was tried, since "${failed.task}" failed.`
    : "Nothing was found, but not every host could be checked.";
}

/** What the verdict alone would give a wrong idea of. */
function caveatOf({ state, stopped }: Run, reached: Ending): string | undefined {
  if (stopped) return stopped.reason;
  if (reached === "nothing-to-fix" && state.left.size > 0) return whyNotChecked(state);
  const unchecked = reached === "rolled-back" || state.left.size > 0 ? [] : uncheckedOf(state);
  if (unchecked.length > 0) {
    const lead = reached === "done" ? "No task failed" : "Nothing was found";
    const more = unchecked.length > 1 ? ` (and ${unchecked.length - 1} more)` : "";
    return `${lead}, but not everything could be checked: ${unchecked[0]}${more}`;
  }
  if (reached === "nothing-to-fix" && state.started?.limit !== undefined)
    return `Only the hosts of --limit ${state.started.limit} were checked.`;
  if (reached !== "rolled-back") return undefined;
  if (afterUndo(state).size === 0) return "There was nothing to undo.";
  const lasting = [...state.changes.values()].filter(({ undone }) => undone?.outcome === "irreversible");
  const hosts = foldHosts([...new Set(lasting.map(({ intent }) => intent.route.name))]);
  return lasting.length > 0 ? `What cannot be undone stays done on ${hosts}.` : undefined;
}

function afterTakeOver({ id, state, stopped }: Run): Pick<Summary, "reason" | "next"> {
  return {
    reason: `${stopped?.reason} What is listed here is how the run stood before that.`,
    next: [
      {
        command: `runbook show ${id} ${state.started?.siteFlags ?? ""}`.trim(),
        purpose: "for how it stands now",
      },
    ],
  };
}

/**
 * Lets go of the hosts, and ends the command with its summary. `reached` is how it ends if nothing went
 * wrong; `again` is the command line that would do it again, for real.
 */
export async function conclude(
  run: Run,
  reached: Ending,
  again: string,
  report?: (run: Run, summary: Summary) => Promise<void>,
): Promise<Summary> {
  const { state } = run;
  await run.connections.close();
  await run.sync();
  const ending = endingOf(run, reached);
  const summary: Summary = {
    type: "summary",
    run: run.id,
    ending,
    exitCode: EXIT_CODES[ending],
    reason: caveatOf(run, reached),
    onlyUnchecked: isOnlyUnchecked(run, ending) || undefined,
    hosts: hostsOf(state),
    findings: findingsOf(state).length,
    skipped: isUndoing(state) ? undefined : skippedTasks(state),
    reallyRan: run.site.reallyRan.size > 0 ? [...run.site.reallyRan] : undefined,
    next: nextCommands(run, reached, ending, again),
    ...(run.takenOver && afterTakeOver(run)),
    ...(run.journalMoved && afterJournalMoved(run, run.journalMoved)),
  };
  await report?.(run, summary);
  run.emit(summary);
  await run.sync();
  return summary;
}

import { Refusal } from "../../base/errors/problem.ts";
import { traitsOf } from "../../changes/change.ts";
import type { RunReader } from "../../journal/history/store.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import type { Run } from "../run.ts";

export interface OtherChange extends ChangeRecord {
  run: string;
}

const known = new WeakMap<Run, OtherChange[]>();

/** Undefined if the run's journal cannot be read. */
function changesSince(store: RunReader, run: string, began: string): ChangeRecord[] | undefined {
  try {
    const { ending, endedAt = began, changedHosts, undoable } = store.overview(run);
    if (ending === "damaged") return undefined;
    if (changedHosts === 0 || endedAt < began || (ending === "done" && undoable === 0)) return [];
    return [...store.read(run).state.changes.values()];
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

function readOthers(run: Run): OtherChange[] {
  const { store } = run.setup;
  const others = store
    .ids()
    .filter((id) => id !== run.id)
    .map((id) => ({ id, records: changesSince(store, id, run.state.started?.at ?? "") }));
  // A scheduled run may have been pruned since the list was read.
  const damaged = others.filter(({ id, records }) => !records && store.ids().includes(id));
  for (const { id } of damaged) {
    run.notice(
      `The journal of run ${id} cannot be read, so this rollback cannot tell whether that run changed the same things, ` +
        `or restarted a service on this run's files. Check that by hand; \`runbook show ${id}\` says what is damaged.`,
    );
  }
  return others
    .flatMap(({ id, records = [] }) => records.map((record) => ({ ...record, run: id })))
    .filter(
      ({ outcome, change }) =>
        outcome !== "not-done" && (traitsOf(change).readable || traitsOf(change).loads),
    )
    .sort((a, b) => a.intent.at.localeCompare(b.intent.at));
}

/** The changes of the runs that were at work after this one began, oldest first. They are read once a command. */
function otherChanges(run: Run): OtherChange[] {
  const others = known.get(run) ?? readOthers(run);
  known.set(run, others);
  return others;
}

/** For what several hosts can reach: the changes to that very thing, through any of them. */
export function onSameHost(run: Run, { intent, change: own }: ChangeRecord): OtherChange[] {
  const { identity } = traitsOf(own);
  return otherChanges(run).filter(({ intent: { boot, route }, change }) =>
    identity === undefined
      ? boot === intent.boot || (route.address === intent.route.address && route.port === intent.route.port)
      : identity === traitsOf(change).identity,
  );
}

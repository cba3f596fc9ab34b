import { Refusal } from "../../base/errors/problem.ts";
import { getOrCreate } from "../../base/get-or-create.ts";
import { compareText, sortedBy } from "../../base/order.ts";
import type { Change } from "../../changes/change.ts";
import { areasOf, type Footprint, type Mark, marksOf, placesOf } from "../../journal/history/footprint.ts";
import { overviewOf } from "../../journal/history/overview.ts";
import {
  awaitsUndo,
  type ChangeRecord,
  emptyState,
  isInForce,
  logicalTime,
  type RunState,
} from "../../journal/state.ts";
import type { Run } from "../run.ts";
import { AreaIndex, common, keyOf, type Search } from "./area-index.ts";
import type { RealPath } from "./real-paths.ts";

export interface OtherChange extends ChangeRecord {
  run: string;
}

interface OtherRun extends Footprint {
  id: string;
  /** Once its journal has been read: its changes by `keyOf`. */
  changes?: Map<string, OtherChange[]>;
}

function changesByKey(run: string, marks: Mark[]): Map<string, OtherChange[]> {
  const changes = new Map<string, OtherChange[]>();
  for (const { list, name, record } of marks) {
    const other = { ...record, run };
    for (const place of placesOf(record)) {
      const key = keyOf(list === "programs" ? "program" : "subject", name, place);
      getOrCreate(changes, key, () => []).push(other);
    }
  }
  return changes;
}

/** In a journal of an earlier release, a change is older than its run if the clock was set back in between. */
function earliestTime({ started, changes }: RunState): string {
  let earliest = started?.at ?? "";
  for (const { intent } of changes.values())
    if (logicalTime(intent) < earliest) earliest = logicalTime(intent);
  return earliest;
}

/** The runs that were at work after this one began. Their footprints say which journals have to be read. */
class OtherRuns {
  /** Those that were last at work go first. */
  private readonly runs: OtherRun[];
  private readonly byId: Map<string, OtherRun>;
  private index?: AreaIndex;
  /** Respells the changes of the runs that are read from now on, without altering what they are changes to. */
  onRead = (change: Change) => change;

  constructor(private readonly run: Run) {
    const { store } = run.setup;
    const began = earliestTime(run.state);
    this.runs = store
      .ids()
      .flatMap((id) => {
        const footprint =
          id === run.id ? undefined : this.unlessDamaged(id, () => store.footprint(id, began));
        return footprint && footprint.areas.length > 0 && footprint.lastAt >= began
          ? { ...footprint, id }
          : [];
      })
      .sort((a, b) => compareText(b.lastAt, a.lastAt));
    this.byId = new Map(this.runs.map((other) => [other.id, other]));
  }

  get areas(): AreaIndex {
    this.index ??= new AreaIndex(this.runs.flatMap(({ areas }) => areas));
    return this.index;
  }

  /** The runs on these changes' hosts whose footprints have hidden pieces, or a name that `isSecret`. */
  withSecrets(records: ChangeRecord[], isSecret: (name: string) => boolean): string[] {
    const here = this.areas.around(records);
    const secret = new Set([...here].filter((area) => [...area.paths, ...area.subjects].some(isSecret)));
    return this.runs
      .filter(({ areas, hidesPieces }) => areas.some((area) => (hidesPieces ? here : secret).has(area)))
      .map(({ id }) => id);
  }

  /** Reads a run's journal now, and has `edit` respell its changes before they are looked for. */
  async respell(id: string, edit: (state: RunState) => Promise<void>): Promise<void> {
    const [other, state] = [this.byId.get(id), this.stateOf(id)];
    if (!other || !state) return;
    const overview = overviewOf(id, state);
    await edit(state);
    const marks = marksOf(state, overview);
    Object.assign(other, { areas: areasOf(marks), changes: changesByKey(id, marks) });
    this.index = undefined;
  }

  /** Changes in force to the same thing, or to one above or below it, that were made after this one. Newest first. */
  later(record: ChangeRecord, real: RealPath): Iterable<OtherChange> {
    const at = logicalTime(record.intent);
    return this.newestFirst(
      this.areas.near(record, real),
      ({ inForce, lastAt }) => inForce && lastAt > at,
      (other) => (logicalTime(other.intent) > at && awaitsUndo(other) ? [other] : []),
      ({ intent }) => logicalTime(intent),
    );
  }

  /** The same for those that were made before this one, and undone after it. Oldest first. */
  undoneSince(record: ChangeRecord, real: RealPath): OtherChange[] {
    const at = logicalTime(record.intent);
    const found = this.newestFirst(
      this.areas.near(record, real),
      ({ firstAt, lastAt }) => firstAt < at && lastAt > at,
      (other) =>
        logicalTime(other.intent) < at && !isInForce(other) && logicalTime(other.undone) > at ? [other] : [],
      ({ intent }) => logicalTime(intent),
    );
    return [...found].reverse();
  }

  /** For each program that was loaded on the change's host: what `loadsBy` makes of those changes, newest first. */
  loads<Load extends { at: string }>(
    record: ChangeRecord,
    loadsBy: (other: OtherChange) => Load[],
  ): Iterable<Load>[] {
    return this.areas.programs(record).map((search) =>
      this.newestFirst(
        search,
        () => true,
        loadsBy,
        ({ at }) => at,
      ),
    );
  }

  /** Reads a journal only when the caller has gone back as far as that run. */
  private *newestFirst<Found>(
    { keys, areas }: Search,
    mayHave: (run: OtherRun) => boolean,
    pick: (other: OtherChange) => Found[],
    timeOf: (found: Found) => string,
  ): Generator<Found> {
    // Oldest first. Runs overlap in time, so one that is still to be read may have something newer.
    let waiting: Found[] = [];
    for (const other of areas.size > 0 ? this.runs : []) {
      if (!mayHave(other) || !other.areas.some((area) => areas.has(area))) continue;
      const due = waiting.findLastIndex((found) => timeOf(found) < other.lastAt) + 1;
      yield* waiting.splice(due).reverse();
      const changes = this.changesOf(other);
      const records = new Set(common(keys, changes).flatMap((key) => changes.get(key) ?? []));
      const found = [...records].sort((a, b) => a.id - b.id).flatMap(pick);
      waiting = sortedBy([...waiting, ...found], timeOf);
    }
    yield* waiting.reverse();
  }

  private changesOf(other: OtherRun): Map<string, OtherChange[]> {
    if (other.changes) return other.changes;
    const state = this.stateOf(other.id) ?? emptyState();
    const marks = marksOf(state, overviewOf(other.id, state));
    for (const record of new Set(marks.map(({ record }) => record)))
      record.change = this.onRead(record.change);
    other.changes = changesByKey(other.id, marks);
    return other.changes;
  }

  private stateOf(id: string): RunState | undefined {
    return this.unlessDamaged(id, () => this.run.setup.store.read(id).state);
  }

  private unlessDamaged<T>(id: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // A scheduled run may have been pruned since the list was read.
      if (this.run.setup.store.has(id))
        this.run.notice(
          `The journal of run ${id} cannot be read, so this rollback cannot tell whether that run changed the same things, ` +
            `or restarted a service on this run's files. Check that by hand; \`runbook show ${id}\` says what is damaged.`,
        );
      return undefined;
    }
  }
}

const known = new WeakMap<Run, OtherRuns>();

/** They are listed once a command. */
export function otherRuns(run: Run): OtherRuns {
  const others = known.get(run) ?? new OtherRuns(run);
  known.set(run, others);
  return others;
}

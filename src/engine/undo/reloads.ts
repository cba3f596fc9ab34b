import { groupBy } from "../../base/group.ts";
import { isReload, traitsOf } from "../../changes/change.ts";
import type { UndoResult } from "../../journal/events.ts";
import { type ChangeRecord, logicalTime, type RunState } from "../../journal/state.ts";
import { targetOf } from "./order.ts";

/** The value that the run found a setting at, if this change sets it or needs it. */
function valueFound({ change }: ChangeRecord, setting: string): string | undefined {
  const { subject, valueBefore, reload } = traitsOf(change);
  if (subject === setting && valueBefore !== undefined) return valueBefore;
  return reload?.needs?.subject === setting ? reload.needs.value : undefined;
}

/** Such as a ConfigMap, which a workload reads whichever host it was changed through. */
function isSharedConfiguration({ change }: ChangeRecord): boolean {
  const { identity, configures } = traitsOf(change);
  return identity !== undefined && configures === true;
}

const mayHaveBeenRead = ({ undoIntent, change }: ChangeRecord) =>
  undoIntent !== undefined && !traitsOf(change).inert;

/** Decides which of a rollback's reloads have to run, from what its undos have done. */
export class Reloads {
  private readonly byHost: Map<string, ChangeRecord[]>;
  private readonly shared: ChangeRecord[];
  private readonly undoing: Set<ChangeRecord>;
  /** By host: how many files and commands have been undone. */
  private readonly undos = new Map<string, number>();
  private sharedUndos = 0;
  /** How each undo that a reload completes went, and its host's count of undos then. */
  private readonly begun = new Map<ChangeRecord, { result: UndoResult; undos: number }>();

  constructor(state: RunState, records: ChangeRecord[]) {
    this.byHost = groupBy([...state.changes.values()], targetOf);
    this.shared = [...state.changes.values()].filter(isSharedConfiguration);
    this.undoing = new Set(records);
  }

  noteUndo(record: ChangeRecord, result: UndoResult): void {
    const host = targetOf(record);
    if (traitsOf(record.change).reload) this.begun.set(record, { result, undos: this.undosFor(record) });
    else if (mayHaveBeenRead(record)) {
      this.undos.set(host, (this.undos.get(host) ?? 0) + 1);
      if (isSharedConfiguration(record)) this.sharedUndos++;
    }
  }

  /** How many undos so far may have changed what the program reads. */
  private undosFor(record: ChangeRecord): number {
    const isShared = traitsOf(record.change).identity !== undefined;
    return (this.undos.get(targetOf(record)) ?? 0) + (isShared ? this.sharedUndos : 0);
  }

  /** How the undo ends, if it needs no reload. */
  resultWithout(record: ChangeRecord): UndoResult | undefined {
    const begun = this.begun.get(record);
    const result = begun?.result ?? { outcome: isReload(record.change) ? "unchanged" : "restored" };
    if (!this.isWanted(record)) return result.outcome === "failed" ? { outcome: "unchanged" } : result;
    // Only a restart is worth sparing: it is not needed if the program runs on what is there now.
    if (!begun || !traitsOf(record.change).starts) return undefined;
    const shared = traitsOf(record.change).identity === undefined ? [] : this.shared;
    const isCurrent =
      result.outcome === "unchanged"
        ? ![...(this.byHost.get(targetOf(record)) ?? []), ...shared].some(
            (other) => mayHaveBeenRead(other) || (other === record && other.undoIntent),
          )
        : result.outcome === "restored" && begun.undos === this.undosFor(record);
    return isCurrent ? result : undefined;
  }

  /** Restarting a service that the rollback has stopped would start it again, and the other way round. */
  private isWanted(record: ChangeRecord): boolean {
    const needs = traitsOf(record.change).reload?.needs;
    if (!needs) return true;
    // An earlier try at this rollback may have dealt with the first change.
    const goesBack = (other: ChangeRecord) =>
      other.outcome !== "not-done" &&
      (this.undoing.has(other) || logicalTime(other.undone) > logicalTime(record.intent));
    const first = this.byHost
      .get(targetOf(record))
      ?.find((other) => goesBack(other) && valueFound(other, needs.subject) !== undefined);
    return valueFound(first ?? record, needs.subject) === needs.value;
  }
}

import { getOrCreate } from "../../base/get-or-create.ts";
import { groupBy } from "../../base/group.ts";
import { atOrAbove } from "../../base/text/paths.ts";
import { kindOf, traitsOf } from "../../changes/change.ts";
import { reversals } from "../../journal/reversals.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import { isInForce, mayHaveActed } from "../../journal/state.ts";
import { watchChange } from "../apply/host-watch.ts";
import { receiptOf } from "../apply/open-changes.ts";
import type { Run } from "../run.ts";
import { targetOf } from "./order.ts";
import { ChangeOnHost } from "./undo.ts";

type Pair = [earlier: ChangeRecord, later: ChangeRecord];

/** What the undos of a run's changes rely on, and so which pairs must be undone though they cancel out. */
class UndoNeeds {
  /** By what they need: the numbers of the changes, in order. */
  private readonly ids = new Map<string, number[]>();

  constructor(records: ChangeRecord[]) {
    for (const record of records) {
      for (const need of needsOf(record)) getOrCreate(this.ids, need, () => []).push(record.id);
    }
  }

  include([earlier, later]: Pair): boolean {
    const [first, second] = [traitsOf(earlier.change), traitsOf(later.change)];
    const isProgram = [first, second].some(({ starts, loads }) => starts || loads);
    if (!isProgram && !first.creates && first.path === undefined) return false;
    const host = targetOf(later);
    const isBetween = (need: string) => this.firstAfter(need, earlier.id) < later.id;
    // An undo line may use the script, or the service, that was there when its command ran.
    if (isBetween("line")) return true;
    // The undo of a path below it needs the link or folder as it was then.
    if (first.path !== undefined && isBetween(`path ${host} ${first.path}`)) return true;
    // A service may need the unit file that was there only meanwhile.
    if (first.path !== undefined && (first.creates || first.removes) && isBetween(`no path ${host}`))
      return true;
    // The program was started on something that now goes back.
    const input = first.identity === undefined ? `input ${host}` : "input";
    return isProgram && (this.firstAfter(input, 0) < earlier.id || isBetween(input));
  }

  private firstAfter(need: string, id: number): number {
    const ids = this.ids.get(need) ?? [];
    let [low, high] = [0, ids.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ids[middle] ?? 0) > id) high = middle;
      else low = middle + 1;
    }
    return ids[low] ?? Number.POSITIVE_INFINITY;
  }
}

function needsOf(record: ChangeRecord): string[] {
  const { path, paths, undoLine, reversible, onlyReloads, starts, loads } = traitsOf(record.change);
  const host = targetOf(record);
  const needs = undoLine === undefined ? [] : ["line"];
  if (!reversible) return needs;
  if (path === undefined) needs.push(`no path ${host}`);
  if (!onlyReloads && !starts && !loads) needs.push("input", `input ${host}`);
  const touched = [...atOrAbove(path ?? "").slice(0, -1), ...(paths?.() ?? [])];
  return [...needs, ...touched.map((one) => `path ${host} ${one}`)];
}

/** Of a rollback's changes, the pairs that it leaves alone, so as not to make the earlier one again. */
export function pairsToLeave({ state }: Run, records: ChangeRecord[]): Pair[] {
  const pairs = [...reversals(records.filter(isInForce))];
  if (pairs.length === 0) return [];
  // What needs them may be undone by an earlier or a later rollback.
  const needs = new UndoNeeds([...state.changes.values()].filter(mayHaveActed));
  return pairs.filter((pair) => !needs.include(pair));
}

/** A file that was changed and changed back may have lost something on the way, such as a capability. */
function needsLook({ change }: ChangeRecord): boolean {
  const { path, creates } = traitsOf(change);
  return path !== undefined && !creates;
}

async function isAsFound(run: Run, earlier: ChangeRecord): Promise<boolean> {
  try {
    const { user, change } = new ChangeOnHost(run, earlier);
    return !(await kindOf(change).verify?.(
      user,
      receiptOf(run, earlier),
      change,
      watchChange(run, user, earlier),
    ));
  } catch {
    // Its undo says why.
    return false;
  }
}

const placeOf = (record: ChangeRecord) => `${targetOf(record)} ${traitsOf(record.change).path}`;

/** Records the pairs that one rollback leaves alone. */
export class ReversedPairs {
  /** By the later change, oldest first. */
  private readonly earlierOf: Map<ChangeRecord, ChangeRecord>;
  private readonly byPath: Map<string, Pair[]>;
  private readonly left = new Set<ChangeRecord>();

  constructor(
    private readonly run: Run,
    records: ChangeRecord[],
  ) {
    const pairs = pairsToLeave(run, records);
    this.earlierOf = new Map(pairs.map(([earlier, later]) => [later, earlier]));
    this.byPath = groupBy(pairs, ([, later]) => placeOf(later));
  }

  /** Those that need no look at the host. */
  leaveSureOnes(): ReadonlySet<ChangeRecord> {
    for (const [later, earlier] of this.earlierOf)
      if (!this.run.stopped && !needsLook(earlier)) this.leave([earlier, later]);
    return this.left;
  }

  /** For when the change is next to be undone: only then is its file as the pair left it. */
  async leaves(record: ChangeRecord): Promise<boolean> {
    const earlier = this.earlierOf.get(record);
    if (earlier && !this.left.has(record) && (await isAsFound(this.run, earlier)))
      this.leave([earlier, record]);
    return this.left.has(record);
  }

  /** With the pairs of that path between the two, whose state then never comes back. They go first, for a crash. */
  private leave([first, last]: Pair): void {
    for (const pair of traitsOf(first.change).path === undefined
      ? []
      : (this.byPath.get(placeOf(last)) ?? []))
      if (pair[0].id > first.id && pair[1].id < last.id) this.record(pair);
    this.record([first, last]);
  }

  private record([earlier, later]: Pair): void {
    if (this.left.has(later)) return;
    const emit = ({ id }: ChangeRecord, message: string) =>
      this.run.emit({ type: "undone", id, outcome: "unchanged", message, reversed: true });
    // In this order, a crash between the two leaves a change that is found to be gone.
    emit(later, `it took back "${earlier.intent.task}"`);
    emit(earlier, `"${later.intent.task}" took it back`);
    this.left.add(earlier).add(later);
  }
}

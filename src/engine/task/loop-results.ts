import { jobNotes } from "../../base/values/run-notes.ts";
import type { Dict, Key } from "../../base/values/value.ts";
import type { ItemResult } from "./item-result.ts";
import { type ResultSize, sizeOf } from "./result-size.ts";
import { dictOf, says } from "./results.ts";

/** Without `register`, only a `rescue` can read a loop's results. Past this, it gets their flags alone. */
const UNREGISTERED_BYTES = 4 * 1024 * 1024;
const WITHOUT_ALL_ITEMS =
  "each item's result holds the whole list, so set loop_control.extended_allitems to false";
const FLAGS = ["changed", "failed", "skipped", "unreachable", "rc"];

/** The first of these failed items that is not ignored, or else the first. */
export const gravest = (items: ItemResult[]) => items.find(({ ignored }) => !ignored) ?? items[0];

/** What a loop has come to so far. It keeps no more of an item than the task's outcome needs. */
export class LoopResults {
  private readonly kept: ItemResult[] = [];
  private readonly results: Dict[] = [];
  private readonly facts: Dict = new Map();
  private readonly vars: Dict = new Map();
  /** An item may set a variable that the one before it set, so these are counted by name. */
  private readonly sizes = new Map<Key, number>();
  private bytes = { results: 0, rest: 0 };
  /** The items whose output may be shown: the first that failed, and the last that has any. */
  private firstFailed?: number;
  private lastOutput?: number;

  constructor(
    private readonly size: ResultSize,
    private readonly registered: boolean,
  ) {}

  /** For `outcomeOf`. The last one only carries what the others have set. */
  get items(): ItemResult[] {
    const { facts, vars } = this;
    return [...this.kept, { result: new Map(), plan: { result: {}, facts, vars } }];
  }

  /** `round` is the item's variables. Throws `TaskFailure` once the loop has gathered too much. */
  add(item: ItemResult, round: Dict): void {
    const { bytes, kept } = this;
    const { error, plan, planned } = item;
    const whole = new Map([...item.result, ...round]);
    const flags = new Map([...whole].filter(([key]) => FLAGS.includes(String(key))));
    const result = this.registered || bytes.results < UNREGISTERED_BYTES ? whole : flags;
    this.results.push(result);
    bytes.results += sizeOf(result);
    bytes.rest += sizeOf([error, plan?.display, plan?.finding, plan?.unchecked, planned]);
    if (error) this.learn(this.facts, jobNotes(plan?.facts));
    else for (const layer of ["facts", "vars"] as const) this.learn(this[layer], plan?.[layer]);
    const position = round.get("ansible_loop");
    const repeatsList = this.registered && position instanceof Map && position.has("allitems");
    this.size.set(bytes.results + bytes.rest, undefined, repeatsList ? WITHOUT_ALL_ITEMS : undefined);

    if (error?.kind === "failed") this.firstFailed ??= kept.length;
    const earlier = item.output ? this.lastOutput : undefined;
    if (item.output) this.lastOutput = kept.length;
    const outdated = earlier === undefined || earlier === this.firstFailed ? undefined : kept[earlier];
    if (earlier !== undefined && outdated)
      kept[earlier] = { ...outdated, output: undefined, result: this.results[earlier] ?? flags };
    kept.push({
      ...item,
      result: this.firstFailed === kept.length || result === whole ? item.result : flags,
      plan: plan && { result: {}, display: plan.display, finding: plan.finding, unchecked: plan.unchecked },
    });
  }

  /** What `register` stores of the loop, and the error that speaks for it. */
  whole(): ItemResult {
    const { kept, results } = this;
    const failures = kept.filter(({ error }) => error?.kind === "failed");
    const unreachable = kept.filter(({ error }) => error?.kind === "unreachable");
    const reported = gravest([...failures, ...unreachable]);
    const skipped = results.every((result) => says(result, "skipped"));
    const msg =
      failures.length > 0 ? "One or more items failed" : `All items ${skipped ? "skipped" : "completed"}`;
    const empty = "No items in the list";
    return {
      result: dictOf({
        changed: results.some((result) => says(result, "changed")),
        skipped,
        ...(failures.length > 0 && { failed: true }),
        ...(unreachable.length > 0 && { unreachable: true }),
        ...(results.length > 0 ? { msg } : { skipped_reason: empty, skip_reason: empty }),
        results,
      }),
      error: reported?.error,
      ignored: reported?.ignored,
    };
  }

  private learn(into: Dict, values: Dict = new Map()): void {
    for (const [name, value] of values) {
      const size = sizeOf(value);
      this.bytes.rest += size - (this.sizes.get(name) ?? 0);
      this.sizes.set(name, size);
      into.set(name, value);
    }
  }
}

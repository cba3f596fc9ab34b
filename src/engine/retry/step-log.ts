import { isDeepStrictEqual } from "node:util";
import type { Include, Play } from "../../playbook/model.ts";
import type { TaskOutcome } from "../task/outcome.ts";
import type { Step } from "../task/task-on-host.ts";
import { forget, remember } from "../variables/remember.ts";
import type { Site } from "../variables/site.ts";

export interface LogEntry<Batch> {
  readonly batch: Batch;
  readonly step: Step;
  /** Those that it stands in. */
  readonly includes: readonly Include[];
  readonly outcomes: ReadonlyMap<string, TaskOutcome>;
}

const keyOf = (host: string, step: string) => `${host} ${step}`;

const NOTHING_TO_SHOW = { output: undefined, displays: [], planned: [] };

/** Without what was only to be shown. Most tasks set nothing and end alike on many hosts, which then share one outcome. */
function compacted(outcomes: ReadonlyMap<string, TaskOutcome>): Map<string, TaskOutcome> {
  const kept = new Map<string, TaskOutcome>();
  let last: TaskOutcome | undefined;
  for (const [host, whole] of outcomes) {
    const outcome = { ...whole, ...NOTHING_TO_SHOW };
    const setsNothing = outcome.facts.size + outcome.vars.size === 0 && !outcome.result;
    if (!last || !setsNothing || !isDeepStrictEqual(outcome, last)) last = outcome;
    kept.set(host, last);
  }
  return kept;
}

/**
 * The steps that this process has run or recalled, in order. A retry at the prompt walks their batches
 * again as a resume would, but recalls from here: the journal lacks secret values and rolled-back steps.
 */
export class StepLog<Batch> {
  readonly batches: Batch[] = [];
  readonly steps: LogEntry<Batch>[] = [];
  private readonly recallable = new Map<string, TaskOutcome>();

  /** `plays` are those of the fix. */
  constructor(readonly plays: readonly Play[]) {}

  add(logged: LogEntry<Batch>): void {
    this.steps.push({ ...logged, outcomes: compacted(logged.outcomes) });
  }

  /** How the step ended before the walk was rewound, unless it is to run again. */
  recall(host: string, step: string): TaskOutcome | undefined {
    return this.recallable.size > 0 ? this.recallable.get(keyOf(host, step)) : undefined;
  }

  forget(host: string, step: string): void {
    this.recallable.delete(keyOf(host, step));
  }

  /** Puts the hosts' variables back to how they were before the batch, and gives the batches to walk again. */
  rewind(site: Site, from: Batch, reopened: { logged: LogEntry<Batch>; host: string }[]): Batch[] {
    for (const { outcomes } of this.steps)
      for (const [host, outcome] of outcomes) forget(site, host, outcome);
    site.forgetAdditions();
    const again = this.batches.splice(this.batches.indexOf(from));
    const first = this.steps.findIndex(({ batch }) => batch === from);
    for (const { step, outcomes } of this.steps.splice(first)) {
      for (const [host, outcome] of outcomes) this.recallable.set(keyOf(host, step.id), outcome);
    }
    for (const { host, logged } of reopened) this.forget(host, logged.step.id);
    for (const { outcomes } of this.steps)
      for (const [host, outcome] of outcomes) remember(site, host, outcome);
    return again;
  }
}

import type { Decided } from "../../journal/events.ts";
import { isInForce, stepsInside } from "../../journal/state.ts";
import type { Run } from "../run.ts";
import type { Variables } from "../variables/variables.ts";

/**
 * Whether one host goes into an include, and into which file, or whether a `meta` applies to it. A resume
 * walks past it again, and a lookup that reads otherwise by then would drop tasks that are half done.
 */
export class Decision {
  constructor(
    private readonly run: Run,
    private readonly scope: Variables,
    private readonly at: { play: string; step: string },
  ) {}

  /** Undefined unless the run has acted on it. */
  recall(): Decided["rounds"] | undefined {
    const { run, scope, at } = this;
    const { decided, changesBefore = 0 } = run.state.steps.get(scope.host)?.get(at.step) ?? {};
    if (!decided) return undefined;
    if (stepsInside(run.state, scope.host, at.step).some(({ finished }) => finished)) return decided.rounds;
    for (const one of run.state.changes.values())
      if (one.id > changesBefore && isInForce(one)) return decided.rounds;
    return undefined;
  }

  /** Any other outcome follows from values that a resume has, and is not recorded. */
  record(rounds: Decided["rounds"]): void {
    const { run, scope, at } = this;
    const isRecorded = run.state.steps.get(scope.host)?.get(at.step)?.decided !== undefined;
    if ((!scope.reads.volatile && !isRecorded) || this.recall()) return;
    const shown = (target?: string) =>
      scope.reads.hidden === undefined && target === run.secrets.mask(target ?? "") ? target : undefined;
    run.emit({
      type: "decided",
      ...at,
      host: scope.host,
      rounds: rounds.map(({ round, target }) => ({ round, target: shown(target) })),
    });
  }
}

import type { Decided } from "../../journal/events.ts";
import { isInForce } from "../../journal/state.ts";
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
    const steps = run.state.steps.get(scope.host);
    const { decided, changesBefore = 0 } = steps?.get(at.step) ?? {};
    if (!steps || !decided) return undefined;
    const hasEntered = [...steps].some(([id, { finished }]) => finished && id.startsWith(`${at.step}[`));
    const hasChanged = [...run.state.changes.values()].some(
      (one) => one.id > changesBefore && isInForce(one),
    );
    return hasEntered || hasChanged ? decided.rounds : undefined;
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

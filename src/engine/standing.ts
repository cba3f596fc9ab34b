import type { HostLeft } from "../journal/events.ts";
import type { OnFailure } from "../playbook/model.ts";

/** How one host stands in the play that it is in. */
export class Standing {
  /** It takes no further part in this play: it cannot be reached, is in doubt, or was ended by `meta`. */
  out?: "unreachable" | "in-doubt" | "ended";
  /** The failures that no `rescue` has made good. */
  failures: { step: string; task: string; rescuable: boolean }[] = [];
  /** It was stopped in a block by another host's failure. */
  halted = false;
  /** The steps that ran because of a failure. */
  cleanUp: string[] = [];
  /** The topics to run handlers for, each with the task that a dry run is unsure of, if any. */
  readonly notified = new Map<string, string | undefined>();
  /** What the operator chose in place of the play's `on_failure`. */
  decision?: OnFailure;

  get failing(): boolean {
    return this.failures.length > 0 || this.halted;
  }

  /** Why it leaves the run, if it does. */
  get loss(): HostLeft["reason"] | undefined {
    if (this.out === "unreachable" || this.out === "in-doubt") return this.out;
    return this.failures.length > 0 ? "failed" : undefined;
  }

  /** Whether it counts against `max_fail_percentage` yet. */
  get lost(): boolean {
    return (
      this.loss !== undefined && (this.out !== undefined || this.failures.some(({ rescuable }) => !rescuable))
    );
  }

  recover(earlierFailures: number): void {
    this.failures.length = earlierFailures;
    this.halted = false;
    if (earlierFailures === 0) this.cleanUp = [];
  }
}

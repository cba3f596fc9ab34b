import type { HostLeft, Retried } from "../../journal/events.ts";
import type { Handler, OnFailure } from "../../playbook/model.ts";
import type { Guard } from "../task/task-on-host.ts";

interface Failure {
  step: string;
  task: string;
  rescuable: boolean;
  /** A bug in `runbook`, which no `rescue` makes good. */
  bug?: boolean;
  /** A mistake in the playbook at which Ansible gives up, whatever `rescue` there is. */
  final?: boolean;
  /** Its `rescue` has begun. */
  rescuing?: boolean;
}

/** One host's progress and failures in the play that it is in. */
export class HostStatus {
  /** It takes no further part in this play: it cannot be reached, is in doubt, or was ended by `meta`. With `role-ended`, only until the role's end. */
  out?: "unreachable" | "in-doubt" | "ended" | "role-ended";
  /** By `meta: clear_host_errors`: it takes part in later plays, though it is lost to this one. */
  cleared = false;
  /** What the operator has been told of its `vars_files`. */
  readonly warned = new Set<string>();
  /** The failures that no `rescue` has made good. */
  failures: Failure[] = [];
  /** It was stopped in a block by another host's failure. */
  halted = false;
  /** The steps that ran because of a failure. */
  cleanUp: string[] = [];
  /** The topics to run handlers for, each with the task that a dry run is unsure of, if any. */
  readonly notified = new Map<string, string | undefined>();
  /** The numbers of the newest change that notified each topic and handler, and of the newest edit so far. */
  readonly notifiedBy = new Map<string | Handler, number>();
  newestEdit = 0;
  /** Those that it has passed since its last change. */
  guards: Guard[] = [];
  /** Its failure has been dealt with, in an earlier walk through the batch. */
  settled = false;
  /** What the operator chose in place of the play's `on_failure`. */
  decision?: OnFailure;

  get failing(): boolean {
    return this.failures.length > 0 || this.halted;
  }

  /** Why it leaves the run, if it does. */
  get loss(): HostLeft["reason"] | undefined {
    return this.cutOff ?? (this.failures.length > 0 && !this.inRescue ? "failed" : undefined);
  }

  /** Whether it counts against `max_fail_percentage` yet. */
  get lost(): boolean {
    return (
      this.loss !== undefined && (this.out !== undefined || this.failures.some(({ rescuable }) => !rescuable))
    );
  }

  /** What a resume runs again. A rescue that was only cut short goes on from where it was. */
  get toRetry(): Pick<Retried, "steps" | "cleanUp"> {
    const steps = this.failures.map(({ step }) => step);
    if (!this.inRescue) return { steps, cleanUp: this.cleanUp };
    return { steps: this.cutOff ? steps.slice(-1) : [], cleanUp: [] };
  }

  private get cutOff(): "unreachable" | "in-doubt" | undefined {
    return this.out === "ended" || this.out === "role-ended" ? undefined : this.out;
  }

  private get inRescue(): boolean {
    const failures = this.cutOff ? this.failures.slice(0, -1) : this.failures;
    return failures.length > 0 && !this.halted && failures.every(({ rescuing }) => rescuing);
  }

  get mayBeRescued(): boolean {
    return !this.failures.some(({ bug, final }) => bug || final);
  }

  failedAt(step: string): boolean {
    return this.failures.some((failure) => failure.step === step);
  }

  /** Comes back after `meta: end_role`. A `rescue` that it cut short counts as done. */
  leaveRole(earlierFailures: number): boolean {
    this.out = undefined;
    if (this.failures.slice(earlierFailures).some(({ rescuing }) => !rescuing)) return false;
    this.recover(earlierFailures);
    return true;
  }

  beginRescue(earlierFailures: number): void {
    for (const failure of this.failures.slice(earlierFailures)) failure.rescuing = true;
  }

  recover(earlierFailures: number): void {
    this.failures.length = earlierFailures;
    this.halted = false;
    if (earlierFailures === 0) this.cleanUp = [];
  }
}

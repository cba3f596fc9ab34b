import { TaskFailure } from "../../base/errors/task-failure.ts";
import { Unreadable } from "../../base/values/value.ts";

/** Stands for something that the run had, and that a resume can neither recall nor safely read again. */
export class Lost extends Unreadable {
  constructor(
    why: string,
    /** Set if it is missing only because a host is down, so that a later resume may have it. */
    readonly unreachable?: Error,
  ) {
    super("cut", why);
  }
}

/** The advice where another resume would stop at the same place. */
const NO_RESUME = "Roll the run back, or apply the playbook again to go on from how the hosts are now.";

/** It stops the run and leaves the step open, so that no keyword ignores it and nothing is rolled back. */
export class CannotResume extends TaskFailure {
  /** For the run's summary. */
  readonly reason: string;
  readonly final: boolean;

  /** `advice` says what would let a resume go on, if anything would. */
  constructor(why: string, advice?: string) {
    super(why);
    this.reason = `Stopped: ${why}. ${advice ?? NO_RESUME}`;
    this.final = advice === undefined;
  }
}

import type { Change } from "../changes/change.ts";

export interface Confirmation {
  /** A task's name, or the undo that is asked about. */
  title: string;
  /** The changes are about to be undone, not made. */
  undoing: boolean;
  /** Under `--step`, a host may have no changes. */
  hosts: {
    host: string;
    /** Where the changes are made, if `delegate_to` names another host. */
    delegate?: string;
    changes: Change[];
    /** Those of the changes that are commands which failed, and whose undo runs all the same. */
    failed?: Change[];
  }[];
  /** The host changed after an earlier yes, so this is a new plan. */
  again: boolean;
}

export interface Failure {
  task: string;
  hosts: string[];
  /** The commands of the play that failed, and whose undo a rollback runs all the same. */
  failed?: Change[];
}

export interface Doubt {
  task: string;
  /** Where the command ran, which under `delegate_to` is not the task's host. */
  host: string;
  change: Change;
  undoing: boolean;
}

/** The person at the terminal. The engine asks one question at a time; Ctrl-C at one answers `stop`. */
export interface Operator {
  confirm(question: Confirmation): Promise<"yes" | "skip" | "all" | "stop">;
  /** `keep` leaves the changes as they are, and stops. */
  afterFailure(question: Failure): Promise<"retry" | "rollback" | "keep" | "stop">;
  settle(question: Doubt): Promise<"done" | "not-done" | "stop">;
  /** A line of text; undefined to stop. Where the line is no data but only a go-ahead, `q` stops too. */
  line(prompt: string, echo: boolean, use?: "data" | "go-ahead"): Promise<string | undefined>;
}

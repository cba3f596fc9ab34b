import type { ExitCode } from "../base/problem.ts";
import type { Summary, TaskFinished } from "./events.ts";

/** `not-applicable`: the inventory has no hosts for the playbook, so none was asked. */
export type Verdict = "confirmed" | "unchecked" | "ruled-out" | "not-applicable";

/** Something that a check could not look at. */
export interface Gap {
  host?: string;
  /** The task that failed. Absent if the host could not be reached at all. */
  task?: string;
  message: string;
  advice?: string;
}

export interface Look {
  name: string;
  module: string;
  results: Pick<
    TaskFinished,
    "host" | "status" | "ignored" | "message" | "displays" | "findings" | "output"
  >[];
}

/** What one playbook's `detect` came to. */
export interface Check {
  playbook: string;
  title?: string;
  outcome?: "cures" | "contains";
  verdict: Verdict;
  findings: { host: string; text: string }[];
  gaps: Gap[];
  /** The tasks that ran. */
  looks: Look[];
}

export interface Diagnosis {
  exitCode: ExitCode;
  /** The playbooks' names. */
  verdicts: Record<Verdict, string[]>;
  /** The likeliest first. */
  next: Summary["next"];
}

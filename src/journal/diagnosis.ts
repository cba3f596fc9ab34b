import type { ExitCode } from "../base/errors/problem.ts";
import type { RequestStage } from "../base/request-stages.ts";
import type { Summary, TaskFinished } from "./events.ts";

/** `not-applicable`: the inventory has no hosts for the playbook, so none was asked. */
export type Verdict = "confirmed" | "unchecked" | "ruled-out" | "not-applicable";

/** Something that a check could not look at. */
export interface Gap {
  host?: string;
  /** The task that failed. Absent if none did, as when the host could not be reached. */
  task?: string;
  message: string;
  advice?: string;
  /** The message of the host that ran the task for this one too, under `run_once`. */
  sharedCause?: string;
  /** Set if the cause is `--limit`, `--deadline`, a group that the inventory lacks, or a `not_checked` task. */
  kind?: "limit" | "deadline" | "group" | "unchecked";
  /** It is told, but the incident can still be ruled out. */
  minor?: true;
}

export interface Look {
  name: string;
  module: string;
  results: Pick<
    TaskFinished,
    "host" | "status" | "ignored" | "message" | "displays" | "findings" | "unchecked" | "output"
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
  /** The hosts that it would have looked at but for `--limit`. */
  outsideLimit?: string[];
  /** It is ruled out, as no host has what it is for. */
  notInstalled?: true;
}

/** Two confirmed incidents, of which the first can cause the second. */
export interface Cause {
  cause: string;
  effect: string;
}

/** One host's read from the Kubernetes API. */
export interface ApiRequest {
  host: string;
  kubeconfig: string;
  server: string;
  /** Both are absent if it worked. */
  stoppedAt?: RequestStage;
  cause?: string;
}

/** What the reads from all the masters came to. */
export interface ApiCheck {
  verdict: "works" | "fails" | "unchecked";
  requests: ApiRequest[];
  gaps: Gap[];
}

export interface Diagnosis {
  exitCode: ExitCode;
  /** The playbooks' names. Of the confirmed ones, a cause comes before its effects. */
  verdicts: Record<Verdict, string[]>;
  causes: Cause[];
  /** The playbooks that were not tried, as one like the text was confirmed or the command was interrupted. */
  untried: string[];
  /** Absent on a site with no Kubernetes. */
  api?: ApiCheck;
  /** What keeps the built-in playbooks from being tried on a site with Kubernetes. */
  gaps: Gap[];
  /** The hosts that `--limit` kept from some check. */
  outsideLimit: string[];
  /** The likeliest first. */
  next: Summary["next"];
}

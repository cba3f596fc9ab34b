import { Exit, type ExitCode, gravest, type Problem, Refusal } from "../../base/errors/problem.ts";
import type { Check } from "../../journal/diagnosis.ts";
import type { Summary } from "../../journal/events.ts";
import type { Candidate } from "../../playbook/diagnose/candidates.ts";
import type { Runner } from "../runner.ts";
import { type Alert, describeAlerts } from "./alerts.ts";
import { causesAmong, causesFirst } from "./causes.ts";
import { Survey, type SurveyOptions } from "./survey.ts";

export interface RespondOptions extends SurveyOptions {
  allowed: ReadonlySet<Candidate>;
  /** Ends the checks that still run. */
  signal?: AbortSignal;
  onChecks(checks: Check[]): void;
  apply(candidate: Candidate, reason: string): Promise<Summary>;
}

/** What came of one playbook whose alert is firing. */
export interface Response {
  candidate: Candidate;
  /** The alerts, in words. */
  reason: string;
  check: Check;
  summary?: Summary;
  /** Why its run could not start. */
  problems?: Problem[];
  /** The confirmed incident that can cause this one, and is not fixed. */
  waitsFor?: string;
  exitCode: ExitCode;
}

const CODES = {
  confirmed: Exit.needsPerson,
  unchecked: Exit.failed,
  "ruled-out": Exit.done,
  "not-applicable": Exit.done,
};

async function checkAll(runner: Runner, candidates: Candidate[], options: RespondOptions): Promise<Check[]> {
  if (candidates.length === 0) return [];
  const survey = await Survey.of(runner, candidates, options);
  const checks = await survey.during(options.signal, () =>
    Promise.all(candidates.map((one) => survey.check(one))),
  );
  options.onChecks(checks);
  return checks;
}

async function fix(response: Response, { apply }: RespondOptions): Promise<void> {
  try {
    response.summary = await apply(response.candidate, response.reason);
    response.exitCode = response.summary.exitCode;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    Object.assign(response, { problems: error.problems, exitCode: error.exitCode });
  }
}

/** Checks for the incidents whose alerts are firing, and fixes those that are confirmed and allowed, causes first. */
export async function respond(
  runner: Runner,
  candidates: Candidate[],
  alerts: Alert[],
  options: RespondOptions,
): Promise<{ responses: Response[]; exitCode: ExitCode }> {
  const alertsOf = ({ playbook }: Candidate) => alerts.filter(({ name }) => playbook.alerts.includes(name));
  const alerted = candidates.filter((one) => alertsOf(one).length > 0);
  const checks = await checkAll(runner, alerted, options);
  const responses = alerted.flatMap((candidate, at): Response | [] => {
    const check = checks[at];
    if (!check) return [];
    // Whoever allows a playbook means it to run here, so one that has no hosts is a fault.
    const isMisfit = check.verdict === "not-applicable" && options.allowed.has(candidate);
    return {
      candidate,
      reason: describeAlerts(alertsOf(candidate)),
      check,
      exitCode: isMisfit ? Exit.failed : CODES[check.verdict],
    };
  });
  const named = (name: string) => responses.filter(({ check }) => check.playbook === name);
  const isStopped = () =>
    options.signal?.aborted || responses.some(({ exitCode }) => exitCode === Exit.interrupted);

  const causes = causesAmong(checks, alerted);
  const confirmed = checks.filter(({ verdict }) => verdict === "confirmed").map(({ playbook }) => playbook);
  const order = causesFirst(confirmed, causes);
  for (const response of order.flatMap(named)) {
    const { playbook } = response.check;
    const earlier = causes.filter(
      ({ cause, effect }) => effect === playbook && order.indexOf(cause) < order.indexOf(effect),
    );
    const open = earlier.flatMap(({ cause }) => named(cause)).find(({ exitCode }) => exitCode !== Exit.done);
    if (open) Object.assign(response, { waitsFor: open.check.playbook, exitCode: open.exitCode });
    else if (options.allowed.has(response.candidate) && !isStopped()) await fix(response, options);
  }

  // An outage often keeps other checks from looking, and its fix lets them.
  const hasFixed = !runner.dryRun && responses.some(({ summary }) => summary?.ending === "done");
  const blind =
    hasFixed && !isStopped() ? responses.filter(({ check }) => check.verdict === "unchecked") : [];
  for (const check of await checkAll(
    runner,
    blind.map(({ candidate }) => candidate),
    options,
  )) {
    for (const response of named(check.playbook)) {
      Object.assign(response, { check, exitCode: CODES[check.verdict] });
      if (check.verdict === "confirmed" && options.allowed.has(response.candidate) && !isStopped())
        await fix(response, options);
    }
  }
  return {
    responses,
    exitCode: isStopped() ? Exit.interrupted : gravest(responses.map(({ exitCode }) => exitCode)),
  };
}

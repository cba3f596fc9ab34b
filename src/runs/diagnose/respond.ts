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
  /** The check that followed a run whose tasks were all done. */
  after?: Check;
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

const wasTried = ({ summary, problems }: Response) => Boolean(summary ?? problems);

const wasApplied = ({ summary }: Response) =>
  summary?.ending === "done" || (summary?.onlyUnchecked === true && summary.findings > 0);

const isStopped = (responses: Response[], { signal }: RespondOptions) =>
  signal?.aborted || responses.some(({ exitCode }) => exitCode === Exit.interrupted);

async function fix(runner: Runner, response: Response, options: RespondOptions): Promise<void> {
  try {
    response.summary = await options.apply(response.candidate, response.reason);
    response.exitCode = response.summary.exitCode;
    if (!wasApplied(response) || runner.dryRun || options.signal?.aborted) return;
    // A run is done when its tasks are, whether or not they helped.
    [response.after] = await checkAll(runner, [response.candidate], options);
    if (response.after) response.exitCode = gravest([response.exitCode, CODES[response.after.verdict]]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    Object.assign(response, { problems: error.problems, exitCode: error.exitCode });
  }
}

async function fixConfirmed(runner: Runner, responses: Response[], options: RespondOptions): Promise<void> {
  const named = (name: string) => responses.filter(({ check }) => check.playbook === name);
  const checks = responses.map(({ check }) => check);
  const causes = causesAmong(
    checks,
    responses.map(({ candidate }) => candidate),
  );
  const confirmed = checks.filter(({ verdict }) => verdict === "confirmed").map(({ playbook }) => playbook);
  const order = causesFirst(confirmed, causes);
  for (const response of order.flatMap(named).filter((one) => !wasTried(one))) {
    const { playbook } = response.check;
    const earlier = causes.filter(
      ({ cause, effect }) => effect === playbook && order.indexOf(cause) < order.indexOf(effect),
    );
    const open = earlier.flatMap(({ cause }) => named(cause)).find(({ exitCode }) => exitCode !== Exit.done);
    if (open) Object.assign(response, { waitsFor: open.check.playbook, exitCode: open.exitCode });
    else if (options.allowed.has(response.candidate) && !isStopped(responses, options))
      await fix(runner, response, options);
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
  await fixConfirmed(runner, responses, options);

  // A fix may cure another incident too, or end the outage that kept a check from looking.
  if (!runner.dryRun && responses.some(wasApplied)) {
    const open = responses.filter(
      (one) => !wasTried(one) && ["confirmed", "unchecked"].includes(one.check.verdict),
    );
    const again = isStopped(responses, options) ? [] : open.map(({ candidate }) => candidate);
    for (const [at, check] of (await checkAll(runner, again, options)).entries())
      Object.assign(open[at] ?? {}, { check, waitsFor: undefined, exitCode: CODES[check.verdict] });
    await fixConfirmed(runner, responses, options);
  }
  const codes = responses.map(({ exitCode }) => exitCode);
  return { responses, exitCode: isStopped(responses, options) ? Exit.interrupted : gravest(codes) };
}

import { once } from "node:events";
import type { Command } from "commander";
import { Exit, type ExitCode, gravest } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import { FORMAT, type Summary } from "../../journal/events.ts";
import { type Candidate, mayNameAlert, type Unloadable } from "../../playbook/diagnose/candidates.ts";
import { applyPlaybook, rehearsePlaybook } from "../../runs/apply.ts";
import { type Alert, describeAlerts, readAlerts } from "../../runs/diagnose/alerts.ts";
import { type Response, respond } from "../../runs/diagnose/respond.ts";
import { needConsent, type Runner } from "../../runs/runner.ts";
import type { SiteFlags } from "../../runs/site-flags.ts";
import {
  alertBlocks,
  type Responded,
  respondedBlocks,
  respondedLines,
} from "../../views/commands/respond.ts";
import { checkBlocks } from "../../views/diagnosis/diagnosis.ts";
import { foldedCheckBlocks } from "../../views/diagnosis/folded-checks.ts";
import type { Block } from "../../views/layout/blocks.ts";
import { print, toJsonText } from "../../views/layout/output.ts";
import { newsOfProblems, newsOfStop } from "../../views/news.ts";
import { printProblems } from "../../views/problems.ts";
import { type AlertFlags, alertFlags, alertmanagerOf, respondersOf } from "../alert-flags.ts";
import { applyLine } from "../diagnose/next.ts";
import {
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  inventoryFlags,
  localFlag,
  loginFlags,
  reasonFlag,
  variableFlags,
} from "../flags.ts";
import { catchingSignals } from "../interruptions.ts";
import { withMetrics } from "../metrics-file.ts";
import { tellOfResponses } from "../notify/responses.ts";
import { type CommandRunner, withRunner } from "../runner.ts";
import { withExpiry } from "../schedule/with-expiry.ts";
import { withPruning } from "../schedule/with-pruning.ts";
import { type FixFlags, repeatsFlag, type UnattendedFlags, unattendedFlags } from "../unattended.ts";

type Flags = AlertFlags & DrivingFlags & SiteFlags & FixFlags & UnattendedFlags;

const MAX_REPEATS = { times: 3, seconds: 86_400 };
const CHECK_SECONDS = 60;

/** Of the flags that were typed, those that say how the site is reached. */
const FOR_APPLY = [
  "inventory",
  "limit",
  "user",
  "privateKey",
  "become",
  "transport",
  "askPass",
  "askBecomePass",
];

function say({ json }: Flags, events: object[], blocks: Block[]): void {
  if (!json) print(blocks, process.stdout);
  else for (const event of events) process.stdout.write(toJsonText({ format: FORMAT, ...event }));
}

function respondedOf({ check, summary, after, problems, waitsFor, exitCode }: Response): Responded {
  const result = summary?.ending ?? (problems ? "refused" : check.verdict);
  const { playbook, outsideLimit } = check;
  return { playbook, result, run: summary?.run, after: after?.verdict, outsideLimit, waitsFor, exitCode };
}

/** A playbook that does not load cannot check for its alert, which is a failure while that fires. */
async function tellOfUnloadable(
  { notifier }: CommandRunner,
  one: Unloadable,
  own: Alert[],
): Promise<Responded[]> {
  const { name: playbook, reason: message } = one;
  if (own.length === 0) {
    await notifier?.tell(playbook, undefined);
    return [];
  }
  const about = { command: "respond", playbook, reason: describeAlerts(own), exitCode: Exit.failed };
  await notifier?.tell(playbook, newsOfProblems(about, [{ message: `it does not load: ${message}` }]));
  return [{ playbook, result: "unchecked", exitCode: Exit.failed }];
}

/** A run listens for signals once it has begun, and would miss one that came while its playbook was loading. */
function stoppingAt(stop: AbortSignal, runner: Runner): Runner {
  return {
    ...runner,
    watch(operation, secrets) {
      if (stop.aborted) operation.stop();
      return runner.watch?.(operation, secrets) ?? (() => {});
    },
  };
}

interface Outcome {
  exitCode: ExitCode;
  summaries: Summary[];
  playbooks: Responded[];
  next: Summary["next"];
  /** Absent if Alertmanager had not answered. */
  firing?: Alert[];
}

const NO_RESPONSE = { summaries: [], playbooks: [], next: [] };

async function respondToAlerts(
  runner: CommandRunner,
  flags: Flags,
  command: Command,
  stop: AbortSignal,
): Promise<Outcome> {
  const alertmanager = alertmanagerOf(flags);
  if (alertmanager.url.password) process.title = "runbook";
  const { candidates, allowed, unloadable } = respondersOf(flags);
  // A call that could never fix anything must not wait for the outage to say so.
  if (allowed.size > 0) needConsent(runner);
  const broken = unloadable.map(({ name, reason }) => ({
    message: `${name} does not load, so it can check for no alert: ${reason}`,
    warning: true,
  }));
  printProblems(broken);
  const answer = await Promise.race([readAlerts(alertmanager), once(stop, "abort").then(() => undefined)]);
  if (!answer) return { ...NO_RESPONSE, exitCode: Exit.interrupted };
  const { firing, suppressed } = answer;
  if (flags.rehearse) {
    for (const { playbook, given } of allowed)
      await rehearsePlaybook(runner, playbook.file, { ...flags, given });
    return { ...NO_RESPONSE, exitCode: stop.aborted ? Exit.interrupted : Exit.done };
  }
  const alerts = [...groupBy(firing, ({ name }) => name)].map(([name, { length }]) => {
    const own = candidates.filter(({ playbook }) => playbook.alerts.includes(name));
    const all = [
      ...own.map(({ playbook }) => playbook),
      ...unloadable.filter((one) => mayNameAlert(one, name)),
    ];
    return { name, count: length, playbooks: all.map((playbook) => playbook.name) };
  });
  say(flags, [{ type: "alerts", firing: alerts, suppressed }], alertBlocks(alerts, suppressed));

  const lineFor = (candidate: Candidate) => applyLine(command, candidate, candidates, FOR_APPLY);
  const { responses, exitCode } = await respond(runner, candidates, firing, {
    ...flags,
    allowed,
    signal: stop,
    deadline: Math.min(flags.deadline ?? Infinity, CHECK_SECONDS),
    onChecks(checks) {
      const confirmed = checks.filter(
        ({ verdict }) => verdict === "confirmed" || verdict === "not-applicable",
      );
      const blocks = [
        ...confirmed.flatMap((check) => checkBlocks(check, false)),
        ...foldedCheckBlocks(checks),
      ];
      say(
        flags,
        checks.map((check) => ({ type: "check", ...check })),
        blocks,
      );
    },
    apply(candidate, alert) {
      const { playbook, given } = candidate;
      const maxRepeats = { ...(flags.maxRepeats ?? MAX_REPEATS), countsUndone: true };
      const options = { ...flags, given, maxRepeats, takesTurn: true, commandLine: () => lineFor(candidate) };
      const reason = flags.reason ? `${alert} (${flags.reason})` : alert;
      return withExpiry(stoppingAt(stop, { ...runner, reason }), flags, (own) =>
        applyPlaybook(own, playbook.file, options),
      );
    },
  });

  const nextFor = ({ candidate, check, summary, after, waitsFor, exitCode }: Response): Summary["next"] => {
    if (summary && after && exitCode !== Exit.done)
      return [{ command: `runbook show ${summary.run}`, purpose: "for what the fix did" }];
    if (summary || check.verdict !== "confirmed") return [];
    return [{ command: lineFor(candidate), purpose: waitsFor ? `if it outlasts ${waitsFor}` : "to fix it" }];
  };
  printProblems(responses.flatMap(({ problems = [] }) => problems));
  if (runner.notifier && exitCode !== Exit.interrupted)
    await tellOfResponses(runner.notifier, responses, candidates, nextFor);
  const playbooks = responses.map(respondedOf);
  for (const one of unloadable) {
    const names = alerts.flatMap(({ name, playbooks }) => (playbooks.includes(one.name) ? name : []));
    playbooks.push(
      ...(await tellOfUnloadable(
        runner,
        one,
        firing.filter(({ name }) => names.includes(name)),
      )),
    );
  }
  return {
    exitCode: gravest([exitCode, ...playbooks.map((one) => one.exitCode)]),
    summaries: responses.flatMap(({ summary }) => summary ?? []),
    playbooks,
    next: responses.flatMap(nextFor),
    firing,
  };
}

/** Whoever stops an unattended `respond` is seldom the one who relies on it, so a stop is news. */
async function tellOfStop({ notifier }: CommandRunner, { exitCode, playbooks, next, firing }: Outcome) {
  const reason = firing?.length ? describeAlerts(firing) : undefined;
  const lines = firing
    ? respondedLines(playbooks, { stopped: true })
    : [{ text: "Alertmanager had not answered yet." }];
  await notifier?.tell(
    "stopped",
    exitCode === Exit.interrupted ? newsOfStop({ reason, next }, lines) : undefined,
  );
}

async function respondOnce(flags: Flags, command: Command): Promise<Outcome> {
  const untilStopped = (runner: CommandRunner) =>
    catchingSignals(async (stop) => {
      const outcome = await respondToAlerts(runner, flags, command, stop);
      process.exitCode = outcome.exitCode;
      await tellOfStop(runner, outcome);
      return outcome;
    });
  const outcome = await withRunner(
    flags,
    (runner) => withPruning(runner, flags, () => untilStopped(runner)),
    {
      command: "respond",
    },
  );
  const { exitCode, playbooks, next } = outcome;
  say(
    flags,
    [{ type: "summary", exitCode, playbooks, next }],
    respondedBlocks(playbooks, next, { dryRun: flags.dryRun, stopped: exitCode === Exit.interrupted }),
  );
  return outcome;
}

export function define(command: Command): void {
  const first = [alertFlags, inventoryFlags, variableFlags, reasonFlag, dryRunFlags];
  for (const add of [...first, repeatsFlag, unattendedFlags, drivingFlags, loginFlags, localFlag])
    add(command);
  command.action((flags: Flags) =>
    withMetrics(flags, { command: "respond" }, () => respondOnce(flags, command)),
  );
  examples(
    command,
    "runbook respond --alertmanager http://localhost:9093",
    "runbook respond --alertmanager http://localhost:9093 --allow haproxy-exhaustion --yes",
  );
}

import type { Command } from "commander";
import { Exit, type ExitCode, gravest } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import { FORMAT, type Summary } from "../../journal/events.ts";
import { type Candidate, mayNameAlert, type Unloadable } from "../../playbook/diagnose/candidates.ts";
import { applyPlaybook, rehearsePlaybook } from "../../runs/apply.ts";
import { type Alert, describeAlerts, readAlerts } from "../../runs/diagnose/alerts.ts";
import { type Response, respond } from "../../runs/diagnose/respond.ts";
import { needConsent } from "../../runs/runner.ts";
import type { SiteFlags } from "../../runs/site-flags.ts";
import { alertBlocks, type Responded, respondedBlocks } from "../../views/commands/respond.ts";
import { checkBlocks } from "../../views/diagnosis/diagnosis.ts";
import { foldedCheckBlocks } from "../../views/diagnosis/folded-checks.ts";
import type { Block } from "../../views/layout/blocks.ts";
import { print, toJsonText } from "../../views/layout/output.ts";
import { newsOfCheck, newsOfCheckAfter, newsOfProblems } from "../../views/news.ts";
import { renderProblems } from "../../views/problems.ts";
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
import { SIGNALS } from "../interruptions.ts";
import { withMetrics } from "../metrics-file.ts";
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

/** A run has told its own news. */
async function tellOf(
  { notifier }: CommandRunner,
  responses: Response[],
  candidates: Candidate[],
  next: (one: Response) => Summary["next"],
) {
  // A check often cannot look because of the very outage that another has confirmed.
  const isExplained = responses.some(({ check }) => check.verdict === "confirmed");
  for (const candidate of candidates) {
    const { name: playbook } = candidate.playbook;
    const response = responses.find((one) => one.candidate === candidate);
    // It is a topic of its own, since the run's news, or its lack, comes before it each time.
    if (!response || response.exitCode === Exit.done) await notifier?.tell(`${playbook} after`, undefined);
    else if (response.after)
      await notifier?.tell(
        `${playbook} after`,
        newsOfCheckAfter(response.after, {
          reason: response.reason,
          exitCode: response.exitCode,
          run: response.summary?.run,
          next: next(response),
        }),
      );

    if (!response || response.exitCode === Exit.done) {
      if (!response?.summary) await notifier?.tell(playbook, undefined);
    } else if (response.problems) {
      const { reason, exitCode } = response;
      await notifier?.tell(
        playbook,
        newsOfProblems({ command: "respond", playbook, reason, exitCode }, response.problems),
      );
    } else if (
      !response.summary &&
      response.exitCode !== Exit.held &&
      (response.check.verdict === "confirmed" || !isExplained)
    )
      await notifier?.tell(
        playbook,
        newsOfCheck(response.check, {
          reason: response.reason,
          exitCode: response.exitCode,
          next: next(response),
        }),
      );
  }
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

async function respondToAlerts(runner: CommandRunner, flags: Flags, command: Command) {
  const alertmanager = alertmanagerOf(flags);
  if (alertmanager.url.password) process.title = "runbook";
  const { candidates, allowed, unloadable } = respondersOf(flags);
  // A call that could never fix anything must not wait for the outage to say so.
  if (allowed.size > 0) needConsent(runner);
  const broken = unloadable.map(({ name, reason }) => ({
    message: `${name} does not load, so it can check for no alert: ${reason}`,
    warning: true,
  }));
  process.stderr.write(renderProblems(broken, process.stderr));
  const { firing, suppressed } = await readAlerts(alertmanager);
  if (flags.rehearse) {
    for (const { playbook, given } of allowed)
      await rehearsePlaybook(runner, playbook.file, { ...flags, given });
    return { exitCode: Exit.done, responses: [], playbooks: [], next: [] };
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

  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  for (const signal of SIGNALS) process.once(signal, interrupt);
  const lineFor = (candidate: Candidate) => applyLine(command, candidate, candidates, FOR_APPLY);
  const { responses, exitCode } = await respond(runner, candidates, firing, {
    ...{
      ...flags,
      allowed,
      signal: interruption.signal,
      deadline: Math.min(flags.deadline ?? Infinity, CHECK_SECONDS),
    },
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
      return withExpiry({ ...runner, reason }, flags, (own) => applyPlaybook(own, playbook.file, options));
    },
  }).finally(() => {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  });

  const nextFor = ({ candidate, check, summary, after, waitsFor, exitCode }: Response): Summary["next"] => {
    if (summary && after && exitCode !== Exit.done)
      return [{ command: `runbook show ${summary.run}`, purpose: "for what the fix did" }];
    if (summary || check.verdict !== "confirmed") return [];
    return [{ command: lineFor(candidate), purpose: waitsFor ? `if it outlasts ${waitsFor}` : "to fix it" }];
  };
  process.stderr.write(
    renderProblems(
      responses.flatMap(({ problems = [] }) => problems),
      process.stderr,
    ),
  );
  if (exitCode !== Exit.interrupted) await tellOf(runner, responses, candidates, nextFor);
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
  const gravestCode = gravest([exitCode, ...playbooks.map((one) => one.exitCode)]);
  process.exitCode = gravestCode;
  return { exitCode: gravestCode, responses, playbooks, next: responses.flatMap(nextFor) };
}

async function respondOnce(
  flags: Flags,
  command: Command,
): Promise<{ exitCode: ExitCode; summaries: Summary[] }> {
  const { exitCode, responses, playbooks, next } = await withRunner(
    flags,
    (runner) => withPruning(runner, flags, () => respondToAlerts(runner, flags, command)),
    { command: "respond" },
  );
  say(
    flags,
    [{ type: "summary", exitCode, playbooks, next }],
    respondedBlocks(playbooks, next, flags.dryRun === true),
  );
  return { exitCode, summaries: responses.flatMap(({ summary }) => summary ?? []) };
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

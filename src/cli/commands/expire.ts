import { type Command, Option } from "commander";
import { Exit, type Problem, Refusal } from "../../base/errors/problem.ts";
import { FORMAT } from "../../journal/events.ts";
import type { Overview } from "../../journal/history/overview.ts";
import { listRuns } from "../../journal/history/store.ts";
import { doubtsAbout, type ExpireOptions, expireRuns, keepFixes, rehearseExpiry } from "../../runs/expire.ts";
import { type Fix, pendingBlocks } from "../../views/commands/expiry.ts";
import { NO_SITE } from "../../views/commands/history.ts";
import { print, toJsonText } from "../../views/layout/output.ts";
import { newsOfProblems } from "../../views/news.ts";
import { printProblems } from "../../views/problems.ts";
import {
  assumeFlag,
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  historyFlags,
  reasonFlag,
  type VariableFlags,
  variableFlags,
} from "../flags.ts";
import { withMetrics } from "../metrics-file.ts";
import { type CommandRunner, withRunner } from "../runner.ts";
import { type UnattendedFlags, unattendedFlags } from "../unattended.ts";

interface Flags extends DrivingFlags, VariableFlags, UnattendedFlags {
  keep?: string;
  force?: boolean;
}

function fixesIn(runs: Overview[]): Fix[] {
  return runs.flatMap(({ run, temporary }) => temporary.map((fix) => ({ run, ...fix })));
}

const runsOf = (fixes: Fix[]) => [...new Set(fixes.map(({ run }) => run))];

async function expireFixes(runner: CommandRunner, name: string | undefined, flags: Flags) {
  const { store, history } = runner;
  const only = name === undefined ? undefined : await history.find(name);
  const kept = flags.keep === undefined ? undefined : await history.find(flags.keep);
  if (only) await history.update(only, { alone: true });
  else if (!kept) await history.fetchAll();
  const now = new Date().toISOString();
  // Newest first, so that a fix on top of another goes before it.
  const runs = only === undefined ? [...listRuns(store)] : [store.overview(only)];
  const isExpiring = !kept && !flags.rehearse;
  const doubts = kept ? [] : doubtsAbout(runs, new Date(now));
  printProblems(doubts.map((doubt) => ({ ...doubt, warning: !isExpiring })));
  const fixes = fixesIn(runs);
  const due = runsOf(fixes.filter((fix) => fix.due <= now));
  const problems: Problem[] = isExpiring ? [...doubts] : [];
  const options: ExpireOptions = {
    ...flags,
    isLate: () => process.uptime() >= (flags.deadline ?? Infinity),
    onPassedOver(some) {
      problems.push(...some);
      printProblems(some);
    },
  };
  let outcome: Awaited<ReturnType<typeof expireRuns>> = { exitCode: Exit.done, summaries: [] };
  if (flags.rehearse) await rehearseExpiry(runner, runsOf(fixes), options);
  else if (kept) await keepFixes(runner, kept);
  else outcome = await expireRuns(runner, due, options);
  // The site may have fixes that are due, and that this machine has never heard of.
  const isBlind = !only && isExpiring && history.isIncomplete;
  if (isBlind)
    problems.push({ message: "the site's history could not all be read, so a fix that is due may stay" });
  // The other copy may have a fix that this one lacks.
  for (const [run, disagreement] of isExpiring ? history.disagreements : [])
    if (!due.includes(run)) options.onPassedOver?.([disagreement]);
  if (problems.length > 0 && outcome.exitCode === Exit.done) outcome.exitCode = Exit.failed;
  const about = { command: "expire", reason: flags.reason, exitCode: outcome.exitCode };
  const isNews = problems.length > 0 && outcome.exitCode !== Exit.held;
  await runner.notifier?.tell("passed over", isNews ? newsOfProblems(about, problems) : undefined);
  const inForce = fixesIn(runsOf(fixes).map((run) => store.overview(run)));
  const hasReported = due.length > 0 || runs.some(({ halfUndone }) => halfUndone);
  return {
    outcome,
    inForce,
    blocks: [
      ...(kept ? [] : pendingBlocks(inForce, hasReported, now, history.hasGaps || doubts.length > 0)),
      ...(history.foundNoSite && !only && !kept ? [NO_SITE] : []),
    ],
  };
}

async function expire(name: string | undefined, flags: Flags) {
  if (name !== undefined && flags.keep !== undefined) throw new Refusal({ message: "--keep takes one run" });
  const { outcome, inForce, blocks } = await withRunner(flags, (runner) => expireFixes(runner, name, flags), {
    command: "expire",
  });
  if (flags.json)
    process.stdout.write(
      toJsonText({ format: FORMAT, type: "summary", exitCode: outcome.exitCode, inForce }),
    );
  else print(blocks, process.stdout);
  return outcome;
}

export function define(command: Command): void {
  const keepOption = new Option("--keep <run>", "make this run's temporary fixes permanent");
  command
    .argument("[run]", "only this run: an id, the start of one, or last")
    .addOption(keepOption.conflicts(["dryRun", "force"]))
    .option("--force", "in a conflict, save the other version and restore anyway");
  for (const add of [
    dryRunFlags,
    assumeFlag,
    variableFlags,
    reasonFlag,
    unattendedFlags,
    drivingFlags,
    historyFlags,
  ])
    add(command);
  command.action((name: string | undefined, flags: Flags) =>
    withMetrics(flags, { command: "expire" }, () => expire(name, flags)),
  );
  examples(command, "runbook expire --dry-run", "runbook expire --keep 20261225-0412");
}

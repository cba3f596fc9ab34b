import { type Command, Option } from "commander";
import { Exit, type ExitCode, Refusal } from "../../base/problem.ts";
import { currentUser } from "../../engine/run.ts";
import { FORMAT, type Summary } from "../../journal/events.ts";
import type { Overview } from "../../journal/overview.ts";
import { temporaryFixes } from "../../journal/state.ts";
import { findRun, listRuns, readOverview } from "../../journal/store.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import { type Fix, pendingBlocks } from "../../views/expiry.ts";
import { print, toJsonText } from "../../views/output.ts";
import { renderProblems } from "../../views/problems.ts";
import { Driver } from "../drive.ts";
import { expireOpened, rehearseExpiry } from "../expiry.ts";
import {
  assumeFlag,
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  type VariableFlags,
  variableFlags,
} from "../flags.ts";
import { measure } from "../metrics-file.ts";
import { type Opened, withRun } from "../reopen.ts";
import { type UnattendedFlags, unattendedFlags } from "../unattended.ts";

interface Flags extends DrivingFlags, VariableFlags, UnattendedFlags {
  keep?: string;
  force?: boolean;
}

/** Where runs end differently, the first of these speaks for them all. */
const GRAVEST_FIRST = [Exit.interrupted, Exit.needsPerson, Exit.failed, Exit.held];

function fixesIn(runs: Overview[]): Fix[] {
  return runs.flatMap(({ run, temporary }) => temporary.map((fix) => ({ run, ...fix })));
}

const runsOf = (fixes: Fix[]) => [...new Set(fixes.map(({ run }) => run))];

async function keep(driver: Driver, opened: Opened): Promise<void> {
  if (temporaryFixes(opened.state).length === 0 && !opened.state.keptAt) {
    const hint = "`runbook runs` lists those that are";
    throw new Refusal({ message: `run ${opened.id} has no temporary fix in force`, hint });
  }
  const run = driver.newRun(opened);
  if (opened.state.keptAt) run.notice("The temporary fixes were made permanent already.");
  else run.emit({ type: "kept", user: currentUser() });
  if (!(await run.sync())) throw new Refusal({ message: run.stopped?.reason ?? "" }, Exit.failed);
}

/** A run that cannot be taken up must not keep the others from expiring. */
function passOver(id: string, error: unknown): ExitCode {
  if (!(error instanceof Refusal)) throw error;
  const problems = error.problems.map((problem) => ({
    ...problem,
    message: `the fix of run ${id} stays: ${problem.message}`,
  }));
  process.stderr.write(renderProblems(problems, process.stderr));
  return error.exitCode === Exit.held || error.exitCode === Exit.interrupted
    ? error.exitCode
    : Exit.needsPerson;
}

async function expireDue(driver: Driver, due: string[], flags: Flags) {
  driver.needConsent();
  const given = parseExtraVars(flags.extraVars ?? []);
  const { deadline = Number.POSITIVE_INFINITY, dryRun, force = false } = flags;
  const codes = new Set<ExitCode>();
  const summaries: Summary[] = [];
  for (const id of due) {
    try {
      if (process.uptime() >= deadline) throw new Refusal({ message: "the deadline has passed" });
      const summary = await withRun(id, dryRun, (opened) => expireOpened(driver, opened, given, force));
      // The findings are those of the day when the fix was made.
      if (summary) summaries.push({ ...summary, findings: 0 });
      codes.add(summary?.exitCode ?? Exit.done);
    } catch (error) {
      codes.add(passOver(id, error));
    }
    if (codes.has(Exit.interrupted)) break;
  }
  return { exitCode: GRAVEST_FIRST.find((code) => codes.has(code)) ?? Exit.done, summaries };
}

function warnOfDamage(runs: Overview[]): void {
  const damaged = runs.filter(({ ending }) => ending === "damaged");
  const problems = damaged.map(({ run }) => ({
    message: `the journal of run ${run} cannot be read, so a temporary fix of that run would not expire`,
    hint: `runbook show ${run} says why`,
    warning: true,
  }));
  process.stderr.write(renderProblems(problems, process.stderr));
}

async function rehearse(driver: Driver, runs: string[], { extraVars = [] }: Flags): Promise<void> {
  const given = parseExtraVars(extraVars);
  for (const id of runs) await withRun(id, true, (opened) => rehearseExpiry(driver, opened, given));
}

async function expire(name: string | undefined, flags: Flags) {
  if (name !== undefined && flags.keep !== undefined) throw new Refusal({ message: "--keep takes one run" });
  const [only, kept] = [name, flags.keep].map((given) => (given === undefined ? undefined : findRun(given)));
  const now = new Date().toISOString();
  // Newest first, so that a fix on top of another goes before it.
  const history = only === undefined ? [...listRuns()] : [readOverview(only)];
  warnOfDamage(history);
  const fixes = fixesIn(history);
  const due = runsOf(fixes.filter((fix) => fix.due <= now));
  const outcome = await Driver.use(flags, async (driver) => {
    if (flags.rehearse) await rehearse(driver, runsOf(fixes), flags);
    else if (kept) await withRun(kept, false, (opened) => keep(driver, opened));
    else return expireDue(driver, due, flags);
    return { exitCode: Exit.done, summaries: [] };
  });
  const inForce = fixesIn(runsOf(fixes).map(readOverview));
  if (flags.json)
    process.stdout.write(
      toJsonText({ format: FORMAT, type: "summary", exitCode: outcome.exitCode, inForce }),
    );
  else if (!kept) print(pendingBlocks(inForce, due.length > 0, now), process.stdout);
  return outcome;
}

export function define(command: Command): void {
  const keepOption = new Option("--keep <run>", "make this run's temporary fixes permanent");
  command
    .argument("[run]", "only this run: an id, the start of one, or last")
    .addOption(keepOption.conflicts(["dryRun", "force"]))
    .option("--force", "in a conflict, save the other version and restore anyway");
  for (const add of [dryRunFlags, assumeFlag, variableFlags, unattendedFlags, drivingFlags]) add(command);
  command.action((name: string | undefined, flags: Flags) =>
    measure(flags, { command: "expire" }, () => expire(name, flags)),
  );
  examples(command, "runbook expire --dry-run", "runbook expire --keep 20261225-0412");
}

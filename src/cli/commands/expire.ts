import { type Command, Option } from "commander";
import { Exit, Refusal } from "../../base/errors/problem.ts";
import { FORMAT } from "../../journal/events.ts";
import { DiskStore } from "../../journal/history/disk-store.ts";
import type { Overview } from "../../journal/history/overview.ts";
import { findRun, listRuns } from "../../journal/history/store.ts";
import { type ExpireOptions, expireRuns, keepFixes, rehearseExpiry } from "../../runs/expire.ts";
import { type Fix, pendingBlocks } from "../../views/commands/expiry.ts";
import { print, toJsonText } from "../../views/layout/output.ts";
import { renderProblems } from "../../views/problems.ts";
import {
  assumeFlag,
  type DrivingFlags,
  drivingFlags,
  dryRunFlags,
  examples,
  reasonFlag,
  type VariableFlags,
  variableFlags,
} from "../flags.ts";
import { withMetrics } from "../metrics-file.ts";
import { withRunner } from "../runner.ts";
import { type UnattendedFlags, unattendedFlags } from "../unattended.ts";

interface Flags extends DrivingFlags, VariableFlags, UnattendedFlags {
  keep?: string;
  force?: boolean;
}

function fixesIn(runs: Overview[]): Fix[] {
  return runs.flatMap(({ run, temporary }) => temporary.map((fix) => ({ run, ...fix })));
}

const runsOf = (fixes: Fix[]) => [...new Set(fixes.map(({ run }) => run))];

function warnOfDamage(runs: Overview[]): void {
  const damaged = runs.filter(({ ending }) => ending === "damaged");
  const problems = damaged.map(({ run }) => ({
    message: `the journal of run ${run} cannot be read, so a temporary fix of that run would not expire`,
    hint: `runbook show ${run} says why`,
    warning: true,
  }));
  process.stderr.write(renderProblems(problems, process.stderr));
}

async function expire(name: string | undefined, flags: Flags) {
  if (name !== undefined && flags.keep !== undefined) throw new Refusal({ message: "--keep takes one run" });
  const store = new DiskStore();
  const [only, kept] = [name, flags.keep].map((given) =>
    given === undefined ? undefined : findRun(store, given),
  );
  const now = new Date().toISOString();
  // Newest first, so that a fix on top of another goes before it.
  const history = only === undefined ? [...listRuns(store)] : [store.overview(only)];
  warnOfDamage(history);
  const fixes = fixesIn(history);
  const due = runsOf(fixes.filter((fix) => fix.due <= now));
  const options: ExpireOptions = {
    ...flags,
    isLate: () => process.uptime() >= (flags.deadline ?? Infinity),
    onPassedOver: (problems) => process.stderr.write(renderProblems(problems, process.stderr)),
  };
  const outcome = await withRunner(flags, async (runner) => {
    if (flags.rehearse) await rehearseExpiry(runner, runsOf(fixes), options);
    else if (kept) await keepFixes(runner, kept);
    else return expireRuns(runner, due, options);
    return { exitCode: Exit.done, summaries: [] };
  });
  const inForce = fixesIn(runsOf(fixes).map((run) => store.overview(run)));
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
  for (const add of [dryRunFlags, assumeFlag, variableFlags, reasonFlag, unattendedFlags, drivingFlags])
    add(command);
  command.action((name: string | undefined, flags: Flags) =>
    withMetrics(flags, { command: "expire" }, () => expire(name, flags)),
  );
  examples(command, "runbook expire --dry-run", "runbook expire --keep 20261225-0412");
}

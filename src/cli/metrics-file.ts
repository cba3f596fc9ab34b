import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { Exit, type ExitCode, messageOf, Refusal } from "../base/errors/problem.ts";
import { localStore } from "../journal/history/disk-store.ts";
import { listRuns } from "../journal/history/store.ts";
import { METRICS_START, type Metrics, metricsText } from "../views/metrics.ts";
import { printProblems } from "../views/problems.ts";
import type { UnattendedFlags } from "./unattended.ts";

type Outcome = Pick<Metrics, "summaries"> & { exitCode: ExitCode };

const LARGEST_BYTES = 65_536;

/**
 * The metrics file's real path and text. Throws a `Refusal` if it cannot be replaced, or is not
 * runbook's.
 */
export function openMetrics(given: string): { path: string; text: string } {
  try {
    const exists = existsSync(given);
    const path = exists ? realpathSync(given) : given;
    accessSync(dirname(path), constants.W_OK);
    if (!exists) return { path, text: "" };
    const stats = statSync(path);
    const text = stats.isFile() && stats.size <= LARGEST_BYTES ? readFileSync(path, "utf8") : undefined;
    if (text === "" || text?.startsWith(METRICS_START)) return { path, text };
    throw new Error("it is something other than a file of runbook's metrics");
  } catch (error) {
    throw new Refusal({
      message: `cannot write metrics to ${given}: ${messageOf(error)}`,
      hint: "name a new .prom file in the folder of node_exporter's textfile collector",
    });
  }
}

function writeMetrics(file: string, labels: Metrics["labels"], outcome: Outcome): void {
  const { path, text } = openMetrics(file);
  const dueTimes = [...listRuns(localStore())].flatMap(({ temporary }) => temporary.map(({ due }) => due));
  const measured = { ...outcome, labels, dueTimes, seconds: process.uptime(), endedAt: new Date() };
  // The collector reads only names that end in .prom, and runs as another user.
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, metricsText(measured, text), { flag: "wx", flush: true });
    chmodSync(draft, 0o644);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new Error(`cannot write metrics to ${file}: ${messageOf(error)}`);
  }
}

/** Does a command's work and sets its exit code. The metrics tell how it ended, even if it was refused. */
export async function withMetrics(
  { metricsFile, schedule, dryRun }: UnattendedFlags & { dryRun?: boolean },
  labels: Metrics["labels"],
  work: () => Promise<Outcome>,
): Promise<void> {
  // Refuse a bad metrics file early, except in a schedule, where it must not keep the fix from running.
  if (metricsFile !== undefined && !schedule) openMetrics(metricsFile);
  let outcome: Outcome = { exitCode: Exit.failed, summaries: [] };
  try {
    outcome = await work();
    process.exitCode = outcome.exitCode;
  } catch (error) {
    if (error instanceof Refusal) outcome.exitCode = error.exitCode;
    throw error;
  } finally {
    try {
      if (metricsFile !== undefined && !dryRun) writeMetrics(metricsFile, { ...labels, schedule }, outcome);
    } catch (error) {
      printProblems([{ message: messageOf(error) }]);
      process.exitCode ||= Exit.failed;
    }
  }
}

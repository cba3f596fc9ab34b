import { sh } from "../../../base/shell.ts";
import type { Shell } from "../../../host/reader.ts";
import { type Installation, stateOf } from "./installation.ts";
import { type Cause, fatalCause, lastWords, removalCause, showsBadData, warningCause } from "./log-cause.ts";
import { parseRecord, withSurvey } from "./survey.ts";

/** The latest run of a host's etcd. The lines of earlier runs are no evidence of its state. */
export interface LastRun {
  state: "running" | "stopped" | "crashed";
  /** systemd's ID of it. Empty if there is none. */
  id: string;
  /** Seconds since it started. */
  age: number;
  /** Its data or its unit has changed since it crashed, so the next run may go otherwise. */
  outdated: boolean;
  cause?: Cause;
}

export async function readLastRun(
  host: Shell,
  { unit, pid, files, data_dir }: Installation,
  timeout: number,
): Promise<LastRun> {
  const member = `${data_dir}/member`;
  const data = sh`${member}/wal ${member}/wal/* ${member}/snap ${member}/snap/*`;
  const script =
    unit === null ? sh`last_pod_run` : sh`last_run ${unit} ${Math.ceil(timeout)} ${files} ${data}`;
  const [head = "", ...rest] = `${(await host.run(withSurvey(script))).stdout}`.split("\n\n");
  const record = parseRecord(head);
  const log = rest.join("\n").split("\n");
  const run = { id: record.InvocationID, age: record.Age, outdated: false };

  if (unit === null ? pid !== null : record.MainPID !== 0)
    return { ...run, state: "running", cause: warningCause(log) };
  if (unit === null) return { ...run, state: "stopped", cause: fatalCause(log) };
  const removal = removalCause(log);
  if (!stateOf(record).crashed && !removal) return { ...run, state: "stopped" };
  // A process that was killed, as for want of memory, had no say in it.
  const cause =
    fatalCause(log) ??
    removal ??
    (["exit-code", "resources"].includes(record.Result) ? lastWords(log) : undefined);
  return {
    ...run,
    state: "crashed",
    outdated: record.Logged > 0 && record.Changed > record.Logged,
    cause,
  };
}

export const hasBadData = ({ state, outdated, cause }: LastRun) =>
  state === "crashed" && !outdated && showsBadData(cause);

/** Completes a sentence about the member. */
export function describeRun({ state, outdated, cause }: LastRun): string {
  const doing = { running: "runs", stopped: "is stopped", crashed: "has crashed" }[state];
  if (outdated) return `${doing}, and its data or its unit has changed since`;
  return cause ? `${doing}: ${cause.meaning}. Its log says "${cause.line}"` : doing;
}

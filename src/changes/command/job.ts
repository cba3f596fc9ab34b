import { randomBytes } from "node:crypto";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import { type Command, sh } from "../../base/shell.ts";
import type { HostReader, Output } from "../../host/reader.ts";

// A job is a command that `poll: 0` left running. It has a folder beside its run's receipts.

/** `RUN.WORD`, so that a later run finds the job too. */
const JOB_ID = /^j(\w[\w-]*)\.(\w+)$/;

/** The word in the id of a job that `creates` or `removes` made needless. */
export const NEEDLESS = "none";

export const jobId = (run: string, word: string) => `j${run}.${word}`;

export const newJobId = (run: string, isNeeded: boolean) =>
  jobId(run, isNeeded ? randomBytes(6).toString("hex") : NEEDLESS);

export function folderOf(store: string, id: string): string | undefined {
  const [, run, word] = JOB_ID.exec(id) ?? [];
  return run && `${store}/${run}/job-${word}`;
}

/** `lost`: its processes are gone and left no end, as after a reboot. */
export type JobState = { state: "running" | "late" | "lost" | "absent" } | { state: "ended"; code: number };

/** Prints the exit code, or a state. The lock is tried before `end` is looked for again, as the job may end in between. */
export const printState = (folder: string): Command => sh`
if [ -s ${folder}/end ]; then cat ${folder}/end
elif [ ! -e ${folder}/lock ]; then echo absent
elif ! flock -n -s 9 9<${folder}/lock; then echo running
elif [ -s ${folder}/end ]; then cat ${folder}/end
elif [ -e ${folder}/late ]; then echo late
else echo lost; fi`;

export async function stateOf(host: HostReader, folder: string): Promise<JobState> {
  const { stdout, stderr } = await host.run(printState(folder));
  const word = `${stdout}`.trim();
  if (/^\d+$/.test(word)) return { state: "ended", code: Number(word) };
  if (word === "running" || word === "late" || word === "lost" || word === "absent") return { state: word };
  throw new TaskFailure(`cannot read the job's state in ${folder}: ${`${stderr}`.trim()}`);
}

export async function outputOfJob(host: HostReader, folder: string, code: number): Promise<Output> {
  const output: Output = { code, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0), cut: [] };
  for (const name of ["stdout", "stderr"] as const) {
    const file = `${folder}/${name}`;
    const read = await host.run(sh`[ ! -e ${file}.lost ] && cat ${file}`);
    output[name] = read.stdout;
    if (read.code !== 0 || read.cut.length > 0 || read.stdout.length > LIMITS.outputBytes)
      output.cut.push(name);
  }
  return output;
}

export const WHY_NOT_DONE = {
  running: "is still running",
  late: "ran past the time limit of its async, and was ended",
  lost: "is gone and left no exit code, as after a reboot",
  absent: "has no record on the host",
};

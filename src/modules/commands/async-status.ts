import { noteKey } from "../../base/values/run-notes.ts";
import { folderOf, NEEDLESS, outputOfJob, stateOf, WHY_NOT_DONE } from "../../changes/command/job.ts";
import { oneOf, text } from "../fields.ts";
import { defineModule, type Result } from "../module.ts";
import { commandResult } from "./result.ts";

const NO_OUTPUT = { stdout: "", stdout_lines: [], stderr: "", stderr_lines: [] };

export const asyncStatus = defineModule({
  name: "async_status",
  summary: "Says how a job stands that `async` with `poll: 0` has started.",
  notes:
    "Returns started and finished, and for a finished job its rc and output. It fails if the job has failed. " +
    "It must run on the job's host, and as the job's user.",
  example:
    'async_status:\n  jid: "{{ backup.ansible_job_id }}"\nregister: job\nuntil: job.finished\nretries: 60',
  fields: {
    jid: text("The ansible_job_id that the task registered."),
    mode: oneOf(
      ["status", "cleanup"],
      "`cleanup` has no effect: a rollback needs the record, and `prune` removes it.",
    ).default("status"),
  },
  effect: "reads",
  async inspect({ jid, mode }, { host }): Promise<Result> {
    const folder = folderOf(await host.store(), jid);
    if (jid.endsWith(`.${NEEDLESS}`)) return { finished: true, rc: 0 };
    const job = folder ? await stateOf(host, folder) : undefined;
    if (!folder || !job || job.state === "absent")
      return { finished: true, failed: true, msg: "could not find job" };
    if (mode === "cleanup") return { started: false, finished: false };
    const about = { results_file: folder, finished: job.state !== "running" };
    if (job.state === "ended")
      return { ...about, changed: true, ...commandResult(await outputOfJob(host, folder, job.code)) };
    return job.state === "running"
      ? about
      : { ...about, failed: true, msg: `the job ${WHY_NOT_DONE[job.state]}` };
  },
  plan: ({ jid }, found) => ({
    result: { ansible_job_id: jid, started: true, ...NO_OUTPUT, ...found },
    facts:
      found.finished && found.results_file ? new Map([[noteKey({ kind: "job", id: jid }), true]]) : undefined,
  }),
});

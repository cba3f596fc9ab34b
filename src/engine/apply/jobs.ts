import { Semaphore } from "../../base/semaphore.ts";
import { traitsOf } from "../../changes/change.ts";
import { stateOf, WHY_NOT_DONE } from "../../changes/command/job.ts";
import { type ChangeRecord, isInForce } from "../../journal/state.ts";
import { hostErrorOf } from "../host-error.ts";
import { destinationOfChange } from "../keywords/route.ts";
import { Stopped } from "../operation.ts";
import { tellOnce } from "../resume/tell-once.ts";
import type { Run } from "../run.ts";

/** A short job that was started by one of the last tasks gets this long to end. */
const PATIENCE_SECONDS = 10;

interface Verdict {
  kind: "failed" | "running" | "unknown";
  text: string;
}

/** Undefined if the job has ended well. */
async function lookAt(
  run: Run,
  record: ChangeRecord,
  folder: string,
  patience: number,
): Promise<Verdict | undefined> {
  const about = `The job of "${record.intent.task}" on ${record.intent.route.name}`;
  try {
    const user = run.connections.user(destinationOfChange(run.site, record));
    let job = await stateOf(user, folder);
    for (let waited = 0; job.state === "running" && waited < patience; waited++) {
      await run.sleep(1);
      job = await stateOf(user, folder);
    }
    if (job.state === "ended")
      return job.code === 0
        ? undefined
        : { kind: "failed", text: `${about} exited with ${job.code}. Its output is in ${folder}.` };
    const kind = job.state === "running" ? "running" : job.state === "late" ? "failed" : "unknown";
    return { kind, text: `${about} ${WHY_NOT_DONE[job.state]}.` };
  } catch (error) {
    if (error instanceof Stopped) return undefined;
    return { kind: "unknown", text: `${about} could not be looked at: ${hostErrorOf(error, run).message}.` };
  }
}

/** At a run's end: a job whose end no `async_status` has seen counts as done only once it has ended well. */
export async function answerForJobs(run: Run): Promise<void> {
  const verdicts: Verdict[] = [];
  const open = [...run.state.changes.values()].flatMap((record) => {
    const { job } = traitsOf(record.change);
    const isOpen = job && record.outcome === "done" && isInForce(record) && !run.site.endedJobs.has(job.id);
    return isOpen && !run.stopped ? { record, job } : [];
  });
  await new Semaphore(run.setup.forks).each(open, async ({ record, job }) => {
    const verdict = await lookAt(run, record, job.folder, job.mayFail ? 0 : PATIENCE_SECONDS);
    if (verdict && job.mayFail) run.notice(`${verdict.text} Its task has ignore_errors.`);
    else if (verdict) verdicts.push(verdict);
  });
  const texts = (wanted: Verdict["kind"]) =>
    verdicts.filter(({ kind }) => kind === wanted).map(({ text }) => text);
  const isUnknown = tellOnce(run, texts("unknown"));
  const [failed, running] = [texts("failed"), texts("running")];
  if (failed.length > 0) run.stop("failed", [...failed, ...running].join("\n"), { final: true });
  else if (running.length > 0) run.stop("needs-person", `${running.join("\n")}\nA resume looks again.`);
  else if (isUnknown)
    run.stop("needs-person", "It is not known how a job ended. Check its host: a resume takes your word.");
}

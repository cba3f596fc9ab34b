import { hasLeftRun } from "../../journal/state.ts";
import type { Task } from "../../playbook/model.ts";
import { isReadOnly } from "../../playbook/walk.ts";
import { resolveStep, type StepKeywords } from "../keywords/task.ts";
import { isDueAgain, undoCleanUp } from "../retry/clean-up.ts";
import { isOutdated, newestChanges } from "../retry/outdated.ts";
import { goBackForRetry } from "../retry/reopen.ts";
import { isFailure, type TaskOutcome } from "../task/outcome.ts";
import { finishedOn, runStep } from "../task/step.ts";
import type { Step } from "../task/task-on-host.ts";
import { failedCommands } from "../undo/failed-commands.ts";
import { remember } from "../variables/remember.ts";
import type { Batch, CleanUp, Frame, LoggedStep } from "./batch.ts";

/** Asks what to do about a failure that nothing will rescue. Any answer but a retry is kept for the batch's end. */
async function askToRetry(batch: Batch, { name, id }: Step, hosts: string[]): Promise<boolean> {
  const { run } = batch.context;
  const { operator } = run.setup;
  if (!operator || batch.started.readOnly || run.stopped) return false;
  const failed = failedCommands(run.state.changes.values(), { play: batch.play.id, hosts });
  const answer = await run.queueQuestion(() =>
    operator.afterFailure({ task: run.secrets.mask(name), hosts, failed }),
  );
  run.emit({ type: "answered", question: "failure", about: name, hosts, answer });
  for (const host of hosts) {
    if (answer === "retry") run.emit({ type: "retried", host, steps: [id], cleanUp: [] });
    else if (answer !== "rollback") batch.status(host).decision = "keep";
    else if (batch.started.policy.onFailure === "keep") batch.status(host).decision = "rollback";
  }
  if (answer === "retry") run.connections.forgetFailures();
  if (answer === "keep") run.stop("failed", "Stopped at the operator's word, with the changes kept.");
  if (answer === "stop") run.stop();
  return answer === "retry";
}

/** Runs the step again where it failed, for as long as the operator says so. */
async function offerRetries(
  batch: Batch,
  logged: LoggedStep & { outcomes: Map<string, TaskOutcome> },
  hosts: string[],
): Promise<void> {
  const { step, outcomes } = logged;
  const hasFailed = (host: string) => {
    const outcome = outcomes.get(host);
    return outcome?.status === "failed" && !outcome.ignored && !outcome.inDoubt;
  };
  for (;;) {
    const failed = hosts.filter((host) => hasFailed(host) && !batch.status(host).failing);
    if (failed.length === 0 || !(await askToRetry(batch, step, failed))) return;
    goBackForRetry(batch.started.log, logged, failed);
    for (const host of failed) outcomes.delete(host);
    for (const [host, outcome] of await runStep(batch.context, step, failed)) outcomes.set(host, outcome);
  }
}

/** `servedHosts` are those that the step runs for on this host: under `run_once`, all. */
function reopenIfOutdated(
  batch: Batch,
  step: Step,
  host: string,
  servedHosts: string[],
  { handler }: Frame,
): void {
  const { run } = batch.context;
  const { log } = batch.started;
  if (run.stopped || !finishedOn(run, step, host)) return;
  const before = { change: 0, edit: 0 };
  for (const { notifiedBy, newestEdit } of servedHosts.map((one) => batch.status(one))) {
    before.change = Math.max(before.change, (handler && notifiedBy.get(handler)) ?? 0);
    before.edit = Math.max(before.edit, newestEdit);
  }
  if (!isOutdated(run, step, host, before, log.plays)) return;
  run.notice(`"${step.name}" ran before a change that it has to take up, so it is due again.`, [host]);
  run.emit({ type: "retried", host, steps: [], cleanUp: [step.id] });
  log.forget(host, step.id);
}

/** A retry may read a value again in a block that has ended. That alone is no reason to undo its `always`. */
function undoCleanUpBefore(
  batch: Batch,
  step: Step,
  hosts: string[],
  cleanUps: readonly CleanUp[],
): Promise<void> {
  const { run } = batch.context;
  const open = hosts.filter((host) => !finishedOn(run, step, host));
  const due = step.runOnce && open.length < hosts.length ? [] : open;
  return undoCleanUp(
    batch,
    cleanUps,
    due,
    (record) => !isReadOnly(step.task) || isDueAgain(run.state, record),
  );
}

/** Runs the step, but for the hosts on which it is recalled from before a retry went back. */
async function recallOrRun(
  batch: Batch,
  step: Step,
  hosts: string[],
  frame: Frame,
): Promise<Map<string, TaskOutcome>> {
  const { context, started } = batch;
  const { log } = started;
  const { state, site } = context.run;
  const present = hosts.filter((host) => !hasLeftRun(state, host) && !batch.status(host).settled);
  for (const host of present) reopenIfOutdated(batch, step, host, step.runOnce ? present : [host], frame);
  const fresh = present.filter((host) => !log.recall(host, step.id));
  if (frame.cleanUps) await undoCleanUpBefore(batch, step, fresh, frame.cleanUps);
  const outcomes = await runStep(context, step, step.runOnce && fresh.length > 0 ? present : fresh);
  for (const host of hosts) {
    const recalled = outcomes.has(host) ? undefined : log.recall(host, step.id);
    if (!recalled) continue;
    outcomes.set(host, recalled);
    remember(site, host, recalled);
  }
  const logged = { batch, step, includes: frame.includes ?? [], outcomes };
  if (!frame.rescuable) await offerRetries(batch, logged, fresh);
  log.add(logged);
  return outcomes;
}

/** Apart from `runTaskNode`, or the step's closures would keep every host's output in memory for the whole run. */
async function stepOf(batch: Batch, task: Task, hosts: string[], frame: Frame): Promise<Step & StepKeywords> {
  const { context, play, started } = batch;
  const scopeOf = (host: string) => batch.scope(task, host, frame);
  return {
    ...(await resolveStep(context.run, task, hosts, scopeOf)),
    id: frame.prefix + task.id,
    play: play.id,
    task,
    handler: frame.handler !== undefined,
    readOnly: started.readOnly,
    scopeOf,
    guardsOn: (host: string) => batch.status(host).guards,
  };
}

/** Runs one task on the batch's hosts, notes their failures and notifications, and gives those that go on. */
export async function runTaskNode(
  batch: Batch,
  task: Task,
  hosts: string[],
  frame: Frame,
): Promise<string[]> {
  const { context } = batch;
  const step = await stepOf(batch, task, hosts, frame);
  const { id, anyErrorsFatal } = step;
  const isRecalled = task.guard && hosts.some((host) => finishedOn(context.run, step, host));
  const outcomes = await recallOrRun(batch, step, hosts, frame);
  for (const [host, outcome] of outcomes) {
    const status = batch.status(host);
    if (isFailure(outcome)) batch.fail(host, { step: id, task: step.name }, outcome, frame);
    else if (status.failing) status.cleanUp.push(id);
    if (task.guard && !isFailure(outcome))
      status.guards.push({ step, questions: isRecalled ? undefined : context.run.questionsAsked });
    else if (outcome.status === "changed" && !isReadOnly(task)) status.guards = [];
    const { change, edit } = newestChanges(context.run, step, host);
    status.newestEdit = Math.max(status.newestEdit, edit);
    for (const topic of outcome.notify) {
      status.notifiedBy.set(topic, Math.max(status.notifiedBy.get(topic) ?? 0, change));
      if (outcome.status === "changed") status.notified.set(topic, undefined);
      else if (!status.notified.has(topic)) status.notified.set(topic, step.name);
    }
  }
  const going = hosts.filter((host) => outcomes.has(host) && !isFailure(outcomes.get(host)));
  return batch.withinLimits(going, hosts, frame, anyErrorsFatal);
}

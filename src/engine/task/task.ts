import { TaskFailure } from "../../base/errors/task-failure.ts";
import { withoutNotes } from "../../base/values/run-notes.ts";
import type { Dict } from "../../base/values/value.ts";
import { jobId } from "../../changes/command/job.ts";
import { isReadOnly } from "../../playbook/walk.ts";
import type { Executor } from "../executor.ts";
import { type HostError, hostErrorOf } from "../host-error.ts";
import type { ResolvedLoop } from "../keywords/loop.ts";
import {
  type IgnoreKeywords,
  type ItemKeywords,
  resolveConditions,
  resolveIgnoring,
  resolveItem,
  resolveLabel,
  resolveOnHost,
} from "../keywords/task.ts";
import { LoopList } from "../resume/loop-list.ts";
import { hidePasswords } from "../secrecy/masking.ts";
import { delegated } from "../variables/remember.ts";
import type { Variables } from "../variables/variables.ts";
import { failedWith, type ItemResult } from "./item-result.ts";
import { gravest, LoopResults } from "./loop-results.ts";
import { outcomeOf, sizeOfOutcome, type TaskOutcome } from "./outcome.ts";
import { ResultSize } from "./result-size.ts";
import { causeOf, dictOf, says } from "./results.ts";
import { runAttempts } from "./retries.ts";
import { recordOf, type TaskOnHost } from "./task-on-host.ts";

function isIgnored(
  error: HostError | undefined,
  { ignoreErrors, ignoreUnreachable }: IgnoreKeywords,
): boolean {
  if (!error || error.bug) return false;
  return error.kind === "failed" ? ignoreErrors : error.kind === "unreachable" && ignoreUnreachable;
}

function skippedBy(condition: string): ItemResult {
  const fields = { changed: false, skipped: true, skip_reason: "Conditional result was False" };
  return { result: dictOf({ ...fields, false_condition: condition === "false" ? false : condition }) };
}

/** A keyword had a bad value, so the module is not called. */
async function unresolved(
  { run, step }: TaskOnHost,
  scope: Variables,
  error: HostError,
): Promise<ItemResult> {
  return {
    ...failedWith(error),
    ignored: isIgnored(error, await resolveIgnoring(run, step.task, scope, error)),
  };
}

/** Says that a task under `async` has ended, and hands what it sets to the host of `delegate_facts`. */
function forOwner({ run, host }: TaskOnHost, item: ItemResult, { job, factsFor }: ItemKeywords): ItemResult {
  if (!job && factsFor === undefined) return item;
  const { plan } = item;
  const wasWaitedFor = job && !job.inBackground && !says(item.result, "skipped");
  const fields = { ansible_job_id: jobId(run.id, "waited"), started: true, finished: true };
  const result = wasWaitedFor ? new Map([...item.result, ...dictOf(fields)]) : item.result;
  if (!plan || factsFor === undefined || factsFor === host) return { ...item, result };
  for (const set of [plan.facts, plan.vars]) if (set) hidePasswords(set, run.secrets);
  return { ...item, result, plan: { ...plan, facts: delegated(factsFor, plan), vars: undefined } };
}

/** Whether `break_when` ends the loop after this item. A dry run that cannot tell lists the rest too. */
async function endsLoop(on: TaskOnHost, item: ItemResult, scope: Variables): Promise<boolean | HostError> {
  const { loop, register } = on.step.task;
  if (!loop?.breakWhen) return false;
  const withResult = scope.with(new Map(register ? [[register, item.result]] : []));
  const unmet = await resolveConditions(on.run, "break_when", loop.breakWhen, withResult);
  if (!unmet.error) return unmet.value === undefined;
  return item.unrun ? false : unmet.error;
}

async function runItem(
  executor: Executor,
  on: TaskOnHost,
  scope: Variables,
  index: number,
): Promise<ItemResult> {
  scope.reads.afterHidden?.splice(0);
  const resolved = await resolveItem(on.run, on.step.task, scope);
  if (resolved.error) return unresolved(on, scope, resolved.error);
  const keywords = resolved.value;
  if (typeof keywords === "string") return skippedBy(keywords);
  on.secrecy.hideIn(() => keywords.notify);
  const item = forOwner(on, await runAttempts({ executor, on, scope, keywords, index }), keywords);
  const error: HostError | undefined =
    item.error ??
    (says(item.result, "failed") ? { kind: "failed", message: causeOf(item.result) } : undefined);
  const delegate = on.step.task.delegateTo === undefined ? undefined : keywords.destination.route.name;
  return { ...item, error, ignored: isIgnored(error, keywords), delegate, notify: keywords.notify };
}

async function runLoop(
  executor: Executor,
  on: TaskOnHost,
  { rounds, pause }: ResolvedLoop,
  size: ResultSize,
): Promise<TaskOutcome> {
  const { run, scope, step } = on;
  const { register, delegateTo } = step.task;
  const results = new LoopResults(size, register !== undefined);
  let previous: Dict | undefined;
  for (const [index, round] of rounds.entries()) {
    run.throwIfStopped();
    if (index > 0 && pause > 0) await executor.pause(pause);
    const inRound = scope.with(register && previous ? new Map([[register, previous], ...round]) : round);
    const item = await runItem(executor, on, inRound, index);
    const { error, plan } = item;
    // Another item may be for another delegate, whose answer still counts.
    const goesOn =
      error?.kind === "failed" ? !error.bug : error?.kind === "unreachable" && delegateTo !== undefined;
    if (error && !goesOn) {
      const whole = gravest([item, ...results.items.filter((one) => one.error)]) ?? item;
      return outcomeOf(on, whole, results.items.toSpliced(-1, 0, item));
    }
    if (error?.kind === "failed") {
      const message = `for ${await resolveLabel(run, step.task, inRound)}: ${error.message}`;
      results.add({ ...item, error: { ...error, message } }, round);
    } else results.add(item, round);
    previous = new Map([...item.result, ...round]);
    // What an item sets is visible to the next.
    if (!error) scope.memory.learn(withoutNotes(plan?.facts), plan?.vars);
    const ends = await endsLoop(on, item, inRound);
    if (ends === true) break;
    if (ends) return outcomeOf(on, await unresolved(on, inRound, ends), results.items);
  }
  return outcomeOf(on, results.whole(), results.items);
}

/** A task that changes nothing starts over when it is cut short, so its list need not be recorded. */
function listOf(on: TaskOnHost): LoopList | undefined {
  const { run, scope, step, secrecy } = on;
  if (!step.task.loop || isReadOnly(step.task)) return undefined;
  const hasBegun = () => Boolean(recordOf(on)?.finished ?? recordOf(on)?.intents.size);
  return new LoopList(run, scope, step, hasBegun, () => secrecy.hidden);
}

async function runItems(executor: Executor, on: TaskOnHost, size: ResultSize): Promise<TaskOutcome> {
  const { run, scope, secrecy } = on;
  const { task } = on.step;
  const loop = await resolveOnHost(run, task, scope, (noLog) => secrecy.setNoLog(noLog), listOf(on));
  if (loop.error) {
    // As in Ansible, a condition may guard a loop over something that is not there.
    const unmet = await resolveConditions(run, "when", task.when, scope);
    const skips = !unmet.error && !loop.error.bug && unmet.value;
    return outcomeOf(on, skips ? skippedBy(skips) : await unresolved(on, scope, loop.error));
  }
  return loop.value
    ? runLoop(executor, on, loop.value, size)
    : outcomeOf(on, await runItem(executor, on, scope, 0));
}

/** Runs a step's task on one host. An error is part of the outcome, and only `Stopped` is thrown. */
export async function runTask(executor: Executor, on: TaskOnHost): Promise<TaskOutcome> {
  const size = new ResultSize(on.run);
  try {
    const outcome = await runItems(executor, on, size);
    size.set(sizeOfOutcome(outcome));
    return outcome;
  } catch (error) {
    if (!(error instanceof TaskFailure)) throw error;
    // Its result is too large. No item has failed, so a retry makes no change a second time.
    return outcomeOf(on, failedWith(hostErrorOf(error, on.run)), []);
  }
}

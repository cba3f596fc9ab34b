import { TaskFailure } from "../base/task-failure.ts";
import { type Dict, toValue, Unread, Unreadable } from "../base/value.ts";
import { TimedOut } from "../host/account.ts";
import { TemplateError, toText } from "../template/index.ts";
import { withFacts } from "./facts.ts";
import type { Job } from "./job.ts";
import { countOf, firstFalse, secondsOf } from "./keywords.ts";
import { announce, wait } from "./module-call.ts";
import { says } from "./results.ts";
import { type Trouble, troubleOf } from "./trouble.ts";
import { Turn, type TurnResult } from "./turn.ts";
import type { Variables } from "./variables.ts";

export interface ItemResult extends TurnResult {
  trouble?: Trouble;
  /** Neither `failed_when` nor `until` has a say in it. */
  final?: boolean;
}

export function troubled(job: Job, error: unknown): ItemResult {
  const trouble = troubleOf(job.stage.run, error);
  if (error instanceof TimedOut) job.output = error.output;
  const flag = trouble.kind === "unreachable" ? "unreachable" : "failed";
  return { result: toValue({ changed: false, [flag]: true, msg: trouble.message }) as Dict, trouble };
}

/** A condition that reads a secret gives away only a yes or a no, so it does not hide its task. */
function unmet(job: Job, conditions: readonly string[], scope: Variables): Promise<string | undefined> {
  return withFacts(scope, job.task, () => {
    const { hidden } = scope.reads;
    const condition = firstFalse(conditions, scope);
    scope.reads.hidden = hidden;
    return condition;
  });
}

/** A condition on the task's own result. If it reads a field that a failure lacks, the failure is the news. */
async function unmetBy(
  job: Job,
  conditions: string[],
  scope: Variables,
  { result, plan, trouble }: ItemResult,
) {
  const own: Dict = new Map(plan?.facts?.has("ansible_facts") ? [] : plan?.facts);
  if (job.task.register) own.set(job.task.register, result);
  return unmet(job, conditions, scope.with(own)).catch((error: unknown) => {
    throw trouble && error instanceof TemplateError ? new TaskFailure(trouble.message) : error;
  });
}

/** One turn, with the task's own say on whether it changed something or failed. */
async function attempt(job: Job, scope: Variables, turn: string): Promise<ItemResult> {
  const { changedWhen, failedWhen } = job.task;
  let taken: ItemResult;
  try {
    taken = await withFacts(scope, job.task, () => new Turn(job, scope, turn).take());
  } catch (error) {
    taken = troubled(job, error);
    // A module's own failure is a result like any other. A bad template or a lost host is not.
    if (!(error instanceof TaskFailure)) return { ...taken, final: true };
  }
  const { result } = taken;
  if (taken.unrun || says(result, "skipped") || !(changedWhen || failedWhen)) return taken;
  if (changedWhen) result.set("changed", (await unmetBy(job, changedWhen, scope, taken)) === undefined);
  if (failedWhen) {
    const failed = (await unmetBy(job, failedWhen, scope, taken)) === undefined;
    result.set("failed", failed).set("failed_when_result", failed);
    const message = `failed_when holds: ${failedWhen.join(" and ")}`;
    taken.trouble = failed ? (taken.trouble ?? { kind: "failed", message }) : undefined;
  }
  return taken;
}

function lastValues({ result, plan }: ItemResult, job: Job): string {
  if (job.output || result.has("stdout") || plan?.display) return "";
  const values = new Map(
    [...result].filter(([key]) => !["changed", "failed", "attempts"].includes(String(key))),
  );
  return `; the last result was ${toText(values).slice(0, 600)}`;
}

async function holdsNow(job: Job, scope: Variables, taken: ItemResult): Promise<boolean> {
  const until = job.task.retry?.until;
  return until ? (await unmetBy(job, until, scope, taken)) === undefined : !says(taken.result, "failed");
}

/** Attempts until the task's `until` has held often enough in a row. */
async function retried(job: Job, scope: Variables, item: number): Promise<ItemResult> {
  const { retry } = job.task;
  if (!retry) return attempt(job, scope, `${item}.1`);
  const [retries = 3, delay = 5, needed = 1] = await withFacts(scope, job.task, () => [
    countOf("retries", retry.retries, scope),
    secondsOf("delay", retry.delay, scope),
    countOf("consecutive", retry.consecutive, scope),
  ]);
  const attempts = Math.max(retries + 1, needed);
  const goal = retry.until?.join(" and ") ?? "it succeeds";
  const recorded = job.stage.run.state.steps.get(job.host)?.get(job.step)?.intents;

  for (let number = 1, streak = 0; ; number++) {
    const taken = await attempt(job, scope, `${item}.${number}`);
    const { result, plan, trouble } = taken;
    if (taken.unrun || says(result, "skipped") || taken.final) return taken;
    result.set("attempts", number);
    const met = await holdsNow(job, scope, taken);
    streak = met ? streak + 1 : 0;
    const progress = { reason: goal, attempt: number, attempts, display: plan?.display };
    if (streak >= needed || number === attempts) {
      if (number > 1 && plan?.display?.measures) announce(job, progress);
      if (streak >= needed) return taken;
      const times = needed > 1 ? ` ${needed} times in a row` : "";
      const last = trouble ? `: ${trouble.message}` : lastValues(taken, job);
      const message = `gave up after ${number} attempts, waiting until ${goal}${times}${last}`;
      result.set("failed", true).set("attempts", Math.max(1, number - 1));
      return { ...taken, trouble: { kind: "failed", message } };
    }
    if (!recorded?.has(`${item}.${number + 1}`)) await wait(job, delay, progress);
  }
}

export async function skippedBy(job: Job, scope: Variables): Promise<ItemResult | undefined> {
  const condition = job.task.when.length > 0 ? await unmet(job, job.task.when, scope) : undefined;
  if (condition === undefined) return undefined;
  const result = { changed: false, skipped: true, skip_reason: "Conditional result was False" };
  return {
    result: toValue({ ...result, false_condition: condition === "false" ? false : condition }) as Dict,
  };
}

/** A task for one item of its loop, or for none. */
export async function runItem(job: Job, scope: Variables, item: number): Promise<ItemResult> {
  try {
    const skipped = await skippedBy(job, scope);
    if (skipped) return skipped;
    const planned = job.task.retry && job.stage.forecast?.lastChange(job.step);
    if (planned && job.task.effect !== "changes" && job.task.effect !== "runs") {
      throw new Unread(new Unreadable("unknown", planned));
    }
    return await retried(job, scope, item);
  } catch (error) {
    return troubled(job, error);
  }
}

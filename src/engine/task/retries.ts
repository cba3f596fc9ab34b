import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Dict } from "../../base/values/value.ts";
import type { Change } from "../../changes/change.ts";
import type { Output } from "../../host/reader.ts";
import { TimedOut } from "../../host/user.ts";
import type { Executor } from "../executor.ts";
import { type HostError, hostErrorOf } from "../host-error.ts";
import type { Resolved } from "../keywords/boundary.ts";
import { type ItemKeywords, resolveConditions } from "../keywords/task.ts";
import type { Variables } from "../variables/variables.ts";
import { failedWith, type ItemResult } from "./item-result.ts";
import { ModuleCall } from "./module-call.ts";
import { causeOf, restOf, resultOf, says } from "./results.ts";
import { announce, recordOf, type TaskOnHost } from "./task-on-host.ts";

/** One item of a task's loop, ready to run. */
export interface Item {
  readonly executor: Executor;
  readonly on: TaskOnHost;
  readonly scope: Variables;
  readonly keywords: ItemKeywords;
  readonly index: number;
}

interface Attempt extends ItemResult {
  /** Neither `failed_when` nor `until` has a say in it. */
  readonly final?: boolean;
  /** It was ended at a time limit that the playbook did not set, so no `failed_when` was written to forgive it. */
  readonly atUsualLimit?: boolean;
}

const NEEDS_LONGER = "if it needs longer, give the task a timeout, as in timeout: 1h";

const withFields = (result: Dict, fields: Record<string, boolean | number>): Dict =>
  new Map([...result, ...Object.entries(fields)]);

/** Whether conditions on the attempt's own result hold. */
async function holdsFor(
  { on, scope }: Item,
  keyword: string,
  conditions: string[],
  { result, plan, error }: Attempt,
): Promise<Resolved<boolean>> {
  const own: Dict = new Map(plan?.facts?.has("ansible_facts") ? [] : plan?.facts);
  const { register } = on.step.task;
  if (register) own.set(register, result);
  const unmet = await resolveConditions(on.run, keyword, conditions, scope.with(own));
  if (!unmet.error) return { value: unmet.value === undefined };
  // A failed module's result lacks the fields that the condition reads, and its failure is the cause.
  return error && unmet.error.kind === "failed" && !unmet.error.bug ? { error } : unmet;
}

async function callModule({ executor, on, scope, keywords, index }: Item, number: number): Promise<Attempt> {
  try {
    return await executor.call(new ModuleCall(on, scope, keywords, `${index}.${number}`));
  } catch (error) {
    const cause = hostErrorOf(error, on.run);
    const late = error instanceof TimedOut ? error : undefined;
    if (late?.seconds === LIMITS.taskSeconds && keywords.destination.seconds === undefined)
      return { ...failedWith({ ...cause, hint: NEEDS_LONGER }, late.output), atUsualLimit: true };
    // A module's own failure is a result like any other. A bad template, a lost host or a bug is not.
    return { ...failedWith(cause, late?.output), final: !(error instanceof TaskFailure) };
  }
}

/** A condition could not be evaluated. The task fails, and its result keeps what the module returned. */
function unjudged({ result, output, planned }: Attempt, keyword: string, error: HostError): Attempt {
  const failure = failedWith(error, output);
  const verdict: Dict = new Map(keyword === "until" ? [] : [[`${keyword}_result`, error.message]]);
  const kept = new Map([...result, ...failure.result, ...verdict]).set("changed", says(result, "changed"));
  return { ...failure, result: error.kind === "failed" ? kept : failure.result, planned, final: true };
}

/** One call of the module, judged by the task's `changed_when` and `failed_when`. */
async function attempt(item: Item, number: number): Promise<Attempt> {
  const { changedWhen, failedWhen } = item.on.step.task;
  let taken = await callModule(item, number);
  if (taken.final || taken.atUsualLimit || taken.unrun || says(taken.result, "skipped")) return taken;
  if (changedWhen) {
    const changed = await holdsFor(item, "changed_when", changedWhen, taken);
    if (changed.error) return unjudged(taken, "changed_when", changed.error);
    taken = { ...taken, result: withFields(taken.result, { changed: changed.value }) };
  }
  if (!failedWhen) return taken;
  const failed = await holdsFor(item, "failed_when", failedWhen, taken);
  if (failed.error) return unjudged(taken, "failed_when", failed.error);
  const message = `failed_when holds: ${failedWhen.join(" and ")}`;
  return {
    ...taken,
    result: withFields(taken.result, { failed: failed.value, failed_when_result: failed.value }),
    error: failed.value ? (taken.error ?? { kind: "failed", message }) : undefined,
  };
}

/** For a task that shows nothing else of its result. */
function lastValues({ result, plan, output }: ItemResult): string {
  if (says(result, "failed") && result.has("msg") && !output) return `: ${causeOf(result)}`;
  if (output || result.has("stdout") || plan?.display) return "";
  return `; the last result was ${restOf(resultOf(result), "attempts") ?? "{}"}`;
}

/** Attempts the item until its `until` has held often enough in a row. With no retries, that is once. */
export async function runAttempts(item: Item): Promise<ItemResult> {
  const { executor, on, keywords, index } = item;
  if (!keywords.retry) return attempt(item, 1);
  const { retries, delay, consecutive } = keywords.retry;
  const until = on.step.task.retry?.until;
  const attempts = Math.max(retries + 1, consecutive);
  const goal = until?.join(" and ") ?? "it succeeds";
  const planned: Change[] = [];
  let output: Output | undefined;
  try {
    executor.beginRetries?.(on);
    for (let number = 1, streak = 0; ; number++) {
      const taken = await attempt(item, number);
      planned.push(...(taken.planned ?? []));
      output = taken.output ?? output;
      if (taken.final || taken.unrun || says(taken.result, "skipped")) return { ...taken, planned, output };

      const last = { ...taken, planned, output, result: withFields(taken.result, { attempts: number }) };
      const met = until
        ? await holdsFor(item, "until", until, last)
        : { value: !says(last.result, "failed") };
      if (met.error) return unjudged(last, "until", met.error);
      streak = met.value ? streak + 1 : 0;
      const progress = { reason: goal, attempt: number, attempts, display: last.plan?.display };
      if (streak < consecutive && number < attempts) {
        // A resume does not wait again for an attempt that the journal already has.
        if (!recordOf(on)?.intents.has(`${index}.${number + 1}`)) await executor.wait(on, delay, progress);
        continue;
      }
      if (number > 1 && progress.display?.measures) announce(on, progress);
      if (streak >= consecutive) return last;
      const times = consecutive > 1 ? ` ${consecutive} times in a row` : "";
      const cause = last.error ? `: ${last.error.message}` : lastValues(last);
      return {
        ...last,
        // Ansible counts the retries here, and not the attempts.
        result: withFields(last.result, { failed: true, attempts: Math.max(1, number - 1) }),
        error: {
          kind: "failed",
          message: `gave up after ${number} attempts, waiting until ${goal}${times}${cause}`,
        },
      };
    }
  } catch (error) {
    return { ...failedWith(hostErrorOf(error, on.run), output), planned };
  }
}

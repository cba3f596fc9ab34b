import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Command, shellCode } from "../../base/shell.ts";
import type { Dict } from "../../base/values/value.ts";
import { traitsOf } from "../../modules/arguments.ts";
import { startsNoJob } from "../../modules/module.ts";
import type { Task } from "../../playbook/model.ts";
import { evaluateTogether, OMIT, renderDeep, renderShell, toText } from "../../template/index.ts";
import type { Destination } from "../connection-pool.ts";
import type { HostError } from "../host-error.ts";
import type { LoopList } from "../resume/loop-list.ts";
import type { Run } from "../run.ts";
import { FactsNeeded } from "../variables/host-facts.ts";
import type { Variables } from "../variables/variables.ts";
import { type Resolved, resolve, resolveEarly, resolveTitle } from "./boundary.ts";
import { type ResolvedLoop, resolveLoop } from "./loop.ts";
import { destinationOf } from "./route.ts";
import { countFrom, countOf, firstFalse, flagOf, inKeyword, secondsOf, textOf } from "./values.ts";

// A task's keywords are resolved at three levels: once for all its hosts, once for each host, and once
// for each item of its loop, whose variables they may read. A new keyword goes into one of them.

export interface StepKeywords {
  readonly runOnce: boolean;
  readonly throttle?: number;
  readonly anyErrorsFatal?: boolean;
}

export interface IgnoreKeywords {
  readonly ignoreErrors: boolean;
  readonly ignoreUnreachable: boolean;
}

export interface ItemKeywords extends IgnoreKeywords {
  /** Rendered, and not yet checked by the module. */
  readonly args: Dict;
  readonly destination: Destination;
  /** Under `async`: its time limit, and whether `poll: 0` leaves it running. */
  readonly job?: { readonly seconds: number; readonly inBackground: boolean };
  /** The host that gets the facts which it sets, if that is another. */
  readonly factsFor?: string;
  readonly checkMode?: boolean;
  readonly diff: boolean;
  readonly notify: readonly string[];
  readonly retry?: { readonly retries: number; readonly delay: number; readonly consecutive: number };
  /** Throws if the line has no value, which matters only if there is something to undo. */
  undo(): Command | "reload" | undefined;
}

function stepKeywords(task: Task, scope: Variables): StepKeywords {
  return {
    runOnce: task.module.once === true || flagOf("run_once", task.runOnce, scope) === true,
    throttle: countFrom(0, "throttle", task.throttle, scope),
    anyErrorsFatal: flagOf("any_errors_fatal", task.anyErrorsFatal, scope),
  };
}

const ignoresErrors = (task: Task, scope: Variables) =>
  flagOf("ignore_errors", task.ignoreErrors, scope) === true;
const ignoresUnreachable = (task: Task, scope: Variables) =>
  flagOf("ignore_unreachable", task.ignoreUnreachable, scope) === true;

/** Whether its line goes to a shell that reads quotes as POSIX says. */
const hasPosixShell = ({ args }: Task) =>
  /(?:^|\/)(?:ba|da|a|k|z)?sh$/.test(toText(args.get("executable") ?? "sh"));

function argumentsOf(task: Task, scope: Variables): Dict {
  const { module, args } = task;
  const rendered: Dict = new Map();
  for (const template of task.argumentTemplates ?? []) {
    const mapping = renderDeep(template, scope);
    if (!(mapping instanceof Map))
      throw new TaskFailure(`the template for ${module.name}'s arguments must give a mapping`);
    for (const [key, value] of mapping) if (value !== OMIT) rendered.set(key, value);
  }
  for (const [key, written] of args) {
    const syntax = traitsOf(module, String(key))?.syntax;
    const shell = syntax === "shell" && typeof written === "string";
    const value = shell
      ? renderShell(written, scope, hasPosixShell(task))
      : syntax === "expression"
        ? written
        : renderDeep(written, scope);
    if (value !== OMIT) rendered.set(module.rest ? String(renderDeep(key, scope)) : key, value);
  }
  return rendered;
}

function undoOf({ undo }: Task, scope: Variables): ItemKeywords["undo"] {
  try {
    const line =
      undo === undefined || undo === "reload"
        ? undo
        : shellCode(inKeyword("undo", () => renderShell(undo, scope)));
    return () => line;
  } catch (error) {
    if (error instanceof FactsNeeded) throw error;
    return () => {
      throw error;
    };
  }
}

function jobOf(task: Task, scope: Variables): ItemKeywords["job"] {
  const seconds = countFrom(0, "async", task.async, scope);
  const inBackground = countFrom(0, "poll", task.poll, scope) === 0;
  if (!seconds) return undefined;
  if (inBackground && !task.module.startsJobs) throw new TaskFailure(startsNoJob(task.module));
  return { seconds, inBackground };
}

/** A task that is waited for needs no polling here, since a command outlives a lost link. It has the shorter limit. */
function withinJob(destination: Destination, job: ItemKeywords["job"]): Destination {
  if (!job || job.inBackground) return destination;
  return { ...destination, seconds: Math.min(job.seconds, destination.seconds ?? job.seconds) };
}

function itemKeywords(task: Task, scope: Variables): ItemKeywords {
  const { retry } = task;
  const job = jobOf(task, scope);
  const delegatesFacts = flagOf("delegate_facts", task.delegateFacts, scope);
  return {
    job,
    factsFor: (delegatesFacts && textOf("delegate_to", task.delegateTo, scope)) || undefined,
    retry: retry && {
      retries: countOf("retries", retry.retries, scope) ?? 3,
      delay: secondsOf("delay", retry.delay, scope) ?? 5,
      consecutive: countFrom(1, "consecutive", retry.consecutive, scope) ?? 1,
    },
    args: evaluateTogether(scope, () => argumentsOf(task, scope)),
    destination: withinJob(destinationOf(task, scope), job),
    checkMode: flagOf("check_mode", task.checkMode, scope),
    diff: flagOf("diff", task.diff, scope) !== false,
    notify: task.notify.flatMap((topic) => textOf("notify", topic, scope) ?? []),
    ignoreErrors: ignoresErrors(task, scope),
    ignoreUnreachable: ignoresUnreachable(task, scope),
    undo: undoOf(task, scope),
  };
}

/**
 * From the variables of the first host that can give them, since a `run_once` that passed for false would
 * run on all the others. A bad value fails the task on its host, in `resolveOnHost`.
 */
export async function resolveStep(
  run: Run,
  task: Task,
  hosts: string[],
  scopeOf: (host: string) => Variables,
): Promise<StepKeywords & { name: string }> {
  const name = await resolveTitle(run, scopeOf(hosts[0] ?? ""), task.name);
  for (const host of hosts) {
    const scope = scopeOf(host);
    const keywords = await resolveEarly(run, scope, () => stepKeywords(task, scope));
    if (keywords) return { ...keywords, name };
  }
  return { runOnce: task.module.once === true, name };
}

/** `onNoLog` is told as soon as that is known, so that an error in another keyword can be shown. */
export function resolveOnHost(
  run: Run,
  task: Task,
  scope: Variables,
  onNoLog: (noLog: boolean) => void,
  list?: LoopList,
): Promise<Resolved<ResolvedLoop | undefined>> {
  return resolve(run, scope, () => {
    onNoLog(flagOf("no_log", task.noLog, scope) === true);
    stepKeywords(task, scope);
    return task.loop && resolveLoop(task.loop, scope, list);
  });
}

/** A condition gives away only a yes or a no, so a hidden value in it does not hide its task. */
function unmet(keyword: string, conditions: readonly string[], scope: Variables): string | undefined {
  const { hidden } = scope.reads;
  try {
    const condition = firstFalse(keyword, conditions, scope);
    scope.reads.hidden = hidden;
    return condition;
  } catch (error) {
    if (error instanceof FactsNeeded) scope.reads.hidden = hidden;
    throw error;
  }
}

/** The first of the conditions that does not hold, as for `failed_when` on a result. */
export function resolveConditions(
  run: Run,
  keyword: string,
  conditions: readonly string[],
  scope: Variables,
) {
  return resolve(run, scope, () => unmet(keyword, conditions, scope));
}

/** The keywords of an item, or the condition that skips it. Those of a skipped item are not evaluated. */
export function resolveItem(
  run: Run,
  task: Task,
  scope: Variables,
): Promise<Resolved<ItemKeywords | string>> {
  return resolve(run, scope, () => unmet("when", task.when, scope) ?? itemKeywords(task, scope));
}

/** For a task whose other keywords could not be resolved: whether that error is to be ignored. */
export async function resolveIgnoring(
  run: Run,
  task: Task,
  scope: Variables,
  { kind }: HostError,
): Promise<IgnoreKeywords> {
  const holds = async (read: typeof ignoresErrors) =>
    (await resolveEarly(run, scope, () => read(task, scope))) === true;
  return {
    ignoreErrors: kind === "failed" && (await holds(ignoresErrors)),
    ignoreUnreachable: kind === "unreachable" && (await holds(ignoresUnreachable)),
  };
}

/** Names a loop's item in a message. */
export async function resolveLabel(run: Run, { loop }: Task, scope: Variables): Promise<string> {
  const label = await resolveEarly(run, scope, () =>
    toText(
      loop?.label === undefined ? (scope.get(loop?.variable ?? "") ?? "") : renderDeep(loop.label, scope),
    ),
  );
  // It is masked before it is cut, or half a secret could pass.
  return run.secrets.mask(label ?? "an item").slice(0, 80);
}

import { TaskFailure } from "../../base/errors/task-failure.ts";
import { recordsOf } from "../../journal/state.ts";
import { ConfirmationBarrier } from "../apply/confirmation.ts";
import type { Executor } from "../executor.ts";
import { FilesRead } from "../resume/sent-files.ts";
import { HIDDEN_FAILURE, TaskSecrecy } from "../secrecy/task-secrecy.ts";
import { remember } from "../variables/remember.ts";
import { isFailure } from "./outcome.ts";
import { runTask } from "./task.ts";
import { announce, intentsOf, type Step, type TaskOnHost } from "./task-on-host.ts";

/** Throws `TaskFailure` unless the guard passes. */
async function runGuard(executor: Executor, on: TaskOnHost, step: Step): Promise<void> {
  const { run, host } = on;
  const scope = step.scopeOf(host);
  const secrecy = new TaskSecrecy(run.secrets, scope.reads);
  const barrier = new ConfirmationBarrier(run, step.name, 1);
  await barrier.each([host], async () => {
    const again = { ...on, step, scope, secrecy, barrier, filesRead: new FilesRead() };
    const outcome = await runTask(executor, again);
    if (!isFailure(outcome)) return remember(run.site, host, { ...outcome, findings: [] });
    const cause = outcome.hidden ? HIDDEN_FAILURE : outcome.message;
    throw new TaskFailure(`its guard "${step.name}" no longer passes: ${cause}`);
  });
}

/**
 * Runs the guards of a task again just before its first change, if one of them ran before a question or in an
 * earlier process. Nothing of it is recorded, so the variables are put back to what a resume would recall.
 */
export async function renewGuards(executor: Executor, on: TaskOnHost): Promise<void> {
  const { run, host, step } = on;
  const guards = step.guardsOn?.(host) ?? [];
  if (guards.every(({ questions }) => questions === run.questionsAsked)) return;
  if (recordsOf(run.state, intentsOf(on)).some(({ outcome }) => outcome === "done")) return;
  announce(on, { reason: "running its guards again" });
  run.connections.forgetFailures();
  const { facts, vars, hidden } = run.site.memory(host);
  const before = { facts: [...facts], vars: [...vars], hidden: [...hidden] };
  try {
    for (const guard of guards) await runGuard(executor, on, guard.step);
    for (const guard of guards) guard.questions = run.questionsAsked;
  } finally {
    for (const values of [facts, vars, hidden]) values.clear();
    for (const [name, value] of before.facts) facts.set(name, value);
    for (const [name, value] of before.vars) vars.set(name, value);
    for (const name of before.hidden) hidden.add(name);
  }
}

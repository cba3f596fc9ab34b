import type { TaskFinished } from "../../journal/events.ts";
import { regroups } from "../../playbook/regrouping.ts";
import { isReadOnly } from "../../playbook/walk.ts";
import { ConfirmationBarrier } from "../apply/confirmation.ts";
import type { RunContext } from "../executor.ts";
import { Stopped } from "../operation.ts";
import { DrawnValues } from "../resume/drawn-values.ts";
import { FilesRead } from "../resume/sent-files.ts";
import { holdValues, recallWithheld, storeAfterLoop } from "../resume/withheld-step.ts";
import type { Run } from "../run.ts";
import { hidePasswords } from "../secrecy/masking.ts";
import { TaskSecrecy } from "../secrecy/task-secrecy.ts";
import { remember } from "../variables/remember.ts";
import { eventOf, recalled } from "./finished-event.ts";
import { isFailure, sizeOfOutcome, type TaskOutcome } from "./outcome.ts";
import { runTask } from "./task.ts";
import { intentsOf, recordOf, type Step, type TaskOnHost } from "./task-on-host.ts";

/** How the journal says that the step ended. A host that was out of reach then is tried again. */
export function finishedOn(run: Run, step: Step, host: string): TaskFinished | undefined {
  const finished = recordOf({ run, step, host })?.finished;
  return finished?.status === "unreachable" && isFailure(finished) ? undefined : finished;
}

async function runAfresh({ executor }: RunContext, on: TaskOnHost): Promise<TaskOutcome> {
  const { run, host, step } = on;
  const reached = await runTask(executor, on);
  const outcome = (await executor.conclude?.(on, reached)) ?? reached;
  for (const set of [outcome.facts, outcome.vars]) if (set.size > 0) hidePasswords(set, run.secrets);
  const event = eventOf(on, outcome);
  const storedAs = event.withheld ? holdValues(on, outcome) : undefined;
  if (storedAs && outcome.status !== "unreachable") await storeAfterLoop(on);
  const missed = isReadOnly(step.task) ? undefined : on.scope.reads.without;
  run.emit({ ...event, storedAs, without: missed && [...missed] });
  if (outcome.inDoubt) run.emit({ type: "retried", host, steps: [step.id], cleanUp: [] });
  return outcome;
}

async function runOnHost(
  context: RunContext,
  step: Step,
  barrier: ConfirmationBarrier,
  host: string,
  readAgain: string[],
): Promise<TaskOutcome | undefined> {
  const { run, sources, saveSources } = context;
  const finished = finishedOn(run, step, host);
  if (finished && !finished.withheld) {
    const outcome = recalled(finished, run.secrets);
    run.resultBytes += sizeOfOutcome(outcome);
    return outcome;
  }
  if (run.stopped) return undefined;
  const scope = step.scopeOf(host);
  const secrecy = new TaskSecrecy(run.secrets, scope.reads);
  const on = { run, sources, saveSources, step, host, scope, barrier, secrecy, filesRead: new FilesRead() };
  const drawn = new DrawnValues(on);
  scope.reads.vary = (wanted, round) => drawn.get(wanted, round);
  try {
    return await (finished
      ? recallWithheld(on, finished, () => readAgain.push(host))
      : runAfresh(context, on));
  } catch (error) {
    if (error instanceof Stopped) return undefined;
    throw error;
  }
}

/** Runs the task where the journal does not have it already. A host that was stopped first has no outcome. */
export async function runStep(
  context: RunContext,
  step: Step,
  hosts: string[],
): Promise<Map<string, TaskOutcome>> {
  const { run } = context;
  const { task, name, play, id, handler, runOnce } = step;
  const outcomes = new Map<string, TaskOutcome>();
  const [first] = hosts;
  if (first === undefined) return outcomes;

  const hasBegun = (host: string) =>
    finishedOn(run, step, host) ?? recordOf({ run, step, host })?.intents.size;
  const runners = runOnce ? [hosts.find(hasBegun) ?? first] : hosts;
  const fresh = runners.filter((host) => !finishedOn(run, step, host));
  if (fresh.length > 0 && !run.stopped)
    run.emit({ type: "task-started", play, step: id, name, module: task.module.name, handler, hosts: fresh });
  const barrier = new ConfirmationBarrier(run, name, Math.min(run.setup.forks, step.throttle || Infinity));
  const readAgain: string[] = [];
  await barrier.each(runners, async (host) => {
    const outcome = await runOnHost(context, step, barrier, host, readAgain);
    if (outcome) outcomes.set(host, outcome);
  });
  if (fresh.some((host) => intentsOf({ run, step, host }).some(({ route }) => route.local))) {
    // It may have written a file that a later task sends.
    context.sources.changedHere = true;
    try {
      context.saveSources?.("all");
    } catch (error) {
      run.stopAsUnwritable(error);
    }
  }
  if (readAgain.length > 0)
    run.notice(
      `The hidden result of "${name}" was read again, as the run has not changed the host since.`,
      readAgain,
    );

  const [shared] = runOnce ? outcomes.values() : [];
  const others = shared ? hosts.filter((host) => !outcomes.has(host)) : [];
  if (shared?.status === "unreachable" && !shared.ignored) {
    // Unless the lost host may have done it, the next host does it for the rest.
    const rest = runners.some(hasBegun)
      ? others.map((host) => [host, shared] as const)
      : await runStep(context, step, others);
    return new Map([...outcomes, ...rest]);
  }
  // As in Ansible, `add_host` runs once by itself, and only `run_once` shares what it registers.
  const own = regroups(task) && !task.runOnce && { facts: new Map() };
  for (const host of others) if (shared) outcomes.set(host, { ...shared, ...own, notify: [], findings: [] });
  // Only now, so that no host sees what another has set in the same task.
  for (const [host, outcome] of outcomes) remember(run.site, host, outcome);
  return outcomes;
}

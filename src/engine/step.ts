import type { Task } from "../playbook/model.ts";
import { Cohort } from "./cohort.ts";
import { eventOf, type Finished, finish, recalled, remember } from "./finish.ts";
import type { Job, Stage } from "./job.ts";
import { countOf, flagOf, nameOf } from "./keywords.ts";
import { Stopped } from "./run.ts";
import { runTask } from "./task.ts";
import type { Variables } from "./variables.ts";

/** One task at one place in a play, for the hosts that have come to it. */
export interface Step {
  stage: Stage;
  task: Task;
  play: string;
  /** Its name in the journal. */
  id: string;
  handler: boolean;
  observing: boolean;
  scopeOf(host: string): Variables;
}

/** A keyword that speaks for all the hosts. If it cannot be read, it is left at its default. */
export function forAll<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

async function runOn(step: Step, name: string, cohort: Cohort, host: string): Promise<Finished | undefined> {
  const { stage, task, play, id, observing } = step;
  const { run } = stage;
  const recorded = run.state.steps.get(host)?.get(id)?.finished;
  if (recorded && !recorded.withheld) return recalled(run, recorded);
  if (run.stopped) return undefined;

  const job: Job = {
    ...{ stage, task, name, play, step: id, host, cohort, observing },
    ...{ recalling: recorded !== undefined, hidden: false, confirmed: new Set() },
    ...{ facts: new Map(), vars: new Map(), displays: [], findings: [], planned: [] },
  };
  const scope = step.scopeOf(host);
  try {
    const outcome = await runTask(job, scope);
    const finished = finish(job, scope, outcome);
    if (recorded && finished.status !== "unreachable") {
      return {
        ...recalled(run, recorded),
        facts: finished.facts,
        vars: finished.vars,
        hidden: finished.hidden,
      };
    }
    if (!recorded) run.emit(eventOf(job, finished, outcome));
    if (finished.inDoubt) run.emit({ type: "retried", host, steps: [id], cleanUp: [] });
    return finished;
  } catch (error) {
    if (error instanceof Stopped) return undefined;
    throw error;
  }
}

/** Runs the task where the journal does not have it already. A host that was stopped first has no entry. */
export async function runStep(step: Step, hosts: string[]): Promise<Map<string, Finished>> {
  const { stage, task, play, id, handler } = step;
  const { run, site } = stage;
  const outcomes = new Map<string, Finished>();
  const [first] = hosts;
  if (first === undefined) return outcomes;
  const lead = step.scopeOf(first);
  const rendered = nameOf(task.name, lead);
  const name = lead.reads.hidden === undefined ? rendered : task.name;
  const recordOf = (host: string) => run.state.steps.get(host)?.get(id);

  const once = task.module.once || forAll(() => flagOf("run_once", task.runOnce, lead));
  const runners = once ? [hosts.find(recordOf) ?? first] : hosts;
  const fresh = runners.filter((host) => !recordOf(host)?.finished);
  if (fresh.length > 0 && !run.stopped) {
    run.emit({ type: "task-started", play, step: id, name, module: task.module.name, handler, hosts: fresh });
  }
  const throttle = forAll(() => countOf("throttle", task.throttle, lead)) || Number.POSITIVE_INFINITY;
  const cohort = new Cohort(run, name, Math.min(run.setup.forks, throttle));
  await cohort.each(runners, async (host) => {
    const finished = await runOn(step, name, cohort, host);
    if (finished) outcomes.set(host, finished);
  });

  const [shared] = once ? outcomes.values() : [];
  if (shared?.status === "unreachable" && !shared.ignored) {
    // The others still need it done, so the next of them does it.
    const others = hosts.filter((host) => !outcomes.has(host));
    const begun = [...outcomes.keys()].some((host) => recordOf(host)?.intents.size);
    const rest = begun ? others.map((host) => [host, shared] as const) : await runStep(step, others);
    return new Map([...outcomes, ...rest]);
  }
  for (const host of shared ? hosts : []) {
    if (shared && !outcomes.has(host)) outcomes.set(host, { ...shared, notify: [], findings: [] });
  }
  // Only now, so that no host sees what another has set in the same task.
  for (const [host, finished] of outcomes) remember(site.memory(host), finished);
  return outcomes;
}

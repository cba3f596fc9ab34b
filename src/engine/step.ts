import { Unreadable } from "../base/value.ts";
import type { TaskFinished } from "../journal/events.ts";
import type { Task } from "../playbook/model.ts";
import { Cohort } from "./cohort.ts";
import { withFacts } from "./facts.ts";
import { eventOf, type Finished, finish, isFailure, recalled, remember, setBy } from "./finish.ts";
import type { Job, Stage } from "./job.ts";
import { countOf, flagOf } from "./keywords.ts";
import { Stopped } from "./run.ts";
import { runTask } from "./task.ts";
import type { Variables } from "./variables.ts";

/** One task at one place in a play, for the hosts that have come to it. */
export interface Step {
  stage: Stage;
  task: Task;
  /** For people. */
  name: string;
  play: string;
  /** Its name in the journal. */
  id: string;
  handler: boolean;
  observing: boolean;
  scopeOf(host: string): Variables;
}

type Company = Pick<Job, "cohort" | "once">;

/** How the journal says that the step ended. A host that was out of reach then is tried again. */
function recordedOn({ stage, id }: Step, host: string): TaskFinished | undefined {
  const finished = stage.run.state.steps.get(host)?.get(id)?.finished;
  return finished?.status === "unreachable" && isFailure(finished) ? undefined : finished;
}

/** A finished step, with the secret values that were worked out again. */
function withValues(
  { task, name }: Job,
  earlier: Finished,
  { status, facts, vars, hidden }: Finished,
): Finished {
  if (status !== "failed" || earlier.status === "failed") return { ...earlier, facts, vars, hidden };
  const lost = new Unreadable("cut", `the secret result of "${name}" could not be read again`);
  return { ...earlier, facts: new Map(setBy(task).map((variable) => [variable, lost])) };
}

async function runOn(step: Step, company: Company, host: string): Promise<Finished | undefined> {
  const { stage, task, name, play, id, observing } = step;
  const { run } = stage;
  const recorded = recordedOn(step, host);
  if (recorded && !recorded.withheld) return recalled(run, recorded);
  if (run.stopped) return undefined;

  const job: Job = {
    ...{ stage, task, name, play, step: id, host, observing, ...company },
    ...{ recalling: recorded !== undefined, hidden: false, confirmed: new Set() },
    ...{ facts: new Map(), vars: new Map(), displays: [], findings: [], planned: [] },
  };
  const scope = step.scopeOf(host);
  try {
    const outcome = await runTask(job, scope);
    const finished = finish(job, scope, outcome);
    if (recorded && finished.status !== "unreachable")
      return withValues(job, recalled(run, recorded), finished);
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
  const { stage, task, name, play, id, handler } = step;
  const { run, site } = stage;
  const outcomes = new Map<string, Finished>();
  const [first] = hosts;
  if (first === undefined) return outcomes;
  const lead = step.scopeOf(first);
  const recordOf = (host: string) => run.state.steps.get(host)?.get(id);
  // One that cannot be read fails the task on each host.
  const keyword = <T>(read: () => T) => withFacts(lead, task, read).catch(() => undefined);

  const once = task.module.once || (await keyword(() => flagOf("run_once", task.runOnce, lead))) === true;
  const hasBegun = (host: string) => recordedOn(step, host) ?? recordOf(host)?.intents.size;
  const runners = once ? [hosts.find(hasBegun) ?? first] : hosts;
  const fresh = runners.filter((host) => !recordedOn(step, host));
  if (fresh.length > 0 && !run.stopped) {
    run.emit({ type: "task-started", play, step: id, name, module: task.module.name, handler, hosts: fresh });
  }
  const throttle =
    (await keyword(() => countOf("throttle", task.throttle, lead))) || Number.POSITIVE_INFINITY;
  const cohort = new Cohort(run, name, Math.min(run.setup.forks, throttle));
  await cohort.each(runners, async (host) => {
    const finished = await runOn(step, { cohort, once }, host);
    if (finished) outcomes.set(host, finished);
  });

  const [shared] = once ? outcomes.values() : [];
  if (shared?.status === "unreachable" && !shared.ignored) {
    // The others still need it done, so the next of them does it.
    const others = hosts.filter((host) => !outcomes.has(host));
    const begun = runners.some(hasBegun);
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

import { groupBy } from "../../base/group.ts";
import { foldHosts } from "../../inventory/fold.ts";
import type { TaskFinished } from "../../journal/events.ts";
import { type ChangeRecord, isInForce } from "../../journal/state.ts";
import type { Batch } from "../play/batch.ts";
import { DataFlow, type HostStep } from "../retry/data-flow.ts";
import type { StepLog } from "../retry/step-log.ts";
import type { Run } from "../run.ts";

// Under `run_once` and through `hostvars`, one host's changes rest on another's values. A play that is
// rolled back on that other host starts over there, and may come to other values.

/** The steps whose values these changes may be based on. */
function basisOf(flow: DataFlow, records: ChangeRecord[]): HostStep[] {
  const keys = new Set(records.map(({ intent }) => `${intent.host} ${intent.step}`));
  return [
    ...flow.sourcesOf(new Set(flow.all.filter(({ host, logged }) => keys.has(`${host} ${logged.step.id}`)))),
  ];
}

/** The `run_once` steps whose values these changes may be based on. */
export function sharedBasisOf(run: Run, log: StepLog<Batch>, records: ChangeRecord[]): Set<string> {
  if (records.length === 0 || !log.steps.some(({ step }) => step.runOnce)) return new Set();
  const sources = basisOf(new DataFlow(run.site, log.steps), records);
  return new Set(sources.flatMap(({ logged: { step } }) => (step.runOnce ? step.id : [])));
}

/** These differ each time that a command runs. */
const TIMES = new Set(["start", "end", "delta", "elapsed", "attempts"]);

function valuesOf(run: Run, { facts, vars, storedAs, withheld }: TaskFinished): string {
  const values = withheld ? (run.withheld.get(storedAs) ?? storedAs) : [facts, vars];
  return JSON.stringify([values], (key, value) => (TIMES.has(key) ? undefined : value));
}

/** The steps that ran after a change of another host which reads their values, each with those hosts. */
function lateSources(run: Run, log: StepLog<Batch>): Map<TaskFinished, { name: string; users: Set<string> }> {
  const { steps, changes } = run.state;
  const late = new Map<TaskFinished, { name: string; users: Set<string> }>();
  const flow = new DataFlow(run.site, log.steps);
  const order = new Map(log.steps.map(({ step }, index) => [step.id, index]));
  const byStep = groupBy([...changes.values()].filter(isInForce), ({ intent }) => intent.step);
  for (const [id, records] of byStep) {
    const index = order.get(id) ?? -1;
    const earlier = log.steps
      .slice(0, index + 1)
      .flatMap(({ step, outcomes }) =>
        step.id === id ? [] : [...outcomes.keys()].flatMap((host) => steps.get(host)?.get(step.id) ?? []),
      );
    const newest = earlier.reduce((most, { changesBefore = 0 }) => Math.max(most, changesBefore), 0);
    const overtaken = records.filter((record) => record.id <= newest && run.inherits(record.intent));
    for (const { host, logged } of overtaken.length > 0 ? basisOf(flow, overtaken) : []) {
      const { step, outcomes } = logged;
      const runner = step.runOnce
        ? [...outcomes.keys()].find((one) => steps.get(one)?.get(step.id)?.finished)
        : host;
      const { finished, changesBefore = 0 } = steps.get(runner ?? host)?.get(step.id) ?? {};
      const users = overtaken.filter(
        (record) =>
          record.id <= changesBefore &&
          record.intent.host !== runner &&
          (!step.runOnce || outcomes.has(record.intent.host)),
      );
      if (!finished || finished.status === "skipped" || users.length === 0) continue;
      const all = late.get(finished) ?? { name: step.name, users: new Set<string>() };
      for (const { intent } of users) all.users.add(intent.host);
      late.set(finished, all);
    }
  }
  return late;
}

/** Names the changes that rest on a value which a resume has replaced. */
export function replacedValues(run: Run, log: StepLog<Batch>): string[] {
  if (![...run.state.changes.values()].some(({ undoCause }) => undoCause)) return [];
  const late = lateSources(run, log);
  if (late.size === 0) return [];
  const ends = groupBy(
    run.setup.store.read(run.id).events.filter((event) => event.type === "task-finished"),
    ({ step }) => step,
  );
  return [...late].flatMap(([now, { name, users }]) => {
    const before = (ends.get(now.step) ?? []).filter(
      (one) => one.host === now.host && one.status !== "unreachable" && one.status !== "failed",
    );
    return before.some((one) => valuesOf(run, one) !== valuesOf(run, now))
      ? `"${name}" gave another value on ${now.host} this time. What was changed for ${foldHosts([...users])} may rest on the earlier one.`
      : [];
  });
}

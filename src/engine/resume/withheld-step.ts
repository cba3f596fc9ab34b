import { HIDDEN } from "../../base/secrets.ts";
import { packValue, unpackValue } from "../../base/values/packed.ts";
import type { Dict, Json, Value } from "../../base/values/value.ts";
import type { TaskFinished } from "../../journal/events.ts";
import { isInForce } from "../../journal/state.ts";
import { regroups } from "../../playbook/regrouping.ts";
import { variablesSetBy } from "../../playbook/variable-flow.ts";
import { Unreachable } from "../../transport/transport.ts";
import { ReplayExecutor } from "../apply/replay.ts";
import { hostErrorOf } from "../host-error.ts";
import { destinationAt } from "../keywords/route.ts";
import { recalled } from "../task/finished-event.ts";
import type { TaskOutcome } from "../task/outcome.ts";
import { runTask } from "../task/task.ts";
import { intentsOf, recordOf, type TaskOnHost } from "../task/task-on-host.ts";
import { CannotResume, Lost } from "./lost.ts";

// A step whose values are secret has only how it ended in the journal.

/** Gives the id that they are stored under, or undefined if later steps take nothing secret from this one. */
export function holdValues(on: TaskOnHost, outcome: TaskOutcome, id?: string): string | undefined {
  const { run, host, scope, secrecy } = on;
  const { facts, vars, result, notify, hidden = false } = outcome;
  if (facts.size + vars.size === 0 && !result && !notify.some((topic) => secrecy.holdsSecret(topic)))
    return undefined;
  const values = { facts, vars, result: result ?? null, notify: [...notify], hidden };
  return run.withheld.hold(host, packValue(new Map(Object.entries(values))), scope.reads.derived, id);
}

/** A loop that has made changes may be the run's last, and its other items left no receipts. */
export async function storeAfterLoop(on: TaskOnHost): Promise<void> {
  const { run, host, step } = on;
  const route = step.task.loop && intentsOf(on).at(-1)?.route;
  if (!route) return;
  try {
    await run.withheld.store(run.connections.user(destinationAt(run.site, route)), route, host);
  } catch (error) {
    // They still wait for the host's next change.
    if (hostErrorOf(error).bug) throw error;
  }
}

function withStored(earlier: TaskOutcome, stored: Json): TaskOutcome {
  const dictOf = (value: Value | undefined): Dict => (value instanceof Map ? value : new Map());
  const values = dictOf(unpackValue(stored));
  return {
    ...earlier,
    facts: dictOf(values.get("facts")),
    vars: dictOf(values.get("vars")),
    result: dictOf(values.get("result")),
    notify: [values.get("notify") ?? []].flat().map(String),
    hidden: values.get("hidden") === true,
  };
}

/** The hosts that the run has changed in this step or after it. */
function changedSince(on: TaskOnHost): Set<string> {
  const before = recordOf(on)?.changesBefore ?? 0;
  const hosts = new Set<string>();
  for (const record of on.run.state.changes.values()) {
    const { step, host, route } = record.intent;
    if ((record.id > before || step === on.step.id) && isInForce(record)) hosts.add(host).add(route.name);
  }
  return hosts;
}

/** Works the values out again, but not by reading a host that has been changed since. */
async function replay(on: TaskOnHost, earlier: TaskOutcome, setsValues: boolean) {
  const { run, step, host, scope } = on;
  const changed = setsValues ? changedSince(on) : new Set<string>();
  const executor = new ReplayExecutor(run, changed);
  scope.reads.optional = true;
  const again = await runTask(executor, on);
  const what = `the hidden result of "${step.name}" on ${host}`;
  const { lost, volatile } = scope.reads;
  if (again.status === "unreachable" && earlier.status !== "unreachable")
    return new Lost(
      `${what} could not be read again: ${again.message}`,
      new Unreachable(`${again.message}`, again.hint),
    );
  if (lost || (volatile && changed.size > 0 && step.task.effect === "none"))
    return new Lost(`${what} is not stored, and is not read again, as the run has made changes since`);
  if (again.status === "failed" && earlier.status !== "failed")
    return new Lost(`${what} could not be read again`);
  const notify = earlier.notify.some((topic) => topic.includes(HIDDEN)) ? again.notify : earlier.notify;
  const { facts, vars, result, hidden } = again;
  return { outcome: { ...earlier, facts, vars, result, notify, hidden }, hasRead: executor.hasRead };
}

/**
 * The outcome of a finished step, with its values from the host that they were stored on, or else from a
 * replay. It never fails, since a failed step would be run afresh. `onRead` is told if a host is read again.
 */
export async function recallWithheld(
  on: TaskOnHost,
  finished: TaskFinished,
  onRead: () => void,
): Promise<TaskOutcome> {
  const { run, step, host } = on;
  const earlier = recalled(finished, run.secrets);
  // The first release gave no ids.
  const id = finished.storedAs ?? `${host} ${step.id}`;
  const stored = run.withheld.get(id);
  if (stored !== undefined && !(stored instanceof Error)) return withStored(earlier, stored);

  const names = variablesSetBy(step.task);
  // A step that sets nothing is replayed only to learn what it made of a secret.
  const setsValues = names.length > 0 || finished.storedAs !== undefined;
  const again = await replay(on, earlier, setsValues);
  if (!(again instanceof Lost)) {
    if (setsValues) holdValues(on, again.outcome, id);
    if (setsValues && again.hasRead) onRead();
    return again.outcome;
  }
  const lost = stored
    ? new Lost(
        `the hidden result of "${step.name}" on ${host} is stored, but could not be fetched: ${stored.message}`,
        stored instanceof Unreachable ? stored : undefined,
      )
    : again;
  // Facts and topics that the task's text does not name cannot be marked as lost.
  const setsElsewhere = regroups(step.task) || (step.task.delegateFacts && step.task.delegateTo);
  if (setsValues && (names.length === 0 || setsElsewhere) && earlier.status !== "failed") {
    const { reason, final } = new CannotResume(
      lost.detail,
      lost.unreachable && "Resume once that host is back.",
    );
    run.stop("failed", reason, { final });
  }
  return { ...earlier, facts: new Map(names.map((name) => [name, lost])) };
}

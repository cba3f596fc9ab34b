import { traitsOf } from "../../changes/change.ts";
import { isInForce } from "../../journal/state.ts";
import type { Play } from "../../playbook/model.ts";
import type { Run } from "../run.ts";
import { intentsOf, recordOf, type Step } from "../task/task-on-host.ts";

/** The numbers of a step's newest changes. Changes are numbered in the order that they are made; 0 is none. */
export interface Newest {
  change: number;
  /** Of a file or a setting. */
  edit: number;
}

export function newestChanges(run: Run, step: Step, host: string): Newest {
  const newest = { change: 0, edit: 0 };
  for (const { id, change } of intentsOf({ run, step, host }).flatMap(({ changes }) => changes)) {
    if (run.state.changes.get(id)?.outcome === "not-done") continue;
    newest.change = id;
    if (traitsOf(change).readable) newest.edit = id;
  }
  return newest;
}

/** The newest edit that an earlier play made, on behalf of another host, to a host that the step changed. */
function newestDelegatedEdit(run: Run, step: Step, host: string, plays: readonly Play[]): number {
  const index = plays.findIndex(({ id }) => id === step.play);
  const earlier = new Set(plays.slice(0, Math.max(index, 0)).map(({ id }) => id));
  if (earlier.size === 0) return 0;
  const targets = new Set(intentsOf({ run, step, host }).map(({ route }) => route.name));
  let newest = 0;
  for (const record of run.state.changes.values()) {
    const { play, route, host: own } = record.intent;
    const isDelegated = own !== route.name && targets.has(route.name) && earlier.has(play);
    if (isDelegated && isInForce(record) && traitsOf(record.change).readable) newest = record.id;
  }
  return newest;
}

/**
 * Whether a handler or a reload ran before a change that stands ahead of it in the play, as one that was
 * skipped at first, or whose host has caught up since. It has not taken that change up. `before.change` is
 * the one that notified the handler.
 */
export function isOutdated(
  run: Run,
  step: Step,
  host: string,
  before: Newest,
  plays: readonly Play[],
): boolean {
  if (!recordOf({ run, step, host })?.finished) return false;
  const intents = intentsOf({ run, step, host });
  const reloads = intents.every(({ changes }) => changes.every(({ change }) => traitsOf(change).reload));
  const { change } = newestChanges(run, step, host);
  if (change === 0) return false;
  if (step.handler) return change < before.change;
  return reloads && change < Math.max(before.edit, newestDelegatedEdit(run, step, host, plays));
}

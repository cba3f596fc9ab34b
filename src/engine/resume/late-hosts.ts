import { traitsOf } from "../../changes/change.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { isInForce, recordsOf } from "../../journal/state.ts";
import type { Batch } from "../play/batch.ts";
import type { StepLog } from "../retry/step-log.ts";
import type { Run } from "../run.ts";
import { replacedValues } from "./mixed-values.ts";
import { tellOnce } from "./tell-once.ts";

// A resume brings a lost host through a playbook that the others have finished. What they did in the
// meantime is not repeated, and may not be what they would have done with that host among them.

/** The tasks that looked for a host which has come back since. */
function doneWithout({ state }: Run, log: StepLog<Batch>): string[] {
  return log.steps.flatMap(({ step, outcomes }) => {
    const missed = [...outcomes.keys()].flatMap(
      (host) => state.steps.get(host)?.get(step.id)?.finished?.without ?? [],
    );
    const back = [...new Set(missed)].filter((host) => !state.left.has(host));
    return back.length > 0
      ? `"${step.name}" was done without ${foldHosts(back)}, and was not run again.`
      : [];
  });
}

/** The `run_once` commands that ran before a change which stands ahead of them in the playbook. */
function ranTooEarly({ state }: Run, log: StepLog<Batch>): string[] {
  if (!log.steps.some(({ step }) => step.runOnce)) return [];
  // An undone change counts too: a host that only makes it again is as the command found it.
  const firstChange = new Map<string, number>();
  for (const { id, intent, outcome } of state.changes.values()) {
    const key = `${intent.host} ${intent.step}`;
    if (outcome !== "not-done" && !firstChange.has(key)) firstChange.set(key, id);
  }
  const newest = new Map<string, number>();
  return log.steps.flatMap(({ step, outcomes }) => {
    const hosts = [...outcomes.keys()];
    const commands = (step.runOnce ? hosts : [])
      .flatMap((host) =>
        recordsOf(state, [...(state.steps.get(host)?.get(step.id)?.intents.values() ?? [])].flat()),
      )
      .filter((record) => isInForce(record) && !traitsOf(record.change).readable);
    const ranAt = step.handler ? undefined : commands.at(-1)?.id;
    const late = hosts.filter((host) => (newest.get(host) ?? 0) > (ranAt ?? Infinity));
    for (const host of step.runOnce ? [] : hosts)
      newest.set(host, Math.max(newest.get(host) ?? 0, firstChange.get(`${host} ${step.id}`) ?? 0));
    return late.length > 0
      ? `"${step.name}" ran once, before the changes for ${foldHosts(late)} that come ahead of it, and was not run again.`
      : [];
  });
}

/** Names what a host that caught up has made doubtful, and gives the reason to exit 3. Each is said once. */
export function warnOfLateHosts(run: Run, log: StepLog<Batch>): string | undefined {
  if (run.state.command?.command !== "resume") return undefined;
  const doubts = [doneWithout, ranTooEarly, replacedValues].flatMap((find) => find(run, log));
  return tellOnce(run, doubts)
    ? "The hosts may not be as an unbroken run would leave them. Apply the playbook again, or check them: another resume takes your word."
    : undefined;
}

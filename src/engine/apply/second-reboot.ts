import { TaskFailure } from "../../base/errors/task-failure.ts";
import { type Proposal, traitsOf } from "../../changes/change.ts";
import type { Intent } from "../../journal/events.ts";
import { type ChangeRecord, isUnsettled, recordsOf } from "../../journal/state.ts";
import { destinationOfChange } from "../keywords/route.ts";
import { Stopped } from "../operation.ts";
import { maskChange } from "../secrecy/masking.ts";
import type { ModuleCall, Target } from "../task/module-call.ts";
import { intentsOf, recordOf } from "../task/task-on-host.ts";
import { ask } from "./confirmation.ts";
import { awaitRestart } from "./open-changes.ts";

/** A reboot that has come, or still may. */
const isAskedFor = ({ change, outcome }: ChangeRecord) =>
  traitsOf(change).restartsHost === true && outcome !== "not-done";

/** The call's intents, oldest first. The attempts of `retries` share a reboot, and so only look at it again. */
export function intentsOfCall({ on, id }: ModuleCall): Intent[] {
  const byCall = recordOf(on)?.intents;
  const own = byCall?.get(id) ?? [];
  if (!byCall || !on.step.task.retry) return own;
  const shared = [...byCall]
    .filter(([other]) => other !== id && Number.parseInt(other, 10) === Number.parseInt(id, 10))
    .flatMap(([, intents]) => intents.filter((one) => recordsOf(on.run.state, [one]).some(isAskedFor)));
  return [...own, ...shared];
}

/** The step's reboots of this host that a new plan would repeat: one that has not come, or one from before it started over. */
function earlierReboots(call: ModuleCall, { route }: Target): ChangeRecord[] {
  const { run, step, host } = call.on;
  const [ofCall, ofStep] = [intentsOfCall(call), intentsOf(call.on)];
  return [...run.state.changes.values()].filter((record) => {
    const { intent } = record;
    if (intent.step !== step.id || intent.route.name !== route.name || !isAskedFor(record)) return false;
    if (ofCall.includes(intent)) return true;
    // Under `run_once`, another host may be the first when the play starts over.
    return intent.host === host ? !ofStep.includes(intent) : step.runOnce && record.undoCause !== undefined;
  });
}

/**
 * A step reboots a host a second time only at a person's word, which neither `--yes` nor "all" is. Gives the
 * answer, or undefined if the plan repeats no reboot. With nobody to ask, it stops the run.
 */
export async function confirmSecondReboot(
  call: ModuleCall,
  target: Target,
  proposals: Proposal[],
): Promise<boolean | undefined> {
  if (!proposals.some(({ change }) => traitsOf(change).restartsHost)) return undefined;
  const earlier = earlierReboots(call, target);
  if (earlier.length === 0) return undefined;
  const { run, step, host } = call.on;
  // One that is still pending throws, so that no word can ask for another on top of it.
  for (const record of earlier)
    await awaitRestart(run, run.connections.user(destinationOfChange(run.site, record)), record);
  const hasCome = earlier.some(({ outcome }) => outcome === "done");
  const { name } = target.route;
  const fact = hasCome
    ? `"${step.name}" has rebooted ${name} already in this run.`
    : `"${step.name}" has asked ${name} to reboot already, and that may still come.`;

  // The flag cannot be about a reboot that this very command has asked for.
  const isInherited = earlier.every(({ intent }) => run.inherits(intent));
  if (!(isInherited && run.setup.rebootAgain)) {
    if (!run.setup.operator) {
      if (!isInherited) throw new TaskFailure(`${fact} It is not asked for a second time`);
      run.stop("needs-person", `${fact} A second reboot needs your word.`, {
        final: earlier.some(({ intent }) => !intentsOf(call.on).includes(intent)),
        flag: { name: "--reboot-again", purpose: hasCome ? "to reboot it again" : "to ask for it again" },
      });
      throw new Stopped();
    }
    run.notice(fact, [host]);
    const changes = proposals.map(({ change }) => maskChange(change, run.secrets));
    const title = `${step.name}, a second time`;
    const yes = await ask(run, { title, undoing: false, hosts: [{ host, changes }], again: false });
    run.throwIfStopped();
    if (!yes) return false;
  }
  for (const { id } of earlier.filter(isUnsettled))
    run.emit({ type: "applied", id, outcome: "not-done", assumed: true });
  return true;
}

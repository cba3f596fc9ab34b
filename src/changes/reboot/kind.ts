import { hostname } from "node:os";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatDuration } from "../../base/text/duration.ts";
import { commandOutcome, type ReceiptId, readReceipt, runOnce } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import { OneTryUser } from "../../host/visit.ts";
import type { ChangeKind, ChangeWatch } from "../kind.ts";
import type { PlannedReboot, RebootChange } from "./change.ts";
import { awaitNewBoot, RebootCommand } from "./new-boot.ts";

const SUBJECT = "reboot";

const shortName = (name: string) => name.split(".")[0];

/** Whether the user is on the machine that `runbook` runs on. */
async function isOwnMachine(user: HostUser, controller: HostUser): Promise<boolean> {
  const { local, name } = user.host.target;
  // `connection: local` on a play for other hosts must not take this machine down in their place.
  if (local && (shortName(name) === "localhost" || shortName(name) !== shortName(hostname()))) {
    throw new TaskFailure(
      `with a local connection this would reboot ${hostname()}, which runbook runs on; if that is meant, name it in the inventory by its own name`,
    );
  }
  // A machine that cannot be used as a host, such as a Mac, is not this host.
  return (await user.boot()) === (await controller.boot().catch(() => undefined));
}

function commandOf(user: HostUser, receipt: ReceiptId, watch: ChangeWatch): RebootCommand {
  return new RebootCommand(async () => {
    await watch.lock();
    return commandOutcome(receipt, await readReceipt(new OneTryUser(user.host, user.options), receipt));
  });
}

/** A restart of the host. Its receipt lets the command run only in the boot that the intent names. */
export const rebootKind: ChangeKind<PlannedReboot, RebootChange> = {
  traits: ({ ownMachine }) => ({
    subject: SUBJECT,
    key: SUBJECT,
    reversible: false,
    repeatable: false,
    readable: true,
    hasOutput: false,
    restartsHost: true,
    neverAgain: true,
    endsRunner: ownMachine,
  }),
  async describe(planned, { user, controller, hiddenAs }) {
    const { kind, command, seconds, loginSeconds } = planned;
    return {
      planned,
      change: {
        kind,
        command: hiddenAs ?? command.text,
        seconds: Math.min(seconds, user.options.seconds ?? seconds),
        loginSeconds,
        ownMachine: (await isOwnMachine(user, controller)) || undefined,
      },
    };
  },
  show: ({ command, ownMachine }) => ({
    subject: SUBJECT,
    effects: ownMachine ? ["of the machine that drives this run"] : [],
    evidence: { text: command },
  }),
  showUndo: () => ({ subject: SUBJECT, effects: [] }),
  mask: (change, { shown }) => ({ ...change, command: shown(change.command) }),

  async apply(user, receipt, { planned, change }, watch) {
    const { seconds } = change;
    const deadline = watch.now() + seconds;
    const command = commandOf(user, receipt, watch);
    const once = new OneTryUser(user.host, { ...user.options, seconds: Math.max(seconds, 1) });
    await command.send(() => runOnce(once, receipt, user.script(planned.command)));
    const outcome = await awaitNewBoot(watch, change, { oldBoot: receipt.boot, deadline }, command);
    if (outcome) return outcome;
    // The change stays open, so that a reboot which comes later still counts as this one.
    throw new TaskFailure(
      `it has not rebooted: it still has the same boot, ${formatDuration(seconds)} after the reboot was asked for`,
    );
  },
  async settle(user, receipt, change, watch) {
    // The intent's time may be another machine's.
    const deadline = Math.min(watch.recordedAt, watch.now()) + change.seconds;
    const command = commandOf(user, receipt, watch);
    const outcome = await awaitNewBoot(watch, change, { oldBoot: receipt.boot, deadline }, command);
    return outcome ?? { outcome: "not-done", late: true };
  },

  settleUndo: async () => "unknown",
  compare: async () => ({ as: "left" }),
  undo() {
    throw new Error("a reboot was to be undone");
  },
};

import { endsWithin } from "../../base/clock.ts";
import { sh } from "../../base/shell.ts";
import { formatDuration } from "../../base/text/duration.ts";
import type { Outcome } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import { type HostWatch, mayPass, StillDown } from "../../host/visit.ts";
import type { RebootChange } from "./change.ts";

/** Exits with 0 if systemd has a shutdown planned or under way, and with 1 if not. */
export const IS_GOING_DOWN = sh`[ -e /run/systemd/shutdown/scheduled ] || [ "$(systemctl is-system-running)" = stopping ]`;

/** How long a reply is waited for, before the host is looked at all the same. */
const REPLY_SECONDS = 2;
const LONGEST_PAUSE_SECONDS = 5;
const HINT = "look at its console; a resume goes on once it is up, and does not reboot it again";

/** What has become of the command that asks for the reboot. A host that is going down may never say. */
export class RebootCommand {
  outcome?: Outcome;
  error?: unknown;
  pending?: Promise<void>;

  constructor(private readonly readReceipt: () => Promise<Outcome>) {}

  /** Sends the request, unless the outcome is known or a reply is awaited. */
  async send(request = this.readReceipt): Promise<void> {
    if (this.outcome || this.pending) return;
    this.pending = request().then(
      (outcome) => void Object.assign(this, { outcome, error: undefined, pending: undefined }),
      (error: unknown) => void Object.assign(this, { error, pending: undefined }),
    );
    await endsWithin(this.pending, REPLY_SECONDS);
  }
}

/** How the command failed, if it did. A signal is no failure, since the shutdown may have sent it. */
function refusalIn({ outcome, output, late }: Outcome): string | undefined {
  if (outcome !== "failed" || late || !output || output.code > 128) return undefined;
  const said = `${output.stderr}`.trim() || `${output.stdout}`.trim();
  return `the reboot command exited with ${output.code}${said && `: ${said}`}`;
}

async function stateOf(user: HostUser, oldBoot: string): Promise<"rebooted" | "going-down" | "running"> {
  if ((await user.boot()) !== oldBoot) return "rebooted";
  return (await user.run(IS_GOING_DOWN)).code === 1 ? "running" : "going-down";
}

/**
 * Waits for the host's boot to be new. Nothing else makes a reboot done: neither an exit code nor a lost link.
 * Gives undefined if the command has run and the host runs as before at the deadline. Throws `StillDown` if
 * it is down or going down then.
 */
export async function awaitNewBoot(
  watch: HostWatch,
  { seconds, loginSeconds }: RebootChange,
  { oldBoot, deadline }: { oldBoot: string; deadline: number },
  command: RebootCommand,
): Promise<Outcome | undefined> {
  const limit = formatDuration(seconds);
  for (let pause = 0.5; ; pause = Math.min(pause * 1.25, LONGEST_PAUSE_SECONDS)) {
    // Only a look that comes after the command's end can show that it had no effect.
    const { outcome } = command;
    if (outcome?.outcome === "not-done") return outcome;
    const { found, failure } = await watch.visit({ deadline, loginSeconds }, (user) =>
      stateOf(user, oldBoot),
    );
    if (found === "rebooted") return { outcome: "done" };
    const refusal = found === "running" && outcome && refusalIn(outcome);
    if (refusal) return { outcome: "not-done", message: refusal };

    const left = deadline - watch.now();
    if (found && !outcome) {
      await command.send();
      if (left <= 0 && found === "running") await command.pending;
      if (command.outcome) continue;
      const isFinal = !mayPass(command.error) || (left <= 0 && found === "running");
      if (command.error !== undefined && isFinal) throw command.error;
    }
    if (left > 0)
      await watch.wait(Math.min(pause, left), `waiting for it to ${found ? "go down" : "come back"}`);
    else if (found === "running") return undefined;
    else if (found)
      throw new StillDown(`it has not rebooted within ${limit}, and its shutdown is still pending`, HINT);
    else throw new StillDown(`it has not come back within ${limit} of the reboot: ${failure}`, HINT);
  }
}

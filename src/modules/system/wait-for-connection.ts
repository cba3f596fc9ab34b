import { sh } from "../../base/shell.ts";
import { formatDuration } from "../../base/text/duration.ts";
import { Unread, Unreadable } from "../../base/values/value.ts";
import { outputOf } from "../../host/replies/output.ts";
import { visitUntilFound } from "../../host/visit.ts";
import { duration } from "../fields.ts";
import { defineModule, type Result } from "../module.ts";

const REASON = "waiting for a connection";

export const waitForConnection = defineModule({
  name: "wait_for_connection",
  summary: "Waits until a new login to the host can run a command.",
  notes:
    "Returns elapsed. The host may be unreachable when the task or the run begins. If the time runs out, the task fails. " +
    "A dry run tries once, and does not wait.",
  example: "wait_for_connection:\n  delay: 10\n  timeout: 5m",
  fields: {
    timeout: duration("How long to keep trying, after the delay.").default(600),
    delay: duration("How long to wait before the first try.").default(0),
    sleep: duration("The time between tries.").default(1),
    connect_timeout: duration("How long one login may take, if less than `--timeout`.").optional(),
  },
  effect: "reads",
  async inspect({ timeout, delay, sleep, connect_timeout }, { watch, dryRun }): Promise<Result> {
    const began = watch.now();
    if (delay > 0 && !dryRun) await watch.wait(delay, REASON);
    const limits = {
      deadline: watch.now() + (dryRun ? 0 : timeout),
      loginSeconds: connect_timeout || undefined,
    };
    const { failure } = await visitUntilFound(
      watch,
      { ...limits, pause: sleep, reason: REASON },
      async (user) => outputOf(await user.run(sh`true`), "run a command"),
    );
    const elapsed = Math.floor(watch.now() - began);
    if (failure === undefined) return { elapsed };
    if (dryRun) throw new Unread(new Unreadable("unknown", `the wait for a connection (${failure})`));
    return { failed: true, elapsed, msg: `no connection within ${formatDuration(timeout)}: ${failure}` };
  },
  plan: (_, result) => ({ result }),
});

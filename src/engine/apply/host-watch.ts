import type { ChangeWatch } from "../../changes/kind.ts";
import type { HostUser } from "../../host/user.ts";
import { type HostWatch, visit } from "../../host/visit.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import type { Run } from "../run.ts";

/** The last visit before a deadline has this long, however little time is left. */
const LEAST_VISIT_SECONDS = 5;

export function watchHost(run: Run, user: HostUser, wait: HostWatch["wait"]): HostWatch {
  const now = () => run.setup.clock.now().getTime() / 1000;
  const onLogin = (boot: string) => {
    user.host.noteBoot(boot);
    run.connections.forgetFailures();
    run.setup.keepers?.noteBoot(user.host.target.name, boot);
  };
  return {
    now,
    wait,
    visit({ deadline, loginSeconds }, work) {
      const seconds = Math.min(Math.max(deadline - now(), LEAST_VISIT_SECONDS), user.seconds);
      return visit(user, { seconds, loginSeconds }, work, onLogin);
    },
  };
}

/** For a wait that polls: `announce` is called only when the reason is new. */
export function announcingOnce(run: Run, announce: (reason: string) => void): HostWatch["wait"] {
  let last: string | undefined;
  return (seconds, reason) => {
    if (reason !== last) announce(reason);
    last = reason;
    return run.sleep(seconds);
  };
}

/** Outside its task, as in a rollback, a change says in a notice what it waits for. */
export function watchChange(
  run: Run,
  user: HostUser,
  { intent }: ChangeRecord,
  announce = (reason: string) =>
    run.notice(`"${intent.task}" has not ended: ${reason}.`, [intent.route.name]),
): ChangeWatch {
  return {
    ...watchHost(run, user, announcingOnce(run, announce)),
    recordedAt: Date.parse(intent.at) / 1000,
    lock: () => run.connections.lock(user),
    isStopped: () => run.stopped !== undefined,
  };
}

/** What an undo waits for is shown, and not recorded. */
export const watchUndo = (run: Run, user: HostUser, record: ChangeRecord) =>
  watchChange(run, user, record, (reason) => run.show(`Waiting for ${reason}.`));

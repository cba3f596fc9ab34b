import { groupBy } from "../../base/group.ts";
import { sortedBy } from "../../base/order.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { type Change, kindOf } from "../../changes/change.ts";
import { Held } from "../../host/lock.ts";
import type { HostUser } from "../../host/user.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { catchUpAgain } from "../catch-up.ts";
import { CONTROLLER, type Destination } from "../connection-pool.ts";
import type { Run } from "../run.ts";

/** The ending `held` promises that this command has changed nothing. */
export const hasChanged = (run: Run) =>
  [...run.state.changes.values()].some(({ intent }) => !run.inherits(intent));

/**
 * Locks all the hosts before any is changed, and stops the run if another run holds one. A host that
 * cannot be reached is no matter yet: the first task that needs it says so.
 */
export async function lockAll(run: Run, users: Iterable<HostUser>): Promise<void> {
  const holders = new Map<string, Set<string>>();
  await new Semaphore(run.setup.forks).each(users, async (user) => {
    if (run.stopped) return;
    await run.connections.lock(user).catch((error: unknown) => {
      if (!(error instanceof Held)) return;
      holders.set(
        error.message,
        (holders.get(error.message) ?? new Set<string>()).add(user.host.target.name),
      );
    });
  });
  if (holders.size === 0) return;
  const lines = [...holders].map(([holder, hosts]) => `${foldHosts([...hosts])}: ${holder}.`);
  run.stop(hasChanged(run) ? "failed" : "held", lines.join("\n"));
}

/**
 * Locks the first host by name that answers. Two runs that lock all their hosts at once can each get some, and both
 * step aside. This lets one through, and keeps the other's `detect` from seeing what the first is about to fix.
 */
export async function lockFirst(run: Run, destinations: Destination[]): Promise<void> {
  const remote = destinations.filter(({ route }) => !route.local || route.name !== CONTROLLER.name);
  for (const destination of sortedBy(remote.length > 0 ? remote : destinations, ({ route }) => route.name)) {
    if (run.stopped) return;
    try {
      return await run.connections.lock(run.connections.user(destination));
    } catch (error) {
      if (error instanceof Held) run.stop("held", `${destination.route.name}: ${error.message}.`);
    }
  }
}

/** Locks what the changes touch beyond their host, until the command ends. Throws `Held`. */
export async function lockShared(run: Run, user: HostUser, changes: Change[]): Promise<void> {
  for (const [kind, ofKind] of groupBy(changes, kindOf)) {
    await kind.lock?.(user, ofKind, {
      run: run.id,
      holder: run.connections.holder,
      now: () => run.setup.clock.now().getTime() / 1000,
      warn: (text) => run.notice(text, [user.host.target.name]),
      keep: (key, make) => run.connections.keep(key, make),
    });
    if (kind.lock) await catchUpAgain(run);
  }
}

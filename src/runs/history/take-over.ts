import { Exit, Refusal } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import { Semaphore } from "../../base/semaphore.ts";
import type { Destination } from "../../engine/connection-pool.ts";
import { destinationOfChange } from "../../engine/keywords/route.ts";
import { Stopped } from "../../engine/operation.ts";
import { expectAffected } from "../../engine/play/affected.ts";
import { destinationsToChange } from "../../engine/play/destinations.ts";
import { choosesHostsLater } from "../../engine/play/hosts.ts";
import type { Run } from "../../engine/run.ts";
import { targetOf } from "../../engine/undo/order.ts";
import type { Site } from "../../engine/variables/site.ts";
import { fence } from "../../host/history/fence.ts";
import { Held } from "../../host/lock.ts";
import type { HostUser } from "../../host/user.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { awaitsUndo, type ChangeRecord } from "../../journal/state.ts";
import type { Playbook } from "../../playbook/model.ts";
import { lastDriverOf, type SharedRun } from "./shared-run.ts";

// Only one machine drives a run at a time. The hosts' locks decide which, before the journal is written to.

/** A dead driver's shells hold their locks for up to 30 seconds. */
const MOST_WAITS = 32;

const isSame = (one: HostUser, other: HostUser) =>
  one.host === other.host && one.options.become?.user === other.options.become?.user;

function distinct(users: HostUser[]): HostUser[] {
  const byKey = new Map(
    users.map((user) => [JSON.stringify([user.host.target, user.options.become?.user]), user] as const),
  );
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, user]) => user);
}

interface Objection {
  message: string;
  isBehind?: boolean;
}

/** Why this copy of the run must not go on at a host. It fences the other drivers out first. `own` are its changes there. */
async function objectionAt(run: Run, user: HostUser, own: ChangeRecord[]): Promise<Objection | undefined> {
  const { name } = user.host.target;
  const [{ begun, isKept }, { uid }, boot] = await Promise.all([fence(user), user.identity(), user.boot()]);
  const stranger = own.find(
    (record) =>
      (record.intent.uid ?? uid) !== uid &&
      isSame(user, run.connections.user(destinationOfChange(run.site, record))),
  );
  if (stranger) {
    const { uid: theirs } = stranger.intent;
    return {
      message: `run ${run.id} changed ${name} as user ${theirs}, who has its backups, but this login leads to user ${uid}: add -b, or give that user with -u`,
    };
  }
  if (isKept && !run.state.keptAt) {
    const message = `this copy of run ${run.id} is behind: ${name} says that its fix was made permanent. Try again once a keeper that knows of that answers`;
    return { message, isBehind: true };
  }
  // Two names for one machine share its receipts.
  const boots = new Set([boot, ...own.map(({ intent }) => intent.boot)]);
  const unknown = begun.find(({ id, undo }) => {
    const record = run.state.changes.get(id);
    return !record || !boots.has(record.intent.boot) || undo > (record.undoIntent?.attempt ?? 0);
  });
  if (!unknown) return undefined;
  const what = `${unknown.undo ? "an undo of " : ""}change ${unknown.id}`;
  return {
    message: `this copy of run ${run.id} is behind: ${name} has begun ${what}, which it does not record. Go on from the machine that drove the run last, or once a keeper with the rest answers. \`runbook rollback ${run.id} --force\` undoes only what this copy records`,
    isBehind: true,
  };
}

/** From now on, each host and user is fenced and checked when it is first locked. */
function guardLocks(
  run: Run,
  force: boolean,
  onObjection: (objection: Objection) => void,
): (user: HostUser) => Promise<void> {
  const byHost = groupBy(run.state.changes.values(), targetOf);
  const checks = new Map<HostUser["host"], Map<string | undefined, Promise<Objection | undefined>>>();
  return async (user) => {
    const ofHost = checks.get(user.host) ?? new Map<string | undefined, Promise<Objection | undefined>>();
    const become = user.options.become?.user;
    const check = ofHost.get(become) ?? objectionAt(run, user, byHost.get(user.host.target.name) ?? []);
    checks.set(user.host, ofHost.set(become, check));
    const objection = await check.catch((error: unknown) => {
      ofHost.delete(become);
      throw error;
    });
    if (objection === undefined || (force && objection.isBehind)) return;
    onObjection(objection);
    run.stop("needs-person", `Stopped: ${objection.message}.`, { final: true });
    throw new Stopped();
  };
}

/** The hosts that another driver of this run holds. Of two that take over at once, the first host picks one. */
async function heldHosts(run: Run, users: HostUser[]): Promise<Map<string, Held>> {
  const held = new Map<string, Held>();
  const lock = (user: HostUser) =>
    run.connections.lock(user).catch((error: unknown) => {
      if (error instanceof Held && error.run === run.id) held.set(user.host.target.name, error);
    });
  const [first, ...others] = users;
  if (first) await lock(first);
  if (held.size === 0) await new Semaphore(run.setup.forks).each(others, lock);
  return held;
}

async function reachable(run: Run, users: HostUser[]): Promise<HostUser[]> {
  const reached = new Set<HostUser>();
  await new Semaphore(run.setup.forks).each(users, (user) =>
    user.identity().then(
      () => void reached.add(user),
      // The task or the undo that needs the host says why.
      () => {},
    ),
  );
  return users.filter((user) => reached.has(user));
}

async function waitForLocks(run: Run, shared: SharedRun, users: HostUser[]): Promise<void> {
  for (let waits = 0; ; waits++) {
    const held = await heldHosts(run, users);
    const hasMoved = await shared.hasMoved();
    const [holder] = held.values();
    const hosts = foldHosts([...held.keys()]);
    if (holder && (hasMoved || waits === MOST_WAITS)) {
      const hint = "that runner is alive, or its last command still runs; try again once it has ended";
      throw new Refusal({ message: `${hosts}: ${holder.message}`, hint }, Exit.held);
    }
    if (hasMoved) {
      const message = `another machine has just gone on with run ${run.id}`;
      throw new Refusal({ message, hint: `runbook show ${run.id} says who, and how far` }, Exit.held);
    }
    if (!holder) return;
    if (waits === 0)
      run.show(
        `${lastDriverOf(run.state)} still holds ${hosts}. If that runner is dead, it lets go within 30 seconds.`,
      );
    await run.sleep(1);
  }
}

/** Where the playbook may change something, as far as that is known before it runs. */
export function knownDestinations(site: Site, playbook: Playbook): Destination[] {
  expectAffected(site, playbook);
  return destinationsToChange(
    site,
    playbook.plays.filter((play) => !choosesHostsLater(site, play)),
  );
}

export interface TakeOver {
  /** Where the playbook may change something. Another driver may have begun there, unknown to this copy. */
  mayChange(): Destination[];
  /** It will change those hosts itself. */
  goesOn?: boolean;
  /** A copy that is behind goes on all the same. */
  force?: boolean;
}

/**
 * Makes this machine the run's only driver, at the hosts that it has changed and at those that it `mayChange`.
 * Throws a `Refusal`, with nothing recorded, if another drives it or if this copy is behind.
 */
export async function takeOver(
  run: Run,
  shared: SharedRun,
  { mayChange, goesOn, force = false }: TakeOver,
): Promise<void> {
  const changed = [...run.state.changes.values()]
    .filter(awaitsUndo)
    .map((one) => destinationOfChange(run.site, one));
  const isSurelyWhole = run.state.summary !== undefined && shared.history.isAllKnown;
  const others = isSurelyWhole && !goesOn ? [] : mayChange();
  const users = await reachable(
    run,
    distinct([...changed, ...others].map((one) => run.connections.user(one))),
  );
  try {
    await waitForLocks(run, shared, users);
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
  }
  const objections: Objection[] = [];
  run.connections.afterLock = guardLocks(run, force, (objection) => objections.push(objection));
  if (!run.stopped) await heldHosts(run, users);
  if (objections[0]) throw new Refusal({ message: objections[0].message }, Exit.needsPerson);
  if (run.stopped) throw new Refusal({ message: "stopped; nothing was changed" }, Exit.interrupted);
}

/** A reader would take "localhost" for this machine. */
export function noteOtherLocalhosts(run: Run): void {
  const local = [...run.state.changes.values()].filter((one) => one.intent.route.local && awaitsUndo(one));
  const lines = local.flatMap(({ intent: { route, task } }) => {
    const { local: isHere, address } = run.site.reroute(route, true);
    return isHere ? [] : `"${task}" changed ${address}, which was ${route.name} then.`;
  });
  for (const line of new Set(lines)) run.notice(line);
}

import { endsWithin } from "../base/clock.ts";
import { TaskFailure } from "../base/errors/task-failure.ts";
import { formatDuration } from "../base/text/duration.ts";
import { connectionLost } from "../transport/failures.ts";
import { BecomeRefused, Unreachable } from "../transport/transport.ts";
import { Fenced } from "./receipt.ts";
import type { Session } from "./session.ts";
import { LinkLost } from "./shell.ts";
import { HostUser } from "./user.ts";

export { Unreachable };

// A host that is expected to be down is visited: each try is a new login, which takes no lock.

/** What a visit found, or why it found nothing. */
export type Visit<T> = { found: T; failure?: undefined } | { found?: undefined; failure: string };

export interface VisitLimits {
  /** When the wait ends, as `HostWatch.now` counts. */
  deadline: number;
  /** How long one login may take, if less than the transport allows. */
  loginSeconds?: number;
}

/** How a module or a change waits for its host. */
export interface HostWatch {
  /** In seconds. */
  now(): number;
  /** Sleeps, and tells the operator what for. It throws to end the task if the run is stopped. */
  wait(seconds: number, reason: string): Promise<void>;
  /** `work` only reads. */
  visit<T>(limits: VisitLimits, work: (user: HostUser) => Promise<T>): Promise<Visit<T>>;
}

/** The host was waited for in vain. */
export class StillDown extends Unreachable {}

/** For a module that takes a silent host for an answer. */
export const isUnreachable = (error: unknown): error is Error => error instanceof Unreachable;

/** Whether a host that is going down or coming up may be the cause. It can fail a login or a request in any way. */
export const mayPass = (error: unknown): error is Error =>
  error instanceof Unreachable ||
  error instanceof BecomeRefused ||
  (error instanceof TaskFailure && !(error instanceof Fenced));

/** Gives up a request whose link is lost, where a `HostUser` would connect again and repeat it. */
export class OneTryUser extends HostUser {
  override use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return super.use((session) =>
      work(session).catch((error: unknown) => {
        throw error instanceof LinkLost ? connectionLost() : error;
      }),
    );
  }
}

async function within<T>(seconds: number, work: Promise<T>): Promise<T> {
  if (await endsWithin(work, seconds)) return work;
  throw new Unreachable(`no answer in ${formatDuration(Math.ceil(seconds))}`);
}

/** `onLogin` is told the boot that answered. */
export async function visit<T>(
  { host, options }: HostUser,
  { seconds, loginSeconds = seconds }: { seconds: number; loginSeconds?: number },
  work: (user: HostUser) => Promise<T>,
  onLogin: (boot: string) => void,
): Promise<Visit<T>> {
  const visitor = new OneTryUser(host.twin(), { ...options, seconds });
  const logInAndWork = async () => {
    onLogin(await within(loginSeconds, visitor.boot()));
    return work(visitor);
  };
  try {
    return { found: await within(seconds, logInAndWork()) };
  } catch (error) {
    if (mayPass(error)) return { failure: error.message };
    throw error;
  } finally {
    await visitor.host.close();
  }
}

/** Visits the host until `work` succeeds there, or the deadline has passed. Gives the last visit. */
export async function visitUntilFound<T>(
  watch: HostWatch,
  { pause, reason, ...limits }: VisitLimits & { pause: number; reason: string },
  work: (user: HostUser) => Promise<T>,
): Promise<Visit<T>> {
  for (;;) {
    const last = await watch.visit(limits, work);
    const left = limits.deadline - watch.now();
    if (last.failure === undefined || left <= 0) return last;
    await watch.wait(Math.min(pause, left), reason);
  }
}

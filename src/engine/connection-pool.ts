import { setImmediate } from "node:timers/promises";
import { Semaphore } from "../base/semaphore.ts";
import type { SharedLock } from "../changes/kind.ts";
import { Host, type HostOptions } from "../host/host.ts";
import type { Claim } from "../host/lock.ts";
import { type ExecOptions, HostUser } from "../host/user.ts";
import type { Route } from "../journal/events.ts";
import type { Target, Transport } from "../transport/transport.ts";

export interface Passwords {
  login?: string;
  become?: string;
}

/** Where something runs, as whom, and with what environment and time limit. */
export interface Destination extends Omit<ExecOptions, "become"> {
  route: Route;
  passwords?: Passwords;
}

export type NewHost = (target: Target, transport: Transport, options: HostOptions) => Host;

/** The machine that `runbook` runs on. */
export const CONTROLLER: Route = { name: "localhost", address: "localhost", local: true };

const CLOSED_TOGETHER = 64;

/** The hosts that a command has used, each with its one connection. */
export class ConnectionPool {
  /** Has the last word on whether a locked host may be changed. */
  afterLock?: (user: HostUser) => Promise<void>;
  private claim?: Claim;
  private readonly hosts = new Map<string, Host>();
  private readonly queues = new Map<Host | string, Semaphore>();
  private readonly sharedLocks = new Map<string, SharedLock>();
  private readonly forgetters: (() => void)[] = [];

  constructor(
    private readonly transport: Transport,
    private readonly optionsFor: (name: string) => HostOptions,
    private readonly newHost: NewHost = (...given) => new Host(...given),
  ) {}

  /** Connects only once the result is used. */
  user({ route, passwords = {}, environment, seconds }: Destination): HostUser {
    const { become, from: _, ...target } = route;
    const { name, address, local, port, user, privateKey, sshArgs, connectSeconds } = target;
    const key = [name, address, local, port, user, privateKey, sshArgs, connectSeconds].join("\0");
    const host =
      this.hosts.get(key) ??
      this.newHost({ ...target, password: passwords.login }, this.transport, {
        ...this.optionsFor(name),
        onFailure: (forget) => this.forgetters.push(forget),
      });
    this.hosts.set(key, host);
    return new HostUser(host, {
      environment,
      seconds,
      become: become === undefined ? undefined : { user: become, password: passwords.become },
    });
  }

  /** For the locks that are held already, too. */
  setClaim(claim: Claim): void {
    this.claim = claim;
    for (const host of this.hosts.values()) host.renewClaim(claim);
  }

  /** Throws `Held` if another run has the host. */
  async lock(user: HostUser): Promise<void> {
    if (!this.claim) throw new Error("the run has not begun");
    await user.host.lock(this.claim, user.options.become);
    await this.afterLock?.(user);
  }

  get holder(): string {
    return this.claim?.holder ?? "";
  }

  /** See `SharedLocks`. */
  keep<Lock extends SharedLock>(key: string, make: () => Lock): Lock {
    const lock = this.sharedLocks.get(key) ?? make();
    this.sharedLocks.set(key, lock);
    return lock as Lock;
  }

  /** Queues changes to one host here and not in its shell's input, where a stop could not call them off. */
  queueForHost<T>({ host }: HostUser, work: () => Promise<T>): Promise<T> {
    return this.queue(host).run(work);
  }

  /** Two names for one machine have two shells there, which must not both pass a path's check at once. */
  queueForPath<T>(boot: string, path: string | undefined, work: () => Promise<T>): Promise<T> {
    return path === undefined ? work() : this.queue(`${boot} ${path}`).run(work);
  }

  /** A dead host is waited for only once, until a change or a wait may have brought it back. */
  forgetFailures(): void {
    for (const forget of this.forgetters.splice(0)) forget();
  }

  /** Has the next task on these hosts log in afresh, and so see what has changed of its user. */
  async reset(names: string[]): Promise<void> {
    const hosts = [...this.hosts.values()].filter(({ target }) => names.includes(target.name));
    await Promise.all(hosts.map((host) => host.reconnect()));
  }

  /** Ends the tasks that are running on the hosts. */
  async abort(): Promise<void> {
    await Promise.all([...this.hosts.values()].map((host) => host.abort()));
  }

  async close(): Promise<void> {
    const releases = [...this.sharedLocks.values()].map((lock) => lock.release());
    this.sharedLocks.clear();
    await Promise.all(releases);
    const closing: Promise<void>[] = [];
    for (const host of this.hosts.values()) {
      // Replies are read in between, so that thousands of requests are never in memory at once.
      if (closing.push(host.close()) % CLOSED_TOGETHER === 0) await setImmediate();
    }
    await Promise.all(closing);
  }

  private queue(key: Host | string): Semaphore {
    const slots = this.queues.get(key) ?? new Semaphore(1);
    this.queues.set(key, slots);
    return slots;
  }
}

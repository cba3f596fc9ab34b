import type { Change } from "../base/change.ts";
import { Slots } from "../base/slots.ts";
import { Account, type Terms } from "../host/account.ts";
import { Host, type HostOptions } from "../host/host.ts";
import type { Claim } from "../host/lock.ts";
import type { Route } from "../journal/events.ts";
import type { Transport } from "../transport/transport.ts";

export interface Passwords {
  login?: string;
  become?: string;
}

export const CONTROLLER: Route = { name: "localhost", address: "localhost", local: true };

/** The hosts that a run has reached for, each with its one connection. */
export class Fleet {
  claim?: Claim;
  private readonly hosts = new Map<string, Host>();
  private readonly queues = new Map<Host | string, Slots>();
  private readonly forgetters: (() => void)[] = [];

  constructor(
    private readonly transport: Transport,
    private readonly optionsFor: (name: string) => HostOptions,
  ) {}

  /** Connects only once the account is used. */
  account(route: Route, passwords: Passwords = {}, terms: Omit<Terms, "become"> = {}): Account {
    const { become, ...target } = route;
    const { name, address, local, port, user, privateKey, sshArgs } = target;
    const key = [name, address, local, port, user, privateKey, sshArgs].join("\0");
    const host =
      this.hosts.get(key) ??
      new Host({ ...target, password: passwords.login }, this.transport, {
        ...this.optionsFor(name),
        onFailure: (forget) => this.forgetters.push(forget),
      });
    this.hosts.set(key, host);
    return new Account(host, {
      ...terms,
      become: become === undefined ? undefined : { user: become, password: passwords.become },
    });
  }

  /** Throws `Held` if another run has the host. */
  lock(account: Account): Promise<void> {
    if (!this.claim) throw new Error("the run has not begun");
    return account.host.lock(this.claim, account.terms.become);
  }

  /** A shell does one thing at a time. Work that waits here, and not in its input, can still be called off. */
  inTurn<T>({ host }: Account, work: () => Promise<T>): Promise<T> {
    return this.queue(host).pass(work);
  }

  /** Two names for one machine have two shells there, which must not both pass a path's check at once. */
  alone<T>(boot: string, change: Change, work: () => Promise<T>): Promise<T> {
    return change.kind === "path" ? this.queue(`${boot} ${change.path}`).pass(work) : work();
  }

  /** A dead host is waited for only once, until a change or a wait may have brought it back. */
  forgetFailures(): void {
    for (const forget of this.forgetters.splice(0)) forget();
  }

  /** Ends the tasks that are running on the hosts. */
  async abort(): Promise<void> {
    await Promise.all([...this.hosts.values()].map((host) => host.abort()));
  }

  async close(): Promise<void> {
    await Promise.all([...this.hosts.values()].map((host) => host.close()));
  }

  private queue(key: Host | string): Slots {
    const slots = this.queues.get(key) ?? new Slots(1);
    this.queues.set(key, slots);
    return slots;
  }
}

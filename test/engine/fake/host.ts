import { Unreachable } from "../../../src/transport/transport.ts";
import { FakeFiles } from "./files.ts";
import { NotFaked } from "./not-faked.ts";
import { ANSWERS } from "./programs.ts";
import { FakeShell } from "./shell.ts";

/** A stand-in for a host, in memory. `same-as-real.lab.test.ts` holds it against a real one. */
export class FakeHost {
  private waiting = [];
  readonly files = new FakeFiles(() => this.wake());
  /** By run and name: how a change ended, or a promise of that. They outlast a restart. */
  readonly receipts = new Map();
  /** By run: the driver that has taken it over. */
  readonly drivers = new Map();
  /** `{ run, holder }` by the shell that holds the lock. */
  readonly locks = new Map();
  /** The logical time that the last holder of the lock has left. */
  time?: string;
  readonly shells = new Set<FakeShell>();
  /** `[pattern, (match, { out, err }, process) => code]`, for scripts that are answered and not run. */
  readonly answers = [...ANSWERS];
  /** What it did not know. The workspace fails the test with these. */
  readonly faults = [];
  /** The target of each connection that was tried. */
  readonly logins = [];
  /** Told of each request as it is sent. */
  onRequest?: (text: string) => void;
  boot: string;
  private boots = 1;
  private reachable = true;

  constructor(readonly name: string) {
    this.boot = `${name}-boot-1`;
    for (const folder of ["/srv", "/tmp", "/root", "/etc"]) this.files.makeFolder(folder);
  }

  async connect(target) {
    this.logins.push(target);
    const check = () => {
      if (!this.reachable) throw new Unreachable("the fake host is down");
    };
    check();
    const shell = async (become) => {
      check();
      return new FakeShell(this, become?.user ?? target.user ?? "root");
    };
    return { shell, close() {} };
  }

  read(path: string): string | undefined {
    return this.files.read(path)?.toString();
  }

  write(path: string, content: string): void {
    this.files.write(path, content);
  }

  /** Type, mode, owner and content, by path. */
  snapshot(top = "") {
    return Object.fromEntries(
      this.files.tree(top).map(([path, entry]) => [path, { ...entry, content: entry.content?.toString() }]),
    );
  }

  /** The commands that are running go on, and keep their receipts. */
  loseLink(): void {
    for (const shell of this.shells) shell.close();
  }

  /** It cannot be reached until `start`. */
  stop(): void {
    this.reachable = false;
    this.loseLink();
  }

  start(): void {
    this.reachable = true;
  }

  /** A command that is running is left in doubt. */
  reboot(): void {
    this.boot = `${this.name}-boot-${++this.boots}`;
    this.loseLink();
    this.locks.clear();
    this.time = undefined;
    this.wake();
  }

  /** Has a colleague's run hold the host. Gives the way to end that run. */
  holdLock(): () => void {
    this.locks.set("colleague", { run: "another", holder: "a colleague" });
    return () => void this.locks.delete("colleague");
  }

  nextChange(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}

/** A stand-in for the `Transport`. A local connection leads to the host named localhost. */
export function fakeTransport(hosts: FakeHost[]) {
  return {
    async connect(target) {
      const host = hosts.find(({ name }) => name === target.address);
      if (host) return host.connect(target);
      hosts[0].faults.push(new NotFaked(`the address "${target.address}"`));
      throw new Unreachable("there is no such fake host");
    },
  };
}

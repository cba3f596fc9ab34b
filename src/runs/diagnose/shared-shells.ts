import { Host, type HostOptions } from "../../host/host.ts";
import type { Session } from "../../host/session.ts";
import { type Become, type Target, type Transport, Unreachable } from "../../transport/transport.ts";

/** While checks wait for a shell, it is decided this often whether to start another, which costs as much as several reads. */
const TICK_MS = 250;
/** A shell that one check has held for this many ticks may hang. */
const STUCK_TICKS = 3;
/** The same, for one that is still starting. */
const LOGIN_TICKS = 8;
/** A check that has waited this long gets a new shell, even if the queue moves. */
const PATIENCE_TICKS = 12;

/** One shell, which one check at a time may use. */
interface PooledShell {
  host: Host;
  hasStarted: boolean;
  /** Since it was opened, started or last lent. */
  ticks: number;
  /** It is never lent again, as it could not start or its tasks were ended. */
  isSpoilt: boolean;
}

/** The shells of one user on one host. */
class ShellPool {
  private readonly all = new Set<PooledShell>();
  private readonly idle: PooledShell[] = [];
  private readonly waiting: { ticks: number; lend(shell: PooledShell): void }[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly target: Target,
    private readonly transport: Transport,
  ) {}

  borrow(): Promise<PooledShell> {
    const shell = this.idle.pop() ?? (this.all.size === 0 ? this.open() : undefined);
    if (shell) return Promise.resolve(shell);
    this.timer ??= setInterval(() => this.grow(), TICK_MS);
    return new Promise((lend) => this.waiting.push({ ticks: 0, lend }));
  }

  giveBack(shell: PooledShell): void {
    shell.ticks = 0;
    if (shell.isSpoilt) {
      this.all.delete(shell);
      void shell.host.close();
    }
    if (this.waiting.length > 0) this.lend(shell.isSpoilt ? this.open() : shell);
    else if (!shell.isSpoilt) this.idle.push(shell);
  }

  close(): void {
    clearInterval(this.timer);
    for (const { host } of this.all) void host.close();
  }

  private open(): PooledShell {
    const onFailure = () => {
      shell.isSpoilt = true;
    };
    const host = new Host(this.target, this.transport, { reconnectSeconds: 0, onFailure });
    const shell = { host, hasStarted: false, ticks: 0, isSpoilt: false };
    this.all.add(shell);
    return shell;
  }

  private grow(): void {
    const shells = [...this.all];
    for (const one of [...shells, ...this.waiting]) one.ticks++;
    const areStuck = shells.every(
      ({ hasStarted, ticks }) => ticks >= (hasStarted ? STUCK_TICKS : LOGIN_TICKS),
    );
    const isLate = this.waiting.some(({ ticks }) => ticks >= PATIENCE_TICKS);
    if (areStuck || (isLate && shells.every(({ hasStarted }) => hasStarted))) this.lend(this.open());
  }

  private lend(shell: PooledShell): void {
    this.waiting.shift()?.lend(shell);
    if (this.waiting.length > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }
}

/** A check's hold on a shell, for as long as it has requests there. */
interface Loan {
  borrowed: Promise<PooledShell>;
  shell?: PooledShell;
  uses: number;
}

/** A host as one check sees it. It borrows a shell for each run of requests, and has that shell to itself meanwhile. */
class BorrowingHost extends Host {
  private readonly loans = new Map<string, Loan>();
  private hasEnded = false;
  private wantsOwnShells = false;

  constructor(
    target: Target,
    transport: Transport,
    options: HostOptions,
    private readonly poolOf: (become: Become | undefined) => ShellPool,
  ) {
    super(target, transport, options);
  }

  override async use<T>(become: Become | undefined, work: (session: Session) => Promise<T>): Promise<T> {
    if (this.wantsOwnShells) return super.use(become, work);
    const user = become?.user ?? "";
    const loan = this.loans.get(user) ?? { borrowed: this.poolOf(become).borrow(), uses: 0 };
    this.loans.set(user, loan);
    loan.uses++;
    const shell = await loan.borrowed;
    try {
      if (this.hasEnded) throw new Unreachable("the run has ended");
      loan.shell = shell;
      return await shell.host.use(become, (session) => {
        if (!shell.hasStarted) shell.ticks = 0;
        shell.hasStarted = true;
        return work(session);
      });
    } finally {
      // A request that follows at once keeps the shell, so a module that times a request does not time the queue.
      setImmediate(() => {
        if (--loan.uses > 0) return;
        this.loans.delete(user);
        this.poolOf(become).giveBack(shell);
      });
    }
  }

  override async replace(become: Become | undefined, session: Session): Promise<void> {
    await this.loans.get(become?.user ?? "")?.shell?.host.replace(become, session);
    await super.replace(become, session);
  }

  /** A check that asks for a new login gets no shell of an older one. */
  override reconnect(): Promise<void> {
    this.wantsOwnShells = true;
    return super.reconnect();
  }

  override async abort(): Promise<void> {
    this.hasEnded = true;
    const shells = [...this.loans.values()].flatMap(({ shell }) => shell ?? []);
    // The signals may arrive after the task has ended, so the shells are kept until they are sent.
    for (const loan of this.loans.values()) if (loan.shell) loan.uses++;
    for (const shell of shells) shell.isSpoilt = true;
    await Promise.all([super.abort(), ...shells.map(({ host }) => host.abort())]);
  }

  override async close(): Promise<void> {
    this.hasEnded = true;
    const aborted = [...this.loans.values()].flatMap(({ shell }) => (shell?.isSpoilt ? shell.host : []));
    await Promise.all([super.close(), ...aborted.map((host) => host.close())]);
  }
}

/**
 * Lets checks that go side by side take turns at a host's shell. One that is kept waiting gets another shell,
 * so a command that hangs holds up no other check.
 */
export class SharedShells {
  private readonly pools = new Map<string, ShellPool>();

  /** For one check. */
  readonly newHost = (target: Target, transport: Transport, options: HostOptions): Host =>
    new BorrowingHost(target, transport, options, (become) => {
      const key = JSON.stringify([target, become]);
      const pool = this.pools.get(key) ?? new ShellPool(target, transport);
      this.pools.set(key, pool);
      return pool;
    });

  close(): void {
    for (const pool of this.pools.values()) pool.close();
  }
}

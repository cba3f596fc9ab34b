import { setTimeout as sleep } from "node:timers/promises";
import { endsWithin } from "../base/clock.ts";
import { sh } from "../base/shell.ts";
import {
  type Become,
  type Connection,
  type ShellStream,
  type Target,
  type Transport,
  Unreachable,
} from "../transport/transport.ts";
import { endOverdueTask, endRunningTasks } from "./abort.ts";
import { type Claim, HEARTBEAT_SECONDS, Held, takeLock } from "./lock.ts";
import { deservesPipes, QUICK, type Session, startSession } from "./session.ts";
import { LinkLost } from "./shell.ts";

export interface HostOptions {
  /** For how long a lost link is tried again. */
  reconnectSeconds?: number;
  /** Once this is aborted, a lost link is not waited for. */
  signal?: AbortSignal;
  onReconnect?(): void;
  onWarning?(text: string): void;
  /** Called when a shell or the lock cannot be had. Later uses get the same error until `forget` is called. */
  onFailure?(forget: () => void): void;
}

const MOST_LOSSES = 5;
const UNLOCK_SECONDS = 3;
/** A run may be killed, so the host is told a time this far ahead of its changes. */
const TIME_AHEAD_MS = 20_000;

/** One connection to a host, with one shell for each user, both made again when they are lost. */
export class Host {
  private connection?: Promise<Connection>;
  private readonly sessions = new Map<string, { become?: Become; session: Promise<Session> }>();
  private readonly open = new Set<Session>();
  private readonly warned = new Set<string>();
  private claim?: Claim;
  /** That of the newest shell. */
  private boot?: string;
  private heartbeat?: NodeJS.Timeout;
  /** The logical time that the host has been told. */
  private notedTime = 0;
  /** When it booted, by `performance.now`. It is known once the lock is held. */
  private bootedAt?: number;
  private hasHadLock = false;
  /** Another run has the host, and this one never had it. */
  private wasRefused = false;
  private overtaken?: Held;
  private reached = false;
  private closed = false;

  constructor(
    readonly target: Target,
    private readonly transport: Transport,
    private readonly options: HostOptions = {},
  ) {}

  /** Runs `work`, and again on a new shell if the link is lost, so it must be safe to repeat. */
  async use<T>(
    become: Become | undefined,
    work: (session: Session) => Promise<T>,
    locks = false,
  ): Promise<T> {
    for (let losses = 1; ; losses++) {
      const key = become?.user ?? "";
      const entry = this.sessions.get(key) ?? { become, session: this.startOnce(key, become) };
      this.sessions.set(key, entry);
      const session = await entry.session;
      try {
        // A lost shell's boot id and PID may be stale, so even work that sends no request needs a new one.
        if (session.shell.gone) throw new LinkLost();
        if (this.claim && (locks || !this.wasRefused)) {
          session.locked ??= this.lockOnce(session, this.claim);
          await session.locked;
        }
        if (await deservesPipes(session)) {
          await this.replace(become, session);
          return await this.use(become, work, locks);
        }
        return await work(session);
      } catch (error) {
        if (!(error instanceof LinkLost)) throw error;
        if (this.sessions.get(key) === entry) this.sessions.delete(key);
        this.open.delete(session);
        if (losses === MOST_LOSSES) throw new Unreachable("the connection was lost again and again");
      }
    }
  }

  /** From now on every shell holds the lock. Throws `Held`, and the host can then still be read. */
  async lock(claim: Claim, become?: Become): Promise<void> {
    this.claim = claim;
    this.heartbeat ??= setInterval(() => this.beat(), HEARTBEAT_SECONDS * 1000).unref();
    await this.use(become, async (session) => this.noteTime(session), true);
  }

  /** In milliseconds, rounded up. */
  get uptime(): number | undefined {
    return this.bootedAt === undefined ? undefined : Math.ceil(performance.now() - this.bootedAt);
  }

  /** Changes what other runs are told of the holder. It waits for no reply. */
  renewClaim(claim: Claim): void {
    if (!this.claim) return;
    this.claim = claim;
    for (const { shell, locked } of this.open) {
      if (locked && !shell.gone) shell.send(sh`rb_describe_holder ${claim.holder}; rb_beat`);
    }
  }

  /** Replaces a shell whose output a background process still holds, without letting go of the lock. */
  async replace(become: Become | undefined, session: Session): Promise<void> {
    if (!this.open.delete(session)) return;
    this.sessions.delete(become?.user ?? "");
    if (this.claim) await this.use(become, async () => {}).catch(() => {});
    session.shell.retire();
  }

  /** Replaces the connection. The new one takes the lock before the old one lets go. If it fails, the next task says so. */
  async reconnect(): Promise<void> {
    const [connection, old, [first]] = [this.connection, [...this.open], [...this.sessions.values()]];
    this.connection = undefined;
    this.open.clear();
    this.sessions.clear();
    if (this.claim && first) await this.use(first.become, async () => {}).catch(() => {});
    for (const { shell } of old) shell.close();
    await connection?.then((one) => one.close()).catch(() => {});
  }

  /** The same host on a connection of its own, which takes no lock and does not wait for a lost link. */
  twin(): Host {
    return new Host(this.target, this.transport, { reconnectSeconds: 0 });
  }

  /** A shell that has been taught nothing and holds no lock, on the present connection. The caller closes it. */
  async bareShell(become: Become | undefined): Promise<ShellStream> {
    if (!this.connection) throw new Unreachable("the connection was lost");
    return (await this.connection).shell(become);
  }

  /** Drops the shells of any other boot. A host that restarts may never close their connection. */
  noteBoot(boot: string): void {
    if ((this.boot ?? boot) === boot) return;
    this.boot = undefined;
    for (const { shell } of this.open) shell.close();
    this.disconnect();
  }

  /** Ends the process groups of the tasks that are running. */
  async abort(): Promise<void> {
    const aborts = [...this.sessions.values()].map(async ({ become, session }) => {
      const { shell, pid } = await session;
      const connection = await this.connection;
      if (shell.busy && connection) await endRunningTasks(await connection.shell(become), pid);
    });
    await Promise.allSettled(aborts);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.heartbeat);
    // Unlock in a request, so that the host is known to be free when we exit.
    const stillHeld = [...this.open].some(({ shell }) => shell.busy);
    const time = this.hasHadLock ? this.claim?.clock?.read().logical : undefined;
    const unlocks = [...this.open]
      .filter(({ locked, shell }) => locked && !shell.busy)
      .map(({ shell }) => shell.request(sh`rb_unlock ${stillHeld ? "shared" : "last"} ${time ?? []}`, QUICK));
    if (unlocks.length > 0) await endsWithin(Promise.allSettled(unlocks), UNLOCK_SECONDS);
    for (const { shell } of this.open) shell.close();
    this.disconnect();
  }

  /** Every change and undo asks for the lock first, so none is later than the host has been told. */
  private noteTime({ shell }: Session): void {
    const now = this.claim?.clock?.read().logical;
    if (now === undefined || now + TIME_AHEAD_MS / 2 < this.notedTime) return;
    this.notedTime = now + TIME_AHEAD_MS;
    shell.send(sh`rb_note_time ${this.notedTime}; rb_beat`);
  }

  private beat(): void {
    // A request is a heartbeat too.
    const recent = performance.now() - HEARTBEAT_SECONDS * 1000;
    for (const { shell, locked } of this.open) {
      if (locked && !shell.busy && shell.lastSent < recent) shell.send(sh`rb_beat`);
    }
  }

  private disconnect(): void {
    this.connection?.then((connection) => connection.close()).catch(() => {});
    this.connection = undefined;
  }

  private async startOnce(key: string, become: Become | undefined): Promise<Session> {
    try {
      return await this.start(become);
    } catch (error) {
      this.options.onFailure?.(() => this.sessions.delete(key));
      throw error;
    }
  }

  private async lockOnce(session: Session, claim: Claim): Promise<void> {
    try {
      const askedAt = performance.now();
      const { warnings, after, uptime } = await takeLock(session, claim);
      this.bootedAt = uptime === undefined ? undefined : askedAt - uptime;
      // The file with the noted time is in memory, so a host that has rebooted must be told again.
      this.notedTime = 0;
      // What this run has read of the host may no longer hold, so it goes on only by a resume.
      if (after && this.hasHadLock)
        this.overtaken ??= new Held(`run ${after} while this run had lost its lock`);
      if (this.overtaken) throw this.overtaken;
      [this.hasHadLock, this.wasRefused] = [true, false];
      for (const warning of warnings) {
        if (!this.warned.has(warning)) this.options.onWarning?.(warning);
        this.warned.add(warning);
      }
    } catch (error) {
      this.wasRefused = error instanceof Held && !this.hasHadLock;
      this.options.onFailure?.(() => delete session.locked);
      throw error;
    }
  }

  private async start(become: Become | undefined): Promise<Session> {
    const { reconnectSeconds = 30, signal, onReconnect } = this.options;
    const deadline = Date.now() + reconnectSeconds * 1000;
    for (let tries = 0; ; tries++) {
      if (this.closed) throw new Unreachable("the run has ended");
      this.connection ??= this.transport.connect(this.target);
      const connection = this.connection;
      try {
        const session = await startSession(await (await connection).shell(become));
        session.shell.onOverdue = async (request) =>
          endOverdueTask(await (await connection).shell(become), session.pid, request);
        this.reached = true;
        this.boot = session.boot;
        this.open.add(session);
        return session;
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        if (this.connection === connection) this.disconnect();
        // The first try may have used a connection that was already dead, so it is always followed by another.
        const worthRetrying = tries === 0 || (error.transient && Date.now() < deadline && !signal?.aborted);
        this.reached &&= worthRetrying;
        if (!this.reached) throw error;
        if (tries === 1) onReconnect?.();
        if (tries > 0) await sleep(Math.min(250 * tries, 2000));
      }
    }
  }
}

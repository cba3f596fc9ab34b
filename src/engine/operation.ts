import { setMaxListeners } from "node:events";
import type { Clock } from "../base/clock.ts";
import type { Ending, Notice } from "../journal/events.ts";
import type { Transport } from "../transport/transport.ts";
import { ConnectionPool, type NewHost } from "./connection-pool.ts";

/** The hosts and the time, as a command is given them. */
export interface Access {
  transport: Transport;
  clock: Clock;
  /** How many hosts are worked on at once. */
  forks: number;
  /** For how long a lost link is tried again. */
  reconnectSeconds?: number;
  /** For runs that share their shells, as the checks of a diagnosis do. */
  newHost?: NewHost;
}

/** Unwinds work that was about to start something after its operation was stopped. */
export class Stopped extends Error {}

interface Stop {
  ending: Ending;
  reason?: string;
  /** A resume would stop at the same place. */
  final: boolean;
  /** What takes a resume past that place. */
  flag?: { name: string; purpose: string };
}

/** One command's work on hosts: its connections, and whether it may go on. A `Run` adds a journal. */
export class Operation {
  readonly connections: ConnectionPool;
  /** Why nothing new is started. */
  stopped?: Stop;
  /** The run has gone on elsewhere, so what this process knows of it is out of date. */
  takenOver = false;
  private readonly stopper = new AbortController();

  constructor(
    readonly access: Access,
    private readonly onNotice?: (notice: Notice) => void,
  ) {
    setMaxListeners(0, this.stopper.signal);
    this.connections = new ConnectionPool(
      access.transport,
      (name) => ({
        reconnectSeconds: access.reconnectSeconds,
        signal: this.stopper.signal,
        onReconnect: () => this.notice("The connection was lost; trying again.", [name]),
        onWarning: (text) => this.notice(text, [name]),
      }),
      access.newHost,
    );
  }

  notice(text: string, hosts?: string[]): void {
    this.onNotice?.({ type: "notice", text, hosts });
  }

  /** Starts nothing new, and lets running tasks end. */
  stop(ending: Ending = "interrupted", reason?: string, { final = false, flag }: Partial<Stop> = {}): void {
    this.stopped ??= { ending, reason, final, flag };
    this.stopper.abort();
  }

  stopAsTakenOver(cause: string): void {
    this.takenOver = true;
    this.stop("failed", `Stopped: ${cause}.`, { final: true });
  }

  throwIfStopped(): void {
    if (this.stopped) throw new Stopped();
  }

  async sleep(seconds: number): Promise<void> {
    await this.access.clock.sleep(seconds, this.stopper.signal);
    this.connections.forgetFailures();
    this.throwIfStopped();
  }
}

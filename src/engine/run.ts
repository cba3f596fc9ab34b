import { setMaxListeners } from "node:events";
import { hostname, userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Secrets } from "../base/secrets.ts";
import type { CommandStarted, Ending, Intent, NewEvent, UndoIntent } from "../journal/events.ts";
import { unwritable } from "../journal/folder.ts";
import type { Journal } from "../journal/journal.ts";
import type { Operator } from "../journal/operator.ts";
import { advance, type RunState, type View } from "../journal/state.ts";
import type { Transport } from "../transport/transport.ts";
import { Fleet } from "./fleet.ts";
import { maskEvent } from "./masking.ts";

export interface RunSetup {
  id: string;
  state: RunState;
  journal: Journal;
  view: View;
  transport: Transport;
  /** Absent under `--yes`, or with no terminal. */
  operator?: Operator;
  /** Asks for a line of text, which `--yes` cannot answer. */
  ask?: Operator["line"];
  secrets?: Secrets;
  dryRun: boolean;
  forks: number;
  /** Settles the changes that are in doubt. */
  assume?: "done" | "not-done";
  reconnectSeconds?: number;
}

/** Unwinds a task that was about to start something after the run was stopped. */
export class Stopped extends Error {}

export function currentUser(): string {
  let name = `uid ${process.getuid?.()}`;
  try {
    name = userInfo().username;
  } catch {}
  const { SUDO_USER } = process.env;
  return SUDO_USER && SUDO_USER !== name ? `${SUDO_USER} as ${name}` : name;
}

/** One command's hold on a run: its events, its hosts, and whether it may go on. */
export class Run {
  readonly id: string;
  readonly state: RunState;
  readonly secrets: Secrets;
  readonly fleet: Fleet;
  /** Why nothing new is started. */
  stopped?: { ending: Ending; reason?: string };
  /** The operator said yes to all. */
  trusted = false;
  private readonly stopper = new AbortController();
  private questions: Promise<unknown> = Promise.resolve();
  private lastChange: number;
  private readonly inherited: Set<Intent | UndoIntent | undefined>;

  constructor(readonly setup: RunSetup) {
    this.id = setup.id;
    this.state = setup.state;
    this.secrets = setup.secrets ?? new Secrets();
    this.lastChange = [...this.state.changes.keys()].at(-1) ?? 0;
    this.inherited = new Set([...this.state.changes.values()].flatMap((one) => [one.intent, one.undoIntent]));
    setMaxListeners(0, this.stopper.signal);
    this.fleet = new Fleet(setup.transport, (name) => ({
      reconnectSeconds: setup.reconnectSeconds,
      signal: this.stopper.signal,
      onReconnect: () => this.notice("The connection was lost; trying again.", [name]),
    }));
  }

  begin(command: CommandStarted["command"]): void {
    const [user, machine] = [currentUser(), hostname()];
    this.emit({ type: "command-started", command, user, machine, dryRun: this.setup.dryRun });
    const since = new Date().toISOString().replace(/T(.*)\..*/, " $1 UTC");
    const what = `runbook ${command} of ${this.state.started?.playbook}, run ${this.id}`;
    this.fleet.claim = { run: this.id, holder: `${user} on ${machine}, with ${what}, since ${since}` };
  }

  emit(event: NewEvent): void {
    const stamped = { ...maskEvent(event, this.secrets), at: new Date().toISOString() };
    try {
      this.setup.journal.append(stamped);
    } catch (error) {
      this.journalFailed(error);
    }
    this.setup.view(stamped, advance(this.state, stamped));
  }

  notice(text: string, hosts?: string[]): void {
    this.emit({ type: "notice", text, hosts });
  }

  /** Whether all events so far are on the disk. If not, the run is stopped. */
  async sync(): Promise<boolean> {
    try {
      await this.setup.journal.sync();
      return true;
    } catch (error) {
      this.journalFailed(error);
      return false;
    }
  }

  /** Whether an earlier process recorded it. */
  inherits(intent: Intent | UndoIntent | undefined): boolean {
    return intent !== undefined && this.inherited.has(intent);
  }

  newChangeId(): number {
    return ++this.lastChange;
  }

  /** Starts nothing new, and lets running tasks end. */
  stop(ending: Ending = "interrupted", reason?: string): void {
    this.stopped ??= { ending, reason };
    this.stopper.abort();
  }

  goOn(): void {
    if (this.stopped) throw new Stopped();
  }

  async sleep(seconds: number): Promise<void> {
    const milliseconds = Math.min(seconds * 1000, 2 ** 31 - 1);
    await sleep(milliseconds, undefined, { signal: this.stopper.signal }).catch(() => {});
    this.fleet.forgetFailures();
    this.goOn();
  }

  /** Questions wait their turn, and none is asked once the run is stopped. */
  inTurn<Answer>(ask: () => Promise<Answer>): Promise<Answer | "stop"> {
    const answer = this.questions.then<Answer | "stop">(() => (this.stopped ? "stop" : ask()));
    this.questions = answer.catch(() => {});
    return answer;
  }

  journalFailed(error: unknown): void {
    const [problem] = unwritable(error).problems;
    this.stop(
      "failed",
      `Stopped: ${problem?.message}. To go on, ${problem?.hint}, with this run's folder copied there.`,
    );
  }
}

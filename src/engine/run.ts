import { LogicalClock } from "../base/clock.ts";
import type { Secrets } from "../base/secrets.ts";
import type { CommandStarted, Intent, NewEvent, RunEvent, UndoIntent } from "../journal/events.ts";
import type { RunReader } from "../journal/history/store.ts";
import { type Journal, JournalFault, JournalMoved, Superseded } from "../journal/journal.ts";
import type { Operator } from "../journal/operator.ts";
import { advance, emptyState, type RunState, type View } from "../journal/state.ts";
import { describeHolder } from "./holder.ts";
import { type Access, Operation } from "./operation.ts";
import { SentFiles } from "./resume/sent-files.ts";
import { WithheldValues } from "./resume/withheld-values.ts";
import { maskEvent } from "./secrecy/masking.ts";
import type { Site } from "./variables/site.ts";

export interface RunSetup extends Access {
  id: string;
  state: RunState;
  journal: Journal;
  /** For a run that other machines can take over: the name of this machine's copy. */
  driver?: string;
  keepers?: {
    /** After a sync: the names of those that have the whole journal. */
    upToDate(): string[];
    noteBoot(host: string, boot: string): void;
    /** The latest logical time in any run that they have listed. */
    latestTime(): string;
    listAgain(): Promise<void>;
  };
  /** The site's other runs. */
  store: RunReader;
  site: Site;
  view: View;
  /** Absent under `--yes`, in a dry run, or with no terminal. */
  operator?: Operator;
  /** Asks for a line of text, which `--yes` cannot answer. */
  ask?: Operator["line"];
  /** `--step`: the operator is asked before every task. */
  confirmsEachTask?: boolean;
  /** `--reboot-again`: a step may repeat a reboot that an earlier process asked for. */
  rebootAgain?: boolean;
  verbosity: number;
  /** Settles the changes that are in doubt. */
  assume?: "done" | "not-done";
}

/** One command's hold on a run. All that happens goes through `emit`, to the journal and the view. */
export class Run extends Operation {
  readonly id: string;
  readonly state: RunState;
  readonly site: Site;
  readonly secrets: Secrets;
  readonly logicalClock: LogicalClock;
  readonly withheld = new WithheldValues(this);
  readonly sentFiles: SentFiles;
  /** Set once the journal is no longer where the store would look. */
  journalMoved?: JournalMoved;
  /** How much its tasks' results take. */
  resultBytes = 0;
  /** The operator said yes to all. */
  confirmedAll = false;
  /** By this command. Each may have been open for long. */
  questionsAsked = 0;
  private questions: Promise<unknown> = Promise.resolve();
  private holder?: { command: RunState["command"]; process: string };
  private lastChangeId: number;
  private readonly inherited: Set<Intent | UndoIntent | undefined>;

  constructor(readonly setup: RunSetup) {
    super(setup);
    this.id = setup.id;
    this.state = setup.state;
    this.logicalClock = new LogicalClock(setup.clock);
    // A new run has only its first line, which may be of this very millisecond.
    if (this.state.command) this.logicalClock.moveBeyond(Date.parse(this.state.latest));
    this.site = setup.site;
    this.site.flags = { forks: setup.forks, verbosity: setup.verbosity };
    this.secrets = setup.site.secrets;
    this.sentFiles = new SentFiles(this.state);
    this.lastChangeId = [...this.state.changes.keys()].at(-1) ?? 0;
    this.inherited = new Set([...this.state.changes.values()].flatMap((one) => [one.intent, one.undoIntent]));
  }

  /** Names who takes the run in hand, and their `process`, in the locks that it takes. Nothing is recorded. */
  claim(command: CommandStarted, process: string): void {
    this.holder = { command: advance(emptyState(), this.stamp(command)).command, process };
    this.describeInLocks();
  }

  /** Tells the operator, and not the journal. */
  show(text: string): void {
    this.setup.view(this.stamp({ type: "notice", text }), this.state);
  }

  emit(event: NewEvent): void {
    const stamped = this.stamp(event);
    try {
      this.setup.journal.append(stamped);
    } catch (error) {
      this.stopAsUnwritable(error);
    }
    this.setup.view(stamped, advance(this.state, stamped));
  }

  override notice(text: string, hosts?: string[]): void {
    this.emit({ type: "notice", text, hosts });
  }

  /** Whether all events so far are on the disk. If not, the run is stopped. */
  async sync(): Promise<boolean> {
    try {
      await this.setup.journal.sync();
      return true;
    } catch (error) {
      this.stopAsUnwritable(error);
      return false;
    }
  }

  /** Whether an earlier process recorded the intent. */
  inherits(intent: Intent | UndoIntent | undefined): boolean {
    return intent !== undefined && this.inherited.has(intent);
  }

  newChangeId(): number {
    return ++this.lastChangeId;
  }

  /** Questions are asked one at a time, and none once the run is stopped. */
  queueQuestion<Answer>(ask: () => Promise<Answer>): Promise<Answer | "stop"> {
    const answer = this.questions.then<Answer | "stop">(async () => {
      if (this.stopped) return "stop";
      this.questionsAsked++;
      this.describeInLocks(this.setup.clock.now());
      try {
        return await ask();
      } finally {
        this.describeInLocks();
      }
    });
    this.questions = answer.catch(() => {});
    return answer;
  }

  stopAsUnwritable(error: unknown): void {
    if (error instanceof Superseded) {
      if (error.disagree) this.stop("needs-person", `Stopped: ${error.message}.`, { final: true });
      else this.stopAsTakenOver(error.message);
      return;
    }
    if (error instanceof JournalMoved) this.journalMoved = error;
    const [problem] = this.setup.store.unwritable(error).problems;
    this.stop(
      "failed",
      error instanceof JournalFault
        ? `Stopped: ${error.message}.`
        : `Stopped: ${problem?.message}. To go on, ${problem?.hint}, with this run's folder copied there.`,
    );
  }

  private stamp(event: NewEvent): RunEvent {
    return Object.assign(maskEvent(event, this.secrets), this.logicalClock.stamp());
  }

  private describeInLocks(askedAt?: Date): void {
    if (!this.holder) return;
    const { command, process } = this.holder;
    const holder = describeHolder({ started: this.state.started, command }, process, askedAt);
    this.connections.setClaim({ run: this.id, holder, driver: this.setup.driver, clock: this.logicalClock });
  }
}

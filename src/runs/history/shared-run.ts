import { Exit, Refusal } from "../../base/errors/problem.ts";
import type { Json } from "../../base/values/value.ts";
import type { Run } from "../../engine/run.ts";
import { isUnfinished, overviewOf } from "../../journal/history/overview.ts";
import type { CopyName, OpenRun, RunFiles, RunStore } from "../../journal/history/store.ts";
import { type Journal, Superseded } from "../../journal/journal.ts";
import { decodeLines } from "../../journal/lines.ts";
import { type RunState, replay } from "../../journal/state.ts";
import { PATIENCE_SECONDS } from "./keepers.ts";
import type { SiteHistory } from "./site-history.ts";
import { isStartOfOurs, type PackedCopies, packCopies } from "./transfer.ts";

/** How far the keepers may lag while nothing is changed. */
const LAG_SECONDS = 1;
/** A keeper is given longer for much data. */
const SLOWEST_BYTES_A_SECOND = 200_000;

export function lastDriverOf({ command }: RunState): string {
  return command ? `${command.operator ?? command.user} on ${command.machine}` : "another machine";
}

/** An open run whose `sync` also puts it on the keepers that answer, and fails if it has been taken over. */
export class SharedRun implements OpenRun {
  readonly id: string;
  readonly state: RunState;
  readonly driver: string;
  readonly journal: Journal;
  private run?: Run;
  private copies?: PackedCopies;
  private sentBytes = 0;
  private superseded?: Superseded;
  private sending: Promise<void> = Promise.resolve();
  private nextSending?: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly local: OpenRun,
    private readonly store: RunStore,
    readonly history: SiteHistory,
  ) {
    ({ id: this.id, state: this.state, driver: this.driver } = local);
    this.journal = {
      append: (event) => {
        local.journal.append(event);
        // An error here comes again at the sync before the next change.
        this.timer ??= setTimeout(() => this.journal.sync().catch(() => {}), LAG_SECONDS * 1000).unref();
      },
      sync: async () => {
        clearTimeout(this.timer);
        this.timer = undefined;
        await local.journal.sync();
        await this.share();
        if (this.superseded) throw this.superseded;
      },
      close: () => local.journal.close(),
    };
  }

  /** Warnings become the run's notices, until it has ended. */
  warnThrough(run: Run): void {
    this.run = run;
  }

  save(name: CopyName, json: Json): void {
    this.local.save(name, json);
    this.copies = undefined;
  }

  close(): void {
    clearTimeout(this.timer);
    this.local.close();
  }

  /** Asks the keepers again. Refuses with exit code 4 if the run has gone on since it was opened. */
  async refuseIfMoved(): Promise<void> {
    const { history, store, id } = this;
    const heads = () => history.keepers.answering.flatMap(({ listing }) => listing.heads.get(id) ?? []);
    const known = new Set(heads().map(({ crc }) => crc));
    await history.ask(undefined, { again: true });
    if (heads().every((head) => known.has(head.crc) || isStartOfOurs(store, head))) return;
    const message = `run ${id} is being driven from another machine, or has just been`;
    throw new Refusal({ message, hint: `runbook show ${id} says by whom, and how far it is` }, Exit.held);
  }

  /** Calls made while one sending runs share the next. */
  private share(): Promise<void> {
    this.nextSending ??= this.sending.then(() => {
      this.nextSending = undefined;
      const sent = this.send();
      this.sending = sent.catch(() => {});
      return sent;
    });
    return this.nextSending;
  }

  private async send(): Promise<void> {
    const { id: run, store, history, state } = this;
    if (this.superseded || (state.started?.schedule !== undefined && state.changes.size === 0)) return;
    const length = store.journalBytes(run);
    const isNew = !this.copies;
    this.copies ??= packCopies(store, run);
    const open = state.summary === undefined || isUnfinished(overviewOf(run, state));
    const outgoing = { run, open, length, copies: this.copies };
    const bytes = length - this.sentBytes + (isNew ? this.copies.text.length : 0);
    this.sentBytes = length;
    await history.keepers.each(
      async (one) => {
        const theirs = await history.send(one, outgoing);
        if (theirs) this.superseded ??= this.supersededBy(theirs);
      },
      PATIENCE_SECONDS + bytes / SLOWEST_BYTES_A_SECOND,
    );
    for (const { hosts, fault } of history.keepers.newFaults()) {
      const message = `This run is not being copied to ${hosts}: ${fault}.${history.whoElseHasIt()}`;
      if (this.run && !this.run.state.summary) this.run.notice(message);
      else history.warn({ message, warning: true });
    }
  }

  private supersededBy({ journal }: RunFiles): Superseded {
    const disagreement = this.history.disagreements.get(this.id);
    if (disagreement) return new Superseded(`${disagreement.message}; ${disagreement.hint}`, true);
    return new Superseded(`${lastDriverOf(replay(decodeLines(journal, "").events))} has taken this run over`);
  }
}

import type { Json } from "../../base/values/value.ts";
import type { Run } from "../../engine/run.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { isUnfinished, overviewOf } from "../../journal/history/overview.ts";
import type { CopyName, OpenRun, RunFiles, RunStore } from "../../journal/history/store.ts";
import { type Journal, Superseded } from "../../journal/journal.ts";
import { decodeLines } from "../../journal/lines.ts";
import { type RunState, replay } from "../../journal/state.ts";
import type { AskedKeeper } from "./keepers.ts";
import { isForKeepers, type SiteHistory } from "./site-history.ts";
import { isStartOfOurs, type PackedCopies, packCopies } from "./transfer.ts";

/** How far the keepers may lag while nothing is changed. */
const LAG_SECONDS = 1;
/** Keepers that have answered, and then are all late at once, are more likely busy than dead. */
const LAST_HOPE_SECONDS = 5;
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
        this.timer ??= setTimeout(() => this.sendMeanwhile(), LAG_SECONDS * 1000).unref();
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

  /** Asks the keepers again whether the run has gone on elsewhere since they were last asked. */
  async hasMoved(): Promise<boolean> {
    const { history, store, id } = this;
    const heads = () => history.keepers.answering.flatMap(({ listing }) => listing.heads.get(id) ?? []);
    const known = new Set(heads().map(({ crc }) => crc));
    await history.keepers.each(async ({ keeper, listing }) => {
      const head = await keeper.head(id);
      if (head) listing.heads.set(id, head);
      else listing.heads.delete(id);
    });
    return !heads().every((head) => known.has(head.crc) || isStartOfOurs(store, head));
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

  /** The work of sending one keeper all that is written now, and roughly how many bytes are new. */
  private prepare(): { work(one: AskedKeeper): Promise<void>; bytes: number } | undefined {
    const { id: run, store, history, state } = this;
    const isWanted = isForKeepers({ schedule: state.started?.schedule, changedHosts: state.changes.size });
    this.copies ??= isWanted ? packCopies(store, run) : undefined;
    if (!this.copies || this.superseded) return undefined;
    const open = state.summary === undefined || isUnfinished(overviewOf(run, state));
    const outgoing = { run, open, length: store.journalBytes(run), copies: this.copies };
    const lacking = history.keepers.all.map(({ listing, fault }) => {
      const { length = 0, copies } = listing?.heads.get(run) ?? {};
      return fault
        ? 0
        : outgoing.length - length + (copies === outgoing.copies.sum ? 0 : outgoing.copies.text.length);
    });
    return {
      bytes: Math.max(0, ...lacking),
      work: async (one) => {
        const theirs = await history.send(one, outgoing);
        if (theirs) this.superseded ??= this.supersededBy(theirs);
      },
    };
  }

  private sendMeanwhile(): void {
    this.timer = undefined;
    try {
      const { work } = this.prepare() ?? {};
      if (work) this.history.keepers.begin(work);
    } catch {
      // The sync before the next change meets the same error, and stops the run.
    }
  }

  private async send(): Promise<void> {
    const { history } = this;
    const { work, bytes = 0 } = this.prepare() ?? {};
    if (!work) return;
    const firstSeconds = history.keepers.answering.length > 0 ? LAST_HOPE_SECONDS : 0;
    await history.keepers.each(work, { moreSeconds: bytes / SLOWEST_BYTES_A_SECOND, firstSeconds });
    const back = this.run?.state.summary ? [] : history.keepers.newlyBack();
    if (back.length > 0) this.run?.notice(`This run is now on ${foldHosts(back)} too.`);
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

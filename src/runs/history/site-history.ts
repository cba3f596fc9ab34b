import { Exit, messageOf, type Problem, Refusal } from "../../base/errors/problem.ts";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { Semaphore } from "../../base/semaphore.ts";
import type { Json } from "../../base/values/value.ts";
import { ifKnown } from "../../engine/host-error.ts";
import type { Head, Listing, PrunedRun } from "../../host/history/keeper.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { isUnfinished, type Overview } from "../../journal/history/overview.ts";
import { reasonToKeep } from "../../journal/history/retention.ts";
import { RUN_ID, type RunFiles, type RunStore } from "../../journal/history/store.ts";
import { ENDING_BYTES, versionOf, whichStands } from "../../journal/history/versions.ts";
import type { AskedKeeper, Keepers } from "./keepers.ts";
import type { SiteNote } from "./site-note.ts";
import { DamagedCopy, fetchRun, isStartOfOurs, type Outgoing, packCopies, sendRun } from "./transfer.ts";

const RUNS_AT_ONCE = 8;
/** For a keeper that has answered, to send or take many runs. */
const TRANSFER_SECONDS = 60;

/** A schedule that finds nothing to do every minute would bury the rest. */
export const isForKeepers = ({ schedule, changedHosts }: Pick<Overview, "schedule" | "changedHosts">) =>
  schedule === undefined || changedHosts > 0;

const knows = ({ heads, unreadable, pruned }: Listing, run: string) =>
  heads.has(run) || unreadable.has(run) || pruned.has(run);

/** Keeps the runs on this machine and those on one site's keepers the same. */
export class SiteHistory {
  /** By run: why its copies cannot be made the same. */
  readonly disagreements = new Map<string, Problem>();
  /** The runs of which a keeper has a newer version, that could not be read or stored. */
  readonly unfetched = new Set<string>();
  /** The runs of the site that hold a credential, and so are not sent. */
  readonly keptHere = new Set<string>();
  /** The runs that this command has pruned. Another prune may clear away what the store remembers of them. */
  readonly retired = new Set<string>();
  /** Keepers' versions that are damaged, or that another has taken the place of. */
  private readonly superseded = new Set<Head | undefined>();

  /** Keepers' versions that this machine was found to have. */
  private readonly compared = new WeakSet<Head>();
  private readonly warned = new Set<string>();

  constructor(
    private readonly store: RunStore,
    readonly keepers: Keepers,
    readonly note: Omit<SiteNote, "fetched">,
    readonly warn: (problem: Problem) => void,
  ) {}

  /** The latest id first. */
  ids(wanted: (head: Head) => boolean = () => true): string[] {
    const ids = new Set<string>();
    for (const { listing } of this.keepers.all)
      for (const head of listing?.heads.values() ?? []) if (wanted(head)) ids.add(head.run);
    return [...ids].sort().reverse();
  }

  /** Whether every keeper has said what it has. Under `--local`, none has. */
  get isAllKnown(): boolean {
    return this.keepers.all.length > 0 && this.keepers.all.every(({ listing }) => listing);
  }

  /** The keepers, as a range, where root may have runs that this login cannot read. Empty if there are none. */
  get hidingRoots(): string {
    return foldHosts(
      this.keepers.answering.flatMap(({ name, listing }) => (listing.rootMayHaveMore ? name : [])),
    );
  }

  /** To follow a warning about a keeper. */
  whoElseHasIt(): string {
    return this.keepers.answering.length > 0
      ? ""
      : " With no keeper, only this machine can finish or undo the run.";
  }

  noteFor(origin: Pick<SiteNote, "fetched">): Json {
    return { ...this.note, inventory: [...this.note.inventory], ...origin };
  }

  has(run: string): boolean {
    return this.keepers.all.some(({ listing }) => listing && knows(listing, run));
  }

  /** Reads the keepers' lists, unless that is done. If none answers at once, the first is given `firstSeconds`. */
  async ask(firstSeconds = 0): Promise<void> {
    await this.keepers.each(async () => {}, { firstSeconds });
  }

  /** Brings the runs that are `wanted` up to date here. */
  async fetch(wanted: (head: Head) => boolean = () => true): Promise<void> {
    await this.followListings();
    const ids = this.ids((head) => wanted(head) && !this.compared.has(head));
    if (ids.length === 0) return;
    const here = new Set(this.store.ids());
    const retired = new Set(this.store.retired().map(({ run }) => run));
    await new Semaphore(RUNS_AT_ONCE).each(ids, async (run) => {
      if (retired.has(run) || (!here.has(run) && this.isPruned(run))) return;
      // Another process may prune it from this machine meanwhile.
      const isGone = () => here.has(run) && !this.store.has(run);
      await this.fetchNewest(run, isGone).catch((error: unknown) => {
        if (!(error instanceof Refusal && isGone())) throw error;
      });
    });
  }

  /** Sends the keepers what they lack of the runs that are `ofSite`, and passes on what was pruned. */
  async catchUp(ofSite: (run: string) => Promise<boolean>): Promise<void> {
    if (this.keepers.answering.length === 0) return;
    await this.ask();
    await this.followListings();
    const runs = this.store.ids();
    const listed = this.keepers.answering.flatMap(({ listing }) => [...listing.pruned.keys()]);
    const retired = [...this.retired, ...this.store.retired().map(({ run }) => run)];
    const here = new Set(runs);
    const pruned = new Set([...listed.filter((run) => this.isPruned(run) && !here.has(run)), ...retired]);
    const versions = [...pruned].flatMap((run) => (RUN_ID.test(run) && this.prunedVersionOf(run)) || []);
    const agreed = runs.filter((run) => !this.disagreements.has(run));
    const lengths = new Map(agreed.map((run) => [run, ifKnown(() => this.store.journalBytes(run)) ?? 0]));
    const work = async (one: AskedKeeper) => {
      await this.prune(one, versions);
      const behind = agreed.filter((run) => {
        if (one.listing.unreadable.has(run)) return false;
        const head = one.listing.heads.get(run);
        return !head || this.superseded.has(head) || head.length < (lengths.get(run) ?? 0);
      });
      await new Semaphore(RUNS_AT_ONCE).each(behind, (run) => this.sendIfShared(one, run, ofSite));
    };
    await this.keepers.each(work, { moreSeconds: TRANSFER_SECONDS });
  }

  /** Sends a run that is driven here. Gives the keeper's version if that stands, or the two disagree. */
  async send(one: AskedKeeper, outgoing: Outgoing): Promise<RunFiles | undefined> {
    const { run } = outgoing;
    while (!(await sendRun(this.store, one, outgoing, this.superseded))) {
      const theirs = await this.fetchFrom(one, run);
      if (theirs && this.judge(one, run, theirs) !== "ours") return theirs;
      if (!this.superseded.has(one.listing.heads.get(run)))
        throw new Error(one.fault ?? "its copy of this run cannot be used");
    }
    return undefined;
  }

  isPruned(run: string): boolean {
    const knowing = this.keepers.all.filter(({ listing, fault }) => !fault && listing?.pruned.has(run));
    return knowing.length > 0 && !knowing.some(({ listing }) => listing?.heads.has(run));
  }

  /** Before runs are fetched or sent: drops those that the keepers have pruned, and warns of those that they cannot read. */
  private async followListings(): Promise<void> {
    await this.recallPruned();
    this.discardPruned();
    this.noteUnreadable();
  }

  /** A run that a keeper does not list may be one that it pruned long ago, and that must not come back. */
  private async recallPruned(): Promise<void> {
    const { store, keepers } = this;
    if (!keepers.answering.some(({ listing }) => listing.olderPrunedUpTo)) return;
    const [here, kept] = [store.ids(), this.ids()];
    const recall = async ({ keeper, listing }: AskedKeeper) => {
      const isInDoubt = (run: string) => run <= (listing.olderPrunedUpTo ?? "") && !knows(listing, run);
      if (!kept.some(isInDoubt) && !here.some((run) => isInDoubt(run) && isForKeepers(store.overview(run))))
        return;
      const older = (await keeper.olderPruned()).map((one) => [one.run, one] as const);
      Object.assign(listing, { pruned: new Map([...older, ...listing.pruned]), olderPrunedUpTo: undefined });
    };
    await keepers.each(recall, { moreSeconds: TRANSFER_SECONDS });
  }

  /** If no other keeper has such a run, nobody knows how it stands. */
  private noteUnreadable(): void {
    const { all } = this.keepers;
    for (const { name, listing } of all) {
      for (const run of listing?.unreadable ?? []) {
        if (!all.some((other) => other.listing?.heads.has(run)) && !this.isPruned(run))
          this.unfetched.add(run);
        const message = `${name}'s copy of run ${run} is not used: its head is damaged or cannot be read`;
        const hint =
          "remove the run's folder from that keeper's history, and a machine that has the run sends it again";
        if (!this.warned.has(message)) this.warn({ message, hint, warning: true });
        this.warned.add(message);
      }
    }
  }

  /** How far the run had got in the pruner's sight. A keeper that missed the prune may have more by now. */
  private prunedVersionOf(run: string): PrunedRun | undefined {
    const longest = (list: "pruned" | "heads") =>
      this.keepers.answering
        .flatMap(({ listing }): PrunedRun | [] => listing[list].get(run) ?? [])
        .sort((a, b) => b.length - a.length)[0];
    return longest("pruned") ?? longest("heads");
  }

  /** Whether this machine's copy is of a pruned run. One that is behind may show as in force what was undone. */
  private isLeftOver(run: string): boolean {
    const { store } = this;
    const mustStay = () => {
      const { length = 0, at = "" } = this.prunedVersionOf(run) ?? {};
      const ours = store.journalBytes(run);
      const ending = store.readBytes(run, Math.max(0, ours - ENDING_BYTES), ENDING_BYTES);
      // It may have gone on here, out of the pruner's sight.
      const hasGoneOn = ours > length || versionOf(ending).at > at;
      return hasGoneOn && reasonToKeep(store.overview(run)) !== undefined;
    };
    return this.isPruned(run) && ifKnown(mustStay) === false;
  }

  private discardPruned(): void {
    if (this.keepers.answering.every(({ listing }) => listing.pruned.size === 0)) return;
    for (const run of this.store.ids()) if (this.isLeftOver(run)) this.store.discard(run);
  }

  private async prune({ keeper, listing }: AskedKeeper, pruned: PrunedRun[]): Promise<void> {
    const runs = pruned.filter(({ run }) => listing.heads.has(run) || listing.unreadable.has(run));
    for (let done = 0; done < runs.length; done += 500) await keeper.prune(runs.slice(done, done + 500));
    for (const one of runs) {
      listing.heads.delete(one.run);
      listing.unreadable.delete(one.run);
      listing.pruned.set(one.run, one);
    }
  }

  private async sendIfShared(
    one: AskedKeeper,
    run: string,
    ofSite: (run: string) => Promise<boolean>,
  ): Promise<void> {
    const { store } = this;
    let outgoing: Outgoing;
    try {
      const overview = store.overview(run);
      // A pruned run is still here if another command had it in use.
      if (!isForKeepers(overview) || !(await ofSite(run)) || this.isLeftOver(run)) return;
      const open = overview.ending === "unfinished" || isUnfinished(overview);
      const copies = packCopies(store, run);
      if (!copies) return void this.keptHere.add(run);
      outgoing = { run, open, length: store.read(run).length, copies };
    } catch (error) {
      // It is damaged here, or has just been pruned.
      if (error instanceof Refusal) return;
      throw error;
    }
    await sendRun(store, one, outgoing, this.superseded);
  }

  private async fetchNewest(run: string, isGone: () => boolean): Promise<void> {
    const offers = this.keepers.all
      .filter((one): one is AskedKeeper => one.listing?.heads.has(run) === true)
      .flatMap((one) => [one.listing.heads.get(run) ?? []].flat().map((head) => ({ one, head })))
      .sort((a, b) => b.head.length - a.head.length);
    const isSound = () => this.store.has(run) && this.store.overview(run).ending !== "damaged";
    // The keepers nearly always have one version, which is then compared with ours once.
    const versions = new Map(offers.map(({ head }) => [`${head.length} ${head.crc}`, head]));
    if (isSound() && [...versions.values()].every((head) => isStartOfOurs(this.store, head))) {
      for (const { head } of offers) this.compared.add(head);
      return;
    }
    const lacks = (head: Head) =>
      !isSound() || !(this.superseded.has(head) || isStartOfOurs(this.store, head));
    const failed: Head[] = [];
    for (const { one, head } of offers) {
      if (!lacks(head)) continue;
      const theirs = one.fault || this.superseded.has(head) ? undefined : await this.fetchFrom(one, run);
      if (isGone()) return;
      if (theirs && isSound() && this.judge(one, run, theirs) !== "theirs") continue;
      if (!theirs || !this.adopt(run, theirs)) failed.push(one.listing.heads.get(run) ?? head);
    }
    if (failed.some(lacks) && !this.isPruned(run)) this.unfetched.add(run);
  }

  /** Whether the keeper has pruned the run since it listed it. Its listing is then corrected. */
  private async hasJustPruned({ keeper, listing }: AskedKeeper, run: string): Promise<boolean> {
    if (listing.heads.has(run) && !(await keeper.head(run, "after-prune"))) {
      const { heads, pruned } = await keeper.list();
      for (const [id, one] of pruned)
        if (!heads.has(id) && listing.heads.delete(id)) listing.pruned.set(id, one);
    }
    return listing.pruned.has(run) && !listing.heads.has(run);
  }

  private async fetchFrom(one: AskedKeeper, run: string): Promise<RunFiles | undefined> {
    try {
      return await fetchRun(one, run);
    } catch (error) {
      if (error instanceof TaskFailure && (await this.hasJustPruned(one, run).catch(() => false)))
        return undefined;
      const head = one.listing.heads.get(run);
      if (error instanceof DamagedCopy && head) this.superseded.add(head);
      if (error instanceof TaskFailure) {
        this.warn({
          message: `${one.name}'s copy of run ${run} is not used: ${error.message}`,
          warning: true,
        });
      } else one.fault = messageOf(error);
      return undefined;
    }
  }

  private judge(one: AskedKeeper, run: string, theirs: RunFiles): ReturnType<typeof whichStands> {
    const { store } = this;
    const verdict = whichStands(store.readBytes(run, 0, store.read(run).length), theirs.journal);
    const head = one.listing.heads.get(run);
    if (verdict === "ours" && head) this.superseded.add(head);
    if (verdict !== "neither") return verdict;
    const other = store.keepBeside(run, theirs);
    this.disagreements.set(run, {
      message: `the copies of run ${run} here and on ${one.name} disagree: each records a change that the other lacks`,
      hint: `both are kept. Read this one with \`runbook show ${run} --local\`, and the other with RUNBOOK_STATE_DIR=${other} before that. \`runbook rollback ${run} --local --force\` undoes either`,
    });
    return verdict;
  }

  private adopt(run: string, files: RunFiles): boolean {
    try {
      this.store.adopt(run, files, this.noteFor({ fetched: true }));
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // A process of this machine drives it, and will find out for itself.
      if (error.exitCode === Exit.held) return true;
      this.warn({ message: `run ${run} could not be fetched: ${error.message}`, warning: true });
      return false;
    }
  }
}

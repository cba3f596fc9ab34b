import { endsWithin } from "../../base/clock.ts";
import { messageOf } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { formatDuration } from "../../base/text/duration.ts";
import type { Keeper, Listing } from "../../host/history/keeper.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { UNKNOWN_TIME } from "../../journal/history/versions.ts";

/** What a dead keeper may cost a command. */
const PATIENCE_SECONDS = 1.5;
/** How long a keeper that has failed is left alone. */
const REST_SECONDS = 5;

/** A keeper as one command knows it. */
export interface KnownKeeper {
  readonly name: string;
  readonly keeper: Keeper;
  /** Once it has answered. */
  listing?: Listing;
  /** Why it is not waited for. */
  fault?: string;
}

export type AskedKeeper = KnownKeeper & { listing: Listing };

type Work = (keeper: AskedKeeper) => Promise<void>;

/** Works with all of a site's keepers at once, and never waits long for one. */
export class Keepers {
  private readonly queues = new Map<KnownKeeper, Semaphore>();
  private readonly resting = new Set<KnownKeeper>();
  private readonly reported = new Set<string>();

  constructor(
    readonly all: KnownKeeper[],
    private readonly beforeRetry: () => void,
    private readonly patienceSeconds = PATIENCE_SECONDS,
  ) {}

  get answering(): AskedKeeper[] {
    return this.all.filter((one): one is AskedKeeper => one.listing !== undefined && !one.fault);
  }

  /** The keepers whose runs are not known, each with the reason. */
  get unasked(): { host: string; message: string }[] {
    return this.all.flatMap(({ name, listing, fault }) =>
      listing || !fault ? [] : { host: name, message: fault },
    );
  }

  /** A master that is cut off still hears from one keeper: itself. */
  haveMostAnswered(gone: string[] = []): boolean {
    const left = this.all.filter(({ name }) => !gone.includes(name));
    return left.length === 0 || left.filter(({ listing }) => listing).length * 2 > left.length;
  }

  /** Starts the work, or just asks for their listings, and waits for none. */
  begin(work: Work = async () => {}, keepers = this.all): void {
    for (const one of keepers) {
      if (this.resting.has(one)) continue;
      if (one.fault) {
        this.resting.add(one);
        this.beforeRetry();
      }
      void this.start(one, work);
    }
  }

  /**
   * Waits for the usual time and `moreSeconds`, or up to `firstSeconds` for a first keeper to be done. Work
   * that is late goes on, and its keeper is waited for again once it has caught up.
   */
  async each(work: Work, { moreSeconds = 0, firstSeconds = 0 } = {}): Promise<void> {
    const seconds = this.patienceSeconds + moreSeconds;
    const awaited = new Set(this.all.filter(({ fault }) => !fault));
    this.begin(
      work,
      this.all.filter(({ fault }) => fault),
    );
    const works = [...awaited].map((one) => this.start(one, work).finally(() => awaited.delete(one)));
    const all = Promise.all(works);
    if (await endsWithin(all, seconds)) return;
    const isSlowSite = firstSeconds > seconds && this.answering.every((one) => awaited.has(one));
    const first = Promise.race(works.map((one) => one.then((worked) => (worked ? undefined : all))));
    if (isSlowSite && (await endsWithin(first, firstSeconds - seconds))) await endsWithin(all, seconds);
    for (const one of awaited) {
      one.fault = `no answer in ${formatDuration(Math.ceil(isSlowSite ? firstSeconds : seconds))}`;
      this.resting.add(one);
    }
  }

  async listAgain(): Promise<void> {
    const relist = async (one: AskedKeeper) => {
      one.listing = await one.keeper.list();
    };
    await this.each(relist);
  }

  /** The latest logical time in any run that they have listed. */
  latestTime(): string {
    let latest = "";
    for (const { listing } of this.all)
      for (const { at } of listing?.heads.values() ?? []) if (at > latest && at !== UNKNOWN_TIME) latest = at;
    return latest;
  }

  /** The keepers that have all that was last sent. */
  upToDate(): string[] {
    return this.answering.map(({ name }) => name);
  }

  /** The host has answered a login of the run's. If it is a keeper that was down, it is waited for again. */
  noteBoot(name: string, boot: string): void {
    const one = this.all.find((known) => known.name === name);
    if (!one) return;
    one.keeper.noteBoot?.(boot);
    this.beforeRetry();
    one.fault = undefined;
    this.resting.delete(one);
  }

  /** Those whose fault has been told, and that have since done their work. */
  newlyBack(): string[] {
    return this.answering.flatMap(({ name }) => (this.reported.delete(name) ? name : []));
  }

  /** A line for the faults that have not been told yet, by the keepers' names and the cause. */
  newFaults(): { hosts: string; fault: string; hasListed: boolean }[] {
    const fresh = this.all.filter(({ name, fault }) => fault && !this.reported.has(name));
    for (const { name } of fresh) this.reported.add(name);
    return [...groupBy(fresh, ({ fault = "" }) => fault)].map(([fault, keepers]) => ({
      hosts: foldHosts(keepers.map(({ name }) => name)),
      fault,
      hasListed: keepers.every(({ listing }) => listing),
    }));
  }

  private start(one: KnownKeeper, work: Work): Promise<boolean> {
    const queue = this.queues.get(one) ?? new Semaphore(1);
    this.queues.set(one, queue);
    return queue.run(async () => {
      try {
        await work(Object.assign(one, { listing: one.listing ?? (await one.keeper.list()) }));
        one.fault = undefined;
        this.resting.delete(one);
        return true;
      } catch (error) {
        one.fault = messageOf(error);
        this.resting.add(one);
        setTimeout(() => this.resting.delete(one), REST_SECONDS * 1000).unref();
        return false;
      }
    });
  }
}

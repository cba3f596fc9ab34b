import { Exit, type Problem, Refusal } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import type { Passwords } from "../../engine/connection-pool.ts";
import { ifKnown } from "../../engine/host-error.ts";
import { type Access, Operation } from "../../engine/operation.ts";
import { Site } from "../../engine/variables/site.ts";
import type { Keeper } from "../../host/history/keeper.ts";
import { ShellKeeper } from "../../host/history/shell-keeper.ts";
import type { HostUser } from "../../host/user.ts";
import { emptyInventory } from "../../inventory/inventory.ts";
import { loadInventory, NoInventory } from "../../inventory/load.ts";
import { isUnfinished, type Overview } from "../../journal/history/overview.ts";
import { findRun, listRuns, type RunStore } from "../../journal/history/store.ts";
import { keyPath, type SiteFlags, spellSiteFlags } from "../site-flags.ts";
import { savedConfig } from "./copies/read.ts";
import { addressOf, keeperLogins } from "./keeper-hosts.ts";
import { Keepers } from "./keepers.ts";
import {
  changedOnly,
  isOfFirstRelease,
  keepersOf,
  savedLogins,
  unlessRefusal,
  usedSudo,
} from "./origin-site.ts";
import { isForKeepers, SiteHistory } from "./site-history.ts";
import { siteNoteOf } from "./site-note.ts";

export interface HistoryOptions extends SiteFlags {
  /** `--local`: no keeper is asked. */
  local?: boolean;
  /** Nothing is written to a keeper. */
  dryRun?: boolean;
  /** How long to wait if no keeper answers at once. */
  seconds?: number;
  /** How long to wait for any keeper, if not the usual time. */
  patienceSeconds?: number;
  warn(problem: Problem): void;
  /** For tests that have stand-ins. */
  keeperAt?(user: HostUser): Keeper;
}

/** A run's site as this machine reaches it. */
export interface RunSite {
  own: Site;
  /** The run came from a keeper, so its logins and paths are another machine's. */
  fetched: boolean;
  /** Undefined if the site has no keepers. */
  history?: SiteHistory;
}

/** How many of a site's newest runs are fetched first, in a search for the last. */
const NEWEST = 10;

/** The runs that one command can see: those on this machine, and those on the keepers that it comes to know. */
export class History {
  private readonly operation: Operation;
  private readonly sites = new Map<string, SiteHistory>();
  /** The site that `-i` names, or that `apply` would find. */
  private named?: { site: Site; history?: SiteHistory };
  private isNamedAsked = false;
  /** An inventory was found, and could not be read. */
  private isNamedUnreadable = false;
  private readonly keepersOfRun = new Map<string, Promise<string[]>>();

  constructor(
    private readonly access: Access & { store: RunStore; passwords: Passwords },
    readonly options: HistoryOptions,
  ) {
    // Connections of their own, as a keeper's shell must not wait for a task.
    this.operation = new Operation({ ...access, reconnectSeconds: 0 });
  }

  /** Whether the named site may well have runs that are not here: its inventory or a run could not be read, or most keepers are silent. */
  get isIncomplete(): boolean {
    return this.isIncompleteWithout([]);
  }

  /** The same, with keepers that are `gone` for good left out of the count. */
  isIncompleteWithout(gone: string[]): boolean {
    const { history } = this.named ?? {};
    if (!history || this.options.local) return this.isNamedUnreadable;
    return !history.keepers.haveMostAnswered(gone) || history.unfetched.size > 0;
  }

  /** No inventory was given or found, as on a laptop, so the site was not asked what else it has. */
  get foundNoSite(): boolean {
    return this.isNamedAsked && !this.named && !this.options.local;
  }

  /** Whether any part of the history was out of sight, so that "there are none" would claim too much. */
  get hasGaps(): boolean {
    const keepers = [...this.sites.values()].flatMap(({ keepers }) => keepers.all);
    return (
      this.options.local ||
      this.isIncomplete ||
      this.foundNoSite ||
      keepers.some(({ listing }) => listing?.rootMayHaveMore !== false)
    );
  }

  /** The flags that another command needs to find the named site, each after a space. */
  get siteFlags(): string {
    const flags =
      this.named?.history &&
      spellSiteFlags({ ...this.options, ...this.withFlags({}) }, this.named.site.inventory);
    return flags ? ` ${flags}` : "";
  }

  get disagreements(): Map<string, Problem> {
    return new Map([...this.sites.values()].flatMap(({ disagreements }) => [...disagreements]));
  }

  /** Undefined if the site has no keepers. Under `--local` it has none that can be asked. */
  of(site: Site, asRoot = false): SiteHistory | undefined {
    const logins = keeperLogins(site, asRoot);
    if (logins.length === 0) return undefined;
    const key = JSON.stringify(logins.map(({ route }) => route));
    const known = this.sites.get(key);
    if (known) return known;
    const { connections } = this.operation;
    const { local, keeperAt = (user) => new ShellKeeper(user), warn } = this.options;
    const keepers = new Keepers(
      local
        ? []
        : logins.map((login) => ({ name: login.route.name, keeper: keeperAt(connections.user(login)) })),
      () => connections.forgetFailures(),
      this.options.patienceSeconds,
    );
    const { user, privateKey, become } = site.options;
    const note = {
      ...{ inventory: site.inventory.sources, user, privateKey, become, asRoot },
      keepers: logins.map(({ route }) => addressOf(route)),
    };
    const history = new SiteHistory(this.access.store, keepers, note, warn);
    this.sites.set(key, history);
    return history;
  }

  /** Brings all the runs of the named site here, and the others that have something in force up to date. */
  async fetchAll(): Promise<void> {
    const history = await this.askNamedSite();
    await history?.fetch();
    const live = [...listRuns(this.access.store)].filter((one) => one.undoable > 0 || isUnfinished(one));
    await this.fetchEach(live.filter(({ run }) => !history?.has(run) && siteNoteOf(this.access.store, run)));
    if (history) await this.catchUp(history);
    for (const run of history?.keptHere ?? [])
      this.options.warn({
        message: `run ${run} stays on this machine, as its journal holds a credential`,
        warning: true,
      });
    this.warnOfUnasked();
  }

  /** Brings runs up to date from their own keepers, and gives the sites of those that have any. */
  async fetchEach(runs: Overview[]): Promise<Map<string, RunSite>> {
    const sites = new Map<string, RunSite>();
    const alike = groupBy(runs.filter(isForKeepers), ({ run, inventory }) =>
      JSON.stringify(siteNoteOf(this.access.store, run) ?? inventory),
    );
    for (const group of alike.values()) {
      const at = await this.siteOf(group[0].run);
      if (at?.history) for (const { run } of group) sites.set(run, at);
    }
    const histories = new Set([...sites.values()].flatMap(({ history }) => history ?? []));
    await Promise.all([...histories].map((history) => history.ask()));
    for (const history of histories) await history.fetch(({ run }) => sites.get(run)?.history === history);
    return sites;
  }

  /** The id that `last`, an id or the start of one stands for, here or at the named site. */
  async find(name = "last", { forChange = true } = {}): Promise<string> {
    const { store } = this.access;
    // A run that was made here knows its own site.
    const isOwn = store.has(name) && !siteNoteOf(store, name)?.fetched && !isOfFirstRelease(store, name);
    if (isOwn) return name;
    const history = await this.askNamedSite();
    const oldest = history?.ids()[NEWEST - 1] ?? "";
    await history?.fetch(({ run }) => (name === "last" ? run >= oldest : run.startsWith(name)));
    if (name === "last" && history) {
      // A newer run may have an older id, from a clock that was behind.
      const found = ifKnown(() => findRun(store, name));
      const since = store.spans().find(({ run }) => run === found)?.began ?? "";
      await history.fetch(({ at }) => at >= since);
    }
    this.warnOfUnasked();
    if (history) this.refusePruned(name, history);
    const run = this.findHere(name);
    if (name !== "last" || !forChange || !this.isIncomplete || !siteNoteOf(store, run)?.fetched) return run;
    const hint = `name the run; the last that this machine has heard of is ${run}`;
    throw new Refusal(
      { message: "without the keepers, it is not known which run is the site's last", hint },
      Exit.failed,
    );
  }

  /**
   * Brings a run up to date from its own keepers and, unless `alone`, the runs at work since it began.
   * Refuses with exit code 3 if its copies disagree.
   */
  async update(run: string, { alone = false } = {}): Promise<RunSite | undefined> {
    const site = await this.siteOf(run);
    if (!site?.history) return site;
    const { startedAt } = this.access.store.overview(run);
    await site.history.ask(site.fetched ? this.options.seconds : 0);
    await site.history.fetch((head) => head.run === run || (!alone && head.at >= startedAt));
    this.warnOfUnasked();
    this.refusePruned(run, site.history);
    const disagreement = site.history.disagreements.get(run);
    if (disagreement) throw new Refusal(disagreement, Exit.needsPerson);
    return site;
  }

  /** Whether a run here was made at the site, and not at another whose hosts have the same names. */
  async isOfSite(run: string, history: SiteHistory): Promise<boolean> {
    const { store } = this.access;
    if (history.has(run)) return true;
    const { asRoot, become } = siteNoteOf(store, run) ?? {};
    if ((asRoot || become) && history.keepers.all.some(({ listing }) => listing?.isRoots === false))
      return false;
    // The first release knew no keepers, so its inventory may have named none.
    if (
      history === this.named?.history &&
      isOfFirstRelease(store, run) &&
      changedOnly(store, run, this.named.site)
    )
      return true;
    const keepers = this.keepersOfRun.get(run) ?? keepersOf(store, run);
    this.keepersOfRun.set(run, keepers);
    return (await keepers).some((keeper) => history.note.keepers.includes(keeper));
  }

  async catchUp(history: SiteHistory): Promise<void> {
    if (!this.options.dryRun) await history.catchUp((run) => this.isOfSite(run, history));
  }

  /** Catches up the keepers of all the sites that the command has used, and lets go of them. */
  async close(): Promise<void> {
    for (const history of this.sites.values()) await this.catchUp(history);
    this.warnOfUnasked();
    await this.operation.connections.close();
    if (!this.options.dryRun) this.access.store.saveIndex();
  }

  /** A run's site as this machine reaches it. Undefined if the run's copy of the inventory is gone. */
  async siteOf(run: string): Promise<RunSite | undefined> {
    const { store, passwords } = this.access;
    const note = siteNoteOf(store, run);
    const { named } = this;
    const fetched = note?.fetched === true;
    const config = savedConfig(store, run);
    if (fetched && named?.history && (await this.isOfSite(run, named.history))) {
      const own = new Site({
        ...named.site,
        inventory: named.site.inventory,
        options: { ...named.site.options, config },
      });
      return { own, fetched, history: named.history };
    }
    const inventory = fetched ? await loadInventory(note.inventory).catch(unlessRefusal) : undefined;
    const saved = inventory ? undefined : await savedLogins(store, run, fetched ? undefined : passwords);
    if (!inventory && !saved) return undefined;
    const own = new Site({
      ...saved,
      inventory: inventory ?? saved?.inventory ?? emptyInventory,
      options: { ...this.withFlags(fetched ? note : (saved?.options ?? {})), config },
      passwords: fetched ? passwords : (saved?.passwords ?? passwords),
    });
    const joined = !note && named?.history && (await this.isOfSite(run, named.history));
    return {
      own,
      fetched,
      history: joined ? named.history : this.of(own, note?.asRoot ?? usedSudo(store, run)),
    };
  }

  private findHere(name: string): string {
    try {
      return findRun(this.access.store, name);
    } catch (error) {
      if (!(error instanceof Refusal && this.foundNoSite)) throw error;
      const hint = (own?: string) => `${own}. No inventory was found: for a site's runs, name one with -i`;
      throw new Refusal(error.problems.map((problem) => ({ ...problem, hint: hint(problem.hint) })));
    }
  }

  private refusePruned(run: string, history: SiteHistory): void {
    if (history.isPruned(run) && !this.access.store.has(run))
      throw new Refusal({ message: `run ${run} has been pruned from the site's history, with its backups` });
  }

  private withFlags(stored: Pick<SiteFlags, "user" | "privateKey" | "become">) {
    const { user = stored.user, privateKey = stored.privateKey, become = stored.become } = this.options;
    return { user, privateKey: privateKey && keyPath(privateKey), become };
  }

  private async askNamedSite(): Promise<SiteHistory | undefined> {
    const { inventory: given = [], local, seconds, warn } = this.options;
    if (this.isNamedAsked) return this.named?.history;
    this.isNamedAsked = true;
    try {
      const site = new Site({
        inventory: await loadInventory(given),
        options: this.withFlags({}),
        passwords: this.access.passwords,
      });
      this.named = { site, history: this.of(site) };
    } catch (error) {
      if (!(error instanceof Refusal) || given.length > 0) throw error;
      this.isNamedUnreadable = !(error instanceof NoInventory || local);
      if (this.isNamedUnreadable)
        warn({ message: `the site was not asked for its runs: ${error.message}`, warning: true });
    }
    await this.named?.history?.ask(seconds);
    const hiding = this.named?.history?.hidingRoots;
    if (hiding) {
      const message = `this login cannot read root's runs on ${hiding}`;
      warn({ message, hint: "to share that history, add -b", warning: true });
    }
    return this.named?.history;
  }

  private warnOfUnasked(): void {
    const { warn } = this.options;
    for (const { keepers } of this.sites.values()) {
      for (const { hosts, fault, hasListed } of keepers.newFaults()) {
        const hint = keepers.haveMostAnswered()
          ? undefined
          : "the site may have runs that are not known here; -T waits longer, and --local asks nobody";
        const what = hasListed
          ? `the site's runs were not copied to ${hosts}`
          : `${hosts} could not be asked for the site's runs`;
        warn({ message: `${what}: ${fault}`, hint, warning: true });
      }
    }
  }
}

import { dirname } from "node:path";
import { LONGEST_TIMER_MS } from "../../base/clock.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { formatDuration } from "../../base/text/duration.ts";
import { Site } from "../../engine/variables/site.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { loadInventory, NoInventory } from "../../inventory/load.ts";
import { selectHosts } from "../../inventory/pattern.ts";
import type { Check } from "../../journal/diagnosis.ts";
import { type Candidate, inputsForDetect } from "../../playbook/diagnose/candidates.ts";
import { isBuiltIn } from "../../playbook/paths.ts";
import { maskInputs, secretNames } from "../secrets/inputs.ts";
import { type SiteFlags, spellSiteFlags } from "../site-flags.ts";
import { Checker, type CheckRunner } from "./check.ts";
import { SharedConnections } from "./shared-connections.ts";
import { CheckReads, SharedReads } from "./shared-reads.ts";
import { SharedShells } from "./shared-shells.ts";

export interface SurveyOptions extends SiteFlags {
  /** How many seconds one check may take. */
  deadline: number;
}

/** Enough for all the built-in playbooks, which then read the same things at the same time. */
const CHECKS_AT_ONCE = 20;

async function inventoryFor(flags: SurveyOptions, playbookFolder?: string): Promise<Inventory> {
  try {
    return await loadInventory(flags.inventory ?? [], { playbookFolder });
  } catch (error) {
    if (error instanceof NoInventory) return error.hostless;
    throw error;
  }
}

/** The candidates' checks, side by side, over shared connections and shells. */
export class Survey {
  interrupted = false;
  private readonly slots = new Semaphore(CHECKS_AT_ONCE);

  private constructor(
    private readonly checkers: Map<Candidate, Checker>,
    private readonly connections: SharedConnections,
    private readonly shells: SharedShells,
    private readonly deadline: number,
    /** Without the variables beside any playbook. */
    readonly inventory: Inventory,
  ) {}

  /** Reads and checks all that the operator gave. No host is contacted. */
  static async of(runner: CheckRunner, candidates: Candidate[], flags: SurveyOptions): Promise<Survey> {
    const { limit, user, privateKey, become } = flags;
    const connections = new SharedConnections(runner.transport);
    const shells = new SharedShells();
    const reads = new SharedReads(runner.clock);
    const sharing = { ...runner, transport: connections, newHost: shells.newHost };
    const plain = await inventoryFor(flags);
    const limitHosts = limit === undefined ? undefined : selectHosts(plain, limit, "--limit");
    const options = { limit, limitHosts, user, privateKey, become, siteFlags: spellSiteFlags(flags, plain) };
    // The group_vars beside a playbook count for it alone.
    const byFolder = new Map<string, Inventory>();
    const checkers = new Map<Candidate, Checker>();
    for (const candidate of candidates) {
      const { file, inputs } = candidate.playbook;
      const folder = dirname(file);
      const inventory = isBuiltIn(file)
        ? plain
        : (byFolder.get(folder) ?? (await inventoryFor(flags, folder)));
      byFolder.set(folder, inventory);
      const extraVars = await inputsForDetect(candidate);
      const { passwords } = runner;
      const site = new Site({
        inventory,
        options,
        extraVars,
        inputs: inputs?.keys(),
        passwords,
        purpose: "diagnose",
      });
      maskInputs(site, secretNames(candidate.playbook));
      checkers.set(candidate, new Checker(sharing, candidate, site, new CheckReads(reads)));
    }
    return new Survey(checkers, connections, shells, flags.deadline, plain);
  }

  checkerOf(candidate: Candidate): Checker {
    const checker = this.checkers.get(candidate);
    if (!checker) throw new Error(`${candidate.playbook.name} is not part of the survey`);
    return checker;
  }

  /** Listens to `signal` while `work` runs the checks, and then closes the connections. */
  async during<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const interrupt = () => {
      this.interrupted = true;
      for (const checker of this.checkers.values()) checker.interrupt();
    };
    if (signal?.aborted) interrupt();
    signal?.addEventListener("abort", interrupt);
    try {
      return await work();
    } finally {
      signal?.removeEventListener("abort", interrupt);
      this.shells.close();
      this.connections.close();
    }
  }

  /** Waits for its turn, and then for at most the deadline. */
  async check(candidate: Candidate): Promise<Check> {
    const checker = this.checkerOf(candidate);
    if (checker.misfit) return checker.misfit;
    await this.slots.acquire();
    const giveUp = () =>
      checker.giveUp(`It was given up after ${formatDuration(this.deadline)}; --deadline allows more.`);
    const timer = setTimeout(giveUp, Math.min(this.deadline * 1000, LONGEST_TIMER_MS));
    try {
      return await checker.check();
    } finally {
      clearTimeout(timer);
      this.slots.release();
    }
  }
}

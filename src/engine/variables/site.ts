import type { Place } from "../../base/errors/problem.ts";
import { Secrets } from "../../base/secrets.ts";
import { AS_WRITTEN } from "../../base/values/run-notes.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { type Addition, GrowingInventory } from "../../inventory/growing.ts";
import type { Inventory } from "../../inventory/inventory.ts";
import { matchHosts } from "../../inventory/pattern.ts";
import type { Route } from "../../journal/events.ts";
import { FACT_NAMES, type FactGroup, factOfVariable } from "../../modules/system/facts/names.ts";
import type { RunConfig } from "../../playbook/config/settings.ts";
import type { OnFailure, Play } from "../../playbook/model.ts";
import { Sources } from "../../playbook/sources.ts";
import type { Passwords } from "../connection-pool.ts";

/** The flags that shape a run. They are kept with it, so that a resume goes on in the same way. */
export interface RunOptions {
  limit?: string;
  /** The hosts that `limit` matched. */
  limitHosts?: string[];
  tags: string[];
  skipTags: string[];
  user?: string;
  privateKey?: string;
  become: boolean;
  force: boolean;
  onFailure?: OnFailure;
  /** The `-i` and login flags, quoted, for the commands that the run suggests. */
  siteFlags?: string;
  /** For a plain Ansible playbook: what ansible.cfg says, beside the defaults of these flags. */
  config?: RunConfig;
}

/** What a run has learnt of one host. */
export class HostMemory {
  /** Registered values and `set_fact`: data, never evaluated. */
  readonly facts: Dict = new Map();
  /** From `include_vars`: the author's own, so they may hold templates. */
  readonly vars: Dict = new Map();
  /** `ansible_facts`. */
  readonly gathered: Dict = new Map();
  /** Those that one of Ansible's modules has named without `ansible_`. A `port` is no `ansible_port`. */
  readonly bareFacts: Dict = new Map();
  /** Those of `gathered` that one has named with it. An `ansible_tier` does not hide the inventory's `tier`. */
  readonly prefixedFacts = new Set<string>();
  /** Whether a play allows its facts to be read, and then the groups of them that have been. */
  gathering?: "allowed" | ReadonlySet<FactGroup>;
  /** From the plays that allow its facts: the subsets that may be gathered, and the folder of `ansible_local`. */
  subsets = new Set<string>();
  factPath?: string;
  /** The step of the last `meta: clear_facts`. */
  clearedAt?: string;
  /** The variables that came of a `no_log` task. */
  readonly hidden = new Set<string>();
  /** The keys of `ansible_facts` that did. */
  readonly hiddenFacts = new Set<string>();
  /** In a dry run: variables that were read after a planned change, with the task that planned it. */
  readonly dependsOn = new Map<string, string>();
  readonly findings: string[] = [];
  /** For each play: the variables of the `vars_files` that are read for each host. */
  readonly playFiles = new Map<Play["hostVariableFiles"], Dict>();

  /** Lets its facts be read. Those of earlier plays stay, but for the local ones of another folder. */
  allowFacts(subsets: ReadonlySet<string>, factPath: string | undefined): void {
    const isWider = [...subsets].some((subset) => !this.subsets.has(subset));
    const hasMoved = subsets.has("local") && factPath !== this.factPath;
    if (hasMoved) {
      this.gathered.delete("ansible_local");
      this.factPath = factPath;
    }
    if (!this.gathering || isWider || hasMoved) this.gathering = "allowed";
    if (isWider) this.subsets = new Set([...this.subsets, ...subsets]);
  }

  /** `step` is that of the `meta: clear_facts`. A later play gathers them afresh, and records them apart. */
  clearFacts(step: string): void {
    this.gathered.clear();
    this.bareFacts.clear();
    this.prefixedFacts.clear();
    this.hiddenFacts.clear();
    this.gathering = undefined;
    this.subsets = new Set();
    this.clearedAt = step;
  }

  learn(facts?: Dict, vars?: Dict): void {
    for (const [name, value] of vars ?? []) this.vars.set(name, value);
    for (const [name, value] of facts ?? []) {
      if (name !== "ansible_facts" || !(value instanceof Map)) this.facts.set(name, value);
      else for (const [fact, content] of value) this.learnFact(`${fact}`, content);
    }
  }

  private learnFact(fact: string, content: Value): void {
    if (fact !== AS_WRITTEN || !(content instanceof Map)) {
      this.gathered.set(fact, content);
      this.prefixedFacts.delete(fact);
      if (!FACT_NAMES.has(fact)) this.bareFacts.delete(fact);
      return;
    }
    for (const [variable, value] of content) {
      const name = factOfVariable(`${variable}`);
      if (name === undefined) this.bareFacts.set(variable, value);
      else {
        this.gathered.set(name, value);
        this.prefixedFacts.add(name);
      }
    }
  }
}

/** Gives this machine's route for one that another machine recorded, or that its inventory gives. */
export type Reroute = (route: Route, isRecorded: boolean) => Route;

export interface SiteSetup {
  inventory: Inventory;
  options?: Partial<RunOptions>;
  /** `-e` and the inputs. */
  extraVars?: Dict;
  /** Those of `extraVars` that are final values, whatever braces they hold. */
  inputs?: Iterable<string>;
  /** From `-k` and `-K`. */
  passwords?: Passwords;
  /** Playbooks can read this, as `ansible_check_mode` and `runbook_diagnosing`. */
  purpose?: "run" | "dry-run" | "diagnose" | "look-ahead";
}

/** The inventory, the operator's variables, and what has been learnt of each host. */
export class Site {
  /** As it was before any `add_host` or `group_by`. */
  readonly givenInventory: Inventory;
  readonly options: RunOptions;
  readonly extraVars: Dict;
  readonly inputs: ReadonlySet<string>;
  readonly passwords: Passwords;
  readonly secrets = new Secrets();
  /** Told when a lookup is about to run a command or send a request. */
  onLookupCommand?: () => void;
  readonly purpose: SiteSetup["purpose"];
  /** Where lookups read their files. */
  sources = new Sources();
  /** Set for a run that is taken up again. */
  reroute: Reroute = (route) => route;
  /** By play: the hosts that a lookup gave it before a resume. */
  readonly chosenHosts = new Map<string, string[]>();
  /** Told of each `env` lookup, so that a resume can compare. */
  onEnvironmentRead?: (name: string) => void;
  /** Set by a scenario, in place of a gathering: has the host's memory learn this fact, or all. False if it is down. */
  answerFacts?: (host: string, name: string | undefined, place?: Place) => boolean;
  /** In a dry run: a task that may add hosts or groups, and whose outcome is unknown. */
  groupsDependOn?: string;
  /** In a dry run: the tasks that really ran a command which is not declared read-only. */
  readonly reallyRan = new Set<string>();
  /** The jobs whose end an `async_status` has seen. */
  readonly endedJobs = new Set<string>();
  /** This command's flags, for `ansible_forks` and `ansible_verbosity`. */
  flags?: { forks: number; verbosity: number };
  private growing?: GrowingInventory;
  private readonly memories = new Map<string, HostMemory>();
  private groupsValue?: Dict;
  private addedGroups: Inventory["groups"] = new Map();

  constructor(setup: SiteSetup) {
    const { tags = [], skipTags = [], become = false, force = false } = setup.options ?? {};
    this.givenInventory = setup.inventory;
    this.options = { ...setup.options, tags, skipTags, become, force };
    this.extraVars = setup.extraVars ?? new Map();
    this.inputs = new Set(setup.inputs);
    this.passwords = setup.passwords ?? {};
    this.purpose = setup.purpose;
  }

  get inventory(): Inventory {
    return this.growing?.inventory ?? this.givenInventory;
  }

  /** The hosts within `--limit`. As in Ansible, its pattern is tried on what the run has added too. */
  get limitHosts(): string[] | undefined {
    const { limit, limitHosts } = this.options;
    if (!limitHosts || limit === undefined || this.inventory === this.givenInventory) return limitHosts;
    return limit.includes("@") ? limitHosts : matchHosts(this.inventory, limit).hosts;
  }

  /** Throws a `Refusal` if `add` would. */
  checkAddition(addition: Addition): void {
    this.growing ??= new GrowingInventory(this.givenInventory);
    this.growing.check(addition);
  }

  add(addition: Addition): void {
    this.growing ??= new GrowingInventory(this.givenInventory);
    this.growing.add(addition);
    this.groupsValue = undefined;
  }

  forgetAdditions(): void {
    this.growing = undefined;
    this.groupsValue = undefined;
  }

  memory(host: string): HostMemory {
    const memory = this.memories.get(host) ?? new HostMemory();
    this.memories.set(host, memory);
    return memory;
  }

  /** The groups that the run adds to the inventory's. */
  get runGroups(): Inventory["groups"] {
    return this.addedGroups;
  }

  setRunGroups(groups: Inventory["groups"]): void {
    this.addedGroups = groups;
    this.groupsValue = undefined;
  }

  get groups(): Value {
    this.groupsValue ??= new Map(
      [...this.inventory.groups, ...this.runGroups].map(([name, hosts]) => [name, [...hosts]]),
    );
    return this.groupsValue;
  }
}

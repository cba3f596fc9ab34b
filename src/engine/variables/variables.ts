import { isCredentialName } from "../../base/text/credentials.ts";
import { Withheld } from "../../base/values/credentials.ts";
import { type Dict, type Key, Unread, Unreadable, type Value } from "../../base/values/value.ts";
import { LOCAL_NAMES } from "../../inventory/inventory.ts";
import { groupsOf, variablesOf } from "../../inventory/membership.ts";
import { matchHosts } from "../../inventory/pattern.ts";
import { PASSWORD_VARIABLES } from "../../inventory/snapshot.ts";
import { factOfVariable, variableOfFact } from "../../modules/system/facts/names.ts";
import type { Include, Meta, Play, Task } from "../../playbook/model.ts";
import { NotInCopy } from "../../playbook/sources.ts";
import { lookAtPath, lookUpFile } from "../../playbook/task-files.ts";
import { mayBeHidden } from "../../playbook/walk.ts";
import {
  lazyDict,
  OMIT,
  type ReadOptions,
  renderVariable,
  type Scope,
  TemplateError,
  textsIn,
  type Varying,
} from "../../template/index.ts";
import { CannotResume, Lost } from "../resume/lost.ts";
import { withheldBy } from "../resume/withheld-text.ts";
import { hideCredentialsIn } from "../secrecy/credentials.ts";
import { concealFile, concealValue } from "../secrecy/decrypted.ts";
import { hideDerived } from "../secrecy/derived.ts";
import { HostFacts } from "./host-facts.ts";
import type { HostMemory, Site } from "./site.ts";
import { SPECIAL_NAMES, specialVariable } from "./special.ts";

/** Where in a playbook a variable is read. Without a play, it is read through `hostvars`. */
export interface Position {
  play?: Play;
  node?: Task | Include | Meta;
  /** The hosts that are still in the play, and in this batch of it. */
  playHosts?(): string[];
  batchHosts?(): string[];
  allHosts?: string[];
  /** What tasks have set is not seen, as in the name of one of the play's `vars_files`. */
  beforeTasks?: boolean;
  /** The hosts that the run has lost, and of those the ones that this play is for. */
  lostHosts?(): { all: ReadonlySet<string>; ofPlay: string[] };
}

/** What an evaluation has read that changes how its outcome may be shown. */
export interface Reads {
  /** The texts that it made of secrets, which a later process must learn to mask too. */
  derived?: string[];
  /** The first hidden variable that it read. */
  hidden?: string;
  /** The values of all those, and the expressions that it has evaluated since the first. */
  hiddenValues?: Set<Value>;
  afterHidden?: { texts(): string[]; sources(): string[] }[];
  /** It read something that no run records: a lookup, or which hosts are still in the play. */
  volatile?: boolean;
  /** In a step: gives the time and random values so that a resume has them too. `round` tells its items apart. */
  vary?(wanted: Varying, round: string): string;
  /** Nothing is done with its outcome, so a lost value fails it and does not stop the run. */
  optional?: boolean;
  /** It was `optional`, and could not have what the run had. */
  lost?: boolean;
  /** In a dry run: the planned change that a value which it read does not reflect. */
  dependsOn?: string;
  /** It read a variable of `-e`, an input or an answer. */
  given?: boolean;
  /** It read `hostvars`, so its value may change as the run goes on. */
  hostvars?: boolean;
  /** The lost hosts that it missed: in `ansible_play_hosts`, or by a variable that they never came to set. */
  without?: Set<string>;
}

type Layer = ReadonlyMap<Key, Value> | undefined;

const MAGIC: Record<string, (scope: Variables) => Value | undefined> = {
  inventory_hostname: ({ host }) => host,
  inventory_hostname_short: ({ host }) => (/^[\d.]+$/.test(host) ? host : host.split(".")[0]),
  groups: ({ site }) => site.groups,
  group_names: ({ site, host }) => groupsOf(site.inventory, host, site.runGroups),
  hostvars: (scope) => scope.hostvars(),
  omit: () => OMIT,
  playbook_dir: ({ position }) => position.play?.folder,
  role_path: ({ position }) => position.node?.role?.path,
  role_name: ({ position }) => position.node?.role?.name,
  ansible_play_name: ({ position }) => position.play?.name,
  ansible_play_hosts: ({ position }) => position.playHosts?.(),
  ansible_play_hosts_all: ({ position }) => position.allHosts,
  ansible_play_batch: ({ position }) => position.batchHosts?.(),
  ansible_check_mode: ({ site }) => site.purpose === "dry-run",
  ansible_run_tags: ({ site }) => (site.options.tags.length > 0 ? site.options.tags : ["all"]),
  ansible_skip_tags: ({ site }) => site.options.skipTags,
  ansible_limit: ({ site }) => site.options.limit,
  ansible_facts: (scope) => scope.allFacts(),
  runbook_forced: ({ site }) => site.options.force,
  runbook_site_flags: ({ site }) => site.options.siteFlags ?? "",
  runbook_diagnosing: ({ site }) => site.purpose === "diagnose",
  runbook_findings: ({ memory }) => [...memory.findings],
};

export const MAGIC_NAMES = [...Object.keys(MAGIC), ...SPECIAL_NAMES];
const OF_INVENTORY = new Set(["groups", "group_names", "hostvars"]);
const LOGIN_VARIABLE =
  /^ansible_(ssh_|become|sudo_|(host|port|user|password|connection|private_key(_file)?)$)/;
const VOLATILE = new Set(["ansible_play_hosts", "ansible_play_batch"]);

/** `ansible_loop.allitems` is the same in every round, and as long as the loop. */
function withoutAllItems(locals: Dict): Dict {
  const position = locals.get("ansible_loop");
  if (!(position instanceof Map)) return locals;
  return new Map(locals).set("ansible_loop", new Map([...position].filter(([key]) => key !== "allitems")));
}

/** One host's variables, in Ansible's order of precedence. Only what an author wrote is rendered. */
export class Variables implements Scope {
  readonly memory: HostMemory;
  readonly folders: readonly string[];
  private readonly facts: HostFacts;
  private readonly rendering = new Set<string>();

  constructor(
    readonly site: Site,
    readonly host: string,
    readonly position: Position = {},
    /** Loop variables, and a result while its own conditions are tried. */
    readonly locals: Dict = new Map(),
    readonly reads: Reads = {},
  ) {
    this.memory = site.memory(host);
    const { answerFacts } = site;
    this.facts = new HostFacts(
      host,
      this.memory,
      answerFacts && ((name) => answerFacts(host, name, position.node?.place)),
    );
    this.folders = position.node?.folders ?? [position.play?.folder ?? process.cwd()];
  }

  with(locals: Dict): Variables {
    return new Variables(
      this.site,
      this.host,
      this.position,
      new Map([...this.locals, ...locals]),
      this.reads,
    );
  }

  /** The same place in the playbook, for another host. */
  of(host: string, position = this.position, locals = this.locals): Variables {
    return new Variables(this.site, host, position, locals, this.reads);
  }

  /** The same variables, for an evaluation whose reads do not count as the task's. */
  aside(): Variables {
    return new Variables(this.site, this.host, this.position, this.locals, { optional: true });
  }

  get(name: string): Value | undefined {
    const written = this.find(name);
    const found = written === undefined ? specialVariable(this, name) : written;
    const factName = found === undefined && !MAGIC_NAMES.includes(name) ? factOfVariable(name) : undefined;
    const value = factName === undefined ? found : this.facts.ofInterface(factName);
    if (PASSWORD_VARIABLES.has(name) && typeof value === "string") this.site.secrets.hide(value);
    if (value instanceof Lost) throw this.cannotResume(value);
    if (value === undefined) this.refuseLostPassword(name);
    if (value !== undefined && this.memory.hidden.has(name)) this.noteHidden(name, value);
    if (VOLATILE.has(name)) this.reads.volatile = true;
    if (name === "ansible_play_hosts")
      for (const host of this.position.lostHosts?.().ofPlay ?? []) this.miss(host);
    return value;
  }

  /** A variable's value, without counting as a use of it in the task's text. */
  find(name: string): Value | undefined {
    const { memory, site } = this;
    const { node, play, beforeTasks } = this.position;
    if (memory.hidden.has(name)) this.reads.hidden ??= name;
    if (this.locals.has(name)) return this.locals.get(name);
    const withheld = withheldBy(name);
    if (withheld) throw this.cannotResume(new Lost(withheld.why), withheld.advice);
    if (OF_INVENTORY.has(name)) this.reads.dependsOn ??= site.groupsDependOn;
    // Where one has no value, as `role_name` outside a role, its name is free for the playbook's own use.
    const magic = Object.hasOwn(MAGIC, name) ? MAGIC[name]?.(this) : undefined;
    if (magic !== undefined) return magic;
    if (site.extraVars.has(name)) this.reads.given = true;
    if (site.inputs.has(name)) return this.checked(name, site.extraVars.get(name));
    const given = this.written(name, [site.extraVars, node?.params]);
    if (given !== undefined) return given;

    this.reads.dependsOn ??= memory.dependsOn.get(name);
    if (memory.facts.has(name) && !beforeTasks) return memory.facts.get(name);
    const files = play?.hostVariableFiles;
    const ofFiles = files ? [files.ofRoles, memory.playFiles.get(files)] : [];
    const ofPlay = this.written(name, [
      beforeTasks ? undefined : memory.vars,
      node?.vars,
      ...ofFiles,
      play?.vars,
    ]);
    if (ofPlay !== undefined) return ofPlay;

    const factName = factOfVariable(name);
    const isInjected = site.options.config?.factsAsVariables !== false || name === "ansible_local";
    const fact = !isInjected
      ? undefined
      : factName === undefined
        ? this.facts.unprefixed(name)
        : this.facts.named(factName);
    if (fact !== undefined) return this.readFact(factName ?? name, fact);
    const ofHost = variablesOf(site.inventory, this.host);
    // A login goes on without its password, since a key or -k may do.
    if (!ofHost.has(name) && !PASSWORD_VARIABLES.has(name)) this.refuseLostPassword(name);
    const ofSite = this.written(name, [ofHost, node?.defaults, play?.defaults]);
    return ofSite === undefined && name === "ansible_host" && play ? this.host : ofSite;
  }

  names(): Iterable<string> {
    const { memory, site } = this;
    const { node, play } = this.position;
    const layers = [
      this.locals,
      site.extraVars,
      node?.params,
      memory.facts,
      memory.bareFacts,
      memory.vars,
      node?.vars,
      memory.playFiles.get(play?.hostVariableFiles),
      play?.vars,
    ];
    const written = [...layers, variablesOf(site.inventory, this.host), node?.defaults, play?.defaults];
    return new Set([
      ...(play ? Object.keys(MAGIC) : ["inventory_hostname", "inventory_hostname_short", "group_names"]),
      ...written.flatMap((layer) => [...(layer?.keys() ?? [])].map(String)),
      ...[...memory.gathered.keys()].map((fact) => variableOfFact(String(fact))),
    ]);
  }

  printed(texts: () => string[], sources: () => string[]): void {
    const { reads, site } = this;
    reads.afterHidden?.push({ texts, sources });
    const derived = site.secrets.any ? hideDerived(site.secrets, texts(), sources) : [];
    if (derived.length > 0) reads.derived = [...(reads.derived ?? []), ...derived];
  }

  lookedUp(): void {
    this.reads.volatile = true;
  }

  readFile(candidates: string[], options: ReadOptions): Buffer | undefined {
    const isSecret = (name: string) => PASSWORD_VARIABLES.has(name) || isCredentialName(name);
    const hidden = options.secret || mayBeHidden(this.position.node) || [...this.rendering].some(isSecret);
    const onlyFiles = this.site.purpose === "look-ahead";
    return this.fromCopy(() => lookUpFile(this.site.sources, candidates, { ...options, hidden, onlyFiles }));
  }

  lookAt(question: string, path: string, look: () => string[]): string[] {
    return this.fromCopy(() => lookAtPath(this.site.sources, question, path, look));
  }

  beforeWriting(path: string): void {
    const { purpose, sources } = this.site;
    if (purpose !== "run")
      throw new Unread(new Unreadable("unknown", `the password that a run writes to ${path}`));
    if (!sources.elsewhere) return;
    throw this.cannotResume(
      new Lost(`the password lookup would write ${path}, on another machine than the run's own`),
    );
  }

  hide(secret: string): void {
    this.site.secrets.hide(secret);
    this.reads.derived = [...(this.reads.derived ?? []), secret];
  }

  conceal(plain: Value | Buffer): void {
    // What is copied ahead of its task is read for no output.
    if (this.site.purpose === "look-ahead") return;
    const { masks, hidesTask } = Buffer.isBuffer(plain) ? concealFile(plain) : concealValue(plain);
    // Every task reads its login, and shows none of it.
    const isLogin = [...this.rendering].some((name) => LOGIN_VARIABLE.test(name));
    for (const mask of masks) this.site.secrets.hide(mask);
    if (isLogin) return;
    this.reads.derived = [...new Set([...(this.reads.derived ?? []), ...masks])];
    if (hidesTask) this.noteHidden("a Vault value", Buffer.isBuffer(plain) ? plain.toString() : plain);
  }

  get config(): Scope["config"] {
    return this.site.options.config;
  }

  matchHosts(pattern: string): string[] {
    const { inventory, runGroups } = this.site;
    return matchHosts({ ...inventory, runGroups }, pattern).hosts;
  }

  vary(wanted: Varying): string {
    if (this.site.purpose === "look-ahead") throw new TemplateError("nothing is drawn ahead of its task");
    this.reads.volatile = true;
    return this.reads.vary?.(wanted, textsIn(withoutAllItems(this.locals)).join("\0")) ?? wanted.make();
  }

  readsEnvironment(name: string): void {
    // How to log in is each operator's own affair.
    const isLogin = (variable: string) => variable.startsWith("ansible_");
    if (![...this.rendering].some(isLogin)) this.site.onEnvironmentRead?.(name);
  }

  answerLookup(name: string, terms: Value[]): Value[] | undefined {
    return this.site.sources.answerLookup?.(name, terms, this.position.node?.place);
  }

  beforeCommand(): void {
    this.site.onLookupCommand?.();
    if (this.site.sources.answerLookup)
      throw new TemplateError("a scenario runs no lookup's command", "give its answer under lookups");
    const [folder = "."] = this.folders;
    if (this.site.purpose === "look-ahead") throw new TemplateError("no command is run ahead of its task");
    if (!this.site.sources.lacksFolder(folder)) return;
    const why = `a pipe lookup runs in ${folder}, which this machine lacks`;
    throw this.cannotResume(new Lost(why), "Make that folder, with what the command needs, and try again.");
  }

  /** A file that the run's copy lacks stops the run, and does not fail the task. */
  fromCopy<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      throw error instanceof NotInCopy ? this.cannotResume(new Lost(error.message), error.advice) : error;
    }
  }

  noteHidden(name: string, value: Value): void {
    const { reads } = this;
    reads.hidden ??= name;
    reads.hiddenValues = (reads.hiddenValues ?? new Set<Value>()).add(value);
    reads.afterHidden ??= [];
  }

  /** The error for an evaluation that needs something which the run had, and a resume has not. */
  cannotResume(lost: Lost, advice?: string): Error {
    if (lost.unreachable) return lost.unreachable;
    if (!this.reads.optional) return new CannotResume(lost.detail, advice);
    this.reads.lost = true;
    return new Unread(lost);
  }

  hostvars(): Dict {
    this.reads.hostvars = true;
    const { hosts } = this.site.inventory;
    return lazyDict(
      () => hosts.keys(),
      (host) => {
        if (!hosts.has(host) && !LOCAL_NAMES.has(host)) return undefined;
        const other = this.of(host, {}, new Map());
        return lazyDict(
          () => other.names(),
          (name) => {
            const value = other.get(name);
            if (value === undefined && this.position.lostHosts?.().all.has(host)) this.miss(host);
            return value;
          },
        );
      },
    );
  }

  allFacts(): Dict {
    return lazyDict(
      () => this.facts.names(),
      (name) => this.readFact(name, this.facts.keyed(name)),
    );
  }

  private readFact(name: string, value: Value | undefined): Value | undefined {
    if (value !== undefined && this.memory.hiddenFacts.has(name)) this.noteHidden(name, value);
    return value;
  }

  private miss(host: string): void {
    this.reads.without = (this.reads.without ?? new Set<string>()).add(host);
  }

  private refuseLostPassword(name: string): void {
    if (this.site.inventory.lostPasswords?.includes(name))
      this.checked(name, new Withheld(name, "the inventory"));
  }

  private checked(name: string, value: Value | undefined): Value | undefined {
    if (value instanceof Withheld) throw this.cannotResume(new Lost(value.detail), value.advice);
    if (value !== undefined) hideCredentialsIn(name, value, this.site.secrets);
    return value;
  }

  private written(name: string, layers: Layer[]): Value | undefined {
    const value = layers.find((layer) => layer?.has(name))?.get(name);
    if (value === undefined) return undefined;
    if (this.rendering.has(name))
      throw new TemplateError(`the variable "${name}" is defined in terms of itself`);
    this.rendering.add(name);
    try {
      const rendered = renderVariable(value, this);
      // What a template gives of another variable was looked at when that was read.
      return typeof value === "string" && !isCredentialName(name) ? rendered : this.checked(name, rendered);
    } finally {
      this.rendering.delete(name);
    }
  }
}

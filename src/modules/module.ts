import type { Display } from "../base/display.ts";
import type { Data, Dict } from "../base/values/value.ts";
import type { Change, Planned } from "../changes/change.ts";
import type { HostReader, Output } from "../host/reader.ts";
import type { HostUser } from "../host/user.ts";
import type { HostWatch } from "../host/visit.ts";
import type { Scope } from "../template/index.ts";
import type { ArgsOf, Fields } from "./fields.ts";

/**
 * `none` needs no host. `reads` only looks. `changes` plans changes. `runs` plans the author's own
 * command, which the task's `undo`, `repeatable`, `changed_when: false` and `check_mode` describe.
 */
export type Effect = "none" | "reads" | "changes" | "runs";

/** What `register` stores. The engine sets `changed` if there were changes, and fills in `failed`. */
export interface Result {
  failed?: boolean;
  changed?: boolean;
  skipped?: boolean;
  msg?: Data;
  [field: string]: Data | undefined;
}

export interface Plan {
  result: Result;
  /** Made in order, up to the first that fails. None means that the host is already right. */
  changes?: Planned[];
  /** What a command gives under `check_mode`, where it is not run. By default it is only skipped. */
  checked?: Result;
  /** The changes are to this machine, not to the host. */
  onController?: boolean;
  /** Shown to the operator, also after each attempt of an `until` loop. */
  display?: Display;
  /** Evidence that the incident is present. */
  finding?: string;
  /** What could not be looked at. The run goes on, but does not end as a success. */
  unchecked?: string;
  /** Variables to set on the host. They are data, and never evaluated. */
  facts?: Dict;
  /** Variables from a file of the author's, which may hold templates. */
  vars?: Dict;
  /** The result holds a secret, and is treated as under `no_log`. */
  secret?: boolean;
  /** Texts in the result that are credentials which nobody asked for. They are kept out of the journal. */
  credentials?: string[];
}

/** When a call's commands began and ended, by this machine's clock. A later process does not know. */
export interface Span {
  began: Date;
  ended: Date;
}

/** A file or folder of the playbook's. On another machine than the run's own, it is not at `path`. */
export interface Source {
  path: string;
  mode?: number;
  /** Its size, if it is at `path`. */
  size?: number;
  /** A task gets a Vault file decrypted, and is then hidden, unless it asks for the ciphertext. */
  read(options?: { decrypt: boolean }): Buffer;
  /** In place of `read`, for a file that is too large for it: notes the version that the task sends. */
  sendsVersion?(sum: string): void;
  /** For a folder: all that is in it, sorted, with a slash after each folder. It refuses more than `most`. */
  contents(most?: number): string[] | undefined;
  /** The links in a folder, with where each points. `contents` follows those that lead somewhere, and not in a loop. */
  links?(): Map<string, string>;
}

/** What a module that hands its task to another program must know of the task. */
export interface TaskTerms {
  /** For its login and time limit. The host is read through the context's `host`. */
  user: HostUser;
  /** The keyword `check_mode`. It is false in `detect`, where even a dry run runs commands. */
  checkMode?: boolean;
  /** The operator will be asked before a change. */
  asks: boolean;
  onlyReads: boolean;
  /** It has a `changed_when`. */
  decidesChanged: boolean;
  /** `ansible_python_interpreter`, of the host that the task runs on. */
  interpreter(): string | undefined;
  /** The error that stops a run which was taken over, for something that this machine lacks. */
  lacking(what: string): Error;
}

/** All that a module may look at. */
export interface Context {
  host: HostReader;
  /** The machine that `runbook` runs on. */
  controller: HostReader;
  /** The task's variables. */
  scope: Scope;
  /** The inventory's name of the host that the task is for. */
  hostName: string;
  dryRun: boolean;
  task: TaskTerms;
  /** What earlier plans of this call have recorded, in this process or another. */
  recorded: { change: Change; isMade: boolean }[];
  /** How many times `-v` was given. */
  verbosity: number;
  /** A file or folder of the playbook's, searched for as Ansible does. Throws `TaskFailure` if there is none. */
  source(name: string, folder: "files" | "templates" | "vars"): Source;
  /** Sleeps, and tells the operator what for. It throws to end the task if the run is stopped. */
  wait(seconds: number, reason: string): Promise<void>;
  /** For a host that may be down. */
  watch: HostWatch;
  /** A line from the operator; undefined if there is no terminal to ask at. */
  ask(prompt: string, echo: boolean): Promise<string | undefined>;
}

export interface Module<F extends Fields = Fields, Facts = unknown> {
  name: string;
  aliases?: string[];
  /** One sentence. */
  summary: string;
  /** More for the reference: what it returns, how it is undone, where it differs from Ansible. */
  notes?: string;
  /** One task, in YAML. */
  example: string;
  fields: F;
  /** The field that takes the bare text of `module: some text`. */
  freeForm?: keyof F & string;
  /** A mapping field that gathers every argument that is not declared. */
  rest?: keyof F & string;
  /** As a function, it is given the arguments as written, before rendering. */
  effect: Effect | ((written: Dict) => Effect);
  /** Its changes cannot be undone. */
  irreversible?: true;
  /** For `runbook test`, which has no plan to look at: whether its undo is to do it again once the files are back. */
  reloads?(args: Dict): boolean;
  /** For `runbook test`, which is given the result: why the module would have failed with it, if it would. */
  failureIn?(args: ArgsOf<F>, result: Dict): string | undefined;
  /** Once its changes are made, it inspects and plans again, until nothing is left. The last plan gives the result. */
  readsBack?: true;
  /** The site's Ansible runs it. Its `rest` holds arguments, and sets no variables. */
  byAnsible?: true;
  /** Its plan is one command, which `poll: 0` may leave running. */
  startsJobs?: true;
  /** Runs on one host and counts for all, as under `run_once`. */
  once?: boolean;
  /** For `lint`: the variables that it sets, given the arguments as written. */
  sets?(written: Dict): string[];
  /** Says what is wrong with a combination of arguments, given the names of those present. */
  check?(given: ReadonlySet<string>): string | undefined;
  /** Only reads. May throw `TaskFailure`. */
  inspect(args: ArgsOf<F>, context: Context): Promise<Facts>;
  /** Pure. May throw `TaskFailure`. */
  plan(args: ArgsOf<F>, facts: Facts): Plan;
  /**
   * Fields to add to the result, from the outputs of the plan's commands and settings, in order.
   * It is not given the facts, since it may run in a later process. By default, a command that
   * exits with other than 0 fails the task with its standard error.
   */
  conclude?(args: ArgsOf<F>, outputs: Output[], span?: Span): Result;
  /** In place of `conclude`, where the output of the plan's one change is the whole result, and is not shown. */
  resultOf?(output: Output): Plan;
  /**
   * Waits until the changes that were made have had their effect, and gives fields to add to the result. It only
   * reads, and may run again in a later process. `began` is when they were recorded, as `watch.now` counts.
   */
  finish?(args: ArgsOf<F>, watch: HostWatch, began: number, result: Dict): Promise<Result>;
}

export const startsNoJob = ({ name }: Module) => `poll: 0 is for command and shell, and not for ${name}`;

/** Infers a module's argument and fact types from its declaration. */
export function defineModule<F extends Fields, Facts>(module: Module<F, Facts>): Module {
  return module as unknown as Module;
}

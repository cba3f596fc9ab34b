import type { Place } from "../base/errors/problem.ts";
import type { Dict, Value } from "../base/values/value.ts";
import type { Effect, Module } from "../modules/module.ts";

/** As the author wrote it: a literal of the right kind, or a template that should give one. */
export type Templated<T> = T | string;

export interface Input {
  type: "int" | "bool" | "string" | "duration" | "list";
  default?: Value;
  min?: number;
  max?: number;
  choices?: Value[];
  pattern?: string;
  secret: boolean;
  help?: string;
}

/** Where a cause must have a finding: on a host that has one of its effect, or anywhere. */
export type CauseScope = "same_host" | "any_host";

export interface Playbook {
  /** The file's name without its ending. */
  name: string;
  file: string;
  title?: string;
  description?: string;
  symptoms: string[];
  alerts: string[];
  /** The playbooks whose incidents can cause this one. */
  causedBy: Map<string, CauseScope>;
  /** Undefined if the playbook declares none. */
  inputs?: Map<string, Input>;
  detect: Play[];
  /** The names by which it may refer to the hosts with a finding. A playbook that uses none gains no group. */
  affectedNames: string[];
  plays: Play[];
}

export type OnFailure = "rollback" | "rollback_all" | "keep";

export const ORDERS = ["inventory", "reverse_inventory", "sorted", "reverse_sorted", "shuffle"] as const;

/** An item of `vars_prompt`. */
export interface Prompt {
  name: string;
  /** The variable that holds the answer for the whole run. The play's own variable reads it. */
  answer: string;
  question: string;
  hasDefault: boolean;
  secret: boolean;
  confirm: boolean;
  /** The length of the random salt that its hash needs. */
  saltSize?: number;
  place: Place;
}

/** The `vars_files` from the first whose name needs a host's variables. */
export interface HostVariableFiles {
  /** For each item, its names, of which the first that is found counts. They may be templates. */
  names: string[][];
  /** The vars of the play's roles, which win over the files. */
  ofRoles: Dict;
}

export interface Play {
  /** `1`, `2`... for plays and `d1`, `d2`... for detect plays. */
  id: string;
  name: string;
  place: Place;
  /** `playbook_dir`: the folder of the file that the play stands in. */
  folder: string;
  /** A pattern, or a template that gives one. */
  hosts: string;
  /** The defaults of its roles. */
  defaults: Dict;
  /** Its `vars`, then its `vars_files`, then the vars of its roles. */
  vars: Dict;
  hostVariableFiles?: HostVariableFiles;
  prompts: Prompt[];
  /** pre_tasks, roles, tasks and post_tasks, with a `flush_handlers` wherever Ansible runs handlers. */
  nodes: Node[];
  handlers: Handler[];
  /** Numbers or percentages; the last one repeats. Empty for all hosts at once. */
  serial: Templated<number>[];
  maxFailPercentage?: Templated<number>;
  anyErrorsFatal: Templated<boolean>;
  onFailure: OnFailure;
  /** A failure ends this play at most, and a host that fails in it takes part in the next. */
  independent: boolean;
  temporary?: { for: Templated<number>; check: Node[] };
  /** False under `gather_facts: false`. Facts are gathered only when an expression reads one. */
  gatherFacts: Templated<boolean>;
  gatherSubset: string[];
  gatherTimeout?: Templated<number>;
  factPath?: string;
  forceHandlers?: Templated<boolean>;
  order?: string;
  /** The names of its roles, and of the roles that those depend on. */
  roleNames: { listed: string[]; dependencies: string[] };
  /** A name in its pattern that the inventory lacks is no empty group: the play is part of a repair's verdict. */
  needsItsGroups: boolean;
  /** The groups and hosts that earlier plays may add. A name that is a template may stand for any. */
  addedBefore: string[];
}

export type Node = Task | Block | Include | Meta;

/** Keywords, with what the play, roles, imports and blocks around a node hand down already merged in. */
export interface Common {
  /** Unique in its playbook, and the same each time that the same files are loaded. */
  id: string;
  /** May be a template. An unnamed task has a name made from its module and arguments. */
  name: string;
  place: Place;
  /** Expressions that must all hold, outermost first. Literal booleans are `true` and `false`. */
  when: string[];
  tags: string[];
  /** The defaults of the role that it stands in. */
  defaults: Dict;
  /** Role, block and task vars: these lose to `set_fact`. */
  vars: Dict;
  /** Role and include parameters: these win over `set_fact`. */
  params: Dict;
  role?: RolePlace;
  /** The roles that include or import its role, innermost first. */
  parentRoles: RolePlace[];
  /** Where its files, templates and lookups are searched for, nearest first. */
  folders: string[];
  runOnce?: Templated<boolean>;
  noLog?: Templated<boolean>;
  /** Where a module with a short name is looked for, if it is not built in. */
  collections?: string[];
}

export interface RolePlace {
  name: string;
  path: string;
  /** Set for a role of a collection. */
  collection?: string;
  /** The next role in is its dependency, and does not count it as a parent. */
  isDependent?: boolean;
}

export interface Loop {
  form: "loop" | `with_${string}`;
  /** Where the task looks for its files, which `with_first_found` does too. */
  folder: string;
  source: Value;
  variable: string;
  indexVariable?: string;
  label?: Value;
  pause?: Templated<number>;
  extended?: Templated<boolean>;
  allItems?: Templated<boolean>;
  /** Expressions that end the loop once they all hold. */
  breakWhen?: string[];
}

export interface Task extends Common {
  kind: "task";
  module: Module;
  /** As written, unrendered, with `args`, `k=v` and the free form merged in. */
  args: Dict;
  /** Templates that each give a mapping of more arguments. Later ones win, and `args` win over all. */
  argumentTemplates?: string[];
  /** The module's effect for these arguments; `runs` under `changed_when: false` stays `runs`. */
  effect: Effect;
  register?: string;
  /** Expressions that must all hold. `changed_when: false` is `["false"]`. */
  changedWhen?: string[];
  failedWhen?: string[];
  /** With no `until` of its own, a task that has `retries` is tried until it does not fail. */
  retry?: {
    until?: string[];
    retries: Templated<number>;
    delay: Templated<number>;
    consecutive: Templated<number>;
  };
  loop?: Loop;
  /** Handler names or topics; may be templates. */
  notify: string[];
  /** A shell line, or `reload`. */
  undo?: string;
  undoIf?: "ran" | "succeeded";
  irreversible: boolean;
  repeatable: boolean;
  /** Mappings, or templates that give one, outermost first. */
  environment: Value[];
  ignoreErrors?: Templated<boolean>;
  ignoreUnreachable?: Templated<boolean>;
  anyErrorsFatal?: Templated<boolean>;
  delegateTo?: string;
  delegateFacts?: Templated<boolean>;
  port?: Templated<number>;
  async?: Templated<number>;
  poll?: Templated<number>;
  connection?: string;
  remoteUser?: string;
  become?: Templated<boolean>;
  becomeUser?: string;
  becomeMethod?: string;
  checkMode?: Templated<boolean>;
  diff?: Templated<boolean>;
  /** A duration. */
  timeout?: Templated<number>;
  throttle?: Templated<number>;
  guard?: boolean;
}

export interface Handler {
  /** Its name and its `listen` topics; may be templates. */
  topics: string[];
  node: Node;
}

/** Also stands for a role or an import, whose keywords its nodes already carry. */
export interface Block {
  kind: "block";
  id: string;
  name?: string;
  block: Node[];
  rescue: Node[];
  always: Node[];
  /** It holds the tasks of a role, which `meta: end_role` leaves. */
  isRole?: boolean;
}

export interface Included {
  nodes: Node[];
  handlers: Handler[];
}

/** `include_tasks` or `include_role`. Its `when` and `tags` are its own, and are not handed down. */
export interface Include extends Common {
  kind: "include";
  /** The file or role; may be a template. */
  target: string;
  loop?: Loop;
  /** What a target that is no template holds; absent also where a file includes itself. */
  known?: Included;
  /** Gives the same nodes for the same target. Throws `Refusal`. */
  load(target: string): Included;
}

export interface Meta extends Common {
  kind: "meta";
  action:
    | "flush_handlers"
    | `end_${"play" | "batch" | "host" | "role"}`
    | `clear_${"facts" | "host_errors"}`
    | "refresh_inventory"
    | "reset_connection"
    | "noop";
  /** Put in by the loader, not written by the author. */
  implicit: boolean;
}

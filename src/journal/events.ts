import type { Display } from "../base/display.ts";
import type { ExitCode } from "../base/errors/problem.ts";
import type { Json } from "../base/values/value.ts";
import type { Change } from "../changes/change.ts";
import type { Expiry } from "./expiry.ts";

/** The version of the journal, and of `--json`. Fields and event types may be added within one. */
export const FORMAT = 1;

/** How a host was reached, so that an undo needs no playbook. Passwords are never part of it. */
export interface Route {
  /** The inventory's name for the host that is touched, which under `delegate_to` is not the task's. */
  name: string;
  address: string;
  local: boolean;
  port?: number;
  user?: string;
  privateKey?: string;
  sshArgs?: string;
  connectSeconds?: number;
  /** The user that sudo switches to. */
  become?: string;
  /** The machine whose way to the host this is, if not that of the run's first command. */
  from?: string;
}

/** scrypt, in base64. */
export interface SecretHash {
  salt: string;
  hash: string;
  /** The input's type, by which a given text is read before it is hashed. */
  type: "int" | "bool" | "string" | "duration" | "list";
}

export interface RunStarted {
  type: "run-started";
  format: number;
  run: string;
  /** The playbook's name. */
  playbook: string;
  file: string;
  title?: string;
  inventory: readonly string[];
  limit?: string;
  /** The `-i` and login flags, quoted. */
  siteFlags?: string;
  /** Inputs and extra variables, but for the secret ones. */
  inputs: Record<string, Json>;
  secrets: string[];
  /** By name, for those that had a value: what tells a wrong secret from the right one. */
  secretHashes?: Record<string, SecretHash>;
  /** The name of the schedule that started it. */
  schedule?: string;
  /** The person: `RUNBOOK_OPERATOR`, or else the user behind sudo, or else the user. */
  operator?: string;
  machine?: string;
  /** `--reason`. */
  reason?: string;
}

/** Who gave a command, where and why. The first release recorded none of it but a command's `machine`. */
export type Origin = Pick<RunStarted, "operator" | "machine" | "reason">;

/** A process starts to drive the run. Its events end with `summary`, unless it is killed. */
export interface CommandStarted {
  type: "command-started";
  command: "apply" | "resume" | "rollback" | "expire";
  /** The account, as in `ann as root`. */
  user: string;
  operator?: string;
  machine: string;
  reason?: string;
  dryRun: boolean;
}

export interface PlayStarted {
  type: "play-started";
  play: string;
  name: string;
  phase: "detect" | "fix";
  hosts: string[];
  /** All that its pattern matched, if that rests on a lookup. */
  matched?: string[];
  /** How many hosts it takes at once, if it has a `serial`. Undo keeps to that. */
  serial?: number;
  /** For how many seconds its changes should stay. */
  temporary?: number;
}

export interface TaskStarted {
  type: "task-started";
  play: string;
  /** Names this task, in this include and this flush of handlers, for the whole run. */
  step: string;
  name: string;
  module: string;
  handler: boolean;
  hosts: string[];
}

/** A task is waiting: between attempts of `until`, in a pause, or for a lost link. */
export interface Waiting {
  type: "waiting";
  step: string;
  host: string;
  reason: string;
  attempt?: number;
  attempts?: number;
  display?: Display;
}

export interface Answered {
  type: "answered";
  question: "confirm" | "failure" | "doubt";
  /** The task or the undo that was asked about. */
  about: string;
  hosts: string[];
  answer: string;
}

/** Synced before the host is touched. */
export interface Intent {
  type: "intent";
  play: string;
  step: string;
  /** Which loop item and attempt of the step this is, as in `0.1`. */
  turn: string;
  task: string;
  host: string;
  route: Route;
  /** Tells whether the host has restarted since. */
  boot: string;
  /** The user who has the backups and receipts, in a run that other machines can take over. */
  uid?: number;
  changes: { id: number; change: Change }[];
  /** The module's result so far, packed; absent if it is secret. */
  result?: Json;
  /** The id of a secret result in `values-stored`. */
  storedAs?: string;
  /** The playbook's files that it sends: the checksum of each one's content, by that of its path. */
  sources?: Record<string, string>;
  /** Made on another host for the whole batch, by `run_once` with `delegate_to`. */
  shared?: boolean;
  /** The task's time limit, if it is longer than the default. Its undo gets as long. */
  seconds?: number;
}

/**
 * `done`: it was made; a command ended with 0. `failed`: it may be made in part.
 * `not-done`: the host is untouched. `in-doubt`: it started, and nobody knows whether it ended.
 */
export type ChangeOutcome = "done" | "failed" | "not-done" | "in-doubt";

export interface Applied {
  type: "applied";
  id: number;
  outcome: ChangeOutcome;
  /** A person settled it, not a receipt. */
  assumed?: boolean;
  /** Takes the place of the intent's, if making it has told more, such as a new object's UID. */
  change?: Change;
}

export type Status =
  | "ok"
  | "changed"
  | "skipped"
  | "failed"
  | "unreachable"
  /** A dry run cannot tell; `message` says "depends on TASK". */
  | "unknown";

export interface TaskFinished {
  type: "task-finished";
  play: string;
  step: string;
  host: string;
  status: Status;
  /** Where it ran, if `delegate_to` sent it, or an item of its loop, to another host. */
  delegates?: string[];
  /** It failed, and `ignore_errors` or `ignore_unreachable` lets the host go on. */
  ignored?: boolean;
  /** It failed for a bug in `runbook`, which nothing ignores or rescues. */
  bug?: boolean;
  /** Why it failed, was skipped or is unknown. */
  message?: string;
  /** What to try. */
  advice?: string;
  /** The ends of a command's output. Views show it for a failure, and under `-v`. */
  output?: { code?: number; stdout?: string; stderr?: string };
  displays?: Display[];
  findings?: string[];
  /** What could not be looked at, although the task did not fail. */
  unchecked?: string[];
  /** What a dry run would change. What a real run changed is in its `intent` events. */
  planned?: Change[];
  notify?: string[];
  /** Packed: registered values and facts, variables that may hold templates, and a failure's result. */
  facts?: Json;
  vars?: Json;
  result?: Json;
  /** Its values are secret, and so are left out. */
  withheld?: boolean;
  /** Their id in `values-stored`. */
  storedAs?: string;
  /** As in an intent, for the files that needed no change. */
  sources?: Record<string, string>;
  /** The loop items that failed, which a retry starts afresh. A task with no loop has item 0. */
  failedItems?: number[];
  /** It may change something, and looked for these hosts or their values after the run had lost them. */
  without?: string[];
}

/** The list of a task's or an include's loop was worked out. A resume goes on with the same one. */
export interface LoopStarted {
  type: "loop-started";
  step: string;
  host: string;
  /** Packed; absent if it is secret. */
  items?: Json;
  /** The id of a secret list in `values-stored`. */
  storedAs?: string;
}

/** How an include or a `meta` came out, where that rests on something that may read otherwise next time. */
export interface Decided {
  type: "decided";
  play: string;
  step: string;
  host: string;
  /** The rounds of its loop in which its `when` held, or `[0]` without a loop. A secret `target` is left out. */
  rounds: { round: number; target?: string }[];
}

/** An `env` lookup read this variable. */
export interface EnvironmentRead {
  type: "environment-read";
  name: string;
  /** Absent if it was not set. */
  secretHash?: Omit<SecretHash, "type">;
}

/** A task that may change something read the time, or drew a seed for random values. */
export interface Drawn {
  type: "drawn";
  step: string;
  host: string;
  /** Names the template and the loop's round. */
  draw: string;
  value?: string;
  /** In place of a value that is secret. */
  storedAs?: string;
}

/** Values that the journal must not hold were written to a file beside a host's receipts. */
export interface ValuesStored {
  type: "values-stored";
  route: Route;
  file: string;
  /** Decrypts the file. Neither is of any use without the other. */
  key: string;
  ids: string[];
}

/** A host's facts were read, and stay the same for the rest of the run. */
export interface Gathered {
  type: "gathered";
  host: string;
  /** Without one, they are the common facts. */
  group?: string;
  facts: Json;
}

/** A host leaves the run, until a resume. */
export interface HostLeft {
  type: "host-left";
  play: string;
  host: string;
  reason: "failed" | "unreachable" | "in-doubt";
  /** The task that it failed at. */
  task: string;
  /** It leaves only this play, which is `independent`. */
  stays?: boolean;
}

/** Steps are to run again: at once if the operator said so, or else when the run is resumed. */
export interface Retried {
  type: "retried";
  host: string;
  /** Steps that failed. What they had changed before that is not repeated. */
  steps: string[];
  /** The steps that followed the failure, as in a `rescue` or `always`, and must follow the new try too. */
  cleanUp: string[];
}

/** The end of a play, and so a checkpoint. */
export interface PlayFinished {
  type: "play-finished";
  play: string;
}

/** Changes are about to be undone. The steps of `plays` start over on `hosts` if the run is resumed. */
export interface RollbackStarted {
  type: "rollback-started";
  cause: "failure" | "request" | "expiry";
  plays: string[];
  hosts: string[];
  /** A reload that was undone before may be among them, to run once more. */
  changes: number[];
  /** By host: the steps that stand, and do not start over. */
  kept?: Record<string, string[]>;
}

/** Synced before the host is touched. */
export interface UndoIntent {
  type: "undo-intent";
  id: number;
  attempt: number;
  boot: string;
  /** Milliseconds since the host booted, which no setting of a clock changes. */
  uptime?: number;
}

/** The undo of a setting has done all but its reload, which waits until the rest is back. */
export interface ReloadDue {
  type: "reload-due";
  id: number;
}

/** The first three settle a change; after the others it is still in force, and can be tried again. */
export type UndoOutcome =
  | "restored"
  | "unchanged"
  | "irreversible"
  | "conflict"
  | "failed"
  | "in-doubt"
  | "unreachable"
  /** It waits for another undo, which did not work. */
  | "postponed";

/** In a dry run, what would happen. */
export interface Undone {
  type: "undone";
  id: number;
  outcome: UndoOutcome;
  message?: string;
  /** For a conflict: from what the run left to what is there now. */
  diff?: string;
  /** Where `--force` put the version that it replaced. */
  saved?: string;
  /** For `failed`: all is back but what the change was marked as losing. */
  onlyLosses?: boolean;
  /** For `unchanged`: the other run that has taken the change back, so that it needs no reload. */
  settledBy?: string;
  /** For `unchanged`: it and another change of the run cancel out, so there is nothing to undo. */
  reversed?: boolean;
}

export type UndoResult = Omit<Undone, "type" | "id">;

/** A temporary fix was made permanent. */
export interface Kept {
  type: "kept";
  user: string;
  operator?: string;
  machine?: string;
  reason?: string;
}

export interface Notice {
  type: "notice";
  text: string;
  hosts?: string[];
}

export type Ending =
  "done" | "nothing-to-fix" | "failed" | "needs-person" | "held" | "interrupted" | "rolled-back";

export interface Summary {
  type: "summary";
  run: string;
  ending: Ending;
  exitCode: ExitCode;
  /** Why it ended as it did, if the events do not say. */
  reason?: string;
  /** Its tasks are all done, and it failed only for what `not_checked` tasks said. */
  onlyUnchecked?: true;
  hosts: Record<"ok" | "changed" | "failed" | "unreachable", string[]>;
  findings: number;
  /** The tasks that the operator skipped at a prompt. */
  skipped?: { task: string; hosts: string[] }[];
  /** In a dry run: the tasks whose commands really ran, for their `check_mode: false`. */
  reallyRan?: string[];
  /** What will end its temporary fixes. It is shown and not stored, since schedules come and go. */
  expiry?: Expiry;
  /** What to run next, the likeliest first. */
  next: { command: string; purpose: string }[];
}

export type NewEvent =
  | RunStarted
  | CommandStarted
  | PlayStarted
  | TaskStarted
  | Waiting
  | Answered
  | Intent
  | Applied
  | TaskFinished
  | LoopStarted
  | Decided
  | EnvironmentRead
  | Drawn
  | ValuesStored
  | Gathered
  | HostLeft
  | Retried
  | PlayFinished
  | RollbackStarted
  | UndoIntent
  | ReloadDue
  | Undone
  | Kept
  | Notice
  | Summary;

/** In ISO 8601. */
export interface Times {
  /** By the run's `LogicalClock`, if that was ahead of the wall clock. Compare events by `logicalTime`. */
  logicalAt?: string;
  at: string;
}

/** Secrets are already masked in every event. */
export type RunEvent = NewEvent & Times;

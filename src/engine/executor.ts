import type { Dict } from "../base/values/value.ts";
import type { HostUser } from "../host/user.ts";
import type { UndoResult } from "../journal/events.ts";
import type { ChangeRecord } from "../journal/state.ts";
import type { Include, Included, Meta, Play } from "../playbook/model.ts";
import type { Sources } from "../playbook/sources.ts";
import type { Run } from "./run.ts";
import type { CallResult, ModuleCall } from "./task/module-call.ts";
import type { TaskOutcome } from "./task/outcome.ts";
import type { Progress, TaskOnHost } from "./task/task-on-host.ts";

/**
 * All that differs between a real run (`apply/executor.ts`), a dry run (`dry-run/executor.ts`), the
 * replay of a step on a resume (`apply/replay.ts`) and a scenario (`scenario/executor.ts`). The rest of the engine does not ask which it is in.
 */
export interface Executor {
  /** Locks the hosts before any is changed, and stops the run if another run holds one. */
  lock(users: () => HostUser[]): Promise<void>;
  /** Takes one call of a module from its first look at the host to its result. */
  call(call: ModuleCall): Promise<CallResult>;
  /** Waits between the items of a loop. */
  pause(seconds: number): Promise<void>;
  /** Told before a task's first attempt, if it has `retries` or `until`. May throw `Unread`. */
  beginRetries?(on: TaskOnHost): void;
  /** Waits for something to change on the host, and says what for. May throw `Unread`. */
  wait(on: TaskOnHost, seconds: number, progress: Progress): Promise<void>;
  /** Has the last word on how a task ended. */
  conclude?(on: TaskOnHost, outcome: TaskOutcome): Promise<TaskOutcome>;
  /** Told of a step whose effect on a host cannot be known. */
  noteUnknown?(host: string, cause: { task: string; step: string }): void;
  /** Told of a `meta` or an include that takes effect, with what the include has loaded. */
  noteReached?(node: Meta | Include, included?: Included): void;
  undo(record: ChangeRecord, force: boolean): Promise<UndoResult>;
}

/** What an include has just loaded, and the variables that it gives each host. */
export interface Ahead {
  play: Play;
  included: Included;
  locals: Map<string, Dict>;
}

/** What all the plays of one command share. */
export interface RunContext {
  run: Run;
  executor: Executor;
  sources: Sources;
  /** Stores the playbook's files again, once more have been read. It first looks for those that `ahead` names. */
  saveSources?(ahead?: Ahead | "all"): void;
}

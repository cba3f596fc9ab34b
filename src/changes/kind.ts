import type { Display } from "../base/display.ts";
import type { Command } from "../base/shell.ts";
import type { Invocation, PathInfo } from "../host/reader.ts";
import type { Outcome, ReceiptId } from "../host/receipt.ts";
import type { Script } from "../host/script.ts";
import type { HostUser } from "../host/user.ts";
import type { HostWatch } from "../host/visit.ts";
import type { Job, JobOptions } from "./command/change.ts";
import type { OverlaidHost, Overlay } from "./overlay.ts";

/** What the engine must know of a change to order, repeat and undo it, whatever its kind. */
export interface Traits {
  /** Names it for people: a path, a setting or a command line. */
  subject: string;
  /** Tells it from the other changes of one plan. */
  key: string;
  reversible: boolean;
  /** Its undo cannot bring all of it back. Its description says what. */
  lossy?: boolean;
  /** It is safe to make again when nobody knows whether it was made. */
  repeatable: boolean;
  /** The host can be read to see whether it was made, so it is never in doubt. */
  readable: boolean;
  /** What it does beyond what can be read. If it has failed, it may read as made and lack this. */
  unread?: string;
  /** Making it runs a command, whose output is part of the task's result. */
  hasOutput: boolean;
  /** The path that it changes, and whether it creates or removes that path. */
  path?: string;
  creates?: boolean;
  removes?: boolean;
  /** For a change to many paths: all of them. `path` is then the folder that holds them. */
  paths?(): string[];
  /** It changes only a mode or owner, so to compare it says nothing of the content. */
  attributesOnly?: boolean;
  /** Names its subject on every host that can reach it, as a UID does. */
  identity?: string;
  /** The parts of its subject that it changes, if not all. */
  fields?: string[];
  /** Programs read it when they start, as they do a file. */
  configures?: boolean;
  /** No program takes anything from it as it starts, so its undo is no reason to restart one. */
  inert?: boolean;
  /** Once it is made, a retry of its task does not plan it anew. */
  neverAgain?: boolean;
  /** Its undo is done only once `verify` has seen the effect, which takes time. */
  awaitsEffect?: boolean;
  /** The value that its undo sets. */
  valueBefore?: string;
  /** The shell code of an undo that the author wrote. */
  undoLine?: string;
  /** It only started this job, which may still run or fail. */
  job?: Job;
  /** Its undo is an author's line, so only the exit code says whether that worked. */
  unverified?: boolean;
  /** If it failed, it is not undone. */
  undoIfSucceeded?: boolean;
  /** What runs once the rest is back, unless the rollback gives the setting in `needs` another value. Those with one `key` run once. */
  reload?: { script?: Script; key?: string; needs?: { subject: string; value: string } };
  /** The reload is all of its undo. */
  onlyReloads?: boolean;
  /** Its undo starts a program, which should read the restored files. */
  starts?: boolean;
  /**
   * It has a program read its files, as it is made or as it is undone. `age` prints how many milliseconds
   * ago the program last did so, or `stopped`.
   */
  loads?: { program: string; onApply: boolean; onUndo: boolean; age?: Script };
  /** For a change that a later one of its plan brings about: succeeds if that has left it as it was. */
  untouched?: Script;
  /** Prints the units that may have stopped with it, are not on record, and do not run. */
  stoppedDependents?: Script;
  /** It ends the host's boot, and the lock with it. It is settled while the host may be down. */
  restartsHost?: boolean;
  /** It has run and changed nothing, so it is not in force. It does not run again. */
  unchanged?: boolean;
  /** It ends the process that makes it. */
  endsRunner?: boolean;
}

/** What a task has to say about the changes that its module plans. */
export interface TaskOptions {
  user: HostUser;
  /** The machine that `runbook` runs on. */
  controller: HostUser;
  /** The same user without the secrets of the task's environment, for scripts that enter the journal. */
  userWithoutSecrets(): HostUser;
  /** Under `no_log`: the text that stands for this change. */
  hiddenAs?: string;
  showsDiff: boolean;
  holdsSecret(text: string): boolean;
  mask(text: string): string;
  /** The task's keywords of these names. */
  undo(): Command | "reload" | undefined;
  undoIfSucceeded: boolean;
  irreversible: boolean;
  repeatable: boolean;
}

/** A change with all that it takes to make it, and the part of that which is shown and recorded. */
export interface Proposal<Planned, Change> {
  planned: Planned;
  change: Change;
}

/** A change against its host now: as the run left it, as the run found it, or neither. */
export interface Drift {
  as: "left" | "found" | "conflict";
  /** For a conflict: what is there. Otherwise, what has changed since an earlier undo put it back. */
  differs?: string;
  /** The conflict is the run's own doing, so the undo goes ahead. */
  ours?: boolean;
  /** An earlier undo has put back all that it could. */
  returned?: boolean;
  now?: PathInfo;
  /** For `predictUndo`: how the undo would leave it. */
  undone?: string;
  /** For a file that others have written in too: its content without the change, and with theirs. */
  merged?: Buffer;
}

/** What became of an undo that was begun and has no recorded end. `partial` may have left anything. */
export type EarlierUndo = "done" | "partial" | "in-doubt" | "unknown";

/** One change in words. */
export interface Description {
  subject: string;
  /** Such as `+2 -1` or `stopped → started`. */
  effects: string[];
  diff?: string;
  evidence?: Display;
  /** How it would be undone, where that is not plain. */
  undo?: string;
}

export interface Masks {
  /** For text that is only shown. */
  shown(text: string): string;
  /** For text that an undo needs, and so must get back. */
  needed(text: string): string;
}

/** For a change that has to wait for its host. */
export interface ChangeWatch extends HostWatch {
  /** When its intent was recorded, as `now` counts. */
  recordedAt: number;
  lock(): Promise<void>;
  isStopped(): boolean;
}

/** How a change ended. */
export type Applied<Change> = Outcome & {
  /** Takes the recorded one's place, if making it has told more, such as a new UID. */
  change?: Change;
  /** For one that an earlier process made: what of it is not on the host. Its task then fails. */
  missing?: string;
};

export interface SharedLock {
  release(): Promise<void>;
}

/** For locking what several hosts can change. */
export interface SharedLocks {
  run: string;
  /** What another run is told. */
  holder: string;
  /** In seconds. */
  now(): number;
  warn(text: string): void;
  /** The command's one lock of this key, which is released when it ends. */
  keep<Lock extends SharedLock>(key: string, make: () => Lock): Lock;
}

/** All that is particular to one kind of change. Nothing else asks which kind it holds. */
export interface ChangeKind<Planned, Change> {
  traits(change: Change): Traits;
  describe(planned: Planned, task: TaskOptions): Promise<Proposal<Planned, Change>>;
  show(change: Change): Description;
  showUndo(change: Change): Description;
  mask(change: Change, masks: Masks): Change;

  /** For a task that declares its command read-only: the command, to run with no receipt. */
  asRead?(planned: Planned): Invocation;
  /** For `poll: 0`: the change that only starts this one. */
  asJob?(planned: Planned, options: JobOptions): Planned;
  /** Has later reads of a dry run see the change, as far as they can. */
  predict?(overlay: Overlay, proposal: Proposal<Planned, Change>): void;
  predictUndo?(overlay: Overlay, change: Change, drift: Drift): void;

  /** Whether the host is still as planned after a prompt. A kind that checks as it applies needs none. */
  isCurrent?(user: HostUser, change: Change): Promise<boolean>;
  /** The file as the change leaves it, if all of that is known. */
  fileAfter?(proposal: Proposal<Planned, Change>): PathInfo | undefined;
  /** Whether the host does nothing at all for the change unless the file is still exactly so. */
  checksFirst?(planned: Planned, file: PathInfo): boolean;
  /** Keeps out runs that reach the same things through other hosts. Throws `Held`. */
  lock?(user: HostUser, changes: Change[], locks: SharedLocks): Promise<void>;
  /** Makes the change at most once under its receipt. */
  apply(
    user: HostUser,
    receipt: ReceiptId,
    proposal: Proposal<Planned, Change>,
    watch: ChangeWatch,
  ): Promise<Applied<Change>>;
  /** Finds out what became of a change that an earlier process recorded. */
  settle(user: HostUser, receipt: ReceiptId, change: Change, watch: ChangeWatch): Promise<Applied<Change>>;

  settleUndo(user: HostUser, receipt: ReceiptId, change: Change): Promise<EarlierUndo>;
  /** `partial` says which of the change and its undo was made in part. `receipt` leads to what the host recorded. */
  compare(
    host: OverlaidHost,
    change: Change,
    partial: { change: boolean; undo: boolean },
    receipt?: ReceiptId,
  ): Promise<Drift>;
  /** From what the run left to what is there now. */
  conflictDiff?(
    user: HostUser,
    receipt: ReceiptId,
    change: Change,
    drift: Drift,
  ): Promise<string | undefined>;
  /** `saved` is where it put a conflicting version. */
  undo(
    user: HostUser,
    receipt: ReceiptId,
    change: Change,
    drift: Drift,
    watch: ChangeWatch,
  ): Promise<Outcome & { saved?: string }>;
  /** Runs a reload that has no script. It is safe to repeat. */
  reload?(user: HostUser, receipt: ReceiptId, change: Change, watch: ChangeWatch): Promise<Outcome>;
  /** Reads it back after an undo, and says how it differs from what the run found. Undefined if it does not. */
  verify?(
    user: HostUser,
    receipt: ReceiptId,
    change: Change,
    watch: ChangeWatch,
  ): Promise<string | undefined>;
  /** After its undo: names what started while it was in place, may have read it, and still runs. */
  staleReaders?(user: HostUser, receipt: ReceiptId, change: Change): Promise<string[]>;
  /** Whether the later change to the same thing does nothing but take the earlier one back. `inOneRun`: one run made both. */
  reverses?(later: Change, earlier: Change, inOneRun?: boolean): boolean;
}

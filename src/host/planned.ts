import type { Display } from "../base/change.ts";
import type { Command } from "../base/shell.ts";
import type { Invocation, PathInfo } from "./reader.ts";

/** What is left out is kept, or for a new path is the host's default. */
export interface Attributes {
  mode?: number;
  uid?: number;
  gid?: number;
}

/**
 * A path keeps its type, appears or goes; to change its type, plan a removal and then a creation.
 * The folder above a new path must exist by then.
 */
export interface PlannedPath {
  kind: "path";
  /** As inspected. To write a file that exists, it must have been read with its content. */
  before: PathInfo;
  after:
    | { type: "absent" }
    | ({ type: "file"; content?: Buffer } & Attributes)
    | ({ type: "directory" | "other" } & Attributes)
    | ({ type: "link"; target: string } & Omit<Attributes, "mode">);
  /** Checks the new content, whose temporary path is in `"$1"`, before it takes the file's place. */
  validate?: Command;
  /** Keeps the content out of diffs. */
  secret?: boolean;
}

export interface PlannedSetting {
  kind: "setting";
  /** Names the setting on its host, as in `service haproxy`. */
  subject: string;
  from: string;
  to: string;
  /** Prints the current value, so that undo can tell `from`, `to` and a conflict apart. */
  read: Command;
  apply: Command;
  restore: Command;
}

export interface PlannedCommand extends Invocation {
  kind: "command";
  /** The command line, or what it does in words. Unique within a plan. */
  subject: string;
  /** Shown at the prompt and kept in the journal, such as the processes to be killed. */
  evidence?: Display;
  /** `reload` runs it again once the files are back. A task's own `undo` wins. */
  undo?: Command | "reload";
  repeatable?: boolean;
  /** A reload is left out of a rollback that puts this setting back to another value. */
  needs?: { subject: string; value: string };
}

/** A change with all that it takes to make it. The journal keeps less: see `Change`. */
export type Planned = PlannedPath | PlannedSetting | PlannedCommand;

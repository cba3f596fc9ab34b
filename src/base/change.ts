/** What stands at a path. A field that is left out is not compared. */
export interface PathState {
  type: "absent" | "file" | "directory" | "link" | "other";
  /** A file's SHA-256. */
  sum?: string;
  /** Where a link points. */
  target?: string;
  mode?: number;
  uid?: number;
  gid?: number;
}

export interface Table {
  columns: string[];
  rows: (string | number)[][];
}

/** What a task shows the operator. */
export interface Display {
  text?: string;
  table?: Table;
  /** Numbers to chart over the attempts of an `until` loop, by series name. */
  measures?: Record<string, number>;
}

/** Shell code as the journal keeps it. */
export interface Script {
  text: string;
  shell?: string;
}

export interface PathChange {
  kind: "path";
  path: string;
  before: PathState;
  after: PathState;
  /** Whether the content is written, and not only the mode or owner. */
  written: boolean;
  /** Unified hunks, without file headers. Absent for secret or binary content. */
  diff?: string;
}

/** A value that can be read and set, such as a unit's state. */
export interface SettingChange {
  kind: "setting";
  subject: string;
  from: string;
  to: string;
  /** Prints the current value. */
  read: Script;
  /** Sets it back to `from`. */
  restore: Script;
}

export interface CommandChange {
  kind: "command";
  /** The command line, or what it does in words. */
  subject: string;
  evidence?: Display;
  repeatable: boolean;
  /** Absent if it cannot be undone. */
  undo?: {
    /** Runs after the files are back, and not in reverse order. */
    reload: boolean;
    /** The line, for people. */
    shown: string;
    /** `on-host` when it holds a secret that could not be asked for again. */
    script: Script | "on-host";
    /** A reload is left out of a rollback that puts this setting back to another value. */
    needs?: { subject: string; value: string };
  };
}

/** Plain data, so that the journal alone can show and undo it. */
export type Change = PathChange | SettingChange | CommandChange;

export function octal(mode: number): string {
  return mode.toString(8).padStart(4, "0");
}

export function subjectOf(change: Change): string {
  return change.kind === "path" ? change.path : change.subject;
}

export function isReversible(change: Change): boolean {
  return change.kind !== "command" || change.undo !== undefined;
}

export function isReload(change: Change): boolean {
  return change.kind === "command" && change.undo?.reload === true;
}

/** Whether `actual` is what `expected` describes. */
export function fits(actual: PathState, expected: PathState): boolean {
  const fields = ["type", "sum", "target", "mode", "uid", "gid"] as const;
  return fields.every((field) => expected[field] === undefined || expected[field] === actual[field]);
}

import { TaskFailure } from "../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import type { Command } from "../base/shell.ts";
import type { PathState } from "./path-state.ts";

/** A command for a host. Its standard input is empty; pipe into it with `printBytes`. */
export interface Invocation {
  script: Command;
  /** A POSIX-like shell to read the script, in place of `/bin/sh`. */
  shell?: string;
  cwd?: string;
  /** The program and its arguments, if the script only executes them. A read then needs no shell. */
  words?: (Command | string)[];
  /**
   * It runs even if the host has room for only one process. A read must have `words`, of a program that
   * starts no other. A change must use nothing but the shell's builtins and `sleep 0.1`.
   */
  frugal?: boolean;
  /** For a read: a time limit that is shorter than the task's. Past it, `TimedOut` has the output so far. */
  seconds?: number;
  /** For a read that lists much: how much of its standard output is kept, in place of the usual limit. */
  bytes?: number;
}

export interface Output {
  code: number;
  stdout: Buffer;
  stderr: Buffer;
  /** Streams that passed the output limit, or were lost. */
  cut: ("stdout" | "stderr")[];
}

/** What stands at a path. An absent one has only `path` and `type`. */
export interface PathInfo extends PathState {
  /** The path that was looked at: with `~` expanded and, under `follow`, the link resolved. */
  path: string;
  /** Where it really is, if a link is among its folders. */
  realPath?: string;
  size?: number;
  owner?: string;
  group?: string;
  /** Seconds since the epoch. */
  mtime?: number;
  /** A file's bytes, if they were asked for; `sum` is then set too. */
  content?: Buffer;
  /** For an absent path: whether the folder above it is there. */
  parentExists?: boolean;
}

export interface LookOptions {
  content?: boolean;
  /** Has the host work out a file's `sum`, which it can for any size. */
  sum?: boolean;
  follow?: boolean;
}

/** A file's content was asked for, and is past the limit. */
export class FileTooLarge extends TaskFailure {
  constructor(readonly path: string) {
    const limit = formatBytes(LIMITS.editedFileBytes);
    super(`${path} is larger than ${limit}, the limit for a file that is read or edited`);
  }
}

export interface Identity {
  uid: number;
  gid: number;
  umask: number;
  home: string;
}

/**
 * A module's read-only view of a host. Calls that are made together share one round trip.
 * In a dry run, `path` sees the changes planned so far, and `run` does not.
 */
export interface HostReader {
  /** Who the task runs as. Costs no round trip. */
  identity(): Promise<Identity>;
  /** The folder that holds this user's backups. Costs no round trip. */
  store(): Promise<string>;
  /** Runs a command that changes nothing, with the task's environment and time limit. */
  run(invocation: Invocation | Command): Promise<Output>;
  /** Throws `TaskFailure` if the content is unreadable, and `FileTooLarge` if it is past the size limit. */
  path(path: string, options?: LookOptions): Promise<PathInfo>;
  /**
   * Runs our own code that reads a path, or a tree, as it really is, and perhaps the state folder `store`.
   * Throws `Hung` if either does not answer.
   */
  lookInto(path: string, code: Command, store?: string): Promise<Output>;
  /** The last value that this dry run planned for a setting; always undefined in a real run. */
  planned(subject: string): string | undefined;
  /** Whether this dry run has planned a change to the path, which only `path` sees. */
  isPlanned?(path: string): boolean;
  /** Set in a diagnosis: see `sharing`. */
  shared?: HostReader;
}

/**
 * The same host, for reads of its present state. In a diagnosis, another check's answer to the same request may
 * serve, and be some seconds old. So this is not for a read that is timed, or is one of a series of samples.
 */
export const sharing = (host: HostReader): HostReader => host.shared ?? host;

/** Somewhere that runs scripts which change nothing: a host, or a container that is reached through one. */
export interface Shell {
  identity(): Promise<Identity>;
  run(script: Command): Promise<Output>;
}

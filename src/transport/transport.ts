import type { Readable, Writable } from "node:stream";

/** How to reach one host. What is left out comes from the user's SSH configuration. */
export interface Target {
  /** The inventory's name for it. */
  name: string;
  address: string;
  /** Run on this machine, without SSH. */
  local: boolean;
  port?: number;
  user?: string;
  privateKey?: string;
  password?: string;
  /** More arguments for `ssh`, as one shell-quoted line. */
  sshArgs?: string;
  /** In place of the transport's own limit. */
  connectSeconds?: number;
}

export interface Become {
  user: string;
  password?: string;
}

/**
 * A POSIX `sh` that reads its script from `stdin`, with no terminal. A login script's greeting may
 * come before its output. The streams never emit `error`, and a write after the end is dropped.
 */
export interface ShellStream {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles, and never rejects, once the shell or the link is gone. */
  closed: Promise<void>;
  /** Ends the input and lets go at once, even if a background process still holds the output. */
  close(): void;
}

export interface Connection {
  /** Throws `Unreachable` if the link is gone, or `BecomeRefused`. */
  shell(become?: Become): Promise<ShellStream>;
  close(): void;
}

export interface Transport {
  /** Throws `Unreachable`. */
  connect(target: Target): Promise<Connection>;
}

/** How a transport asks the person at the terminal. */
export interface Credentials {
  /** A password or passphrase, not echoed. */
  secret(question: string): Promise<string>;
  /** Whether to trust unknown host keys, shown as `lines`. */
  trust(lines: string[]): Promise<boolean>;
}

export interface TransportOptions {
  kind: "auto" | "ssh2" | "ssh";
  connectSeconds: number;
  /** Absent when there is no terminal. */
  credentials?: Credentials;
}

/** `message` and `hint` name the host only where they must, so that equal causes fold. */
export class Unreachable extends Error {
  constructor(
    message: string,
    readonly hint?: string,
    /** Whether trying again could help: true for a lost link, false for a refused key. */
    readonly transient = false,
  ) {
    super(message);
  }
}

export class BecomeRefused extends Error {}

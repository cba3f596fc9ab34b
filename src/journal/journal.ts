import { closeSync, fdatasync, fstatSync, fsyncSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../base/errors/problem.ts";
import type { RunEvent } from "./events.ts";
import { encodeLine, faultOf } from "./lines.ts";
import { leadsTo, rescueJournal } from "./rescue.ts";

/** Where a run's events are kept. Once a write has failed, every later one fails too. */
export interface Journal {
  append(event: RunEvent): void;
  /** Resolves once all that was appended is on the disk. */
  sync(): Promise<void>;
  close(): void;
}

/** A dry run writes nothing, since this machine may be one of its hosts. */
export const noJournal: Journal = { append() {}, async sync() {}, close() {} };

/** The journal cannot go on, and it is not for want of room. */
export class JournalFault extends Error {}

/** The journal's path no longer leads to it. Events are still appended, in `stateFolder` if there is one. */
export class JournalMoved extends JournalFault {
  constructor(readonly stateFolder?: string) {
    super("the run's folder was removed or replaced");
  }
}

/** The run goes on in another copy of the journal. If the two `disagree`, neither can. */
export class Superseded extends JournalFault {
  constructor(
    message: string,
    readonly disagree = false,
  ) {
    super(message);
  }
}

/** Past this, waiting lines are written at once, so that many hosts' results are never one string. */
const MOST_UNWRITTEN = 1024 * 1024;

function lineOf(event: RunEvent, number: number): string {
  try {
    const fault = faultOf(event);
    if (fault) throw new Error(fault);
    return encodeLine(event, number);
  } catch (error) {
    throw new JournalFault(
      `a fault in runbook made an event (${event.type}) that the journal cannot hold: ${messageOf(error)}`,
    );
  }
}

export class JournalFile implements Journal {
  private file: number;
  private unwritten = "";
  private failure?: unknown;
  private moved?: JournalMoved;
  private syncing: Promise<void> = Promise.resolve();
  private nextSync?: Promise<void>;

  /** `length` is where the last whole line ends. */
  constructor(
    private readonly path: string,
    private lines = 0,
    public length = 0,
  ) {
    this.file = openSync(path, "a+", 0o600);
    ftruncateSync(this.file, length);
  }

  append(event: RunEvent): void {
    if (this.failure) throw this.failure;
    // The events of one turn of the event loop share one write.
    if (this.unwritten === "") setImmediate(() => this.write());
    try {
      this.unwritten += lineOf(event, this.lines + 1);
    } catch (error) {
      this.write();
      this.failure ??= error;
      throw error;
    }
    this.lines++;
    if (this.unwritten.length > MOST_UNWRITTEN) this.write();
  }

  /** Calls made while one sync runs share the next sync. */
  sync(): Promise<void> {
    this.nextSync ??= this.syncing.then(() => {
      this.nextSync = undefined;
      this.write();
      this.checkPlace();
      this.syncing = promisify(fdatasync)(this.file).catch((error: unknown) => {
        this.failure ??= error;
      });
      return this.syncing.then(() => {
        if (this.moved ?? this.failure) throw this.moved ?? this.failure;
      });
    });
    return this.nextSync;
  }

  close(): void {
    this.write();
    closeSync(this.file);
  }

  /** Writes to an open file succeed whatever has become of its name, and no later command would find them. */
  private checkPlace(): void {
    if (this.moved) return;
    if (leadsTo(this.path, this.file)) {
      if (fstatSync(this.file).size !== this.length)
        this.failure ??= new JournalFault(`another program has cut or added to ${this.path}`);
      return;
    }
    const rescued = rescueJournal(this.path, this.file);
    this.moved = new JournalMoved(rescued && dirname(dirname(rescued.path)));
    if (rescued && rescued.file !== this.file) closeSync(this.file);
    this.file = rescued?.file ?? this.file;
  }

  private write(): void {
    const text = this.unwritten;
    this.unwritten = "";
    if (text === "" || this.failure) return;
    try {
      const bytes = Buffer.from(text);
      writeFileSync(this.file, bytes);
      this.length += bytes.length;
    } catch (error) {
      this.failure = error;
    }
  }
}

export function syncPath(path: string): void {
  const file = openSync(path, "r");
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

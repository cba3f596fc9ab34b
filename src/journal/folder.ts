import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Exit, messageOf, Refusal } from "../base/problem.ts";
import type { Json } from "../base/value.ts";
import type { RunEvent } from "./events.ts";
import { type Journal, JournalFile, syncPath } from "./journal.ts";
import { encodeLine } from "./lines.ts";
import type { RunState } from "./state.ts";
import { JOURNAL, readRun, runFolder, saveOverview, stateFolder } from "./store.ts";

/** What a run keeps beside its journal, each as `NAME.json`. */
export type Copy = "playbook" | "inventory" | "options";

export function unwritable(error: unknown, folder = stateFolder()): Refusal {
  const message = `cannot write the journal on the disk that holds ${folder}: ${messageOf(error)}`;
  const hint = "make room there, or keep runs elsewhere, as with RUNBOOK_STATE_DIR=/dev/shm/runbook";
  return new Refusal({ message, hint }, Exit.failed);
}

/** A run's folder, in the hands of this process alone. */
export class RunFolder {
  readonly journal: Journal;
  readonly state: RunState;
  private readonly lock: number;

  /** Throws a `Refusal` with exit code 4 if another process is driving the run. */
  constructor(readonly run: string) {
    const folder = runFolder(run);
    this.lock = openSync(folder, "r");
    try {
      // The lock belongs to the open folder, so it outlives `flock` and ends with us.
      const { status } = spawnSync("flock", ["-n", "3"], {
        stdio: ["ignore", "ignore", "ignore", this.lock],
      });
      if (status === 1) {
        const message = `run ${run} is being driven by another runbook process`;
        throw new Refusal({ message, hint: "wait for that one to end, or stop it" }, Exit.held);
      }
      const { events, state, length } = readRun(run);
      this.state = state;
      this.journal = new JournalFile(join(folder, JOURNAL), events.length, length);
    } catch (error) {
      closeSync(this.lock);
      throw error instanceof Refusal ? error : unwritable(error);
    }
  }

  /** The folder appears whole or not at all, so every run in the history can be resumed. */
  static create(run: string, started: RunEvent, copies: Record<Copy, Json>): RunFolder {
    const draft = join(stateFolder(), `.${run}`);
    try {
      mkdirSync(draft, { recursive: true, mode: 0o700 });
      const files = Object.entries(copies).map(
        ([name, json]) => [`${name}.json`, JSON.stringify(json)] as const,
      );
      for (const [name, text] of [...files, [JOURNAL, encodeLine(started, 1)] as const]) {
        writeFileSync(join(draft, name), text, { mode: 0o600, flush: true });
      }
      syncPath(draft);
      renameSync(draft, runFolder(run));
      syncPath(stateFolder());
    } catch (error) {
      try {
        rmSync(draft, { recursive: true, force: true });
      } catch {}
      throw unwritable(error);
    }
    return new RunFolder(run);
  }

  /** Replaces a copy, as when a playbook includes a file that was not known at the start. */
  save(name: Copy, json: Json): void {
    const path = join(runFolder(this.run), `${name}.json`);
    writeFileSync(`${path}.new`, JSON.stringify(json), { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  }

  close(): void {
    this.journal.close();
    saveOverview(this.run, this.state);
    closeSync(this.lock);
  }
}

export function readCopy(run: string, name: Copy): Json {
  const file = join(runFolder(run), `${name}.json`);
  try {
    return JSON.parse(readFileSync(file, "utf8")) as Json;
  } catch (error) {
    const message = `cannot read the run's copy of its ${name}: ${messageOf(error)}`;
    throw new Refusal({ message, place: { file }, hint: "`runbook rollback` works without it" });
  }
}

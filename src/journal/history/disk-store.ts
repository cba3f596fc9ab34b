import { existsSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { localShortage } from "../../base/errors/local-shortage.ts";
import { codeOf, Exit, messageOf, Refusal } from "../../base/errors/problem.ts";
import type { Json } from "../../base/values/value.ts";
import type { RunEvent } from "../events.ts";
import { encodeLine } from "../lines.ts";
import { emptyState } from "../state.ts";
import type { Footprint } from "./footprint.ts";
import { type Overview, overviewOf } from "./overview.ts";
import { reasonToKeep } from "./retention.ts";
import { readRetired, readRetiredInventory, remove, shrinkRetired } from "./retired-folder.ts";
import { createFolder, readCopies, updateFolder } from "./run-files.ts";
import { JOURNAL, RunFolder, readJournal, readPart } from "./run-folder.ts";
import { RunIndex } from "./run-index.ts";
import type { RunSpan } from "./span.ts";
import { type CopyName, type OpenRun, type Retired, RUN_ID, type RunFiles, type RunStore } from "./store.ts";
import { versionOf } from "./versions.ts";

const RETIRED = ".pruned";
/** A draft of a run's folder lives for milliseconds, unless its process was killed. */
const DRAFT_SECONDS = 3600;
/** A folder that has changed more lately than this may change again and keep its time. */
const SETTLED_MS = 2000;

export function stateFolder(): string {
  const { RUNBOOK_STATE_DIR, XDG_STATE_HOME } = process.env;
  return resolve(RUNBOOK_STATE_DIR || join(XDG_STATE_HOME || join(homedir(), ".local/state"), "runbook"));
}

/** Runs in a folder of this machine, each in a folder of its own. */
export class DiskStore implements RunStore {
  private readonly index: RunIndex;
  private listed?: { changedAt: number; names: string[] };

  constructor(readonly location = stateFolder()) {
    this.index = new RunIndex(location);
  }

  ids(): string[] {
    return this.entries().filter((name) => RUN_ID.test(name));
  }

  spans(): RunSpan[] {
    return this.index.spans(this.ids());
  }

  has(run: string): boolean {
    return RUN_ID.test(run) && existsSync(this.folderOf(run));
  }

  overview(run: string): Overview {
    try {
      return this.index.overview(run);
    } catch {
      return { ...overviewOf(run, emptyState()), ending: "damaged" };
    }
  }

  footprint(run: string, since: string): Footprint | undefined {
    return this.reading(run, () => this.index.footprint(run, since));
  }

  saveIndex(): void {
    this.index.save(() => this.ids());
  }

  read(run: string) {
    return readJournal(this.folderOf(run));
  }

  readCopy(run: string, name: CopyName | "site"): unknown {
    const file = join(this.folderOf(run), `${name}.json`);
    try {
      return JSON.parse(readFileSync(file, "utf8"));
    } catch (error) {
      const message = `cannot read the run's copy of its ${name}: ${messageOf(error)}`;
      throw new Refusal({ message, place: { file }, hint: "`runbook rollback` works without it" });
    }
  }

  create(run: string, started: RunEvent, copies: Record<CopyName, Json>, site?: Json): OpenRun {
    const texts = Object.entries(copies).map(([name, json]) => [name, JSON.stringify(json)]);
    const files = { journal: Buffer.from(encodeLine(started, 1)), copies: Object.fromEntries(texts) };
    this.writing(() => createFolder(this.folderOf(run), files, JSON.stringify(site)));
    return this.open(run);
  }

  open(run: string): OpenRun {
    this.index.noteWritten(run);
    try {
      return new RunFolder(this.folderOf(run));
    } catch (error) {
      if (codeOf(error) === "ENOENT")
        throw new Refusal({ message: `run ${run} is no longer in ${this.location}` });
      throw error instanceof Refusal ? error : this.unwritable(error);
    }
  }

  unwritable(error: unknown): Refusal {
    const shortage = localShortage(error);
    if (shortage) return new Refusal(shortage, Exit.failed);
    const message = `cannot write the journal on the disk that holds ${this.location}: ${messageOf(error)}`;
    const hint = "make room there, or keep runs elsewhere, as with RUNBOOK_STATE_DIR=/dev/shm/runbook";
    return new Refusal({ message, hint }, Exit.failed);
  }

  journalBytes(run: string): number {
    return this.reading(run, (folder) => statSync(join(folder, JOURNAL)).size);
  }

  readBytes(run: string, from: number, count: number): Buffer {
    return this.reading(run, (folder) => readPart(join(folder, JOURNAL), from, count));
  }

  readCopies(run: string): RunFiles["copies"] {
    return this.reading(run, readCopies);
  }

  adopt(run: string, files: RunFiles, site: Json): void {
    const folder = this.folderOf(run);
    this.index.noteWritten(run);
    this.writing(() => {
      try {
        if (!existsSync(folder)) return createFolder(folder, files, JSON.stringify(site));
      } catch (error) {
        // Another command has just fetched it too.
        if (codeOf(error) !== "ENOTEMPTY") throw error;
      }
      updateFolder(folder, files);
    });
  }

  keepBeside(run: string, files: RunFiles): string {
    const location = join(this.folderOf(run), `other-${versionOf(files.journal).crc}`);
    const site = JSON.stringify({ fetched: true, inventory: [], asRoot: false, keepers: [] });
    if (!existsSync(join(location, run))) this.writing(() => createFolder(join(location, run), files, site));
    return location;
  }

  discard(run: string): void {
    if (this.retire(this.overview(run), { anyway: true })) remove(this.folderOf(run + RETIRED));
  }

  /** Retiring is one rename, so it works on a full disk. */
  retire({ run, ending, undoable }: Overview, { anyway = false } = {}): boolean {
    let held: OpenRun | undefined;
    try {
      // Locking starts a process, so skip it for runs that have ended with nothing to undo.
      if (undoable > 0 || ending === "unfinished") held = this.open(run);
      if (held && !anyway && reasonToKeep(overviewOf(run, held.state))) return false;
      this.index.noteWritten(run);
      renameSync(this.folderOf(run), this.folderOf(run + RETIRED));
      return true;
    } catch (error) {
      if (codeOf(error) === "ENOENT" || (error instanceof Refusal && error.exitCode !== Exit.failed))
        return false;
      throw new Refusal({ message: `cannot remove run ${run}: ${messageOf(error)}` }, Exit.failed);
    } finally {
      held?.close();
    }
  }

  retired(): Retired[] {
    return this.entries()
      .flatMap((name) => (name.endsWith(RETIRED) ? name.slice(0, -RETIRED.length) : []))
      .filter((run) => RUN_ID.test(run))
      .map((run) => readRetired(this.folderOf(run + RETIRED), run));
  }

  retiredInventory(run: string): unknown {
    return readRetiredInventory(this.folderOf(run + RETIRED));
  }

  shrink(retired: Retired): void {
    shrinkRetired(this.folderOf(retired.run + RETIRED), retired);
  }

  removeDrafts(): void {
    for (const name of this.entries().filter((one) => one.startsWith(".") && RUN_ID.test(one.slice(1)))) {
      const written = statSync(this.folderOf(name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (written < Date.now() - DRAFT_SECONDS * 1000) remove(this.folderOf(name));
    }
  }

  private reading<T>(run: string, read: (folder: string) => T): T {
    try {
      return read(this.folderOf(run));
    } catch (error) {
      throw new Refusal({ message: `cannot read run ${run}: ${messageOf(error)}` });
    }
  }

  private writing(write: () => void): void {
    try {
      write();
    } catch (error) {
      throw error instanceof Refusal ? error : this.unwritable(error);
    }
  }

  private folderOf(name: string): string {
    return join(this.location, name);
  }

  /** The latest id first. They are read again only if the folder has changed. */
  private entries(): string[] {
    try {
      const changedAt = statSync(this.location).ctimeMs;
      if (this.listed?.changedAt === changedAt) return this.listed.names;
      const isSettled = Date.now() - changedAt > SETTLED_MS;
      const names = readdirSync(this.location).sort().reverse();
      this.listed = isSettled ? { changedAt, names } : undefined;
      return names;
    } catch (error) {
      if (codeOf(error) === "ENOENT") return [];
      throw new Refusal({ message: `cannot read the runs in ${this.location}: ${messageOf(error)}` });
    }
  }
}

let local: DiskStore | undefined;

/** This machine's runs. The parts of one command share it, so that they read its index once. */
export function localStore(): DiskStore {
  if (local?.location !== stateFolder()) local = new DiskStore();
  return local;
}

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  closeSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import * as z from "zod";
import { localShortage } from "../../base/errors/local-shortage.ts";
import { Exit, messageOf, Refusal } from "../../base/errors/problem.ts";
import { parseJson } from "../../base/values/parse.ts";
import type { Json } from "../../base/values/value.ts";
import { JournalFile } from "../journal.ts";
import { decodeLines } from "../lines.ts";
import { type RunState, replay } from "../state.ts";
import { type Footprint, footprintOf, footprintSchema } from "./footprint.ts";
import { type Overview, overviewOf, overviewSchema } from "./overview.ts";
import { type Span, spanOf, spanSchema } from "./span.ts";
import type { CopyName, OpenRun } from "./store.ts";

export const JOURNAL = "journal.jsonl";
export const OVERVIEW = "overview.json";
/** The cached overview is valid while the journal's size is unchanged. */
const cacheSchema = z.object({
  size: z.number(),
  overview: overviewSchema,
  footprint: footprintSchema.optional().catch(undefined),
  span: spanSchema.optional(),
});

/** `readFileSync` stops at 2 GiB, which a journal of the first release may pass. */
export function readPart(path: string, from = 0, most = Number.POSITIVE_INFINITY): Buffer {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(most, fstatSync(file).size - from)));
    let length = 0;
    for (let count = 1; count > 0 && length < bytes.length; length += count)
      count = readSync(file, bytes, length, Math.min(bytes.length - length, 2 ** 30), from + length);
    return bytes.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

export function readJournal(folder: string): ReturnType<typeof decodeLines> & { state: RunState } {
  const file = join(folder, JOURNAL);
  let bytes: Buffer;
  try {
    bytes = readPart(file);
  } catch (error) {
    throw new Refusal({ message: `cannot read the journal of run ${basename(folder)}: ${messageOf(error)}` });
  }
  const decoded = decodeLines(bytes, file);
  return { ...decoded, state: replay(decoded.events) };
}

/** What is known of a run without its journal. The cache of an earlier release has no footprint or span. */
export interface RunDigest {
  overview: Overview;
  footprint?: Footprint;
  span?: Span;
}

function digestOf(run: string, state: RunState): RunDigest {
  const overview = overviewOf(run, state);
  return { overview, footprint: footprintOf(state, overview), span: spanOf(state) };
}

/** From the folder's cache if that is current, unless `afresh`. Refuses as `readJournal` does. */
export function readDigest(folder: string, { afresh } = { afresh: false }): RunDigest {
  const run = basename(folder);
  try {
    const cache = afresh ? undefined : parseJson(cacheSchema, readFileSync(join(folder, OVERVIEW), "utf8"));
    // A cache with a footprint and no span is from a build that knew no logical time, and would order the run wrongly.
    const isByWall = cache?.footprint && !cache.span;
    if (cache?.size === statSync(join(folder, JOURNAL)).size && cache.overview.run === run && !isByWall)
      return cache;
  } catch {
    // Without the cache, the journal is read.
  }
  return digestOf(run, readJournal(folder).state);
}

/** Gives the descriptor that holds the lock. Refuses with exit code 4 if another process has it. */
export function lockFolder(folder: string): number {
  const lock = openSync(folder, "r");
  // The lock belongs to the open folder, so it outlives `flock` and ends with us.
  const { status, error } = spawnSync("flock", ["-n", "3"], { stdio: ["ignore", "ignore", "ignore", lock] });
  if (status !== 1 && !localShortage(error)) return lock;
  closeSync(lock);
  const message = `run ${basename(folder)} is being driven by another runbook process`;
  throw error ?? new Refusal({ message, hint: "wait for that one to end, or stop it" }, Exit.held);
}

export function replaceFile(path: string, content: string | Buffer): void {
  writeFileSync(`${path}.new`, content, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

/** A run's folder, locked against other processes. */
export class RunFolder implements OpenRun {
  readonly id: string;
  readonly journal: JournalFile;
  readonly state: RunState;
  readonly driver: string;
  private readonly lock: number;

  constructor(private readonly folder: string) {
    this.id = basename(folder);
    this.lock = lockFolder(folder);
    try {
      this.driver = createHash("sha256")
        .update(`${hostname()} ${fstatSync(this.lock).ino}`)
        .digest("hex")
        .slice(0, 12);
      const { state, lines, length } = readJournal(folder);
      this.state = state;
      this.journal = new JournalFile(join(folder, JOURNAL), lines, length);
    } catch (error) {
      closeSync(this.lock);
      throw error;
    }
  }

  save(name: CopyName, json: Json): void {
    replaceFile(join(this.folder, `${name}.json`), JSON.stringify(json));
  }

  close(): void {
    this.journal.close();
    try {
      const cache = { size: this.journal.length, ...digestOf(this.id, this.state) };
      writeFileSync(join(this.folder, OVERVIEW), JSON.stringify(cache), { mode: 0o600 });
    } catch {
      // It is only a cache.
    }
    closeSync(this.lock);
  }
}

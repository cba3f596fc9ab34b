import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import * as z from "zod";
import { parseJson } from "../../base/values/parse.ts";
import { type Area, areaSchema, type Footprint, footprintSchema } from "./footprint.ts";
import { type Overview, overviewSchema } from "./overview.ts";
import { JOURNAL, type RunDigest, readDigest } from "./run-folder.ts";
import { newestFirst, type RunSpan, spanOfId, spanSchema } from "./span.ts";

const INDEX = ".index";
/** Fewer runs than this are read faster from their own folders. */
const MANY_RUNS = 100;
/** A command goes through the runs several times, and `expire` does so for each fix. One look at many lasts this long. */
const LOOK_MS = 1000;

/** The overview stays text until it is asked for. Runs of one playbook share their areas, which are listed once. */
const entrySchema = spanSchema.extend({
  run: z.string(),
  stamp: z.string(),
  overview: z.string(),
  footprint: footprintSchema.extend({ areas: z.array(z.number()) }).optional(),
});
const indexSchema = z.object({ release: z.string(), areas: z.array(areaSchema), runs: z.array(entrySchema) });

interface Entry extends RunSpan {
  /** The state of the journal that it was made from. */
  stamp: string;
  overview: Overview | string;
  footprint?: Footprint;
}

const checksumOf = (json: Buffer | string) => `${crc32(json).toString(16).padStart(8, "0")}\n`;
const CHECKSUM_BYTES = checksumOf("").length;

/**
 * A cache of all the runs' overviews and footprints, in one file of the state folder. An entry counts only
 * while its journal is untouched, so the file may be missing, stale or unknown to whoever writes the journals.
 */
export class RunIndex {
  private readonly entries = new Map<string, Entry>();
  private readonly areas = new Map<string, Area>();
  private isLoaded = false;
  /** The runs that had to be read from their folders. */
  private readonly unindexed = new Set<string>();

  private readonly look = { until: 0, stamps: new Map<string, string | undefined>() };
  /** The runs that this process writes to, whose journals are looked at every time. */
  private readonly written = new Set<string>();

  constructor(private readonly location: string) {}

  noteWritten(run: string): void {
    this.written.add(run);
    this.look.stamps.delete(run);
  }

  /** As `RunStore.spans`. */
  spans(ids: string[]): RunSpan[] {
    if (performance.now() > this.look.until) this.look.stamps.clear();
    const isNewLook = ids.length > MANY_RUNS && this.look.stamps.size === 0;
    const { stamps } = this.look;
    const spans = ids.map((run) => {
      const stamp = stamps.get(run) ?? this.stampOf(run);
      if (isNewLook && !this.written.has(run)) stamps.set(run, stamp);
      return (
        this.entryOf(run, stamp) ?? ignoringFailure(() => this.read(run, stamp)) ?? { run, ...spanOfId(run) }
      );
    });
    if (isNewLook) this.look.until = performance.now() + LOOK_MS;
    return spans.sort(newestFirst);
  }

  /** Throws a `Refusal` if the journal cannot be read. */
  overview(run: string): Overview {
    const stamp = this.stampOf(run);
    const entry = this.entryOf(run, stamp);
    return (entry && this.overviewIn(entry)) ?? this.read(run, stamp).overview;
  }

  /** As `RunStore.footprint`. */
  footprint(run: string, since: string): Footprint | undefined {
    const stamp = this.stampOf(run);
    const entry = this.entryOf(run, stamp);
    if (entry?.footprint) return entry.footprint;
    const known = entry && this.overviewIn(entry);
    const { overview, footprint } = known ? { overview: known, footprint: undefined } : this.read(run, stamp);
    if (footprint) return footprint;
    // An earlier release cached no footprint. Its journal is read only if it may matter.
    if (overview.changedHosts === 0 || (overview.endedAt ?? since) < since) return undefined;
    return this.read(run, stamp, { afresh: true }).footprint;
  }

  /** Writes the file anew, once it has fallen well behind the runs that there are. */
  save(ids: () => string[]): void {
    if (!this.isLoaded) return;
    const present = new Set(ignoringFailure(ids));
    const kept = [...this.entries].filter(([run]) => present.has(run));
    if (this.unindexed.size + this.entries.size - kept.length < MANY_RUNS) return;
    const areas = [...new Set(kept.flatMap(([, { footprint }]) => footprint?.areas ?? []))];
    const numbers = new Map(areas.map((area, index) => [area, index]));
    const runs = kept.map(([run, { stamp, began, latest, overview, footprint }]) => ({
      ...{ run, stamp, began, latest },
      overview: typeof overview === "string" ? overview : JSON.stringify(overview),
      footprint: footprint && { ...footprint, areas: footprint.areas.map((area) => numbers.get(area) ?? -1) },
    }));
    const file = join(this.location, INDEX);
    try {
      rmSync(`${file}.new`, { force: true });
      if (runs.length < MANY_RUNS) return void rmSync(file, { force: true });
      const json = JSON.stringify({ release: VERSION, areas, runs } satisfies z.input<typeof indexSchema>);
      writeFileSync(`${file}.new`, checksumOf(json) + json, { mode: 0o600, flag: "wx" });
      renameSync(`${file}.new`, file);
      this.unindexed.clear();
    } catch {
      // It is only a cache, and half of it must not fill a disk that the journals need.
      ignoringFailure(() => rmSync(`${file}.new`, { force: true }));
    }
  }

  /** Taken before the journal is read, so that what is written meanwhile makes the entry stale. */
  private stampOf(run: string): string | undefined {
    const seen = this.look.stamps.get(run);
    if (seen !== undefined && performance.now() <= this.look.until) return seen;
    const stats = ignoringFailure(() => statSync(`${this.location}/${run}/${JOURNAL}`));
    return stats && `${stats.size} ${stats.ctimeMs}`;
  }

  private entryOf(run: string, stamp: string | undefined): Entry | undefined {
    if (!this.isLoaded && this.entries.size >= MANY_RUNS) this.load();
    const entry = this.entries.get(run);
    return entry?.stamp === stamp ? entry : undefined;
  }

  private overviewIn(entry: Entry): Overview | undefined {
    if (typeof entry.overview !== "string") return entry.overview;
    const overview = parseJson(overviewSchema, entry.overview);
    if (overview) entry.overview = overview;
    return overview;
  }

  private read(run: string, stamp: string | undefined, options?: { afresh: boolean }): RunDigest & RunSpan {
    const { overview, footprint: own, span } = readDigest(join(this.location, run), options);
    const footprint = own && { ...own, areas: own.areas.map((area) => this.shared(area)) };
    const { startedAt, endedAt = startedAt } = overview;
    const entry = { run, ...(span ?? { began: startedAt, latest: endedAt }), overview, footprint };
    if (stamp !== undefined) this.entries.set(run, { ...entry, stamp });
    this.unindexed.add(run);
    return entry;
  }

  private shared(area: Area): Area {
    const key = JSON.stringify([area.places, area.paths, area.subjects, area.programs]);
    if (!this.areas.has(key)) this.areas.set(key, area);
    return this.areas.get(key) ?? area;
  }

  private load(): void {
    this.isLoaded = true;
    const index = ignoringFailure(() => {
      const bytes = readFileSync(join(this.location, INDEX));
      const json = bytes.subarray(CHECKSUM_BYTES);
      const isWhole = bytes.toString("latin1", 0, CHECKSUM_BYTES) === checksumOf(json);
      return isWhole ? parseJson(indexSchema, json.toString()) : undefined;
    });
    // Another release may sum a run up differently.
    if (index?.release !== VERSION) return;
    const areas = index.areas.map((area) => this.shared(area));
    for (const { run, stamp, began, latest, overview, footprint } of index.runs) {
      const fresh = this.entries.get(run);
      if (fresh && (fresh.stamp !== stamp || (fresh.footprint && !footprint))) continue;
      this.unindexed.delete(run);
      this.entries.set(run, {
        run,
        stamp,
        began,
        latest,
        overview,
        footprint: footprint && {
          ...footprint,
          areas: footprint.areas.flatMap((index) => areas[index] ?? []),
        },
      });
    }
  }
}

function ignoringFailure<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

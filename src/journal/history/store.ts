import { Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import type { Json } from "../../base/values/value.ts";
import type { Route, RunEvent } from "../events.ts";
import type { Journal } from "../journal.ts";
import type { RunState } from "../state.ts";
import type { Footprint } from "./footprint.ts";
import type { Overview } from "./overview.ts";
import type { RunSpan } from "./span.ts";

/** What a run keeps beside its journal. */
export type CopyName = "playbook" | "inventory" | "options" | "files";

/** A whole run, as it travels between machines. Each copy is JSON text, by its name. */
export interface RunFiles {
  journal: Buffer;
  copies: Record<string, string>;
}

/** A run that this process alone may write to, until it is closed. */
export interface OpenRun {
  readonly id: string;
  readonly state: RunState;
  readonly journal: Journal;
  /** Tells this copy of the run from those in other stores. It has 12 characters. */
  readonly driver: string;
  /** Replaces a copy, as when a playbook includes a file that was not known at the start. */
  save(name: CopyName, json: Json): void;
  close(): void;
}

/** A run that has left the history, and may still have backups and receipts on these hosts. */
export interface Retired {
  run: string;
  schedule?: string;
  routes: Route[];
}

/** Where runs are kept. What cannot be read or written is a `Refusal`. */
export interface RunStore {
  /** For messages. */
  readonly location: string;
  /** The latest id first. An id has the time of a clock that may have been wrong. */
  ids(): string[];
  /** Newest first. */
  spans(): RunSpan[];
  has(run: string): boolean;
  /** A damaged run has the ending `damaged`. */
  overview(run: string): Overview;
  /** May be undefined for a run that has made and undone no change `since` that time. */
  footprint(run: string, since: string): Footprint | undefined;
  /** `length` is where its last whole line ends. */
  read(run: string): { events: RunEvent[]; state: RunState; length: number };
  /** The caller parses it by its own schema. */
  readCopy(run: string, name: CopyName | "site"): unknown;
  /** The run appears whole or not at all, so every run in the history can be resumed. */
  create(run: string, started: RunEvent, copies: Record<CopyName, Json>, site?: Json): OpenRun;
  /** Refuses with exit code 4 if another process is driving the run. */
  open(run: string): OpenRun;
  /** What to tell the operator of a write that failed. */
  unwritable(error: unknown): Refusal;

  journalBytes(run: string): number;
  /** Fewer where the journal ends first. */
  readBytes(run: string, from: number, count: number): Buffer;
  /** All but the note of how this machine reaches the `site`. */
  readCopies(run: string): RunFiles["copies"];
  /** Stores a keeper's version. Lines here that it lacks are kept beside it. Refuses as `open` does. */
  adopt(run: string, files: RunFiles, site: Json): void;
  /** Keeps a version that disagrees with this one, in a store of its own. Gives that store's location. */
  keepBeside(run: string, files: RunFiles): string;
  /** Removes a run that another machine has pruned, unless it is in use. */
  discard(run: string): void;

  /** Takes a run out of the history. False if it is in use, damaged, or has to stay after all. */
  retire(run: Overview): boolean;
  /** Newest first. */
  retired(): Retired[];
  /** Its copy of the inventory, which says where passwords are kept. Undefined if that is gone. */
  retiredInventory(run: string): unknown;
  /** Keeps only what it takes to reach the hosts that are left, or nothing if there are none. */
  shrink(run: Retired): void;
  /** Removes what a `create` that was killed has left. */
  removeDrafts(): void;
  /** Keeps what has been read of many runs, so that later commands need not read it again. It never fails. */
  saveIndex(): void;
}

/** What the engine needs of a store. */
export type RunReader = Pick<
  RunStore,
  "location" | "ids" | "spans" | "has" | "overview" | "footprint" | "read" | "readCopy" | "unwritable"
>;

export const RUN_ID = /^\d{8}-\d{6}-[0-9a-z]+$/;

/** The UTC time, so that ids sort by age; then milliseconds and a random part, in base 36. */
export function newRunId(now: Date): string {
  const time = now
    .toISOString()
    .replace(/[-:]|\..*/g, "")
    .replace("T", "-");
  const tail = now.getMilliseconds() * 46_656 + Math.floor(Math.random() * 46_656);
  return `${time}-${tail.toString(36).padStart(5, "0")}`;
}

/** Newest first, read only as far as the caller goes. */
export function* listRuns(store: RunReader): Generator<Overview> {
  for (const { run } of store.spans()) {
    const overview = store.overview(run);
    // Another process may have pruned it meanwhile.
    if (overview.ending !== "damaged" || store.has(run)) yield overview;
  }
}

/** The hosts where a run has backups and receipts. */
export function routesOf({ changes, stored }: RunState): Route[] {
  const routes = [...[...changes.values()].map(({ intent }) => intent), ...stored].map(({ route }) => route);
  return [...new Map(routes.map((route) => [JSON.stringify(route), route])).values()];
}

/** The id that `last`, an id or a unique prefix of one stands for. */
export function findRun(store: RunStore, name = "last"): string {
  const hint = "`runbook runs` lists them";
  if (name === "last") {
    let scheduled: string | undefined;
    for (const { run, ending, changedHosts, schedule, undoable } of listRuns(store)) {
      if (changedHosts === 0 && ["done", "nothing-to-fix", "held"].includes(ending)) continue;
      // A clean-up that runs every few minutes must not hide the operator's own fix.
      if (schedule === undefined || undoable > 0) return run;
      scheduled ??= run;
    }
    if (scheduled) return scheduled;
    throw new Refusal({ message: `there is no run in ${store.location} that had something to fix`, hint });
  }
  const ids = store.ids();
  const [run, ...others] = ids.filter((id) => name !== "" && id.startsWith(name));
  if (run === undefined) {
    throw new Refusal({
      message: `there is no run "${name}" in ${store.location}`,
      hint: didYouMean(name, ["last", ...ids]) ?? hint,
    });
  }
  if (others.length > 0) {
    throw new Refusal({
      message: `"${name}" starts the ids of ${others.length + 1} runs`,
      hint: `give more of it; ${hint}`,
    });
  }
  return run;
}

import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, Exit, messageOf, Refusal } from "../base/problem.ts";
import type { Json } from "../base/value.ts";
import type { Route } from "./events.ts";
import { RunFolder } from "./folder.ts";
import { decodeLines } from "./lines.ts";
import { type Overview, overviewOf } from "./overview.ts";
import { reasonToKeep } from "./retention.ts";
import { type RunState, replay } from "./state.ts";
import { JOURNAL, RUN_ID, runFolder, stateFolder } from "./store.ts";

const SUFFIX = ".pruned";
const NOTE = "hosts.json";
const INVENTORY = "inventory.json";
/** A draft of a run's folder lives for milliseconds, unless its process was killed. */
const DRAFT_SECONDS = 3600;

/** A run that has left the history, and may still have backups and receipts on these hosts. */
export interface Retired {
  run: string;
  schedule?: string;
  routes: Route[];
}

const folderOf = (run: string) => runFolder(run) + SUFFIX;
const remove = (path: string) => rmSync(path, { recursive: true, force: true });

function entries(): string[] {
  try {
    return readdirSync(stateFolder()).sort().reverse();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

export function routesOf({ changes }: RunState): Route[] {
  return [
    ...new Map([...changes.values()].map(({ intent: { route } }) => [JSON.stringify(route), route])).values(),
  ];
}

/** Takes a run out of the history in one step, which needs no room on the disk. False if it is in use, or damaged. */
export function retire({ run, ending, undoable }: Overview): boolean {
  let held: RunFolder | undefined;
  try {
    // A lock costs a process, and most of a schedule's runs have ended with nothing to undo.
    if (undoable > 0 || ending === "unfinished") held = new RunFolder(run);
    if (held && reasonToKeep(overviewOf(run, held.state))) return false;
    renameSync(runFolder(run), folderOf(run));
    return true;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || (error instanceof Refusal && error.exitCode !== Exit.failed))
      return false;
    throw new Refusal({ message: `cannot remove run ${run}: ${messageOf(error)}` }, Exit.failed);
  } finally {
    held?.close();
  }
}

function readRetired(run: string): Retired {
  const [note, journal] = [join(folderOf(run), NOTE), join(folderOf(run), JOURNAL)];
  try {
    return { ...(JSON.parse(readFileSync(note, "utf8")) as Retired), run };
  } catch {}
  try {
    const state = replay(decodeLines(readFileSync(journal), journal).events);
    return { run, schedule: state.started?.schedule, routes: routesOf(state) };
  } catch {
    // Its removal was cut short.
    return { run, routes: [] };
  }
}

/** Newest first. */
export function retiredRuns(): Retired[] {
  return entries()
    .flatMap((name) => (name.endsWith(SUFFIX) ? name.slice(0, -SUFFIX.length) : []))
    .filter((run) => RUN_ID.test(run))
    .map(readRetired);
}

/** It says where the passwords are kept. */
export function retiredInventory(run: string): Json {
  return JSON.parse(readFileSync(join(folderOf(run), INVENTORY), "utf8")) as Json;
}

/** Keeps only what it takes to reach the hosts that are left, or nothing if there are none. */
export function shrink({ run, schedule, routes }: Retired): void {
  const folder = folderOf(run);
  if (routes.length === 0) {
    remove(folder);
    return;
  }
  try {
    writeFileSync(join(folder, `${NOTE}.new`), JSON.stringify({ schedule, routes }), {
      mode: 0o600,
      flush: true,
    });
    renameSync(join(folder, `${NOTE}.new`), join(folder, NOTE));
    for (const name of readdirSync(folder))
      if (name !== NOTE && name !== INVENTORY) remove(join(folder, name));
  } catch {
    // With no room for the note, the journal still names the hosts.
  }
}

export function removeDrafts(): void {
  for (const name of entries().filter((one) => one.startsWith(".") && RUN_ID.test(one.slice(1)))) {
    const path = join(stateFolder(), name);
    const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (written < Date.now() - DRAFT_SECONDS * 1000) remove(path);
  }
}

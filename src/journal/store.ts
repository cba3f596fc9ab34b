import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { codeOf, messageOf, Refusal } from "../base/problem.ts";
import { didYouMean } from "../base/suggest.ts";
import type { RunEvent } from "./events.ts";
import { decodeLines } from "./lines.ts";
import { type Overview, overviewOf } from "./overview.ts";
import { type RunState, replay } from "./state.ts";

export const JOURNAL = "journal.jsonl";
const OVERVIEW = "overview.json";
export const RUN_ID = /^\d{8}-\d{6}-[0-9a-z]+$/;

export function stateFolder(): string {
  const { RUNBOOK_STATE_DIR, XDG_STATE_HOME } = process.env;
  return resolve(RUNBOOK_STATE_DIR || join(XDG_STATE_HOME || join(homedir(), ".local/state"), "runbook"));
}

export function runFolder(run: string): string {
  return join(stateFolder(), run);
}

/** The UTC time, so that ids sort by age; then milliseconds and chance, in base 36. */
export function newRunId(now = new Date()): string {
  const time = now
    .toISOString()
    .replace(/[-:]|\..*/g, "")
    .replace("T", "-");
  const tail = now.getMilliseconds() * 46_656 + Math.floor(Math.random() * 46_656);
  return `${time}-${tail.toString(36).padStart(5, "0")}`;
}

/** Newest first. */
export function runIds(): string[] {
  try {
    return readdirSync(stateFolder())
      .filter((name) => RUN_ID.test(name))
      .sort()
      .reverse();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw new Refusal({ message: `cannot read the runs in ${stateFolder()}: ${messageOf(error)}` });
  }
}

export function readRun(run: string): { events: RunEvent[]; state: RunState; length: number } {
  const file = join(runFolder(run), JOURNAL);
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new Refusal({ message: `cannot read the journal of run ${run}: ${messageOf(error)}` });
  }
  const { events, length } = decodeLines(bytes, file);
  return { events, state: replay(events), length };
}

/** Only a cache, so a failure to write it is no matter. It counts while the journal keeps its size. */
export function saveOverview(run: string, state: RunState): void {
  try {
    const { size } = statSync(join(runFolder(run), JOURNAL));
    const text = JSON.stringify({ size, overview: overviewOf(run, state) });
    writeFileSync(join(runFolder(run), OVERVIEW), text, { mode: 0o600 });
  } catch {}
}

export function readOverview(run: string): Overview {
  try {
    const saved = JSON.parse(readFileSync(join(runFolder(run), OVERVIEW), "utf8")) as {
      size: number;
      overview: Overview;
    };
    if (saved.size === statSync(join(runFolder(run), JOURNAL)).size) return saved.overview;
  } catch {}
  try {
    return overviewOf(run, readRun(run).state);
  } catch {
    return { ...overviewOf(run, replay([])), ending: "damaged" };
  }
}

/** Newest first, read only as far as the caller goes. */
export function* listRuns(): Generator<Overview> {
  for (const run of runIds()) yield readOverview(run);
}

/** The id that `last`, an id or a unique prefix of one stands for. */
export function findRun(name = "last"): string {
  const hint = "`runbook runs` lists them";
  if (name === "last") {
    let scheduled: string | undefined;
    for (const { run, ending, changedHosts, schedule, undoable } of listRuns()) {
      if (changedHosts === 0 && ["done", "nothing-to-fix", "held"].includes(ending)) continue;
      // A clean-up that runs every few minutes must not hide the operator's own fix.
      if (schedule === undefined || undoable > 0) return run;
      scheduled ??= run;
    }
    if (scheduled) return scheduled;
    throw new Refusal({ message: `there is no run in ${stateFolder()} that had something to fix`, hint });
  }
  const ids = runIds();
  const [run, ...others] = ids.filter((id) => name !== "" && id.startsWith(name));
  if (run === undefined) {
    throw new Refusal({
      message: `there is no run "${name}" in ${stateFolder()}`,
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

import { isAfter, type Overview } from "./overview.ts";

export const KEPT_SECONDS = 30 * 86_400;
/** How many runs a schedule keeps: `changing` that changed a host, and `idle` others for each ending. */
const KEPT_PER_SCHEDULE = { idle: 20, changing: 1000 };

/** Why a run must stay, however old it is. */
export function reasonToKeep({ temporary, ending, changedHosts, schedule }: Overview): string | undefined {
  if (temporary.length > 0) return "a temporary fix is still in force";
  if (ending === "damaged") return "its journal cannot be read";
  const cutShort = ending === "unfinished" || ending === "interrupted";
  // A schedule's next run takes the place of one that had not begun to change anything.
  if (cutShort && (changedHosts > 0 || !schedule)) return "it is unfinished";
  return ending === "needs-person" && changedHosts > 0 ? "it needs a person" : undefined;
}

export function isOlder(run: Overview, seconds: number, now: Date): boolean {
  return !isAfter(run, run.endedAt ?? run.startedAt, now.getTime() - seconds * 1000, now);
}

/** The runs that a schedule has no more use for. `runs` is newest first. */
export function surplusOf(
  runs: Iterable<Overview>,
  schedule: string,
  now: Date,
  seconds = KEPT_SECONDS,
): Overview[] {
  const seen = new Map<string, number>();
  return [...runs].filter((run) => {
    if (run.schedule !== schedule || reasonToKeep(run)) return false;
    const [kind, most] =
      run.changedHosts > 0 ? ["changing", KEPT_PER_SCHEDULE.changing] : [run.ending, KEPT_PER_SCHEDULE.idle];
    const place = (seen.get(kind) ?? 0) + 1;
    seen.set(kind, place);
    return isOlder(run, seconds, now) || (place > most && run.undoable === 0);
  });
}

export interface Pruning {
  /** Nothing was removed: the lists say what would be. */
  dryRun: boolean;
  olderThan: number;
  removed: string[];
  kept: { run: string; reason: string }[];
  cleared: string[];
  missed: { host: string; message: string }[];
  /** The site may have old runs that could not be fetched. */
  onlyHere?: boolean;
}

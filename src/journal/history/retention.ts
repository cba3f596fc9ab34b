import { CLOCK_SLACK_MS } from "../../base/clock.ts";
import type { Overview } from "./overview.ts";

export const KEPT_SECONDS = 30 * 86_400;
/** How many runs a schedule keeps: `changing` that changed a host, and `idle` others for each ending. */
const KEPT_PER_SCHEDULE = { idle: 20, changing: 1000 };

/** Why a run must stay, however old it is. */
export function reasonToKeep({
  temporary,
  halfUndone,
  ending,
  changedHosts,
  schedule,
}: Overview): string | undefined {
  if (temporary.length > 0 || halfUndone) return "a temporary fix is still in force";
  if (ending === "damaged") return "its journal cannot be read";
  const cutShort = ending === "unfinished" || ending === "interrupted";
  // A schedule's next run takes the place of one that had not begun to change anything.
  if (cutShort && (changedHosts > 0 || !schedule)) return "it is unfinished";
  return ending === "needs-person" && changedHosts > 0 ? "it needs a person" : undefined;
}

/** The runs that ended more than `seconds` ago, and those of which that is in `doubt`. `runs` is newest first. */
export function oldRuns(
  runs: Iterable<Overview>,
  seconds: number,
  at: Date,
): { run: Overview; doubt?: string }[] {
  const now = at.getTime();
  const since = now - seconds * 1000;
  // The logical time up to which an old run has followed the others.
  let followed = 0;
  return [...runs].flatMap((run) => {
    const ended = Date.parse(run.endedAt ?? run.startedAt);
    const logical = Date.parse(run.logicalAt ?? "") || 0;
    if (ended > now + CLOCK_SLACK_MS) {
      // It is no younger than a run that came after it. If its date is near, it is safer to wait for that.
      const isOld = ended > now + seconds * 1000 && Math.max(ended, logical) < followed;
      return isOld ? { run } : { run, doubt: "it is dated later than this machine's clock" };
    }
    if (ended > since) return [];
    // A logical time that is still to come is from a clock that was ahead, and says nothing of the age.
    if (logical > since && logical <= now)
      return { run, doubt: "it came after a run that is not that old, so its date may be wrong" };
    followed = Math.max(followed, logical);
    return { run };
  });
}

/** The runs that a schedule has no more use for. `runs` is newest first. */
export function surplusOf(
  runs: Iterable<Overview>,
  schedule: string,
  now: Date,
  seconds = KEPT_SECONDS,
): Overview[] {
  const seen = new Map<string, number>();
  const all = [...runs];
  const old = new Set(oldRuns(all, seconds, now).flatMap(({ run, doubt }) => (doubt ? [] : run)));
  return all.filter((run) => {
    if (run.schedule !== schedule || reasonToKeep(run)) return false;
    const [kind, most] =
      run.changedHosts > 0 ? ["changing", KEPT_PER_SCHEDULE.changing] : [run.ending, KEPT_PER_SCHEDULE.idle];
    const place = (seen.get(kind) ?? 0) + 1;
    seen.set(kind, place);
    return old.has(run) || (place > most && run.undoable === 0);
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

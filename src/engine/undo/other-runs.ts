import { type Change, kindOf, overlap, traitsOf } from "../../changes/change.ts";
import type { HostUser } from "../../host/user.ts";
import type { UndoResult } from "../../journal/events.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import type { Run } from "../run.ts";
import { type OtherChange, otherRuns } from "./history.ts";
import { type RealPath, realPaths } from "./real-paths.ts";

// Two runs may change one thing, and be rolled back in either order. The later one found the earlier
// one's change in place, so its undo would bring that back.

/** Two runs may have reached one path through different links. */
export async function realPathsFor(run: Run, record: ChangeRecord, user: HostUser): Promise<RealPath> {
  const { path } = traitsOf(record.change);
  if (path === undefined) return String;
  return realPaths(user, path, otherRuns(run).areas.pathsLike(record));
}

const isSame = (one: Change, other: Change, real: RealPath) =>
  real(traitsOf(one).subject) === real(traitsOf(other).subject);

/** Whether the later change is to the same thing, or to a folder that held it. */
function covers(later: Change, earlier: Change, real: RealPath): boolean {
  const [outer, inner] = [traitsOf(later), traitsOf(earlier)];
  if (!outer.readable || !inner.readable || !overlap(later, earlier)) return false;
  if (outer.paths || inner.paths) {
    const pathsOf = ({ paths, subject }: typeof outer) => paths?.() ?? [subject, real(subject)];
    const changed = new Set(pathsOf(outer));
    const isRemoved = (path: string) => outer.removes === true && path.startsWith(`${real(outer.subject)}/`);
    return pathsOf(inner).some((path) => changed.has(path) || isRemoved(path));
  }
  const isBelow = (spell: RealPath) => spell(inner.subject).startsWith(`${spell(outer.subject)}/`);
  return isSame(later, earlier, real) || (outer.removes === true && [String, real].some(isBelow));
}

const reverses = (later: Change, earlier: Change, real: RealPath) =>
  later.kind === earlier.kind &&
  isSame(later, earlier, real) &&
  // A service has also read the files that were there when it started.
  !traitsOf(earlier).reload &&
  kindOf(later).reverses?.(later, earlier) === true;

/** The changes of later runs that cover this one and are still in force, newest first. */
function* laterChanges(run: Run, record: ChangeRecord, real: RealPath): Generator<OtherChange> {
  for (const other of otherRuns(run).later(record, real))
    if (covers(other.change, record.change, real)) yield other;
}

/** The run to roll back first, for a change that is in conflict. */
export function laterRun(run: Run, record: ChangeRecord, real: RealPath): string | undefined {
  const [last] = laterChanges(run, record, real);
  return last?.run;
}

/**
 * For a change that is as the run found it, but only because of later runs. If one change took it back and
 * did nothing else, that one's undo will leave it so. Any other would bring this change back.
 */
export function hiddenByLaterRun(run: Run, record: ChangeRecord, real: RealPath): UndoResult | undefined {
  const [last, another] = laterChanges(run, record, real);
  if (!last) return undefined;
  if (!another && reverses(last.change, record.change, real))
    return { outcome: "unchanged", message: `run ${last.run} has set it back`, settledBy: last.run };
  return {
    outcome: "conflict",
    message: `run ${last.run} has changed it since, and undoing that would bring this change back; roll it back first`,
  };
}

/**
 * For a change that was made on top of an earlier run's, which has been rolled back since. If the host is
 * as that run found it, both are gone. `isAsFound` reads the host.
 */
export async function wouldRevive(
  run: Run,
  record: ChangeRecord,
  real: RealPath,
  isAsFound: (other: OtherChange) => Promise<boolean>,
): Promise<UndoResult | undefined> {
  const { change } = record;
  const earlier = otherRuns(run)
    .undoneSince(record, real)
    .find((other) => covers(change, other.change, real));
  if (!earlier) return undefined;
  const { attributesOnly, reload } = traitsOf(earlier.change);
  const tellsAll =
    isSame(change, earlier.change, real) && !reload && (!attributesOnly || traitsOf(change).attributesOnly);
  const cause = `undoing it would bring back what run ${earlier.run} did, which has been rolled back`;
  return tellsAll && (await isAsFound(earlier))
    ? {
        outcome: "unchanged",
        message: `it stays as it was before both runs: ${cause}`,
        settledBy: earlier.run,
      }
    : { outcome: "conflict", message: cause };
}

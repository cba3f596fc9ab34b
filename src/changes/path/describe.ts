import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { holdsKey } from "../../base/secrets.ts";
import { checksum } from "../../host/bytes.ts";
import { octal, stateOf } from "../../host/path-state.ts";
import type { Identity } from "../../host/reader.ts";
import type { Description } from "../kind.ts";
import { contentOf, type PathChange, type PlannedPath, streamOf } from "./change.ts";
import { recordEntries } from "./entries.ts";
import { hunks, isCutShort, reverseDiff } from "./hunks.ts";
import { firstFew } from "./inspect/report.ts";

export function describePath(planned: PlannedPath, { umask }: Identity, withDiff: boolean): PathChange {
  const { before, after } = planned;
  const base = {
    kind: "path",
    path: before.path,
    realPath: before.realPath,
    before: stateOf(before),
  } as const;
  if (after.type === "absent") return { ...base, after, written: false };

  const [content, stream] = [contentOf(planned), streamOf(planned)];
  if (content && content.length > LIMITS.editedFileBytes) {
    throw new TaskFailure(
      `${before.path} would pass ${formatBytes(LIMITS.editedFileBytes)}, the limit for an edited file`,
    );
  }
  const fresh = (after.type === "file" ? 0o666 : 0o777) & ~umask;
  const state = {
    type: after.type,
    sum: content ? checksum(content) : (stream ?? before).sum,
    target: after.type === "link" ? after.target : undefined,
    mode: after.type === "link" ? 0o777 : (after.mode ?? before.mode ?? fresh),
    uid: after.uid ?? before.uid,
    gid: after.gid ?? before.gid,
  };
  const old = before.content ?? Buffer.alloc(0);
  const wasLarge = (before.size ?? 0) > LIMITS.editedFileBytes && before.sum !== undefined;
  const shown =
    content && withDiff && !wasLarge && !holdsKey(`${old.toString("latin1")}\n${content.toString("latin1")}`);
  return {
    ...base,
    after: state,
    written: (content ?? stream) !== undefined,
    large: stream !== undefined || wasLarge || undefined,
    about: stream?.about,
    generated: planned.generated,
    twin: after.type === "file" ? after.twin : undefined,
    entries: content && planned.entries && recordEntries(planned.entries, old, content),
    diff: shown ? hunks(old, content) : undefined,
  };
}

function countLines(diff: string): string {
  const count = (sign: string) => diff.split("\n").filter((line) => line.startsWith(sign)).length;
  const counts = `+${count("+")} -${count("-")}`;
  if (!isCutShort(diff)) return counts;
  return counts === "+0 -0" ? "too large a change to show" : `at least ${counts}`;
}

function pathEffects({ before, after, written, diff, about, twin }: PathChange): string[] {
  if (after.type === "absent") return ["removed"];
  if (twin !== undefined) return [`new hard link of ${twin}`];

  const content = diff === undefined ? (about ?? "content not shown") : countLines(diff);
  const effects = [after.target !== undefined && `link to ${after.target}`, written && content];
  if (before.type !== after.type) {
    const mode = after.mode !== undefined && `mode ${octal(after.mode)}`;
    return [`new ${after.type}`, ...effects, mode].filter((effect) => effect !== false);
  }
  for (const field of ["mode", "uid", "gid"] as const) {
    const [from, to] = [before[field], after[field]];
    const spell = field === "mode" ? octal : String;
    if (from !== undefined && to !== undefined && from !== to)
      effects.push(`${field} ${spell(from)} → ${spell(to)}`);
  }
  return effects.filter((effect) => effect !== false);
}

function lossOf({ losses = [] }: PathChange): string[] {
  return losses.length > 0
    ? [
        `a rollback cannot bring back ${firstFew(
          losses.map(({ what }) => what),
          "; ",
        )}`,
      ]
    : [];
}

export function showPath(change: PathChange): Description {
  return { subject: change.path, effects: [...pathEffects(change), ...lossOf(change)], diff: change.diff };
}

export function showPathUndo(change: PathChange): Description {
  const { path, before, diff } = change;
  const effects = [before.type === "absent" ? "remove" : "put back", ...lossOf(change)];
  return { subject: path, effects, diff: diff && reverseDiff(diff) };
}

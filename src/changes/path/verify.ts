import { TaskFailure } from "../../base/errors/task-failure.ts";
import { fits, octal, type PathState } from "../../host/path-state.ts";
import type { HostReader, PathInfo } from "../../host/reader.ts";
import type { ReceiptId } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { PathChange } from "./change.ts";
import { type Difference, type ReadBack, readBack } from "./inspect/read-back.ts";

/** The path as the run found it. A change of mode or owner alone does not mind what the file holds by now. */
export function foundState({ before, after, written }: PathChange): PathState {
  return written || after.type === "absent" ? before : { ...before, sum: undefined };
}

/** With its content if that is to be compared, and can be read. */
export function lookAt(reader: HostReader, change: PathChange): Promise<PathInfo> {
  const content = change.written || foundState(change).sum !== undefined;
  return reader.path(change.path, change.large ? { sum: content } : { content }).catch((error: unknown) => {
    if (content && error instanceof TaskFailure) return reader.path(change.path);
    throw error;
  });
}

function stateDifferences(now: PathState, change: PathChange): Difference[] {
  const found = foundState(change);
  const differences: Difference[] = [];
  if (now.target !== found.target)
    differences.push({ text: `it points to ${now.target}, and pointed to ${found.target}` });
  if (found.sum !== undefined && now.sum !== found.sum)
    differences.push({ text: now.sum ? "its content differs" : "its content could not be read" });
  const attributes = ({ mode = 0, uid, gid }: PathState) => `mode ${octal(mode)} and owner ${uid}:${gid}`;
  if (!fits(now, { ...found, sum: undefined, target: undefined })) {
    const { mode, uid, gid } = change.after;
    const asLeft = fits(now, { type: now.type, mode, uid, gid });
    const ours = asLeft && change.losses?.some(({ type }) => type === "mode");
    differences.push({ text: `it has ${attributes(now)}, and had ${attributes(found)}`, ours });
  }
  return differences;
}

/** All that the host can show to differ from how the run found the path. */
export function differencesOf(change: PathChange, now: PathState, read: ReadBack | undefined): Difference[] {
  const { before } = change;
  if (before.type === "absent") return now.type === "absent" ? [] : [{ text: "it is still there" }];
  if (now.type === "absent") return [{ text: "it is not there" }];
  if (now.type !== before.type) return [{ text: `it is a ${now.type}, and was a ${before.type}` }];
  if (read?.returned) return read.losses;
  return contentDifferences(change, now, read);
}

/** How a path of the right type differs. */
export function contentDifferences(
  change: PathChange,
  now: PathState,
  read: ReadBack | undefined,
): Difference[] {
  return [...stateDifferences(now, change), ...(read?.attributes ?? []), ...(read?.others ?? [])];
}

/** What was marked as lost and left nothing to compare with. */
export function finalLosses({ losses = [] }: PathChange): Difference[] {
  return losses.flatMap(({ type, what }) =>
    type === "final" || type === "unread" ? { text: `${what} did not come back`, ours: true } : [],
  );
}

export function inWords(differences: Difference[]): string {
  return differences.map(({ text }) => text).join("; ");
}

/** Reads the path back after an undo. */
export async function whatDiffers(
  user: HostUser,
  receipt: ReceiptId,
  change: PathChange,
): Promise<Difference[]> {
  const [now, read] = await Promise.all([lookAt(user, change), readBack(user, receipt, change)]);
  return [...differencesOf(change, now, read), ...finalLosses(change)];
}

export async function verifyPath(
  user: HostUser,
  receipt: ReceiptId,
  change: PathChange,
): Promise<string | undefined> {
  return inWords(await whatDiffers(user, receipt, change)) || undefined;
}

/**
 * A removed file of unknown content, or a removed folder, may have held more than the earlier change made.
 * What a file held does not matter if one run both made and removed it.
 */
export function reversesPath(later: PathChange, earlier: PathChange, inOneRun = false): boolean {
  const { type, sum } = later.before;
  if (inOneRun && type === "file" && earlier.before.type === "absent" && later.after.type === "absent")
    return true;
  const isKnown = later.after.type !== "absent" || type === "link" || sum !== undefined;
  return (
    isKnown &&
    later.written === (earlier.written && earlier.before.type !== "absent") &&
    fits(later.before, earlier.after) &&
    fits(earlier.before, later.after)
  );
}

import { sh } from "../../base/shell.ts";
import { fits } from "../../host/path-state.ts";
import type { PathInfo } from "../../host/reader.ts";
import type { ReceiptId } from "../../host/receipt.ts";
import type { Drift } from "../kind.ts";
import type { OverlaidHost } from "../overlay.ts";
import type { PathChange } from "./change.ts";
import { type ReadBack, readBack } from "./inspect/read-back.ts";
import { contentDifferences, differencesOf, finalLosses, foundState, inWords, lookAt } from "./verify.ts";

function sinceRun(now: PathInfo, { after, written }: PathChange): string {
  if (now.type === "absent") return "it has been removed";
  if (now.type !== after.type)
    return after.type === "absent" ? "it is there again" : `it is now a ${now.type}`;
  if (written && now.sum !== after.sum) return "its content has changed";
  if (now.target !== after.target) return `it now points to ${now.target}`;
  return `it now has mode ${now.mode?.toString(8)} and owner ${now.owner}:${now.group}`;
}

/** A hard link that has lost its twin may be the last name of its content, which an undo must not just drop. */
async function isParted(host: OverlaidHost, { path, twin }: PathChange): Promise<boolean> {
  if (twin === undefined || !host.isUntouched(twin) || !host.isUntouched(path)) return false;
  return (await host.user.run(sh`[ ${path} -ef ${twin} ]`)).code !== 0;
}

/** A task that runs as a new user leaves that user's receipts and backups in the new home. */
async function holdsOnlyStore(host: OverlaidHost, home: string, names: string[]): Promise<boolean> {
  if (names.join() !== ".local" || (await host.entries(`${home}/.local`)).join() !== "state") return false;
  return (await host.entries(`${home}/.local/state`)).join() === "runbook-host";
}

async function drift(
  host: OverlaidHost,
  change: PathChange,
  now: PathInfo,
  read: ReadBack | undefined,
): Promise<Drift> {
  const { path, before, after, written } = change;
  const conflict = (differs: string, ours?: boolean): Drift => ({ as: "conflict", now, differs, ours });

  if (!read?.returned && fits(now, written ? after : { ...after, sum: undefined })) {
    // A change keeps a path's attributes and hard links, so any that differ are somebody else's work.
    const theirs = [...(read?.attributes ?? []), ...(read?.others ?? [])].filter(({ ours }) => !ours);
    if (theirs.length > 0) return conflict(inWords(theirs));
    if (await isParted(host, change)) return conflict(`it is no longer a hard link of ${change.twin}`);
    const added = before.type === "absent" && now.type === "directory" ? await host.entries(path) : [];
    if (added.length === 0) return { as: "left", now };
    return conflict(`it now holds ${added.slice(0, 5).join(", ")}`, await holdsOnlyStore(host, path, added));
  }

  const differences = [...differencesOf(change, now, read), ...finalLosses(change)];
  if (differences.length === 0) {
    const since = read?.returned ? inWords(contentDifferences(change, now, read)) : "";
    return {
      as: "found",
      now,
      differs: since ? `it was put back before, and since then: ${since}` : undefined,
    };
  }
  // An earlier undo has brought back all that it could.
  if (differences.every(({ ours }) => ours)) return conflict(inWords(differences), true);
  if (read?.returned) return conflict(`it was put back before, but ${inWords(differences)}`);
  if (!fits(now, foundState(change))) return conflict(sinceRun(now, change));
  return conflict(`it is ${after.type === "absent" ? "there again" : "back"}, but ${inWords(differences)}`);
}

/** Whatever a change or an undo that was made in part has left is the run's own doing. */
export async function comparePath(
  host: OverlaidHost,
  change: PathChange,
  partial: { change: boolean; undo: boolean },
  receipt?: ReceiptId,
): Promise<Drift> {
  const [now, read] = await Promise.all([
    lookAt(host, change),
    receipt && host.isUntouched(change.path) ? readBack(host.user, receipt, change) : undefined,
  ]);
  const found = await drift(host, change, now, read);
  return {
    ...found,
    returned: read?.returned,
    ours: found.ours || partial.undo || (partial.change && read?.hasSteps),
  };
}

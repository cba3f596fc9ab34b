import { sh } from "../../base/shell.ts";
import { fits, type PathState, stateOf } from "../../host/path-state.ts";
import { erase } from "../../host/paths/library.ts";
import type { PathInfo } from "../../host/reader.ts";
import { type Outcome, type ReceiptId, readReceipt, receiptName, storeOf } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { Drift, EarlierUndo } from "../kind.ts";
import type { PathChange } from "./change.ts";
import { backupPath, editPath, type PathEdit, temporaryPath } from "./edit.ts";
import { hunksSince } from "./hunks.ts";
import { readBack } from "./inspect/read-back.ts";
import { findNames } from "./inspect/survey.ts";
import { editOutcome, explain } from "./outcome.ts";
import { foundState, inWords, whatDiffers } from "./verify.ts";

type Restored = Outcome & { saved?: string };

/** One try at putting a path back, in up to three edits. */
class Restore {
  private readonly ofChange: ReceiptId;

  /** `trusted` says that the path is as the run left it, attributes and all. */
  constructor(
    private readonly user: HostUser,
    private readonly receipt: ReceiptId,
    private readonly change: PathChange,
    private readonly now: PathState,
    private readonly trusted: boolean,
  ) {
    this.ofChange = { ...receipt, undo: undefined };
  }

  /** `saved` is where to keep what is there. With `merges`, what is there is a part of what was removed. */
  async run(saved: string | undefined, merges: boolean): Promise<Restored> {
    const { user, change, now } = this;
    const { path, before, after, written, links } = change;
    const recorded = this.trusted ? undefined : receiptName(this.ofChange);
    let from = stateOf(now);
    if (before.type === "absent")
      return this.saving(saved, await this.edit(0, { from, to: before, backup: saved }));

    const removed = after.type === "absent";
    if (!removed && !written && before.type !== "link") {
      if (now.type === before.type) return this.edit(0, { from, to: before, recorded });
      return {
        outcome: "failed",
        message: `only its mode or owner was changed, so there is no backup of ${path}`,
      };
    }
    const original = await backupPath(user, this.ofChange);
    if ((removed || written) && (await user.path(original)).type === "absent")
      return { outcome: "failed", message: `its backup, ${original}, is gone` };

    const twin = written && !this.trusted ? await this.partedTwin() : undefined;
    const unusable = now.type !== before.type || (removed ? !merges : written && !now.sum);
    const inTheWay = now.type !== "absent" && (unusable || twin !== undefined);
    if (inTheWay) {
      const cleared = await this.edit(1, { from, to: { type: "absent" }, backup: saved });
      if (cleared.outcome !== "done") return cleared;
      from = { type: "absent" };
    }
    if (twin && (await this.edit(2, { from, to: twin, twin: twin.path })).outcome === "done")
      from = stateOf(twin);

    const backup = written && !inTheWay ? saved : undefined;
    const outcome = await this.edit(0, {
      ...{ from, to: before, backup, recorded },
      ...(removed && { removedTo: original, links }),
      ...(written && { content: sh`cat -- ${original}`, original }),
    });
    return inTheWay ? { ...outcome, saved } : this.saving(backup, outcome);
  }

  /** An edit that is refused keeps no backup. */
  private saving(saved: string | undefined, outcome: Outcome): Restored {
    return outcome.outcome === "not-done" ? outcome : { ...outcome, saved };
  }

  /** Another name of the file that the run wrote in place, if somebody has since put a new file at the path. */
  private async partedTwin(): Promise<PathInfo | undefined> {
    const { user, change } = this;
    const { parted } = await readBack(user, this.ofChange, change);
    const [[, name] = []] = parted ? await findNames(user, change.path, [parted]) : [];
    if (name === undefined) return undefined;
    const twin = await user.path(name, change.large ? { sum: true } : { content: true });
    return fits(twin, change.after) || fits(twin, change.before) ? twin : undefined;
  }

  private async edit(part: number, rest: Omit<PathEdit, "path">): Promise<Outcome> {
    const { user, change } = this;
    const reply = await editPath(user, { ...this.receipt, part }, { path: change.path, ...rest });
    const known = await editOutcome(user, change.path, reply);
    if (known || reply.status !== "torn") return known ?? { outcome: "not-done" };
    const differences = await whatDiffers(user, this.ofChange, change);
    if (differences.every(({ ours }) => ours)) return { outcome: "done" };
    return {
      outcome: "failed",
      message: await explain(user, change.path, reply, `not all of it is back (${inWords(differences)})`),
    };
  }
}

/** Puts a path back as it was. In a conflict, what is there is saved first. */
export async function restorePath(
  user: HostUser,
  receipt: ReceiptId,
  change: PathChange,
  { as, ours = false, now = { path: change.path, type: "absent" } }: Drift,
): Promise<Restored> {
  const conflict = as === "conflict";
  const isKnown =
    change.written &&
    ours &&
    now.sum !== undefined &&
    [change.before.sum, change.after.sum].includes(now.sum);
  const saved = conflict && now.type !== "absent" && !isKnown ? await backupPath(user, receipt) : undefined;
  const merges = ours && (now.type === "directory" || fits(now, foundState(change)));
  const restore = new Restore(user, receipt, change, now, !conflict);
  const mayLose = change.after.type === "absent" && (change.losses ?? change.links) !== undefined;
  if (!mayLose) return restore.run(saved, merges);

  const ofChange = { ...receipt, undo: undefined };
  if (conflict && (await readBack(user, ofChange, change)).returned) return { outcome: "done" };
  const restored = await restore.run(saved, merges);
  if (restored.outcome === "done") await noteIfReturned(user, ofChange, change);
  return restored;
}

/** A change that lost something stays in force. Putting it back again would revive what is undone after it. */
async function noteIfReturned(user: HostUser, receipt: ReceiptId, change: PathChange): Promise<void> {
  const differences = await whatDiffers(user, receipt, change);
  if (differences.length === 0 || !differences.every(({ ours }) => ours)) return;
  const { disk, memory } = await storeOf(user, receipt.run);
  const files = [disk, memory].map((folder) => `${folder}/${receiptName(receipt)}`);
  await user.briefly().run(sh`for file in ${files}; do [ ! -f "$file" ] || echo returned >>"$file"; done`);
}

/** Takes back the steps of a change that was left half way. What they left is not worth a backup. */
export async function mendPath(
  user: HostUser,
  receipt: ReceiptId,
  change: PathChange,
  now: PathState,
): Promise<void> {
  const isSameFile = now.type === change.before.type && (!change.written || now.sum !== undefined);
  if (isSameFile) await new Restore(user, receipt, change, now, false).run(undefined, false);
}

/** Waits for all parts of an earlier restore, and removes what it left beside the path. */
export async function settleRestore(
  user: HostUser,
  receipt: ReceiptId,
  { path }: PathChange,
): Promise<EarlierUndo> {
  let torn = false;
  for (const part of [{ ...receipt, part: 1 }, { ...receipt, part: 2 }, receipt]) {
    const { status } = await readReceipt(user, part);
    torn ||= status === "in-place" || status === "torn";
    if (status !== "doubt" && status !== "in-place") continue;
    const { path: leftOver, type } = await user.path(temporaryPath(path, part));
    if (type !== "absent") await user.run(erase([leftOver]));
  }
  return torn ? "partial" : "unknown";
}

/** A file whose own diff was not shown, or was masked, has none. */
export async function diffSinceRun(
  user: HostUser,
  receipt: ReceiptId,
  { diff, before }: PathChange,
  { now }: Drift,
): Promise<string | undefined> {
  if (diff === undefined || !now?.content) return undefined;
  const backup = await backupPath(user, receipt);
  const old =
    before.type === "absent" ? "" : (await user.path(backup, { content: true })).content?.toString();
  return old === undefined ? undefined : hunksSince(old, diff, now.content);
}

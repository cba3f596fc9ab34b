import { posix } from "node:path";
import { type Command, sh } from "../../base/shell.ts";
import { fits } from "../../host/path-state.ts";
import { type Outcome, type ReceiptId, readReceipt } from "../../host/receipt.ts";
import type { HostUser } from "../../host/user.ts";
import type { EarlierUndo } from "../kind.ts";
import { backupPath } from "../path/edit.ts";
import { firstFew } from "../path/inspect/report.ts";
import { editOutcome, explain } from "../path/outcome.ts";
import { copyAll, forAll, moveAll, setAttributes } from "./batches.ts";
import { isAdded, isReplaced, namesOf, outermost, staysFolder, type TreeChange } from "./change.ts";
import { compareEntries } from "./compare.ts";
import { readTree } from "./read.ts";
import { allIn, discard, runSteps, scratchOf } from "./step.ts";

/** From another disk the files come through `scratch`, so that each appears whole. A full disk has to do without. */
function putBack(names: string[], backup: string, path: string, scratch?: string): Command[] {
  if (names.length === 0) return [];
  const staging = scratch
    ? [
        sh`if ${copyAll("-a", names, scratch)} 2>/dev/null; then cd -- ${scratch}; else rb_erase ${scratch}; fi`,
      ]
    : [];
  return [sh`cd -- ${backup}`, ...staging, ...moveAll(names, path)];
}

/** Puts back each entry that is not as the run found it. What is neither that nor the run's own is saved first. */
export async function restoreTree(
  user: HostUser,
  receipt: ReceiptId,
  change: TreeChange,
): Promise<Outcome & { saved?: string }> {
  const { path } = change;
  const { now, due, altered, foreign } = await compareEntries(user, change);
  if (due.length === 0) return { outcome: "done" };
  const backup = await backupPath(user, { ...receipt, undo: undefined, part: undefined });
  const replaced = due.filter(isReplaced);
  const kept = await readTree(user, backup, namesOf(replaced));
  const lost = replaced.filter(
    ({ name, before: { type, sum, target } }) => !fits(kept(name), { type, sum, target }),
  );
  if (lost.length > 0) {
    const message = `the backup of ${firstFew(namesOf(lost))}, in ${backup}, is gone or has changed`;
    return { outcome: "failed", message };
  }

  const isFolder = ({ name }: { name: string }) => now(name).type === "directory";
  const folders = due.filter(
    (entry) => isAdded(entry) && entry.after.type === "directory" && isFolder(entry),
  );
  const emptied = new Set(folders);
  const inTheWay = altered.filter(
    (entry) => !staysFolder(entry) && !emptied.has(entry) && now(entry.name).type !== "absent",
  );
  const toSave = namesOf(outermost([...inTheWay, ...foreign.map((name) => ({ name }))]));
  const saved = toSave.length > 0 ? await backupPath(user, receipt) : undefined;
  const closed = folders.filter(({ name }) => ((now(name).mode ?? 0) & 0o700) !== 0o700);
  const mayHoldMounts = [...namesOf(outermost(folders)), ...toSave].map((name) => posix.join(path, name));
  const stayed = due.filter((entry) => staysFolder(entry) && isFolder(entry));
  const scratch = scratchOf(change, receipt);
  const steps = [
    ...mayHoldMounts.map(
      (one) => sh`{ rb_has_no_mount ${one} >&2 || { echo " is a mount point" >&2; false; }; }`,
    ),
    sh`cd -- ${path}`,
    ...setAttributes(stayed.map(({ name, before }) => ({ name, from: now(name), to: before }))),
    ...forAll(sh`chmod u+rwx`, namesOf(closed)),
    ...(saved ? [...new Set(toSave.map((name) => posix.dirname(name)))] : []).map(
      (folder) => sh`mkdir -p -- ${posix.join(saved ?? "", folder)}`,
    ),
    ...(saved ? moveAll(toSave, saved) : []),
    // This goes ahead, as it makes room on a full disk.
    ...forAll(sh`rm -f`, namesOf(due.filter((entry) => isAdded(entry) && !emptied.has(entry)))),
    ...forAll(sh`rmdir`, namesOf(folders).reverse()),
    ...putBack(namesOf(replaced), backup, path, kept(".").device === now(".").device ? undefined : scratch),
    sh`sync -f -- ${path}`,
  ];
  const reply = await runSteps(user, receipt, path, steps, { alter: true });
  await discard(user, scratch);
  const known = await editOutcome(user, allIn(path), reply);
  if (known) return known.outcome === "done" ? { ...known, saved } : known;
  if (reply.status !== "torn") return { outcome: "not-done" };
  return {
    outcome: "failed",
    message: await explain(user, allIn(path), reply, "not all of it is back"),
    saved,
  };
}

export async function settleRestore(
  user: HostUser,
  receipt: ReceiptId,
  change: TreeChange,
): Promise<EarlierUndo> {
  const { status } = await readReceipt(user, receipt);
  await discard(user, scratchOf(change, receipt));
  return status === "in-place" || status === "torn" ? "partial" : "unknown";
}

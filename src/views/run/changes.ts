import { type Change, isReversible, kindOf, subjectOf } from "../../changes/change.ts";
import { type Block, codeBlocks, displayBlocks, type Item, item } from "../layout/blocks.ts";

/** One change in a line, such as `/etc/motd  +2 -1`. */
export function changeItem(change: Change, remark?: string): Item {
  const { subject, effects, evidence } = kindOf(change).show(change);
  return item(subject, {
    mark: "changed",
    // One that lists what it acts on, as a kill does, stands for another list on each host.
    each: evidence && "for",
    note: [...effects, remark].filter(Boolean).join(", ") || undefined,
  });
}

export function diffBlocks(diff: string | undefined): Block[] {
  return codeBlocks(diff, "diff");
}

/** A change with all that a person needs to judge it: its diff or evidence, and its undo. */
export function changeInFull(change: Change, remark?: string): Block[] {
  const { diff, evidence, undo } = kindOf(change).show(change);
  const line = changeItem(change, remark ?? (isReversible(change) ? undefined : "cannot be undone"));
  const body = [...diffBlocks(diff), ...(undo ? [item(`undo: ${undo}`)] : [])];
  return [{ ...line, body }, ...displayBlocks(evidence)];
}

/** What undoing the change does. Its body is the diff, if there is one. */
export function undoItem(change: Change, commandFailed = false): Item {
  if (!isReversible(change)) return item(subjectOf(change), { mark: "warning", note: "cannot be undone" });
  const { subject, effects, diff } = kindOf(change).showUndo(change);
  if (commandFailed) {
    const warning = `Its command failed, so this may remove what the run never made: ${subjectOf(change)}`;
    return item(subject, { mark: "undone", body: [item(warning, { mark: "warning" })] });
  }
  return item(subject, { mark: "undone", note: effects.join(", ") || undefined, body: diffBlocks(diff) });
}

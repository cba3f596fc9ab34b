import { type Change, isReversible, octal, type PathChange, subjectOf } from "../base/change.ts";
import { type Block, codeBlocks, displayBlocks, type Item, item } from "./blocks.ts";

function countLines(diff: string): string {
  const count = (sign: string) => diff.split("\n").filter((line) => line.startsWith(sign)).length;
  return `+${count("+")} -${count("-")}`;
}

function pathEffects({ before, after, written, diff }: PathChange): string[] {
  if (after.type === "absent") return ["removed"];

  const content = diff === undefined ? "content not shown" : countLines(diff);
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

/** One change in a line, such as `/etc/motd  +2 -1`. */
export function changeItem(change: Change, remark?: string): Item {
  const effects = change.kind === "path" ? pathEffects(change) : [];
  if (change.kind === "setting") effects.push(`${change.from} → ${change.to}`);
  if (remark) effects.push(remark);
  return item(subjectOf(change), { mark: "changed", note: effects.join(", ") || undefined });
}

export function diffBlocks(diff: string | undefined): Block[] {
  return codeBlocks(diff, "diff");
}

/** A change with all that a person needs to judge it: its diff or evidence, and its undo. */
export function changeInFull(change: Change, remark?: string): Block[] {
  const line = changeItem(change, remark ?? (isReversible(change) ? undefined : "cannot be undone"));
  if (change.kind !== "command")
    return [{ ...line, body: diffBlocks(change.kind === "path" ? change.diff : "") }];
  const undo = change.undo?.reload ? "run again once the files are back" : change.undo?.shown;
  return [{ ...line, body: undo ? [item(`undo: ${undo}`)] : [] }, ...displayBlocks(change.evidence)];
}

/** What undoing the change does. */
export function undoItem(change: Change): Item {
  const says = (text: string, note?: string) => item(text, { mark: "undone", note });
  if (change.kind === "setting") return says(change.subject, `${change.to} → ${change.from}`);
  if (change.kind === "path")
    return says(change.path, change.before.type === "absent" ? "remove" : "put back");
  if (!change.undo) return item(change.subject, { mark: "warning", note: "cannot be undone" });
  return change.undo.reload ? says(change.subject, "run again") : says(change.undo.shown);
}

/** The diff that takes the file back. */
export function reverseDiff(diff: string): string {
  return (diff.endsWith("\n") ? diff : `${diff}\n`)
    .replace(/^@@ -(\S+) \+(\S+) @@/gm, "@@ -$2 +$1 @@")
    .replace(
      /(?<=^|\n)((?:-[^\n]*\n(?:\\[^\n]*\n)?)*)((?:\+[^\n]*\n(?:\\[^\n]*\n)?)*)/g,
      (_, removed: string, added: string) =>
        added.replace(/(?<=^|\n)\+/g, "-") + removed.replace(/(?<=^|\n)-/g, "+"),
    );
}

import { type Change, isReload, subjectOf, traitsOf } from "../../changes/change.ts";
import type { RollbackStarted, Undone, UndoOutcome } from "../../journal/events.ts";
import type { RunState } from "../../journal/state.ts";
import { type Block, item, type Mark } from "../layout/blocks.ts";
import { type FoldOptions, foldByHost } from "../layout/fold.ts";
import { changeItem, diffBlocks, undoItem } from "./changes.ts";

export const UNDO_OUTCOMES: Record<UndoOutcome, { mark: Mark; words: string }> = {
  restored: { mark: "undone", words: "undone" },
  unchanged: { mark: "ok", words: "already as it was" },
  irreversible: { mark: "warning", words: "cannot be undone" },
  conflict: { mark: "failed", words: "conflict, left as it is" },
  failed: { mark: "failed", words: "the undo failed" },
  "in-doubt": { mark: "failed", words: "the undo is in doubt" },
  unreachable: { mark: "failed", words: "host unreachable" },
  postponed: { mark: "warning", words: "put off" },
};

export const ROLLBACK_TITLES: Record<RollbackStarted["cause"], string> = {
  failure: "Rolling back after the failure",
  request: "Rolling back",
  expiry: "Undoing the temporary fix",
};

export type UndoResult = Omit<Undone, "type"> & { host: string; change: Change; failed?: boolean };

export function undoResult(
  { id, outcome, message, diff, saved, reversed }: Undone,
  state: RunState,
): UndoResult[] {
  const record = state.changes.get(id);
  if (!record) return [];
  const { intent, change } = record;
  return [
    {
      id,
      outcome,
      message,
      diff,
      saved,
      reversed,
      host: intent.route.name,
      change,
      failed: record.outcome === "failed",
    },
  ];
}

/** Claims no more than was seen: the effect of an author's undo line cannot be read back. */
function wordsFor({ change, outcome, failed, reversed }: UndoResult): string {
  const { unverified, undoIfSucceeded } = traitsOf(change);
  if (reversed || (outcome === "unchanged" && isReload(change))) return "nothing to undo";
  if (outcome === "unchanged" && failed && undoIfSucceeded) return "it failed, so its undo is not run";
  if (outcome !== "restored") return UNDO_OUTCOMES[outcome].words;
  if (unverified) return failed ? "it failed, and its undo ran" : "its undo ran";
  return isReload(change) ? "run again" : UNDO_OUTCOMES[outcome].words;
}

/** How each undo ended, or in a dry run would end. */
export function undoBlocks(results: UndoResult[], dryRun: boolean, folding: FoldOptions): Block[] {
  const describe = (result: UndoResult): Block[] => {
    const { change, outcome, message, diff, saved, failed } = result;
    const remarks = [message, saved && `the version that was there is kept as ${saved}`];
    const body = [...remarks.flatMap((text) => (text ? item(text) : [])), ...diffBlocks(diff)];
    if (outcome === "restored" && dryRun) {
      const planned = undoItem(change, failed && traitsOf(change).unverified);
      return [{ ...planned, body: [...body, ...(planned.body ?? [])] }];
    }
    const { each } = changeItem(change);
    return [
      item(subjectOf(change), { mark: UNDO_OUTCOMES[outcome].mark, note: wordsFor(result), each, body }),
    ];
  };
  return foldByHost(results, ({ host }) => host, describe, { ...folding, nameHosts: true });
}

import { subjectOf } from "../base/change.ts";
import type { RollbackStarted, Undone, UndoOutcome } from "../journal/events.ts";
import type { RunState } from "../journal/state.ts";
import { type Block, item, type Mark } from "./blocks.ts";
import { diffBlocks, undoItem } from "./changes.ts";
import { type Folding, foldByHost } from "./fold.ts";

export const UNDO_OUTCOMES: Record<UndoOutcome, { mark: Mark; words: string }> = {
  restored: { mark: "undone", words: "undone" },
  unchanged: { mark: "ok", words: "already as it was" },
  irreversible: { mark: "warning", words: "cannot be undone" },
  conflict: { mark: "failed", words: "conflict, left as it is" },
  failed: { mark: "failed", words: "the undo failed" },
  "in-doubt": { mark: "failed", words: "the undo is in doubt" },
  unreachable: { mark: "failed", words: "host unreachable" },
  postponed: { mark: "warning", words: "put off until the files are back" },
};

export const ROLLBACK_TITLES: Record<RollbackStarted["cause"], string> = {
  failure: "Rolling back after the failure",
  request: "Rolling back",
  expiry: "Undoing the temporary fix",
};

/** How each undo ended, or in a dry run would end. */
export function undoneBlocks(events: Undone[], state: RunState, folding: Folding): Block[] {
  const known = events.flatMap((undone) => {
    const record = state.changes.get(undone.id);
    return record ? { ...undone, change: record.change, host: record.intent.route.name } : [];
  });
  const describe = ({ change, outcome, message, diff, saved }: (typeof known)[number]): Block[] => {
    const { mark, words } = UNDO_OUTCOMES[outcome];
    const remarks = [message, saved && `the version that was there is kept as ${saved}`];
    const body = [...remarks.flatMap((text) => (text ? item(text) : [])), ...diffBlocks(diff)];
    if (outcome === "restored" && state.command?.dryRun) return [{ ...undoItem(change), body }];
    const reloaded = outcome === "restored" && change.kind === "command" && change.undo?.reload;
    return [item(subjectOf(change), { mark, note: reloaded ? "run again" : words, body })];
  };
  return foldByHost(known, ({ host }) => host, describe, { ...folding, nameHosts: true });
}

import { groupBy } from "../../base/group.ts";
import { formatDuration } from "../../base/text/duration.ts";
import { type Change, isReversible, traitsOf } from "../../changes/change.ts";
import type { ChangeOutcome, UndoOutcome } from "../../journal/events.ts";
import type { Expiry } from "../../journal/expiry.ts";
import {
  type ChangeRecord,
  isInForce,
  mayHaveActed,
  type RunState,
  reversedChanges,
  temporaryFixes,
} from "../../journal/state.ts";
import { type Block, item, section } from "../layout/blocks.ts";
import { type FoldOptions, foldByHost } from "../layout/fold.ts";
import { formatTime, secondsBetween } from "../layout/text.ts";
import { changeItem } from "./changes.ts";
import { expiryBlocks } from "./temporary.ts";
import { UNDO_OUTCOMES } from "./undo.ts";

type ChangeStatus = "in-force" | "irreversible" | "in-doubt" | "awaited" | "reversed" | "undone" | "not-made";

interface ChangeEntry {
  id: number;
  at: string;
  host: string;
  task: string;
  /** The key is part of `show --format json`. */
  standing: ChangeStatus;
  outcome?: ChangeOutcome;
  undo?: UndoOutcome;
  /** The run has since rebooted its host, and it is not known to be on a disk. */
  beforeReboot?: true;
  change: Change;
}

/** What a run has left on the hosts. */
export interface ChangeSummary {
  changes: ChangeEntry[];
  temporary: { name: string; due: string }[];
  rolledBack: boolean;
}

function statusOf(record: ChangeRecord): ChangeStatus {
  if (!mayHaveActed(record)) return "not-made";
  if (!isInForce(record)) return "undone";
  if (record.outcome === undefined && traitsOf(record.change).restartsHost) return "awaited";
  if (record.outcome === undefined || record.outcome === "in-doubt") return "in-doubt";
  return isReversible(record.change) ? "in-force" : "irreversible";
}

/** Folders that a boot empties, on most systems. */
const VOLATILE = /^\/(run|var\/run|var\/lock|tmp|dev|proc|sys)\//;

function mayBeLostInReboot(change: Change): boolean {
  const { path, reversible, identity } = traitsOf(change);
  // What has an identity, as an object has, is not kept on the host that changed it.
  return reversible && identity === undefined && (path === undefined || VOLATILE.test(path));
}

export function changeSummaryOf(state: RunState): ChangeSummary {
  const records = [...state.changes.values()];
  const reboots = records.filter(
    ({ change, outcome }) => outcome === "done" && traitsOf(change).restartsHost,
  );
  const reversed = reversedChanges(state);
  const endedBoots = new Set(reboots.map(({ intent }) => intent.boot));
  return {
    changes: records.map((record) => ({
      id: record.id,
      at: record.intent.at,
      host: record.intent.route.name,
      task: record.intent.task,
      standing: reversed.has(record) ? "reversed" : statusOf(record),
      outcome: record.outcome,
      undo: record.undone?.outcome,
      beforeReboot: (endedBoots.has(record.intent.boot) && mayBeLostInReboot(record.change)) || undefined,
      change: record.change,
    })),
    temporary: temporaryFixes(state).map(({ name, due }) => ({ name, due })),
    rolledBack: records.some(({ undoCause }) => undoCause),
  };
}

function noteOn({ outcome, undo, beforeReboot, change }: ChangeEntry): string | undefined {
  if (undo && undo !== "irreversible") return UNDO_OUTCOMES[undo].words;
  if (outcome === "failed") return "failed, and may be made in part";
  if (outcome === undefined && traitsOf(change).restartsHost) return "a resume tells by the host's boot";
  return beforeReboot && "unless the reboot has lost it";
}

/** `in 3h 20m`, or `5m overdue`. */
export function formatDue(due: string, now: string): string {
  const seconds = secondsBetween(now, due);
  const unit = Math.abs(seconds) < 60 ? 1 : 60;
  const span = formatDuration(Math.round(Math.abs(seconds) / unit) * unit);
  return seconds > 0 ? `in ${span}` : `${span} overdue`;
}

/** Without `now`, due times are absolute only, since "in 3h" would go stale in a saved report. */
export function changeSummaryBlocks(
  { changes, temporary, rolledBack }: ChangeSummary,
  folding: FoldOptions,
  now?: string,
  expiry?: Expiry,
): Block[] {
  const lines = groupBy(changes, ({ standing }) => standing);
  const list = (status: ChangeStatus) =>
    foldByHost(
      lines.get(status) ?? [],
      ({ host }) => host,
      (line) => [changeItem(line.change, noteOn(line))],
      { ...folding, nameHosts: true },
    );
  const fixes = temporary.map(({ name, due }) =>
    item(name, {
      mark: "warning",
      note: `due ${formatTime(due)}${now ? ` (${formatDue(due, now)})` : ""}`,
    }),
  );
  return [
    ...section(rolledBack ? "Still changed" : "Changed, and in force", list("in-force")),
    ...section("Changed, and cannot be undone", list("irreversible")),
    ...section("Changed, and changed back by the run", list("reversed")),
    ...section("Asked for, and not seen yet", list("awaited")),
    ...section("In doubt: started, with no known end", list("in-doubt")),
    ...section("Temporary", fixes.length > 0 ? [...fixes, ...expiryBlocks(expiry)] : []),
  ];
}

import { isReversible } from "../base/change.ts";
import { formatDuration } from "../base/duration.ts";
import type { Ending, Summary } from "../journal/events.ts";
import { type ChangeRecord, isInForce, type RunState, temporaryFixes } from "../journal/state.ts";
import { type Block, item, section } from "./blocks.ts";
import { changeItem } from "./changes.ts";
import { type Folding, foldByHost, hostRange } from "./fold.ts";
import { groupBy } from "./group.ts";
import type { Tone } from "./style.ts";
import { counted, formatTime, secondsBetween } from "./text.ts";
import { UNDO_OUTCOMES } from "./undo.ts";

export const ENDINGS: Record<Ending, { words: string; tone: Tone }> = {
  done: { words: "Done", tone: "green" },
  "nothing-to-fix": { words: "Nothing to fix", tone: "green" },
  failed: { words: "Failed", tone: "red" },
  "needs-person": { words: "Needs a person", tone: "red" },
  held: { words: "Held by another run", tone: "yellow" },
  interrupted: { words: "Stopped", tone: "yellow" },
  "rolled-back": { words: "Rolled back", tone: "cyan" },
};

export type Standing = "in-force" | "irreversible" | "in-doubt" | "undone" | "not-made";

export function standingOf(record: ChangeRecord): Standing {
  if (record.outcome === "not-done") return "not-made";
  if (!isInForce(record)) return "undone";
  if (record.outcome === undefined || record.outcome === "in-doubt") return "in-doubt";
  return isReversible(record.change) ? "in-force" : "irreversible";
}

export function remarkOn({ outcome, undone }: ChangeRecord): string | undefined {
  if (undone && undone.outcome !== "irreversible") return UNDO_OUTCOMES[undone.outcome].words;
  return outcome === "failed" ? "failed, and may be made in part" : undefined;
}

/** `in 3h 20m`, or `5m overdue`. */
export function formatDue(due: string, now: string): string {
  const seconds = secondsBetween(now, due);
  const rounded =
    Math.abs(seconds) < 3600 ? Math.round(Math.abs(seconds)) : Math.round(Math.abs(seconds) / 60) * 60;
  return seconds > 0 ? `in ${formatDuration(rounded)}` : `${formatDuration(rounded)} overdue`;
}

/** What the run has left on the hosts. */
export function standingBlocks(state: RunState, now: string, folding: Folding): Block[] {
  const records = groupBy(state.changes.values(), standingOf);
  const list = (standing: Standing) =>
    foldByHost(
      records.get(standing) ?? [],
      ({ intent }) => intent.route.name,
      (record) => [changeItem(record.change, remarkOn(record))],
      { ...folding, nameHosts: true },
    );
  const rolledBack = [...state.changes.values()].some(({ undoCause }) => undoCause);
  const temporary = temporaryFixes(state).map(({ name, due }) =>
    item(name, { mark: "warning", note: `until ${formatTime(due)} (${formatDue(due, now)})` }),
  );
  return [
    ...section(rolledBack ? "Still changed" : "Changed", list("in-force")),
    ...section("Changed, and cannot be undone", list("irreversible")),
    ...section("In doubt: started, with no known end", list("in-doubt")),
    ...section("Temporary", temporary),
  ];
}

/** `3 hosts changed, 2 unchanged, 1 failed`. */
export function totals({ hosts }: Pick<Summary, "hosts">, dryRun: boolean): string {
  const words = {
    changed: dryRun ? "to change" : "changed",
    ok: "ok",
    failed: "failed",
    unreachable: "unreachable",
  };
  return (["changed", "ok", "failed", "unreachable"] as const)
    .filter((status) => hosts[status].length > 0)
    .map((status, index) => {
      const count = hosts[status].length;
      return `${index === 0 ? counted(count, "host") : count} ${words[status]}`;
    })
    .join(", ");
}

/** The verdict, with the hosts that need attention. */
export function verdictBlocks(summary: Summary, dryRun: boolean, note?: string): Block[] {
  const { words, tone } = ENDINGS[summary.ending];
  const planned = summary.ending === "done" || summary.ending === "rolled-back";
  const verdict = dryRun && planned ? "Plan" : words;
  const counts = totals(summary, dryRun);
  const lost = (["failed", "unreachable"] as const).filter((status) => summary.hosts[status].length > 0);
  return [
    { kind: "heading", text: counts ? `${verdict}: ${counts}.` : `${verdict}.`, tone, note },
    ...(summary.reason ? [item(summary.reason)] : []),
    ...lost.map((status) => item(`${status}: ${hostRange(summary.hosts[status])}`, { mark: "failed" })),
    ...(dryRun ? [item("This was a dry run: nothing was changed.")] : []),
  ];
}

export function nextBlocks(commands: Summary["next"]): Block[] {
  return section("Next", commands.length > 0 ? [{ kind: "commands", commands }] : []);
}

import { formatDuration } from "../../base/duration.ts";
import { type Block, type Item, item, section } from "../blocks.ts";
import { type Folding, foldByHost, hostRange } from "../fold.ts";
import { groupBy } from "../group.ts";
import { ledgerBlocks } from "../ledger.ts";
import { ENDINGS, nextBlocks, totals } from "../outcome.ts";
import type { Tone } from "../style.ts";
import { BOOKKEEPING, taskItem } from "../task.ts";
import { clockOf, counted, formatTime, secondsBetween } from "../text.ts";
import { ROLLBACK_TITLES, undoBlocks } from "../undo.ts";
import type { Entry, Report, Sitting } from "./model.ts";

export interface Depth extends Folding {
  verbose: boolean;
}

const ANSWERS: Record<string, string> = { all: "yes to all", rollback: "roll back", keep: "keep and stop" };
const QUESTIONS = {
  confirm: "Asked before",
  failure: "Asked after the failure of",
  doubt: "Asked about the unknown end of",
};

export function titleOf({ title, playbook }: Report): string {
  return title ?? playbook;
}

export function outcomeOf({ summary, command }: Partial<Sitting> = {}): { words: string; tone: Tone } {
  if (!summary) return { words: "No ending is recorded: it is still running, or was killed", tone: "yellow" };
  const { words, tone } = ENDINGS[summary.ending];
  return { words: [words, totals(summary, { command })].filter(Boolean).join(": "), tone };
}

/** Who ran what, and when. */
export function factsOf(report: Report): Block {
  const inputs = Object.entries(report.inputs).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const last = report.commands.at(-1)?.summary;
  const sittings = report.commands.map((sitting) => {
    const took = formatDuration(secondsBetween(sitting.at, sitting.lastAt));
    const label = sitting.command.replace(/^./, (letter) => letter.toUpperCase());
    return [label, `${formatTime(sitting.at)}, by ${sitting.user} on ${sitting.machine}, for ${took}`];
  });
  const facts = [
    ["Why", last?.reason],
    ["Failed", hostRange(last?.hosts.failed ?? [])],
    ["Unreachable", hostRange(last?.hosts.unreachable ?? [])],
    ["Run", report.run],
    ["Playbook", report.file],
    ["Inventory", report.inventory.join(", ")],
    ["Limit", report.limit],
    ["Inputs", [...inputs, ...report.secrets.map((name) => `${name} (secret)`)].join(", ")],
    ["Schedule", report.schedule],
    ...sittings,
    ["Kept", report.kept && `${formatTime(report.kept.at)}, made permanent by ${report.kept.user}`],
  ];
  return {
    kind: "facts",
    facts: facts.flatMap(([label, value]) => (label && value ? { label, value } : [])),
  };
}

const tasksOf = (entries: Entry[]) => entries.filter((entry) => entry.type === "task");

function evidence({ commands }: Report, folding: Folding): Block[] {
  const results = tasksOf(commands.flatMap(({ entries }) => entries)).flatMap(({ results }) => results);
  return foldByHost(
    results.filter(({ findings }) => findings?.length),
    ({ host }) => host,
    ({ findings = [] }) => findings.map((text) => item(text, { mark: "warning" })),
    { ...folding, nameHosts: true },
  );
}

/** What was looked at, and found right, once the last change had been made. */
function verified({ commands }: Report): Block[] {
  const tasks = tasksOf(commands.flatMap(({ entries }) => entries));
  const lastChange = tasks.findLastIndex(({ results }) => results.some(({ changes }) => changes.length > 0));
  const checks =
    lastChange < 0 ? [] : tasks.slice(lastChange + 1).filter(({ module }) => !BOOKKEEPING.test(module));
  return [...groupBy(checks, ({ name }) => name)].flatMap(([name, batches]) => {
    const latest = new Map(
      batches.flatMap(({ results }) => results.map(({ host, status }) => [host, status])),
    );
    const hosts = [...latest].flatMap(([host, status]) => (status === "ok" ? host : []));
    return hosts.length > 0 ? item(name, { mark: "ok", note: hostRange(hosts) }) : [];
  });
}

/** What was measured more than once, first and last. */
function measured({ commands }: Report, folding: Folding): Block[] {
  const series = commands.flatMap(({ measures }) => measures).filter(({ points }) => points.length > 1);
  const tables = [...groupBy(series, ({ host }) => host)].map(([host, own]) => {
    const rows = own.map(({ name, points }) => [name, points[0]?.value ?? "", points.at(-1)?.value ?? ""]);
    return { host, table: { columns: ["measure", "first", "last"], rows } };
  });
  return foldByHost(
    tables,
    ({ host }) => host,
    ({ table }) => [{ kind: "table", table }],
    { ...folding, nameHosts: true },
  );
}

function howToGoOn({ run, commands, changes }: Report): Block[] {
  const { summary, command } = commands.at(-1) ?? {};
  const next = summary?.next.filter(({ command }) => !command.startsWith("runbook show")) ?? [];
  const offer = (command: string, purpose: string) => {
    if (!next.some((known) => known.command.startsWith(command)))
      next.push({ command: `${command} ${run}`, purpose });
  };
  if (!summary && (command === "apply" || command === "resume"))
    offer("runbook resume", "go on, if it was killed");
  if (changes.some(({ standing }) => standing === "in-force" || standing === "in-doubt")) {
    offer("runbook rollback", "undo what is in force");
  }
  return nextBlocks(next);
}

/** What a reader needs first: why, what is different now, and how to go back. */
export function overview(report: Report, folding: Folding): Block[] {
  return [
    ...section("Evidence", evidence(report, folding)),
    ...ledgerBlocks(report, folding),
    ...section("Verified after the fix", verified(report)),
    ...section("Measured", measured(report, folding)),
    ...howToGoOn(report),
  ];
}

function entryItem(entry: Entry, depth: Depth): Item | undefined {
  switch (entry.type) {
    case "play":
      return item(entry.name, { note: hostRange(entry.hosts) });
    case "rollback":
      return item(ROLLBACK_TITLES[entry.cause], { body: undoBlocks(entry.results, false, depth) });
    case "task": {
      const name = entry.tries ? `${entry.name} (${counted(entry.tries, "try", "tries")})` : entry.name;
      return taskItem({ ...entry, name }, entry.results, { ...depth, diffs: true, dryRun: false });
    }
    case "answered": {
      const answer = ANSWERS[entry.answer] ?? entry.answer;
      return item(`${QUESTIONS[entry.question]} "${entry.about}": ${answer}`, {
        mark: "asking",
        note: hostRange(entry.hosts),
      });
    }
    case "notice":
      return item(entry.text, { mark: "warning", hosts: hostRange(entry.hosts ?? []) });
  }
}

/** An answer is recorded after its task has started, but reads better before the task's result. */
function answersFirst(entries: Entry[]): Entry[] {
  const ordered: Entry[] = [];
  for (const entry of entries) {
    const leads =
      entry.type === "answered" && entry.question !== "failure" && ordered.at(-1)?.type === "task";
    ordered.splice(leads ? -1 : ordered.length, 0, entry);
  }
  return ordered;
}

/** Every step of one command, in order. */
export function story(sitting: Sitting, depth: Depth): Block[] {
  const steps = answersFirst(sitting.entries).flatMap((entry): Block[] => {
    const told = entryItem(entry, depth);
    if (!told || told.mark) return told ? [told] : [];
    const note = [clockOf(entry.at), told.note].filter(Boolean).join(", ");
    return [{ kind: "heading", minor: true, text: told.text, note }, ...(told.body ?? [])];
  });
  const { words, tone } = outcomeOf(sitting);
  return [
    { kind: "heading", text: `Step by step: ${sitting.command}`, note: formatTime(sitting.at) },
    ...steps,
    { kind: "heading", minor: true, text: words, tone, note: clockOf(sitting.lastAt) },
    ...(sitting.summary?.reason ? [item(sitting.summary.reason)] : []),
  ];
}

/** The whole report but for its title, for the formats that have no pictures. */
export function reportBlocks(report: Report, depth: Depth): Block[] {
  const { words, tone } = outcomeOf(report.commands.at(-1));
  return [
    { kind: "heading", text: words, tone },
    factsOf(report),
    ...overview(report, depth),
    ...report.commands.flatMap((sitting) => story(sitting, depth)),
  ];
}

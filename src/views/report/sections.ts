import { groupBy } from "../../base/group.ts";
import { formatDuration } from "../../base/text/duration.ts";
import type { Origin } from "../../journal/events.ts";
import { type Block, item, reported, section } from "../layout/blocks.ts";
import { type FoldOptions, foldByHost } from "../layout/fold.ts";
import { hostRange } from "../layout/host-range.ts";
import { counted, formatTime, secondsBetween } from "../layout/text.ts";
import { changeSummaryBlocks } from "../run/change-summary.ts";
import { endingWords, nextBlocks } from "../run/outcome.ts";
import { HOSTLESS_MODULES, isFailure, taskItem } from "../run/task.ts";
import { decisiveOf, isFixing, isTrend, measuresOfFix, type Report } from "./model.ts";
import { outcomeOf, type ReportOptions, stepBlocks } from "./steps.ts";

export function titleOf({ title, playbook }: Report): string {
  return title ?? playbook;
}

const SHOWN_CAUSES = 5;

function causeFacts({ causes = [] }: Report): string[][] {
  const shown = causes
    .slice(0, SHOWN_CAUSES)
    .map(({ text, hosts }) => `${text}, ${hosts.length > 1 ? "from each of" : "on"} ${hostRange(hosts)}`);
  const rest = causes.length - shown.length;
  return [...shown, ...(rest > 0 ? [`${rest} more, in the steps below`] : [])].map((text) => ["Cause", text]);
}

/** `RUNBOOK_OPERATOR` is anybody's to set, so the account is given too where it is another. */
function whoOf({ user, operator, machine }: Origin & { user: string }): string {
  const person = !operator || user.split(" as ")[0] === operator ? user : `${operator} (${user})`;
  return machine ? `${person} on ${machine}` : person;
}

/** How the whole run stands. A command that undid one play may have left the others. */
export function headlineOf(report: Report): ReturnType<typeof outcomeOf> {
  const decisive = decisiveOf(report);
  const left = report.changes.filter(({ standing }) => standing === "in-force").length;
  return decisive?.summary?.ending === "rolled-back" && left > 0
    ? { words: `Rolled back in part: ${counted(left, "change")} still in force`, tone: "yellow" }
    : outcomeOf(decisive);
}

const because = ({ reason }: Origin) => (reason ? `. Reason: ${reason}` : "");

/** What caused the incident, and who ran what and when. */
export function factsOf(report: Report): Block {
  const inputs = Object.entries(report.inputs).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const last = decisiveOf(report)?.summary;
  const commandFacts = report.commands.map((commandReport) => {
    const took = formatDuration(secondsBetween(commandReport.at, commandReport.lastAt));
    const { summary, idle } = commandReport;
    const words = idle && summary?.exitCode === 0 ? "changed nothing" : summary && endingWords(summary).words;
    const ending = words ? `: ${words.toLowerCase()}` : "";
    const reason = commandReport.command === "apply" ? "" : because(commandReport);
    const label = commandReport.command.replace(/^./, (letter) => letter.toUpperCase());
    return [
      label,
      `${formatTime(commandReport.at)}, by ${whoOf(commandReport)}, for ${took}${ending}${reason}`,
    ];
  });
  const facts = [
    ...causeFacts(report),
    ["Why", last?.reason],
    ["Failed", hostRange(last?.hosts.failed ?? [])],
    ["Unreachable", hostRange(last?.hosts.unreachable ?? [])],
    ...(last?.skipped ?? []).map(({ task, hosts }) => ["Skipped", `"${task}" on ${hostRange(hosts)}`]),
    ["Run", report.run],
    ["Reason", report.reason],
    ["Playbook", report.file],
    ["Inventory", report.inventory.join(", ")],
    ["Limit", report.limit],
    ["Inputs", [...inputs, ...report.secrets.map((name) => `${name} (secret)`)].join(", ")],
    ["Schedule", report.schedule],
    ...commandFacts,
    [
      "Kept",
      report.kept &&
        `${formatTime(report.kept.at)}, made permanent by ${whoOf(report.kept)}${because(report.kept)}`,
    ],
  ];
  return {
    kind: "facts",
    facts: facts.flatMap(([label, value]) => (label && value ? { label, value } : [])),
  };
}

const tasksOf = ({ commands }: Report) =>
  commands.flatMap(({ entries }) => entries).filter((entry) => entry.type === "task");

function evidence(report: Report, folding: FoldOptions): Block[] {
  const results = tasksOf(report).flatMap(({ results }) => results);
  return foldByHost(
    results.filter(({ findings }) => findings?.length),
    ({ host }) => host,
    ({ findings = [] }) => findings.map((text) => reported(text, "warning")),
    { ...folding, nameHosts: true },
  );
}

/** The failures that no retry or resume has fixed. */
function failures(report: Report, folding: FoldOptions): Block[] {
  const tasks = tasksOf(report);
  const detail = { ...folding, verbose: false, diffs: false, dryRun: false };
  return [...groupBy(tasks, ({ name }) => name).values()].flatMap((tries) => {
    const latest = new Map(tries.flatMap(({ results }) => results.map((result) => [result.host, result])));
    return taskItem(tries[0], [...latest.values()].filter(isFailure), detail) ?? [];
  });
}

/** The checks that passed after the last change. */
function verified(report: Report): Block[] {
  const tasks = tasksOf(report);
  const lastChange = tasks.findLastIndex(({ results }) => results.some(({ changes }) => changes.length > 0));
  const checks =
    lastChange < 0 ? [] : tasks.slice(lastChange + 1).filter(({ module }) => !HOSTLESS_MODULES.test(module));
  return [...groupBy(checks, ({ name }) => name)].flatMap(([name, batches]) => {
    const latest = new Map(
      batches.flatMap(({ results }) => results.map(({ host, status }) => [host, status])),
    );
    const hosts = [...latest].flatMap(([host, status]) => (status === "ok" ? host : []));
    return hosts.length > 0 ? item(name, { mark: "ok", note: hostRange(hosts) }) : [];
  });
}

/** What was measured more than once, first and last. */
function measured(report: Report, folding: FoldOptions): Block[] {
  const series = measuresOfFix(report).filter(isTrend);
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

function nextCommands(report: Report): Block[] {
  const { run, changes } = report;
  const latest = decisiveOf(report);
  const summary = latest?.summary;
  const next = summary?.next.filter(({ command }) => !command.startsWith("runbook show")) ?? [];
  const offer = (command: string, purpose: string) => {
    if (!next.some((known) => known.command.startsWith(command)))
      next.push({ command: `${command} ${run}`, purpose });
  };
  if (latest && !summary && isFixing(latest)) offer("runbook resume", "go on, if it was killed");
  if (changes.some(({ standing }) => standing === "in-force" || standing === "in-doubt")) {
    offer("runbook rollback", "undo what is in force");
  }
  return nextBlocks(next);
}

/** What a reader needs first: why, what is different now, and how to go back. */
export function overview(report: Report, folding: FoldOptions): Block[] {
  return [
    ...section("Evidence", evidence(report, folding)),
    ...section("Failed", failures(report, folding)),
    ...changeSummaryBlocks(report, folding),
    ...section("Verified after the fix", verified(report)),
    ...section("Measured", measured(report, folding)),
    ...nextCommands(report),
  ];
}

/** The whole report but for its title, for the formats that have no pictures. */
export function reportBlocks(report: Report, options: ReportOptions): Block[] {
  const { words, tone } = headlineOf(report);
  return [
    { kind: "heading", text: words, tone },
    factsOf(report),
    ...overview(report, options),
    ...report.commands.flatMap((commandReport) => stepBlocks(commandReport, options)),
  ];
}

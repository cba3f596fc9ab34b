import { Exit, type Problem } from "../base/errors/problem.ts";
import { groupBy } from "../base/group.ts";
import { currentOrigin } from "../base/origin.ts";
import { startOf } from "../base/text/cut.ts";
import { subjectOf } from "../changes/change.ts";
import { foldHosts } from "../inventory/fold.ts";
import type { Check } from "../journal/diagnosis.ts";
import { FORMAT, type Summary, type Times } from "../journal/events.ts";
import { findingsOf, logicalTime, type RunState, temporaryFixes } from "../journal/state.ts";
import type { Each } from "./layout/blocks.ts";
import { eachHostNote } from "./layout/each-host.ts";
import { formatTime, oneLine } from "./layout/text.ts";
import { changeItem } from "./run/changes.ts";
import { endingWords, totals } from "./run/outcome.ts";

const MOST_LINES = 5;
const LONGEST_LINE = 300;

interface Line {
  /** Folded into ranges. Absent where it is not about a host. */
  hosts?: string;
  text: string;
  /** Says that the text is each host's. It is shown in the chat text only. */
  note?: string;
}

/** What `--notify` posts. */
export interface News {
  command: string;
  playbook?: string;
  title?: string;
  run?: string;
  /** A run's ending, or else `refused`, `confirmed` or `unchecked`. */
  result: string;
  headline: string;
  exitCode: number;
  hosts?: Summary["hosts"];
  findings: Line[];
  changes: Line[];
  failures: Line[];
  temporary?: { name: string; due: string }[];
  operator: string;
  machine: string;
  schedule?: string;
  reason?: string;
  next: Summary["next"];
}

/** Each text once, with the hosts that it is true of. */
function foldLines(said: { host?: string; text: string; each?: Each }[], each?: Each): Line[] {
  return [...groupBy(said, ({ text }) => text)].map(([text, same]) => {
    const hosts = [...new Set(same.flatMap(({ host }) => host ?? []))];
    return {
      hosts: foldHosts(hosts) || undefined,
      text,
      note: eachHostNote(each ?? same[0].each, hosts.length),
    };
  });
}

/** Undefined unless the command changed something, failed or needs a person. `failures` are its tasks' last words. */
export function newsOfRun(
  state: RunState,
  summary: Summary,
  failures: ReadonlyMap<string, string>,
): News | undefined {
  const { started, command } = state;
  const { ending, exitCode, hosts, reason, run, next } = summary;
  if (!started || !command || command.dryRun || ending === "held") return undefined;
  const isOwn = (event?: Times) => logicalTime(event) >= logicalTime(command);
  const changes = [...state.changes.values()].flatMap(({ intent, change, outcome, undone }) => {
    const isUndone = undone?.outcome === "restored" && isOwn(undone);
    if (outcome === "not-done" || !(isUndone || isOwn(intent))) return [];
    const note = isUndone ? " (undone)" : outcome === "done" ? "" : ` (${outcome ?? "in doubt"})`;
    return { host: intent.route.name, text: subjectOf(change) + note, each: changeItem(change).each };
  });
  // Whoever stops a run that has done nothing knows of it.
  if (changes.length === 0 && hosts.changed.length === 0 && (exitCode === 0 || ending === "interrupted"))
    return undefined;
  const lost = [...hosts.failed, ...hosts.unreachable].map((host) => ({
    host,
    text: failures.get(host) ?? "it was stopped",
  }));
  const counts = totals(summary, command);
  const isForward = command.command === "apply" || command.command === "resume";
  return {
    ...{ command: command.command, playbook: started.playbook, title: started.title, run },
    ...{
      result: ending,
      exitCode,
      hosts,
      headline: `${endingWords(summary).words}${counts && `: ${counts}`}.`,
    },
    findings: isForward ? foldLines(findingsOf(state), "from") : [],
    changes: foldLines(changes),
    failures: foldLines([...(reason && exitCode !== 0 ? [{ text: reason }] : []), ...lost]),
    temporary: temporaryFixes(state).map(({ name, due }) => ({ name, due })),
    ...{
      operator: command.operator ?? command.user,
      machine: command.machine,
      reason: command.reason ?? started.reason,
    },
    next,
  };
}

const NOTHING = { findings: [], changes: [], failures: [], next: [] };

/** For a command that could not start, or not take a run up. */
export function newsOfProblems(
  about: Pick<News, "command" | "playbook" | "reason" | "exitCode">,
  problems: Problem[],
): News {
  return {
    ...{ ...NOTHING, ...currentOrigin(about.reason), ...about },
    ...{ result: "refused", headline: "It could not do its work." },
    failures: problems.map(({ message, hint }) => ({ text: [message, hint].filter(Boolean).join("; ") })),
  };
}

/** For a `respond` that a signal has stopped. `lines` say how far it had come. */
export function newsOfStop(about: Pick<News, "reason" | "next">, lines: { text: string }[]): News {
  return {
    ...{ ...NOTHING, ...currentOrigin(about.reason), ...about, command: "respond" },
    ...{ result: "interrupted", exitCode: Exit.interrupted },
    headline: "Stopped before it had finished. An alert may be unanswered.",
    failures: lines.map(({ text }) => ({ text })),
  };
}

/** For an alert whose incident was not fixed. */
export function newsOfCheck(check: Check, about: Pick<News, "reason" | "exitCode" | "next">): News {
  const { playbook, title, verdict, findings, gaps } = check;
  const isConfirmed = verdict === "confirmed";
  return {
    ...{ ...NOTHING, ...currentOrigin(about.reason), ...about, command: "respond", playbook, title },
    result: isConfirmed ? verdict : "unchecked",
    headline: isConfirmed
      ? "Confirmed, and not fixed. It needs a person."
      : "An alert is firing, and the check could not look.",
    findings: foldLines(findings, "from"),
    failures: foldLines(
      gaps.map(({ host, task, message }) => ({ host, text: task ? `"${task}": ${message}` : message })),
    ),
  };
}

/** For an incident that is not seen to be gone after a run that was done. */
export function newsOfCheckAfter(
  check: Check,
  about: Pick<News, "reason" | "exitCode" | "next" | "run">,
): News {
  const outcome =
    check.verdict === "confirmed" ? "the incident is still there" : "the check could not look again";
  return { ...newsOfCheck(check, about), headline: `The fix ran, and ${outcome}. It needs a person.` };
}

/** Slack reads `<...>` even in a code block, and a backtick would end the block. */
const inert = (text: string) => oneLine(text).replaceAll("<", "‹").replaceAll(">", "›").replaceAll("`", "'");

/** For text that a host or an alert may have written: nothing in it is a mention or a link. */
const defanged = (text: string) =>
  startOf(inert(text), LONGEST_LINE)
    .replaceAll("@", "＠")
    .replaceAll("://", "[:]//")
    .replace(/\b(www)\./gi, "$1[.]");

function listed(label: string, lines: Line[]): string[][] {
  const shown = lines
    .slice(0, MOST_LINES)
    .map(
      ({ hosts, text, note }) => defanged(hosts ? `${hosts}: ${text}` : text) + (note ? ` (${note})` : ""),
    );
  const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
  return [...shown, ...more].map((text, at) => [at === 0 ? label : "", text]);
}

function chatText(news: News, at: string): string {
  const { command, playbook, title, run, operator, machine, schedule, reason, temporary = [], next } = news;
  const one = (label: string, text?: string) => listed(label, text ? [{ text }] : []);
  const rows = [
    ...one("What", title),
    ...one("Why", reason),
    ...listed("Found", news.findings),
    ...listed("Changed", news.changes),
    ...listed("Failed", news.failures),
    ...listed(
      "Undo due",
      temporary.map(({ name, due }) => ({ text: `${formatTime(due)}: ${name}` })),
    ),
    ...one("Who", `${operator} on ${machine}${schedule ? `, by the schedule ${schedule}` : ""}`),
    ...one("When", `${formatTime(at)}${run ? `, in run ${run}` : ""}`),
    ...next
      .slice(0, 3)
      .map((step, index) => [index === 0 ? "Next" : "", inert(`${step.command}  # ${step.purpose}`)]),
  ];
  const head = defanged(`${["runbook", command, playbook].filter(Boolean).join(" ")}: ${news.headline}`);
  return [head, "```", ...rows.map(([label = "", text]) => label.padEnd(9) + text), "```"].join("\n");
}

/** Slack and Mattermost show `text`. The other keys at the top keep Slack from making links. */
export function webhookBody(news: News, at: string): string {
  const short = (lines: Line[]) =>
    lines.slice(0, 100).map(({ hosts, text }) => ({ hosts, text: startOf(text, 2000) }));
  const lists = {
    findings: short(news.findings),
    changes: short(news.changes),
    failures: short(news.failures),
  };
  const plain = { parse: "none", link_names: false, unfurl_links: false, unfurl_media: false };
  return JSON.stringify({
    text: chatText(news, at),
    ...plain,
    runbook: { format: FORMAT, at, ...news, ...lists },
  });
}

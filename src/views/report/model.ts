import type { Display } from "../../base/display.ts";
import { groupBy } from "../../base/group.ts";
import type {
  Answered,
  CommandStarted,
  Origin,
  RollbackStarted,
  RunEvent,
  RunStarted,
  Summary,
} from "../../journal/events.ts";
import { advance, emptyState, type RunState } from "../../journal/state.ts";
import { type ChangeSummary, changeSummaryOf } from "../run/change-summary.ts";
import type { HostResult } from "../run/task.ts";
import { type UndoResult, undoResult } from "../run/undo.ts";
import { endsTask, TaskLog } from "../terminal/task-log.ts";

interface TaskEntry {
  type: "task";
  name: string;
  module: string;
  handler: boolean;
  waitingSince?: string;
  results: HostResult[];
}

export type Entry = { at: string } & (
  | { type: "play"; name: string; phase: "detect" | "fix"; hosts: string[] }
  | TaskEntry
  | (Answered & { askedAt: string })
  | { type: "rollback"; cause: RollbackStarted["cause"]; results: (UndoResult & { at: string })[] }
  | { type: "notice"; text: string; hosts?: string[] }
);

/** The values that one host gave for one measure. */
export interface Series {
  name: string;
  host: string;
  points: { at: string; value: number }[];
}

/** Whether it was measured more than once, and ever as more than nothing. */
export function isTrend({ points }: Series): boolean {
  return points.length > 1 && points.some(({ value }) => value !== 0);
}

/** What one `apply`, `resume`, `rollback` or `expire` did. */
export interface CommandReport extends Pick<CommandStarted, "command" | "user" | keyof Origin> {
  at: string;
  lastAt: string;
  /** Absent while it runs, or if it was killed. */
  summary?: Summary;
  /** It ended, and left the run as it had found it. */
  idle?: boolean;
  entries: Entry[];
  measures: Series[];
}

/** All that a report says, in any format. This is also `show --format json`. */
export interface Report extends Omit<RunStarted, "type" | "secretHashes">, ChangeSummary {
  at: string;
  commands: CommandReport[];
  kept?: { at: string; user: string } & Origin;
  /** What the findings name as the incident's cause, that of the most hosts first. */
  causes?: { text: string; hosts: string[] }[];
}

export const isFixing = ({ command }: CommandReport) => command === "apply" || command === "resume";

/** The command that is under way, or that left the run as it stands. */
export const decisiveOf = ({ commands }: Report) => commands.findLast(({ idle }) => !idle);

/** A resume goes on with the series that the commands before it began. */
export function measuresOfFix({ commands }: Report): Series[] {
  const parts = commands.filter(isFixing).flatMap(({ measures }) => measures);
  return [...groupBy(parts, ({ host, name }) => JSON.stringify([host, name])).values()].map((own) => ({
    ...own[0],
    points: own.flatMap(({ points }) => points),
  }));
}

function causesOf(commands: CommandReport[]): Report["causes"] {
  const named = commands
    .flatMap(({ entries }) => entries)
    .flatMap((entry) => (entry.type === "task" ? entry.results : []))
    .flatMap(({ host, displays = [] }) =>
      displays.flatMap(({ causes = [] }) => causes.map((text) => ({ host, text }))),
    );
  if (named.length === 0) return undefined;
  return [...groupBy(named, ({ text }) => text)]
    .map(([text, own]) => ({ text, hosts: [...new Set(own.map(({ host }) => host))] }))
    .sort((a, b) => b.hosts.length - a.hosts.length);
}

/** Turns the events of one command into its entries. */
class CommandReportBuilder {
  readonly commandReport: CommandReport;
  private readonly series = new Map<string, Series>();
  private task?: { log: TaskLog; entry: TaskEntry };

  constructor({ command, user, operator, machine, reason, at }: CommandStarted & { at: string }) {
    this.commandReport = {
      command,
      user,
      operator,
      machine,
      reason,
      at,
      lastAt: at,
      entries: [],
      measures: [],
    };
  }

  handle(event: RunEvent, state: RunState): void {
    const { at } = event;
    const { entries, lastAt } = this.commandReport;
    this.commandReport.lastAt = at;
    if (endsTask(event)) this.endTask();
    this.task?.log.handle(event, state);
    switch (event.type) {
      case "play-started":
        entries.push({ type: "play", at, name: event.name, phase: event.phase, hosts: event.hosts });
        break;
      case "task-started": {
        const { name, module, handler } = event;
        const entry: Entry = { type: "task", at, name, module, handler, results: [] };
        entries.push(entry);
        this.task = { log: new TaskLog(event), entry };
        break;
      }
      case "waiting":
        if (this.task) this.task.entry.waitingSince ??= at;
        this.measure(event.host, at, event.display);
        break;
      case "task-finished":
        for (const display of event.displays ?? []) this.measure(event.host, at, display);
        break;
      case "answered":
        entries.push({ ...event, askedAt: lastAt });
        break;
      case "notice":
        entries.push(event);
        break;
      case "rollback-started":
        entries.push({ type: "rollback", at, cause: event.cause, results: [] });
        break;
      case "undone": {
        const rollback = entries.findLast((entry) => entry.type === "rollback");
        rollback?.results.push(...undoResult(event, state).map((result) => ({ ...result, at })));
        break;
      }
      case "summary":
        this.commandReport.summary = event;
        if (state.decisive?.command !== state.command) this.commandReport.idle = true;
    }
  }

  endTask(): void {
    if (this.task) this.task.entry.results = this.task.log.results();
    this.task = undefined;
  }

  private measure(host: string, at: string, display?: Display): void {
    for (const [name, value] of Object.entries(display?.measures ?? {})) {
      const key = JSON.stringify([host, name]);
      const series = this.series.get(key) ?? { name, host, points: [] };
      if (series.points.push({ at, value }) > 1) continue;
      this.series.set(key, series);
      this.commandReport.measures.push(series);
    }
  }
}

/** Undefined if the journal does not say what was run. */
export function buildReport(events: Iterable<RunEvent>): Report | undefined {
  const state = emptyState();
  const builders: CommandReportBuilder[] = [];
  let kept: Report["kept"];
  for (const event of events) {
    advance(state, event);
    if (event.type === "command-started") builders.push(new CommandReportBuilder(event));
    if (event.type === "kept") {
      const { type: _, ...keeping } = event;
      kept = keeping;
    } else builders.at(-1)?.handle(event, state);
  }
  if (!state.started) return undefined;
  for (const builder of builders) builder.endTask();
  const { type: _, secretHashes: _hashes, ...started } = state.started;
  const commands = builders.map(({ commandReport }) => commandReport);
  return { ...started, ...changeSummaryOf(state), kept, causes: causesOf(commands), commands };
}

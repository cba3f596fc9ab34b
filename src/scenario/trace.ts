import type { Place } from "../base/errors/problem.ts";
import type { Dict } from "../base/values/value.ts";
import { isReversible, subjectOf } from "../changes/change.ts";
import type { RunEvent, Status, Summary, TaskFinished, TaskStarted, Undone } from "../journal/events.ts";
import type { RunState } from "../journal/state.ts";
import type { Task } from "../playbook/model.ts";

/** One call of a module, as it was rendered. */
export interface Call {
  /** Its place in the loop, or 0. */
  index: number;
  args: Dict;
  command?: string;
  /** Its text may be compared, but neither shown nor written. */
  isSecret: boolean;
}

/** What became of one task on one host. */
export interface Entry {
  task: string;
  play: string;
  step: string;
  host: string;
  /** Entries that began together have the same. */
  order: number;
  /** On how many hosts it could run at the same time. */
  atOnce: number;
  status: Status;
  /** It failed, and the host went on. */
  ignored: boolean;
  madeChange: boolean;
  /** What its changes were, as the journal has them. */
  subjects: string[];
  texts: string[];
  findings: string[];
  calls: Call[];
  /** Absent for an include or `meta` that failed. */
  node?: Task;
  place?: Place;
}

/** What the executor knows of a step on a host, and no event says. */
export interface Details {
  node?: Task;
  calls: Call[];
  throttle?: number;
}

export const keyOf = (step: string, host: string) => `${host} ${step}`;

/** One command of a run, task by task. */
export class Trace {
  readonly tasks: Entry[] = [];
  /** The changes that were taken back. Their `calls` are the undo lines. */
  readonly undos: Entry[] = [];
  summary?: Summary;
  private readonly started = new Map<string, TaskStarted & { order: number }>();
  private readonly changing = new Map<string, string[]>();
  private readonly undoOf = new Map<string, Entry>();
  private order = 0;

  constructor(
    private readonly details: ReadonlyMap<string, Details> = new Map(),
    /** By change. */
    private readonly undoLines: ReadonlyMap<number, Call> = new Map(),
  ) {}

  /** Takes each event after the state has. */
  add(event: RunEvent, state: RunState): void {
    if (event.type === "task-started") this.started.set(event.step, { ...event, order: ++this.order });
    else if (event.type === "task-finished") this.addTask(event, state);
    else if (event.type === "undone") this.addUndo(event, state);
    else if (event.type === "summary") this.summary = event;
    else if (event.type === "applied" && event.outcome !== "not-done") {
      const record = state.changes.get(event.id);
      if (!record) return;
      const key = keyOf(record.intent.step, record.intent.host);
      const subjects = this.changing.get(key) ?? [];
      subjects.push(subjectOf(record.change));
      this.changing.set(key, subjects);
    }
  }

  private addTask(event: TaskFinished, { plays }: RunState): void {
    const { step, host, status, message, output, displays = [], findings = [], unchecked = [] } = event;
    const started = this.started.get(step);
    if (!started) return;
    const { node, calls = [], throttle } = this.details.get(keyOf(step, host)) ?? {};
    const shown = displays.flatMap(({ text, causes = [] }) => [text, ...causes]);
    const subjects = this.changing.get(keyOf(step, host)) ?? [];
    this.tasks.push({
      subjects,
      ...{ task: started.name, play: plays.get(event.play)?.name ?? "", step, host, order: started.order },
      ...{ status, ignored: event.ignored === true, madeChange: this.changing.delete(keyOf(step, host)) },
      texts: [message, ...shown, ...findings, ...unchecked, output?.stderr].flatMap((text) => text || []),
      ...{ findings, calls, node, place: node?.place },
      atOnce: Math.min(started.hosts.length, throttle || Number.POSITIVE_INFINITY),
    });
  }

  private addUndo({ id, outcome }: Undone, { changes, plays }: RunState): void {
    const record = changes.get(id);
    if (!record || outcome !== "restored" || !isReversible(record.change)) return;
    const { task, step, host, play } = record.intent;
    const line = this.undoLines.get(id);
    const calls = line ? [line] : [];
    const earlier = this.undoOf.get(keyOf(step, host));
    if (earlier) return void earlier.calls.push(...calls);
    const entry: Entry = {
      subjects: [subjectOf(record.change)],
      ...{ task, play: plays.get(play)?.name ?? "", step, host, order: ++this.order, calls },
      ...{ status: "changed", ignored: false, madeChange: true, texts: [], findings: [], atOnce: 1 },
      place: this.details.get(keyOf(step, host))?.node?.place,
    };
    this.undos.push(entry);
    this.undoOf.set(keyOf(step, host), entry);
  }
}

export const hasRun = ({ status }: Entry) => status !== "skipped";
export const hasFailed = ({ status, ignored }: Entry) =>
  (status === "failed" || status === "unreachable") && !ignored;

import type { RunEvent, TaskFinished, TaskStarted, Waiting } from "../../journal/events.ts";
import type { ChangeRecord, RunState } from "../../journal/state.ts";
import { mayHaveActed } from "../../journal/state.ts";
import type { HostResult } from "../run/task.ts";

type At<Event> = Event & { at: string };

/** Collects the events of one task on one batch of hosts. */
export class TaskLog {
  readonly finished = new Map<string, At<TaskFinished>>();
  /** What each unfinished host waits for. */
  readonly waiting = new Map<string, Waiting>();
  private readonly changes = new Map<string, ChangeRecord[]>();

  constructor(readonly started: At<TaskStarted>) {}

  handle(event: RunEvent, state: RunState): void {
    if (event.type === "waiting") this.waiting.set(event.host, event);
    if (event.type === "intent") {
      const records = this.changes.get(event.host) ?? [];
      records.push(...event.changes.flatMap(({ id }) => state.changes.get(id) ?? []));
      this.changes.set(event.host, records);
    }
    if (event.type === "task-finished") {
      this.finished.set(event.host, event);
      this.waiting.delete(event.host);
    }
  }

  get isOver(): boolean {
    return this.finished.size >= this.started.hosts.length;
  }

  results(): HostResult[] {
    return [...new Set([...this.started.hosts, ...this.finished.keys()])].map((host) => {
      const finished = this.finished.get(host);
      const made = this.changes.get(host)?.filter(mayHaveActed) ?? [];
      const changes = finished?.planned ?? made.map(({ change }) => change);
      if (!finished) return { host, changes };
      const { at, status, delegates, ignored, message, advice, output, displays, findings, unchecked } =
        finished;
      return {
        host,
        at,
        status,
        delegates,
        ignored,
        message,
        advice,
        output,
        displays,
        findings,
        unchecked,
        changes,
      };
    });
  }
}

/** Whether the event shows that the task or rollback before it is over, finished or not. */
export function endsTask({ type }: RunEvent): boolean {
  return [
    "command-started",
    "play-started",
    "task-started",
    "play-finished",
    "rollback-started",
    "summary",
  ].includes(type);
}

import { unpackValue } from "../../base/values/packed.ts";
import { type Dict, type Json, Unreadable, type Value } from "../../base/values/value.ts";
import { isReversible } from "../../changes/change.ts";
import type { RunEvent, TaskFinished } from "../../journal/events.ts";
import { advance, type ChangeRecord, emptyState } from "../../journal/state.ts";
import type { Answers, Request } from "../answers.ts";
import { type Reply, UNDO_OUTCOMES } from "../model.ts";
import { keyOf, Trace } from "../trace.ts";

/** The engine adds these, or makes them of other fields. */
const DERIVED =
  /^(attempts|std(out|err)_lines|(failed|changed)_when_result|ansible_(loop|index)_var|ansible_loop)$/;

const dictIn = (value: Value | undefined): Dict => (value instanceof Map ? value : new Map());
const unpackDict = (packed: Json | undefined) => dictIn(unpackValue(packed ?? null));
const taskKey = (play: string, task: string, host: string) => JSON.stringify([play, task, host]);

interface RecordedStep {
  finished: TaskFinished;
  changes: ChangeRecord[];
}

/** The events of the commands that carried the run forward. Of a step that was run again, the last try stands. */
function forwardEvents(events: RunEvent[]): RunEvent[] {
  const starts = events.flatMap((event, at) => (event.type === "command-started" ? { ...event, at } : []));
  const last = starts.findLast(({ command }) => command === "apply" || command === "resume");
  return events.slice(0, starts.find(({ at }) => at > (last?.at ?? 0))?.at);
}

function registered({ facts, result }: TaskFinished): Dict | undefined {
  const set = [...unpackDict(facts)];
  const [, own] =
    set.findLast(([name, value]) => name !== "ansible_facts" && dictIn(value).has("changed")) ?? [];
  if (own) return dictIn(own);
  if (result !== undefined) return unpackDict(result);
  return set.length > 0 ? new Map(set) : undefined;
}

function resultOf({ finished, changes }: RecordedStep, index: number, isLoop: boolean): Dict {
  const whole = registered(finished);
  const items = whole?.get("results");
  const stored = isLoop ? (Array.isArray(items) ? dictIn(items[index]) : undefined) : whole;
  const failed = finished.status === "failed" && (finished.failedItems ?? [0]).includes(index);
  const result: Dict = new Map([...(stored ?? [])].filter(([name]) => !DERIVED.test(`${name}`)));
  for (const name of ["ansible_loop_var", "ansible_index_var"]) result.delete(`${stored?.get(name)}`);
  const { output, message } = finished;
  if (!stored && output && (failed || !isLoop))
    for (const [name, value] of Object.entries({
      rc: output.code,
      stdout: output.stdout,
      stderr: output.stderr,
    }))
      if (value) result.set(name, value);
  // `failed_when` and `until` have their say again when the scenario is run.
  if (stored?.has("failed_when_result") || (stored?.has("attempts") && !stored.get("msg")))
    result.delete("failed");
  else if (failed && !stored) result.set("failed", true).set("msg", message ?? "");
  if (result.get("failed") === false && !result.get("rc")) result.delete("failed");
  return result.set("changed", changes.length > 0 || (finished.status === "changed" && !isLoop));
}

/** What the hosts of a real run answered, as far as its journal has it. */
export class JournalAnswers implements Answers {
  /** What the run did, were it to go straight through. */
  readonly trace = new Trace();
  /** The tasks whose results were secret, and so were not stored. */
  readonly withheld = new Set<string>();
  private readonly steps = new Map<string, Map<string, RecordedStep>>();
  private readonly asked = new Map<string, string[]>();
  private readonly lost = new Set<string>();
  private readonly facts = new Map<string, Dict>();

  constructor(all: RunEvent[]) {
    const events = forwardEvents(all);
    const state = emptyState();
    const names = new Map<string, string>();
    const lastCommand = events.findLastIndex(({ type }) => type === "command-started");
    // The changes of each step that has not finished, by step and host.
    const open = new Map<string, ChangeRecord[]>();
    for (const [at, event] of events.entries()) {
      advance(state, event);
      if (event.type !== "undone" || at > lastCommand) this.trace.add(event, state);
      if (event.type === "task-started") names.set(event.step, event.name);
      if (event.type === "gathered")
        this.facts.set(
          event.host,
          new Map([...(this.facts.get(event.host) ?? []), ...unpackDict(event.facts)]),
        );
      if (event.type === "intent") {
        const changes = open.get(keyOf(event.step, event.host)) ?? [];
        changes.push(...event.changes.flatMap(({ id }) => state.changes.get(id) ?? []));
        open.set(keyOf(event.step, event.host), changes);
      }
      if (event.type !== "task-finished") continue;
      const { play, step, host } = event;
      if (event.status === "unreachable") this.lost.add(host);
      const key = taskKey(state.plays.get(play)?.name ?? "", names.get(step) ?? "", host);
      const steps = this.steps.get(key) ?? new Map<string, RecordedStep>();
      if (event.status === "skipped") steps.delete(step);
      else
        this.steps.set(key, steps.set(step, { finished: event, changes: open.get(keyOf(step, host)) ?? [] }));
      open.delete(keyOf(step, host));
    }
    // Each change is looked at only now, as its outcome and its undo come after its intent.
    for (const step of [...this.steps.values()].flatMap((steps) => [...steps.values()]))
      step.changes = step.changes.flatMap(({ id }) => state.changes.get(id) ?? []);
  }

  reply({ task, play, step, host, index, hasLoop }: Request): Reply | undefined {
    const key = taskKey(play, task, host);
    const asked = [...new Set([...(this.asked.get(key) ?? []), step])];
    this.asked.set(key, asked);
    const recorded = [...(this.steps.get(key)?.values() ?? [])][asked.indexOf(step)];
    if (!recorded) return undefined;
    if (recorded.finished.status === "unreachable") return { result: new Map(), unreachable: true };
    if (recorded.finished.withheld) this.withheld.add(task);
    const changes = recorded.changes.filter(
      ({ intent, outcome }) => outcome !== "not-done" && Number.parseInt(intent.turn, 10) === index,
    );
    const ended = changes.map(({ change, undone }) =>
      isReversible(change) ? undone?.outcome : "irreversible",
    );
    const undo = ended.includes("restored")
      ? undefined
      : UNDO_OUTCOMES.find((one) => ended.every((end) => end === one));
    const result = resultOf({ ...recorded, changes }, index, hasLoop);
    return { result, undo: changes.length > 0 ? undo : undefined };
  }

  fact(host: string, name: string): Value | undefined {
    if (name === "unreachable") return (this.lost.has(host) && !this.facts.has(host)) || undefined;
    const value = this.facts.get(host)?.get(name);
    return value instanceof Unreadable ? undefined : value;
  }

  /** No run stores what a lookup gave. */
  lookup(): undefined {}
}

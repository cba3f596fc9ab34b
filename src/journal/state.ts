import { getOrCreate } from "../base/get-or-create.ts";
import { groupBy } from "../base/group.ts";
import type { Json } from "../base/values/value.ts";
import { type Change, isReload, isReversible, traitsOf } from "../changes/change.ts";
import type {
  ChangeOutcome,
  CommandStarted,
  Decided,
  Drawn,
  EnvironmentRead,
  HostLeft,
  Intent,
  LoopStarted,
  Origin,
  PlayStarted,
  Retried,
  RollbackStarted,
  RunEvent,
  RunStarted,
  Summary,
  TaskFinished,
  TaskStarted,
  Times,
  UndoIntent,
  Undone,
  ValuesStored,
} from "./events.ts";
import { reversals } from "./reversals.ts";

type At<Event> = Event & Times;

/** The time by which an event is compared with any other. Without an event it is empty, which is before all. */
export const logicalTime = (event: Times | undefined) => event?.logicalAt ?? event?.at ?? "";

export interface ChangeRecord {
  id: number;
  change: Change;
  intent: At<Intent>;
  /** Undefined while only the intent is known. */
  outcome?: ChangeOutcome;
  assumed?: boolean;
  /** Why it should be undone, once that is decided. */
  undoCause?: RollbackStarted["cause"];
  undoIntent?: At<UndoIntent>;
  /** `undoIntent` is from an earlier rollback, or from before the reload, and has ended. */
  undoSpent?: boolean;
  /** All of its undo is done but the reload. */
  reloadDue?: boolean;
  /** How the last undo ended. */
  undone?: At<Undone>;
}

export interface StepRecord {
  play: string;
  /** By module call, which the journal names `turn`. Only `advance` adds to it. */
  intents: Map<string, Intent[]>;
  finished?: TaskFinished;
  decided?: Decided;
  /** How many changes the run had recorded when the step finished, or was decided. */
  changesBefore?: number;
}

/** What the events so far add up to. */
export interface RunState {
  started?: At<RunStarted>;
  firstCommand?: CommandStarted;
  command?: At<CommandStarted>;
  /** Undefined while a command runs, or if it was killed. */
  summary?: At<Summary>;
  /** The command that left the run as it stands. One that is declined, meets a lock or has nothing to do is not it. */
  decisive?: { command: At<CommandStarted>; summary?: At<Summary> };
  plays: Map<string, PlayStarted & { finished: boolean }>;
  /** By host, then by step, in the order that they ran. */
  steps: Map<string, Map<string, StepRecord>>;
  /** By the step of an include: the steps inside it that any host has come to, so that none has to look through all. */
  included: Map<string, Set<string>>;
  changes: Map<number, ChangeRecord>;
  /** Those of them that have failed, so that no task has to look through all. */
  failedChanges: Set<ChangeRecord>;
  /** By host, then by step: the last list of each loop. */
  loops: Map<string, Map<string, LoopStarted>>;
  stored: ValuesStored[];
  /** By name: what `env` lookups read, and how many changes the run had recorded by then. */
  environment: Map<string, EnvironmentRead & { changesBefore: number }>;
  /** By host and name: the last of each draw, and how many changes the run had recorded by then. */
  drawn: Map<string, Drawn & { changesBefore: number }>;
  /** Packed, by host. */
  facts: Map<string, Json>;
  /** The hosts that have left the run since it was started or last resumed. */
  left: Map<string, HostLeft>;
  /** The task that the current command is at. */
  task?: TaskStarted;
  /** By host, then by step: the tasks that the operator skipped, wholly or for an item of a loop. */
  skipped: Map<string, Map<string, TaskStarted>>;
  /** When the temporary fixes were made permanent. */
  keptAt?: string;
  keptBy?: Origin;
  /** The latest `logicalTime` of its events. */
  latest: string;
  /** That of the last event to have one. */
  logicalAt?: string;
}

export function emptyState(): RunState {
  return {
    plays: new Map(),
    steps: new Map(),
    included: new Map(),
    changes: new Map(),
    failedChanges: new Set(),
    loops: new Map(),
    stored: [],
    environment: new Map(),
    drawn: new Map(),
    facts: new Map(),
    left: new Map(),
    skipped: new Map(),
    latest: "",
  };
}

/** Most steps change nothing, and even an empty map for each counts with thousands of hosts. */
const NO_INTENTS: StepRecord["intents"] = new Map();

function stepOf(state: RunState, { host, step, play }: Intent | TaskFinished | Decided): StepRecord {
  const steps = state.steps.get(host) ?? new Map<string, StepRecord>();
  const record = steps.get(step) ?? { play, intents: NO_INTENTS };
  state.steps.set(host, steps.set(step, record));
  // The id of a step begins with that of each include that it stands in, and then the round in brackets.
  for (let at = step.indexOf("["); at >= 0; at = step.indexOf("[", at + 1))
    getOrCreate(state.included, step.slice(0, at), () => new Set<string>()).add(step);
  return record;
}

/** What the host has done inside an include, in any round and at any depth. */
export function stepsInside({ included, steps }: RunState, host: string, include: string): StepRecord[] {
  return [...(included.get(include) ?? [])].flatMap((step) => steps.get(host)?.get(step) ?? []);
}

/** The changes of these intents, as they stand now. */
export function recordsOf({ changes }: RunState, intents: Intent[]): ChangeRecord[] {
  return intents.flatMap((intent) => intent.changes.flatMap(({ id }) => changes.get(id) ?? []));
}

function reopen(state: RunState, { host, steps, cleanUp }: Retried): void {
  const records = state.steps.get(host);
  // Keep the intent of a change that may still be running, so that the retry reads its receipt first.
  const hasEnded = ({ changes }: Intent) => changes.every(({ id }) => state.changes.get(id)?.outcome);
  // What failed after a reboot, or after a pod's deletion, is tried again without another.
  const mustStay = (intents: Intent[]) => {
    const records = recordsOf(state, intents);
    const isFinal = ({ change, outcome }: ChangeRecord) => traitsOf(change).neverAgain && outcome === "done";
    return records.some(isFinal) && !records.some(({ outcome }) => outcome === "failed");
  };
  for (const step of cleanUp) records?.delete(step);
  for (const record of steps.flatMap((step) => records?.get(step) ?? [])) {
    for (const [turn, intents] of record.intents) {
      const failed = record.finished?.failedItems?.includes(Number.parseInt(turn, 10));
      if (failed && intents.every(hasEnded) && !mustStay(intents)) record.intents.delete(turn);
    }
    delete record.finished;
  }
}

function startOver(state: RunState, { plays, hosts, changes, cause, kept }: RollbackStarted): void {
  for (const id of changes) {
    const record = state.changes.get(id);
    const again = record && mayReloadAgain(record);
    update(state, id, { undoCause: cause, ...(again && { undone: undefined, undoSpent: true }) });
  }
  const keptBy = new Map(Object.entries(kept ?? {}));
  for (const host of hosts) {
    const steps = state.steps.get(host);
    for (const [step, { play }] of steps ?? []) {
      if (!plays.includes(play) || keptBy.get(host)?.includes(step)) continue;
      steps?.delete(step);
      state.skipped.get(host)?.delete(step);
    }
  }
}

/** Tasks run one at a time, so an answer is about the one that started last. */
function noteSkip({ task, skipped }: RunState, hosts: string[]): void {
  if (!task) return;
  for (const host of hosts) skipped.set(host, (skipped.get(host) ?? new Map()).set(task.step, task));
}

function update(state: RunState, id: number, fields: Partial<ChangeRecord>): void {
  const record = state.changes.get(id);
  if (record) Object.assign(record, fields);
}

/** The events by which a command does something to a run, and does not only open and close it. */
const WORK = new Set<RunEvent["type"]>([
  "intent",
  "applied",
  "task-finished",
  "host-left",
  "rollback-started",
  "undo-intent",
  "reload-due",
  "undone",
]);

/** Whether a command that did no work decides all the same: it finds a fault, or closes a run that was open. */
function decidesWithoutWork({ decisive, changes }: RunState, { ending }: Summary): boolean {
  if (ending === "needs-person") return true;
  const before = decisive?.summary?.ending ?? "interrupted";
  if (ending !== "rolled-back")
    return (ending === "done" || ending === "nothing-to-fix") && before !== ending;
  const wasOpen = before === "interrupted" || (before === "needs-person" && changes.size > 0);
  return wasOpen && ![...changes.values()].some(awaitsUndo);
}

function noteDecisive(state: RunState, event: RunEvent): void {
  const { command, decisive } = state;
  if (!command) return;
  const isEnd = event.type === "summary";
  if (decisive?.command !== command) {
    if (decisive && !(isEnd ? decidesWithoutWork(state, event) : WORK.has(event.type))) return;
    state.decisive = { command };
  }
  if (isEnd) state.decisive = { command, summary: event };
}

/** Adds one event. It works in place, since a copy per event would not scale to thousands of hosts. */
export function advance(state: RunState, event: RunEvent): RunState {
  switch (event.type) {
    case "run-started":
      state.started = event;
      break;
    case "command-started":
      state.firstCommand ??= event;
      state.command = event;
      state.summary = undefined;
      state.task = undefined;
      if (event.command === "resume") state.left.clear();
      break;
    case "play-started":
      state.plays.set(event.play, { ...event, finished: false });
      break;
    case "play-finished":
      Object.assign(state.plays.get(event.play) ?? {}, { finished: true });
      break;
    case "intent": {
      const step = stepOf(state, event);
      if (step.intents === NO_INTENTS) step.intents = new Map();
      step.intents.set(event.turn, [...(step.intents.get(event.turn) ?? []), event]);
      for (const { id, change } of event.changes) state.changes.set(id, { id, change, intent: event });
      break;
    }
    case "applied": {
      update(state, event.id, { outcome: event.outcome, assumed: event.assumed });
      if (event.change) update(state, event.id, { change: event.change });
      const record = state.changes.get(event.id);
      if (record?.outcome === "failed") state.failedChanges.add(record);
      break;
    }
    case "task-finished":
      Object.assign(stepOf(state, event), { finished: event, changesBefore: state.changes.size });
      break;
    case "loop-started":
      state.loops.set(event.host, (state.loops.get(event.host) ?? new Map()).set(event.step, event));
      break;
    case "decided":
      Object.assign(stepOf(state, event), { decided: event, changesBefore: state.changes.size });
      break;
    case "drawn":
      state.drawn.set(`${event.host} ${event.draw}`, { ...event, changesBefore: state.changes.size });
      break;
    case "environment-read":
      state.environment.set(event.name, { ...event, changesBefore: state.changes.size });
      break;
    case "values-stored":
      state.stored.push(event);
      break;
    case "gathered":
      state.facts.set(factsKey(event), event.facts);
      break;
    case "host-left":
      state.left.set(event.host, event);
      break;
    case "retried":
      reopen(state, event);
      break;
    case "rollback-started":
      startOver(state, event);
      break;
    case "undo-intent":
      update(state, event.id, { undoIntent: event, undoSpent: false, undone: undefined });
      break;
    case "reload-due":
      update(state, event.id, { reloadDue: true, undoSpent: true, undone: undefined });
      break;
    case "undone":
      update(state, event.id, { undone: event });
      break;
    case "kept":
      state.keptAt = event.at;
      state.keptBy = { operator: event.operator ?? event.user, machine: event.machine, reason: event.reason };
      break;
    case "summary":
      state.summary = event;
      break;
    case "task-started":
      state.task = event;
      for (const host of event.hosts) state.skipped.get(host)?.delete(event.step);
      break;
    case "answered":
      if (event.answer === "skip") noteSkip(state, event.hosts);
      break;
    case "waiting":
    case "notice":
      break;
    default:
      event satisfies never;
  }
  noteDecisive(state, event);
  if (logicalTime(event) > state.latest) state.latest = logicalTime(event);
  state.logicalAt = event.logicalAt ?? state.logicalAt;
  return state;
}

export function replay(events: Iterable<RunEvent>): RunState {
  const state = emptyState();
  for (const event of events) advance(state, event);
  return state;
}

/** Whether the change has, or may have, taken effect. */
export function mayHaveActed({ outcome, change }: ChangeRecord): boolean {
  return outcome !== "not-done" && !traitsOf(change).unchanged;
}

/** Whether the change has, or may have, taken effect and has not been undone. */
export function isInForce(record: ChangeRecord): boolean {
  const { undone } = record;
  return mayHaveActed(record) && undone?.outcome !== "restored" && undone?.outcome !== "unchanged";
}

/** The changes that cancel out: each that a later one of the run has taken back, and that later one. */
export function reversedChanges({ changes }: RunState): Set<ChangeRecord> {
  return new Set([...reversals([...changes.values()].filter(isInForce))].flat());
}

/** The changes that a rollback would take back. */
export function undoableChanges(state: RunState): ChangeRecord[] {
  const reversed = reversedChanges(state);
  return [...state.changes.values()].filter(
    (record) => awaitsUndo(record) && isReversible(record.change) && !reversed.has(record),
  );
}

/** Whether nobody knows yet how the change ended. */
export function isUnsettled({ outcome }: ChangeRecord): boolean {
  return outcome === undefined || outcome === "in-doubt";
}

/** Whether a rollback still has something to do or to say about the change. */
export function awaitsUndo(record: ChangeRecord): boolean {
  return isInForce(record) && record.undone?.outcome !== "irreversible";
}

/** Whether it has been undone, and has a reload that a later rollback can run once more. */
export function mayReloadAgain(record: ChangeRecord): boolean {
  const { change, reloadDue, undone } = record;
  return reloadDue ? !isInForce(record) : isReload(change) && undone?.outcome === "restored";
}

/** Whether the host takes no part in later plays. */
export function hasLeftRun({ left }: RunState, host: string): boolean {
  return left.has(host) && !left.get(host)?.stays;
}

export function findingsOf(state: RunState): { host: string; text: string }[] {
  return [...state.steps].flatMap(([host, steps]) =>
    [...steps.values()].flatMap(({ finished }) => finished?.findings?.map((text) => ({ host, text })) ?? []),
  );
}

/** What `not_checked` tasks have said, each text once. */
export function uncheckedOf({ steps }: RunState): string[] {
  const texts = new Set<string>();
  for (const ofHost of steps.values())
    for (const { finished } of ofHost.values()) for (const text of finished?.unchecked ?? []) texts.add(text);
  return [...texts];
}

/** The tasks that the operator skipped and has not said yes to since; undefined if there are none. */
export function skippedTasks({ skipped }: RunState): Summary["skipped"] {
  const all = [...skipped].flatMap(([host, steps]) =>
    [...steps.values()].map(({ name }) => ({ host, name })),
  );
  if (all.length === 0) return undefined;
  return [...groupBy(all, ({ name }) => name)].map(([task, own]) => ({
    task,
    hosts: [...new Set(own.map(({ host }) => host))],
  }));
}

function temporaryPlays(state: RunState, counts: (record: ChangeRecord) => boolean) {
  if (state.keptAt || ![...state.plays.values()].some(({ temporary }) => temporary !== undefined)) return [];
  const reversed = reversedChanges(state);
  const fixes = new Map<string, { play: string; name: string; due: string }>();
  for (const record of state.changes.values()) {
    const play = state.plays.get(record.intent.play);
    const stands = awaitsUndo(record) && !reversed.has(record) && counts(record);
    if (play?.temporary === undefined || !stands || fixes.has(play.play)) continue;
    const due = new Date(Date.parse(record.intent.at) + play.temporary * 1000).toISOString();
    fixes.set(play.play, { play: play.play, name: play.name, due });
  }
  return [...fixes.values()];
}

/** `expire` leaves alone what a failure or an operator has begun to undo. */
const willExpire = ({ undoCause = "expiry" }: ChangeRecord) => undoCause === "expiry";

/** The temporary plays whose changes are still in force, with the time at which each is due to go. */
export const temporaryFixes = (state: RunState) => temporaryPlays(state, willExpire);

/** The temporary plays that a rollback has left in force, wholly or in part. */
export const halfUndoneFixes = (state: RunState) =>
  temporaryPlays(state, (record) => !willExpire(record) && isReversible(record.change));

/** Draws a run. It is given each event after the state has taken it in. */
export type View = (event: RunEvent, state: RunState) => void;

/** Where `RunState.facts` has a group of a host's facts. */
export const factsKey = ({ host, group }: { host: string; group?: string }) =>
  group ? `${host} ${group}` : host;

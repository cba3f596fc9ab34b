import { setImmediate as nextTurn } from "node:timers/promises";
import type { Clock } from "../base/clock.ts";
import { messageOf, Refusal } from "../base/errors/problem.ts";
import type { RunContext } from "../engine/executor.ts";
import { runPlaybook } from "../engine/play/playbook.ts";
import { undoDueFixes } from "../engine/undo/expiry.ts";
import { rollBackPlays } from "../engine/undo/rollback.ts";
import type { Site } from "../engine/variables/site.ts";
import { deferredJournal } from "../journal/deferred.ts";
import { type Ending, FORMAT, type RunEvent } from "../journal/events.ts";
import { overviewOf } from "../journal/history/overview.ts";
import { spanOf } from "../journal/history/span.ts";
import type { RunReader } from "../journal/history/store.ts";
import { type Journal, noJournal } from "../journal/journal.ts";
import { replay, temporaryFixes } from "../journal/state.ts";
import type { Playbook } from "../playbook/model.ts";
import { playsToRecheck, recheck } from "../runs/recheck.ts";
import { type Driver, drive, newRun } from "../runs/runner.ts";
import { type Transport, Unreachable } from "../transport/transport.ts";
import type { Answers } from "./answers.ts";
import { type Notes, ScenarioExecutor } from "./executor.ts";
import { MissingAnswers } from "./missing.ts";
import type { Stage } from "./model.ts";
import { Trace } from "./trace.ts";

const RUN = "scenario";

const noTransport: Transport = {
  connect: () => Promise.reject(new Unreachable("a scenario contacts no host")),
};

class InstantClock implements Clock {
  time = Date.now();

  /** Each reading is later than the last, since the engine orders changes by their times. */
  now(): Date {
    return new Date(++this.time);
  }

  async sleep(seconds: number): Promise<void> {
    this.time += seconds * 1000;
    await nextTurn();
  }
}

/** One run of a playbook by the real engine, with answers in place of hosts. Nothing of it is stored. */
export class Simulation {
  readonly notes: Notes;
  private readonly events: RunEvent[] = [];
  private readonly clock = new InstantClock();

  constructor(answers: Answers, prompts = false) {
    this.notes = {
      ...{ answers, prompts, refused: new Set(), missing: new MissingAnswers(), details: new Map() },
      ...{ undoLines: new Map(), undoOutcomes: new Map(), reached: new Set(), included: new Set() },
    };
  }

  /** Each command takes a new `site`, as each real one is a new process. */
  async perform(command: Stage["command"], playbook: Playbook, site: Site): Promise<Trace> {
    const { events, clock, notes } = this;
    const { name, file } = playbook;
    const about = {
      run: RUN,
      playbook: name,
      file,
      inventory: [],
      limit: site.options.limit,
      inputs: {},
      secrets: [],
    };
    if (events.length === 0)
      events.push({ type: "run-started", format: FORMAT, ...about, at: clock.now().toISOString() });
    const whole: Journal = { ...noJournal, append: (event) => void events.push(event) };
    const journal = command === "expire" ? deferredJournal({ journal: whole, state: replay(events) }) : whole;
    const trace = new Trace(notes.details, notes.undoLines);
    const driver: Driver = {
      ...{ transport: noTransport, clock, store: this.store, passwords: {} },
      ...{ forks: Number.POSITIVE_INFINITY, reconnectSeconds: 0, verbosity: 0, yes: true },
      view: (event, state) => trace.add(event, state),
      executorFor: (run) => new ScenarioExecutor(run, notes),
    };
    const context: RunContext = {
      ...newRun(driver, { id: RUN, state: replay(events), journal }, site),
      sources: site.sources,
    };
    const outdated = playsToRecheck(context.run.state);
    await drive(driver, context.run, { command, again: `runbook ${command}` }, () =>
      this.carryOut(command, context, playbook, outdated),
    );
    return trace;
  }

  private async carryOut(
    command: Stage["command"],
    context: RunContext,
    playbook: Playbook,
    outdated: ReturnType<typeof playsToRecheck>,
  ): Promise<Ending> {
    const { state } = context.run;
    if (command === "resume") recheck(context.run, playbook.plays, outdated);
    if (command === "apply" || command === "resume") return runPlaybook(context, playbook);
    if (command === "expire") {
      this.clock.time = Math.max(this.clock.time, ...temporaryFixes(state).map(({ due }) => Date.parse(due)));
      return undoDueFixes(context, playbook, [...this.events], false);
    }
    await rollBackPlays(context, [...state.plays.keys()], { cause: "request", force: false });
    return "rolled-back";
  }

  private get store(): RunReader {
    const read = () => ({ events: this.events, state: replay(this.events), length: 0 });
    return {
      location: "memory",
      ids: () => [RUN],
      spans: () => [{ run: RUN, ...spanOf(read().state) }],
      has: (id) => id === RUN,
      footprint: () => undefined,
      read,
      readCopy: () => undefined,
      overview: () => overviewOf(RUN, read().state),
      unwritable: (error) => new Refusal({ message: messageOf(error) }),
    };
  }
}

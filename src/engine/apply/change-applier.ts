import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import { packValue } from "../../base/values/packed.ts";
import { type Dict, toValue } from "../../base/values/value.ts";
import { type Change, kindOf, type Proposal, subjectOf, traitsOf } from "../../changes/change.ts";
import type { Applied, ChangeWatch } from "../../changes/kind.ts";
import { Held } from "../../host/lock.ts";
import type { Output } from "../../host/reader.ts";
import type { Outcome } from "../../host/receipt.ts";
import { type HostUser, TimedOut } from "../../host/user.ts";
import type { Intent } from "../../journal/events.ts";
import { type ChangeRecord, recordsOf } from "../../journal/state.ts";
import type { Result } from "../../modules/module.ts";
import { destinationAt } from "../keywords/route.ts";
import type { Run } from "../run.ts";
import { maskChange, unmaskChange, unpackDict } from "../secrecy/masking.ts";
import type { CallResult, ModuleCall, Target } from "../task/module-call.ts";
import { announce, type TaskOnHost } from "../task/task-on-host.ts";
import { askAboutDoubt } from "./doubt.ts";
import { watchChange } from "./host-watch.ts";
import { hasChanged, lockShared } from "./locks.ts";
import { awaitRestart, receiptOf, settleChange } from "./open-changes.ts";
import { sayHowToGoOn } from "./own-machine.ts";
import { intentsOfCall } from "./second-reboot.ts";

/** A repeatable command that is in doubt this often may be what takes its host down. */
const MOST_TRIES = 3;

/** For each step on a host: how to record its calls that had nothing to change. */
const unrecorded = new WeakMap<TaskOnHost, (() => Promise<unknown>)[]>();

function lostOutput(code: number): Output {
  return { code, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0), cut: ["stdout", "stderr"] };
}

/** Records and makes the changes of one module call. None is made twice, even across processes. */
export class ChangeApplier {
  private readonly run: Run;
  /** The changes that took effect, or may have. */
  private readonly made: (Applied<Change> & { change: Change })[] = [];
  /** Repeatable commands that are in doubt. They stay on record until a new plan takes their place. */
  private readonly doubtful: ChangeRecord[] = [];

  constructor(private readonly call: ModuleCall) {
    this.run = call.on.run;
  }

  /** Settles what earlier processes recorded for this call. If they completed it, gives its result. */
  async settleEarlier(): Promise<CallResult | undefined> {
    const { run, intents } = this;
    let complete = false;
    for (const intent of intents) {
      const user = this.userOf(intent);
      // A reboot that has not come stays open, and `confirmSecondReboot` decides about the new plan.
      for (const record of this.recordsOf(intent))
        if (!(await awaitRestart(run, user, record, this.watch(user, record)))) return undefined;
      await run.connections.lock(user);
      complete = true;
      for (const record of this.recordsOf(intent)) {
        const tookEffect = await this.enter(record, await this.earlierOutcome(user, record));
        if (!tookEffect && !traitsOf(record.change).untouched) complete = false;
      }
      if (complete || this.failure) await this.readBackSideEffects(user);
    }
    const missing = this.made.find((one) => one.missing)?.missing;
    if (missing) throw new TaskFailure(missing);
    return (complete && !this.readsBack) || this.failure
      ? this.conclude(this.plannedResult(intents.at(-1)))
      : undefined;
  }

  /** Whether the module has made something, and so is to plan again. */
  get readsBack(): boolean {
    return this.call.task.module.readsBack === true && this.made.length > 0;
  }

  /** Those of a new plan's changes that have not been made already. */
  outstanding(proposals: Proposal[]): Proposal[] {
    if (this.made.length === 0) return proposals;
    const made = new Set(this.made.map(({ change }) => traitsOf(change).key));
    return proposals.filter(({ change }) => !made.has(traitsOf(maskChange(change, this.run.secrets)).key));
  }

  /** Records the changes, then makes them in order. False if the host was not as planned, and needs a new plan. */
  async apply(target: Target, proposals: Proposal[], result: Result): Promise<boolean> {
    const { run } = this;
    const doubtful = this.doubtful.splice(0);
    const changes = await this.record(target, proposals, result);
    for (const { id } of doubtful)
      run.emit({ type: "applied", id, outcome: changes.length > 0 ? "not-done" : "done" });
    if (changes.length === 0) return true;
    await run.sync();
    if (!run.stopped && proposals.some(({ change }) => traitsOf(change).endsRunner))
      await sayHowToGoOn(run, target.route.name);
    return run.connections.queueForHost(target.user, async () => {
      const applied = await this.applyInOrder(target.user, changes);
      await this.readBackSideEffects(target.user);
      return applied;
    });
  }

  /** The call's result, from what was planned and what the changes printed. Throws for one that was cut short. */
  conclude(planned: Result | Dict): CallResult {
    const { made, failure, call } = this;
    if (failure?.late) throw new TimedOut(call.host.user.seconds, failure.output);
    if (failure && !failure.output) throw new TaskFailure(failure.message ?? "a change was cut short");
    return call.conclude(
      planned,
      made.length > 0,
      made.flatMap(({ output }) => output ?? []),
    );
  }

  /** Once changes are made, by this process or an earlier one, their module may wait for their effect. */
  async finish(concluded: CallResult): Promise<CallResult> {
    if (!this.call.task.module.finish || this.made.length === 0 || this.failure) return concluded;
    const last = this.intents.flatMap((intent) => this.recordsOf(intent)).at(-1)?.intent;
    return last ? this.call.finish(concluded, this.userOf(last), last.at) : concluded;
  }

  private watch(user: HostUser, record: ChangeRecord): ChangeWatch {
    return watchChange(this.run, user, record, (reason) => announce(this.call.on, { reason }));
  }

  private userOf(intent: Intent): HostUser {
    const { run, call } = this;
    const { route, user } = intent.route.name === call.host.route.name ? call.host : call.controller;
    const recorded = destinationAt(run.site, intent.route, intent.seconds);
    // What another machine did to itself is settled there.
    return route.local && !recorded.route.local ? run.connections.user(recorded) : user;
  }

  private get intents(): Intent[] {
    return intentsOfCall(this.call);
  }

  private recordsOf(intent: Intent): ChangeRecord[] {
    return recordsOf(this.run.state, [intent]);
  }

  /** A side effect is entered as done before its cause is made, so that no crash can lose it. It may not have come. */
  private async readBackSideEffects(user: HostUser): Promise<void> {
    const { run, made } = this;
    for (const { id, change, outcome } of this.intents.flatMap((intent) => this.recordsOf(intent))) {
      const at = made.findIndex((one) => one.change === change);
      if (at < 0 || outcome !== "done" || !traitsOf(change).untouched) continue;
      const { untouched } = traitsOf(unmaskChange(change, run.secrets));
      if (!untouched || (await user.runScript(untouched)).code !== 0) continue;
      run.emit({ type: "applied", id, outcome: "not-done" });
      made.splice(at, 1);
    }
  }

  private get failure(): Outcome | undefined {
    return this.made.find(({ outcome }) => outcome === "failed");
  }

  private plannedResult(intent: Intent | undefined): Dict {
    const stored = this.run.withheld.get(intent?.storedAs);
    return unpackDict(
      stored === undefined || stored instanceof Error ? intent?.result : stored,
      this.run.secrets,
    );
  }

  /** A secret result is stored only if the task may read it. */
  private resultForIntent(result: Result): Pick<Intent, "result" | "storedAs"> {
    const { host, secrecy } = this.call.on;
    const packed = packValue(toValue(result));
    if (!secrecy.withholds(packed)) return { result: packed };
    const isRead = this.call.task.register !== undefined && Object.keys(result).length > 0;
    return isRead ? { storedAs: this.run.withheld.hold(host, packed) } : {};
  }

  /**
   * A resume plans a step's calls anew unless they have an intent. One that had nothing to change might then
   * take back what a later call did, so it gets an empty intent before that later call's.
   */
  private async record(target: Target, proposals: Proposal[], result: Result) {
    const waiting = unrecorded.get(this.call.on) ?? [];
    unrecorded.set(this.call.on, waiting);
    if (proposals.length === 0) {
      if (this.intents.length === 0) waiting.push(() => this.recordIntent(target, [], result));
      return [];
    }
    for (const recordEarlier of waiting.splice(0)) await recordEarlier();
    return this.recordIntent(target, proposals, result);
  }

  private async recordIntent({ route, user }: Target, proposals: Proposal[], result: Result) {
    const { run, call } = this;
    const { step, host, secrecy, filesRead } = call.on;
    await run.connections.lock(user);
    const changes = proposals.map(({ change }) => change);
    await lockShared(run, user, changes).catch((error: unknown) => {
      if (error instanceof Held && !hasChanged(run)) run.stop("held", `${route.name}: ${error.message}.`);
      run.throwIfStopped();
      throw error;
    });
    const boot = await user.boot();
    const uid = run.setup.driver ? (await user.identity()).uid : undefined;
    const planned = this.resultForIntent(call.task.module.readsBack && changes.length > 0 ? {} : result);
    await run.withheld.store(user, route, host);
    // Another host's task may teach the masks more while this one waits.
    const unplaced = () => run.withheld.unplaced(route, changes);
    for (let ids = unplaced(); ids.length > 0; ids = unplaced()) await run.withheld.place(user, route, ids);
    run.throwIfStopped();
    const numbered = proposals.map((proposal) => ({ id: run.newChangeId(), proposal }));
    run.emit(
      secrecy.intent({
        type: "intent",
        ...{ play: step.play, step: step.id, turn: call.id, task: step.name, host, route, boot, uid },
        changes: numbered.map(({ id, proposal }) => ({ id, change: proposal.change })),
        ...planned,
        sources: filesRead.take(),
        shared: (step.runOnce && route.name !== host) || undefined,
        seconds: user.seconds > LIMITS.taskSeconds ? user.seconds : undefined,
      }),
    );
    return numbered.flatMap(({ id, proposal }) => {
      const record = run.state.changes.get(id);
      return record ? { record, proposal } : [];
    });
  }

  private async applyInOrder(
    user: HostUser,
    changes: { record: ChangeRecord; proposal: Proposal }[],
  ): Promise<boolean> {
    const { run } = this;
    const abandonFrom = (index: number) => {
      for (const { record } of changes.slice(index))
        run.emit({ type: "applied", id: record.id, outcome: "not-done" });
    };
    // A sync that failed has stopped the run too.
    if (run.stopped) abandonFrom(0);
    run.throwIfStopped();

    for (const [index, { record, proposal }] of changes.entries()) {
      const receipt = receiptOf(run, record);
      const outcome = await run.connections.queueForPath(receipt.boot, traitsOf(proposal.change).path, () =>
        this.call.timed(() =>
          kindOf(proposal.change).apply(user, receipt, proposal, this.watch(user, record)),
        ),
      );
      run.connections.forgetFailures();
      if (outcome.outcome !== "done") abandonFrom(index + 1);
      const tookEffect = await this.enter(record, outcome);
      if (!tookEffect && outcome.message !== undefined) throw new TaskFailure(outcome.message);
      if (!tookEffect) return false;
      if (this.failure) break;
      if (traitsOf(record.change).restartsHost) await run.connections.lock(user);
    }
    return true;
  }

  /** An outcome in the journal stands. The host adds a command's output, or the outcome if none was recorded. */
  private async earlierOutcome(user: HostUser, record: ChangeRecord): Promise<Applied<Change>> {
    const { outcome, change, assumed } = record;
    const known = outcome === "in-doubt" ? undefined : outcome;
    if (known === "not-done" || (known && (assumed || !traitsOf(change).hasOutput)))
      return { outcome: known };
    const found = await settleChange(this.run, user, record, this.watch(user, record));
    return known && found.outcome !== known ? { outcome: known } : found;
  }

  private mayRepeat(change: Change): boolean {
    const { repeatable, subject } = traitsOf(change);
    const tries = this.intents
      .flatMap(({ changes }) => changes)
      .filter((one) => subjectOf(one.change) === subject);
    return repeatable && tries.length < MOST_TRIES;
  }

  /** Enters an outcome in the journal, and says whether the change took effect. */
  private async enter(record: ChangeRecord, found: Applied<Change>): Promise<boolean> {
    const { id, change } = record;
    let { outcome } = found;
    if (record.outcome !== outcome) this.run.emit({ type: "applied", id, outcome, change: found.change });
    if (outcome === "in-doubt" && this.mayRepeat(change)) {
      this.doubtful.push(record);
      return false;
    }
    if (outcome === "in-doubt") {
      outcome = await askAboutDoubt(this.run, record, "change");
      this.run.emit({ type: "applied", id, outcome, assumed: true });
    }
    if (outcome === "not-done") return false;
    const output = traitsOf(change).hasOutput
      ? (found.output ?? lostOutput(outcome === "done" ? 0 : 1))
      : undefined;
    this.made.push({ ...found, outcome, output, change });
    return true;
  }
}

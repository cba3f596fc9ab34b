import { type Change, type Script, subjectOf } from "../base/change.ts";
import { LIMITS } from "../base/limits.ts";
import { packValue } from "../base/packed-value.ts";
import { TaskFailure } from "../base/task-failure.ts";
import { type Json, toValue } from "../base/value.ts";
import type { Account } from "../host/account.ts";
import { apply, settle } from "../host/apply.ts";
import type { Planned } from "../host/planned.ts";
import type { Output } from "../host/reader.ts";
import type { Outcome, Ticket } from "../host/receipt.ts";
import { leaveUndo } from "../host/undo.ts";
import type { Intent, Route } from "../journal/events.ts";
import type { ChangeRecord } from "../journal/state.ts";
import type { Result } from "../modules/module.ts";
import { settleDoubt } from "./doubt.ts";
import type { Job } from "./job.ts";
import { maskChange, unmaskChange } from "./masking.ts";
import type { Run } from "./run.ts";

export interface Proposal {
  planned: Planned;
  change: Change;
  /** An undo line that must not enter the journal. */
  secretUndo?: Script;
}

export interface Made extends Outcome {
  change: Change;
}

const NOTHING = Buffer.alloc(0);
/** A repeatable command that is in doubt this often may be what takes its host down. */
const MOST_TRIES = 3;

function lostOutput(code: number): Output {
  return { code, stdout: NOTHING, stderr: NOTHING, cut: ["stdout", "stderr"] };
}

export function ticketOf(run: Run, { id, intent }: ChangeRecord): Ticket {
  return { run: run.id, id, boot: intent.boot };
}

/** The changes of one turn of a task, in this process and in earlier ones. None is made twice. */
export class Ledger {
  /** The changes that took effect, or may have. */
  readonly made: Made[] = [];
  /** Repeatable commands that are in doubt. They stay on record until a new plan takes their place. */
  private doubtful: ChangeRecord[] = [];
  private readonly run: Run;

  constructor(
    private readonly job: Job,
    private readonly turn: string,
  ) {
    this.run = job.stage.run;
  }

  /** Settles what earlier processes recorded. If that ended the turn, gives the result that they planned. */
  async catchUp(accountFor: (route: Route) => Account): Promise<{ result?: Json } | undefined> {
    const { intents } = this;
    let whole = false;
    for (const intent of intents) {
      const account = accountFor(intent.route);
      await this.run.fleet.lock(account);
      whole = true;
      for (const record of intent.changes.flatMap(({ id }) => this.run.state.changes.get(id) ?? [])) {
        const outcome = await this.learn(account, record);
        if (!(await this.enter(record, outcome))) whole = false;
      }
    }
    return whole || this.failure ? { result: intents.at(-1)?.result } : undefined;
  }

  private get intents(): Intent[] {
    return this.run.state.steps.get(this.job.host)?.get(this.job.step)?.intents.get(this.turn) ?? [];
  }

  get failure(): Made | undefined {
    return this.made.find(({ outcome }) => outcome === "failed");
  }

  lacks({ change }: Proposal): boolean {
    const key = (one: Change) => `${subjectOf(one)} ${one.kind === "path" ? one.after.type : ""}`;
    const wanted = key(maskChange(change, this.run.secrets));
    return !this.made.some((made) => key(made.change) === wanted);
  }

  /** Records the changes, then makes them in order. Gives `again` if the host was not as planned. */
  async make(
    route: Route,
    account: Account,
    proposals: Proposal[],
    result: Result,
  ): Promise<"ended" | "again"> {
    const { run } = this;
    const doubtful = this.doubtful.splice(0);
    const records = proposals.length > 0 ? await this.record(route, account, proposals, result) : [];
    for (const { id } of doubtful)
      run.emit({ type: "applied", id, outcome: records.length > 0 ? "not-done" : "done" });
    if (records.length === 0) return "ended";
    await run.sync();
    return run.fleet.inTurn(account, () => this.applyAll(account, records, proposals));
  }

  private async applyAll(
    account: Account,
    records: ChangeRecord[],
    proposals: Proposal[],
  ): Promise<"ended" | "again"> {
    const { run } = this;
    const abandon = (from: number) => {
      for (const { id } of records.slice(from)) run.emit({ type: "applied", id, outcome: "not-done" });
    };
    // A sync that failed has stopped the run too.
    if (run.stopped) abandon(0);
    run.goOn();

    for (const [index, record] of records.entries()) {
      const { planned, change, secretUndo } = proposals[index] as Proposal;
      const ticket = ticketOf(run, record);
      if (secretUndo) await leaveUndo(account, ticket, secretUndo);
      const outcome = await run.fleet.alone(ticket.boot, change, () =>
        apply(account, ticket, planned, change),
      );
      run.fleet.forgetFailures();
      if (outcome.outcome !== "done") abandon(index + 1);
      const tookEffect = await this.enter(record, outcome);
      if (!tookEffect && outcome.message !== undefined) throw new TaskFailure(outcome.message);
      if (!tookEffect) return "again";
      if (this.failure) break;
    }
    return "ended";
  }

  private async record(
    route: Route,
    account: Account,
    proposals: Proposal[],
    result: Result,
  ): Promise<ChangeRecord[]> {
    const { run, job, turn } = this;
    await run.fleet.lock(account);
    const boot = await account.use(async (session) => session.boot);
    run.goOn();
    const changes = proposals.map(({ change }) => ({ id: run.newChangeId(), change }));
    const { play, step, host, name: task } = job;
    const packed = job.hidden ? undefined : packValue(toValue(result));
    run.emit({
      type: "intent",
      ...{ play, step, turn, task, host, route, boot, changes },
      result: packed,
      shared: (job.once && route.name !== host) || undefined,
      seconds: account.seconds > LIMITS.taskSeconds ? account.seconds : undefined,
    });
    return changes.flatMap(({ id }) => run.state.changes.get(id) ?? []);
  }

  /** The journal's word stands; the host adds a command's output, or the outcome if none was recorded. */
  private async learn(account: Account, record: ChangeRecord): Promise<Outcome> {
    const { outcome, change, assumed } = record;
    const known = outcome === "in-doubt" ? undefined : outcome;
    if (known === "not-done" || (known && (assumed || change.kind === "path"))) return { outcome: known };
    const found = await settle(account, ticketOf(this.run, record), unmaskChange(change, this.run.secrets));
    return known && found.outcome !== known ? { outcome: known } : found;
  }

  private mayRepeat(change: Change): boolean {
    if (change.kind !== "command" || !change.repeatable) return false;
    const recorded = this.intents.flatMap(({ changes }) => changes);
    return recorded.filter((one) => subjectOf(one.change) === change.subject).length < MOST_TRIES;
  }

  /** Records an outcome, and says whether the change took effect. */
  private async enter(record: ChangeRecord, found: Outcome): Promise<boolean> {
    const { id, change } = record;
    let { outcome } = found;
    if (record.outcome !== outcome) this.run.emit({ type: "applied", id, outcome });
    if (outcome === "in-doubt" && this.mayRepeat(change)) {
      this.doubtful.push(record);
      return false;
    }
    if (outcome === "in-doubt") {
      outcome = await settleDoubt(this.run, record, false);
      this.run.emit({ type: "applied", id, outcome, assumed: true });
    }
    if (outcome === "not-done") return false;
    const output =
      change.kind === "path" ? undefined : (found.output ?? lostOutput(outcome === "done" ? 0 : 1));
    this.made.push({ ...found, outcome, output, change });
    return true;
  }
}

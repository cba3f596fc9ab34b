import { isReversible, traitsOf } from "../../changes/change.ts";
import { awaitsUndo, type ChangeRecord, isInForce } from "../../journal/state.ts";
import type { Batch } from "../play/batch.ts";
import { sharedBasisOf } from "../resume/mixed-values.ts";
import type { Run } from "../run.ts";
import { nameLooseEnds } from "./loose-ends.ts";
import { rollBack } from "./rollback.ts";

/** It can neither be undone nor safely be run again. */
function isFinal({ change, outcome }: ChangeRecord): boolean {
  const { reversible, repeatable, restartsHost = false, unchanged } = traitsOf(change);
  if (unchanged) return false;
  // A reboot that is still open may yet come.
  return !reversible && !repeatable && (outcome === "done" || (restartsHost && outcome === undefined));
}

/** The undo of one play on the hosts that its `on_failure` has picked. */
export class FailureRollback {
  private readonly run: Run;
  private readonly play: string;
  private readonly records: ChangeRecord[] = [];
  /** By host: the steps that a resume does not run again. */
  private readonly kept = new Map<string, string[]>();

  constructor(
    private readonly batch: Batch,
    private readonly hosts: string[],
  ) {
    this.run = batch.context.run;
    this.play = batch.play.id;
    const byHost = new Map<string, ChangeRecord[]>(hosts.map((host) => [host, []]));
    const othersGoOn = batch.hosts.some((host) => !byHost.has(host) && !batch.status(host).loss);
    for (const record of hosts.length > 0 ? this.run.state.changes.values() : []) {
      const { play, host, step, shared } = record.intent;
      if (play !== this.play || !byHost.has(host) || !awaitsUndo(record)) continue;
      if (shared && othersGoOn && !batch.status(host).failedAt(step)) {
        this.kept.set(host, [...(this.kept.get(host) ?? []), step]);
      } else {
        this.records.push(record);
        byHost.get(host)?.push(record);
      }
    }
    if (this.records.length > 0) this.keepSharedValues(byHost);
    for (const [host, records] of byHost) {
      // Where nothing goes back, by an undo or by an `always`, the play does not start over either.
      const goesBack = records.some(({ change }) => isReversible(change)) || batch.cleanedUp(host);
      if (records.some(isFinal) && !goesBack) this.kept.set(host, this.stepsOf(host));
    }
  }

  /** Comes before the failed steps are reopened, so that a crash cannot turn a rollback into a retry. */
  record(): void {
    const { run, play, hosts, records } = this;
    if (records.length === 0) return;
    const changes = records.map(({ id }) => id);
    const kept = this.kept.size > 0 ? Object.fromEntries(this.kept) : undefined;
    run.emit({ type: "rollback-started", cause: "failure", plays: [play], hosts, changes, kept });
  }

  async perform(): Promise<void> {
    await rollBack(this.batch.context, this.records);
    const own = new Set(this.records);
    if (own.size > 0) await nameLooseEnds(this.run, (record) => own.has(record));
    const repeated = new Map<string, Set<string>>();
    for (const { intent, change } of this.records.filter(isFinal)) {
      const { task, host, step } = intent;
      const text = traitsOf(change).restartsHost
        ? `A resume starts this play over, and runs "${task}" a second time only with --reboot-again, or a yes at its prompt.`
        : `A resume starts this play over, and so runs "${task}" a second time.`;
      if (!this.kept.get(host)?.includes(step))
        repeated.set(text, (repeated.get(text) ?? new Set()).add(host));
    }
    for (const [text, hosts] of repeated) this.run.notice(text, [...hosts]);
  }

  /**
   * The other hosts keep what they made of a `run_once` value, so these must start over with the same. One
   * that was read after a change which goes back is read again, or a check could pass on it.
   */
  private keepSharedValues(byHost: Map<string, ChangeRecord[]>): void {
    const { changes, steps } = this.run.state;
    const staying = [...changes.values()].filter((one) => isInForce(one) && !byHost.has(one.intent.host));
    const basis = [...sharedBasisOf(this.run, this.batch.started.log, staying)];
    for (const [host, [first]] of byHost) {
      const shared = basis.filter((step) => {
        const { play, finished, changesBefore = 0 } = steps.get(host)?.get(step) ?? {};
        return play === this.play && finished && changesBefore < (first?.id ?? Infinity);
      });
      if (shared.length > 0) this.kept.set(host, [...new Set([...(this.kept.get(host) ?? []), ...shared])]);
    }
  }

  private stepsOf(host: string): string[] {
    const steps = [...(this.run.state.steps.get(host) ?? [])];
    return steps.filter(([, { play }]) => play === this.play).map(([step]) => step);
  }
}

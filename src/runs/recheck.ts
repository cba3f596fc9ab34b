import { getOrCreate } from "../base/get-or-create.ts";
import { groupBy } from "../base/group.ts";
import { unpackValue } from "../base/values/packed.ts";
import { traitsOf } from "../changes/change.ts";
import type { Run } from "../engine/run.ts";
import type { TaskFinished } from "../journal/events.ts";
import { type ChangeRecord, isInForce, type RunState, type StepRecord } from "../journal/state.ts";
import type { Play } from "../playbook/model.ts";
import { type VariablesRead, variablesRead } from "../playbook/variable-flow.ts";
import { leavesOf, mayChange } from "../playbook/walk.ts";

/** The finished plays after an independent one that failed. One that was cut short keeps its values. */
export function playsToRecheck({ left, plays }: RunState): string[] {
  const failed = new Set([...left.values()].filter(({ stays }) => stays).map(({ play }) => play));
  const inOrder = [...plays.values()];
  const first = inOrder.findIndex(({ play }) => failed.has(play));
  return inOrder.flatMap(({ play, finished }, index) =>
    first >= 0 && index > first && finished ? play : [],
  );
}

const namesSetBy = ({ facts, vars }: TaskFinished) =>
  [facts, vars].flatMap((packed) => {
    const values = unpackValue(packed ?? {});
    return values instanceof Map ? [...values.keys()].map(String) : [];
  });

const delegates = (play: Play) =>
  [...leavesOf(play)].some((node) =>
    node.kind === "task" ? node.delegateTo : node.kind === "include" && !node.known,
  );

/** Tells the steps that saw a host as it was before the run changed it, and whose view still counts. */
class EarlierReadings {
  private readonly changes: ChangeRecord[];
  /** Under the task's host, and under the one that it was delegated to. */
  private readonly byHost = new Map<string, ChangeRecord[]>();
  private readonly lastPlay: number;
  private readonly reads: { play: string; read: VariablesRead }[];

  constructor(
    private readonly run: Run,
    private readonly plays: readonly Play[],
  ) {
    this.changes = [...run.state.changes.values()].filter(isInForce);
    for (const record of this.changes) {
      for (const host of new Set([record.intent.host, record.intent.route.name]))
        getOrCreate(this.byHost, host, () => []).push(record);
    }
    this.lastPlay = this.lastPlayOf(this.changes);
    this.reads = plays.map((play) => ({
      play: play.id,
      read: variablesRead(play, [...leavesOf(play)], [run.site.extraVars]),
    }));
  }

  /** The test for the steps of one host. */
  on(host: string): (step: string, record: StepRecord) => boolean {
    const own = this.byHost.get(host) ?? [];
    const overtaken = this.overtakenPlays(own);
    return (step, { play, finished, changesBefore = 0 }) => {
      if (!finished || finished.status === "skipped") return false;
      if (overtaken.includes(play)) return true;
      const isLater = ({ id }: ChangeRecord) => id > changesBefore;
      const [ownNext, anyNext] = [own.find(isLater), this.changes.find(isLater)];
      const next = this.ranForOthers(play, step) ? anyNext : ownNext;
      if (next && (next.intent.play === play || finished.withheld)) return true;
      // A change may rest on the value, or a check after the change may compare with it.
      const names = namesSetBy(finished);
      const isRead = (read: VariablesRead) => names.some((name) => read.has(name));
      return (
        this.reads.some(
          ({ play: one, read }) =>
            overtaken.includes(one) && this.indexOf(one) > this.indexOf(play) && isRead(read),
        ) ||
        this.readsFrom(next).some(isRead) ||
        this.readsFrom(anyNext).some((read) => read.acrossHosts && isRead(read))
      );
    };
  }

  private indexOf(play: string): number {
    return this.plays.findIndex(({ id }) => id === play);
  }

  private lastPlayOf(changes: ChangeRecord[]): number {
    return changes.reduce((last, { intent }) => Math.max(last, this.indexOf(intent.play)), -1);
  }

  /** The plays that could take back what a later play has changed, if they looked at the host again. */
  private overtakenPlays(own: ChangeRecord[]): string[] {
    const lastOwn = this.lastPlayOf(own);
    return this.plays
      .filter((play, index) => index < (delegates(play) ? this.lastPlay : lastOwn) && mayChange(play))
      .map(({ id }) => id);
  }

  private ranForOthers(play: string, step: string): boolean {
    const { plays, steps } = this.run.state;
    return plays.get(play)?.hosts.some((host) => !steps.get(host)?.has(step)) === true;
  }

  /** What the change's play, and those after it, read. */
  private readsFrom(change: ChangeRecord | undefined): VariablesRead[] {
    const first = this.reads.findIndex(({ play }) => play === change?.intent.play);
    return first < 0 ? [] : this.reads.slice(first).map(({ read }) => read);
  }
}

/**
 * The `later` plays went on without an independent one, which a resume now tries again. So what they read
 * and verified is out of date, and their steps that changed nothing are reopened.
 */
export function recheck(run: Run, plays: readonly Play[], later: string[]): void {
  if (later.length === 0) return;
  const readings = new EarlierReadings(run, plays);
  const keptOn = new Map(later.map((play) => [play, new Set<string>()]));
  const reopened = [...run.state.steps].map(([host, ofHost]) => {
    const isEarlier = readings.on(host);
    const cleanUp: string[] = [];
    for (const [step, record] of ofHost) {
      if (!keptOn.has(record.play) || record.intents.size > 0 || record.finished?.findings) continue;
      if (isEarlier(step, record)) keptOn.get(record.play)?.add(host);
      else cleanUp.push(step);
    }
    return { host, cleanUp };
  });
  for (const { host, cleanUp } of reopened)
    if (cleanUp.length > 0) run.emit({ type: "retried", host, steps: [], cleanUp });
  for (const [play, hosts] of keptOn) {
    const name = run.state.plays.get(play)?.name;
    if (hosts.size > 0) run.notice(`A resume keeps what "${name}" read before a change.`, [...hosts]);
  }
}

/** A play that is tried again comes after the later ones, so on what both change it has the last word. */
export function warnOfReversedOrder(run: Run, plays: readonly Play[], later: string[]): void {
  if (later.length === 0) return;
  const indexOf = ({ intent }: ChangeRecord) => plays.findIndex(({ id }) => id === intent.play);
  const nameOf = ({ intent }: ChangeRecord) => run.state.plays.get(intent.play)?.name;
  const edits = [...run.state.changes.values()].filter(
    (one) => isInForce(one) && traitsOf(one.change).readable,
  );
  const bySubject = groupBy(
    edits,
    ({ intent, change }) => `${intent.route.name} ${traitsOf(change).subject}`,
  );
  const warnings = [...bySubject.values()].flatMap((records) => {
    const last = records.at(-1);
    const due = last && records.findLast((one) => indexOf(one) > indexOf(last));
    if (!due) return [];
    const text = `"${nameOf(last)}" changed ${traitsOf(last.change).subject} after "${nameOf(due)}", which comes later in the playbook. Check that what "${nameOf(due)}" did still holds.`;
    return { text, host: last.intent.route.name };
  });
  for (const [text, same] of groupBy(warnings, ({ text }) => text))
    run.notice(
      text,
      same.map(({ host }) => host),
    );
}

import { isReload, isReversible, subjectOf } from "../base/change.ts";
import { groupBy } from "../base/group.ts";
import { Slots } from "../base/slots.ts";
import { Overlay } from "../host/overlay.ts";
import type { RollbackStarted } from "../journal/events.ts";
import { awaitsUndo, type ChangeRecord } from "../journal/state.ts";
import { confirm } from "./cohort.ts";
import { lockAll } from "./locks.ts";
import { accountOf } from "./route.ts";
import { type Run, Stopped } from "./run.ts";
import type { Site } from "./site.ts";
import { troubleOf } from "./trouble.ts";
import { Undo, type Verdict } from "./undo-change.ts";

/** Splits changes wherever the step differs from the one before, which keeps their order. */
function stretches(records: ChangeRecord[]): ChangeRecord[][] {
  const all: ChangeRecord[][] = [];
  for (const record of records) {
    const last = all.at(-1);
    if (last?.[0]?.intent.step === record.intent.step) last.push(record);
    else all.push([record]);
  }
  return all;
}

/** Two names for one machine share its boot, and must be undone in order. */
const machineOf = ({ intent }: ChangeRecord) => intent.boot;
const targetOf = ({ intent }: ChangeRecord) => intent.route.name;

class Rollback {
  private readonly overlays = new Map<string, Overlay>();
  /** The hosts where a file or setting is not back, which a reload would then take up. */
  private readonly unrestored = new Set<string>();
  /** The undo lines that did not work, and will be run again. */
  private readonly stuck: { host: string; line: string }[] = [];
  private readonly reloaded = new Map<string, Verdict>();
  /** The plays where a reload failed, and whose `serial` protects the hosts that come after. */
  private readonly halted = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly site: Site,
    private readonly force: boolean,
  ) {}

  /** A step's hosts go side by side, as far as its play's `serial` lets them. */
  async undo(records: ChangeRecord[]): Promise<void> {
    for (const stretch of stretches(records)) {
      const serial =
        this.run.state.plays.get(stretch[0]?.intent.play ?? "")?.serial ?? Number.POSITIVE_INFINITY;
      await new Slots(Math.min(serial, this.run.setup.forks)).each(
        groupBy(stretch, machineOf).values(),
        async (ofHost) => {
          for (const record of ofHost)
            if (!this.run.stopped) await this.undoOne(record, Number.isFinite(serial));
        },
      );
    }
  }

  private async undoOne(record: ChangeRecord, serial: boolean): Promise<void> {
    const verdict = isReload(record.change) ? await this.reload(record) : await this.attempt(record);
    if (!verdict) return;
    this.run.emit({ type: "undone", id: record.id, ...verdict });
    if (!awaitsUndo(record)) return;
    const { change } = record;
    if (change.kind !== "command") this.unrestored.add(targetOf(record));
    else if (!isReload(change) && typeof change.undo?.script === "object") {
      this.stuck.push({ host: targetOf(record), line: change.undo.script.text });
    }
    if (serial && isReload(record.change) && verdict.outcome === "failed")
      this.halted.add(record.intent.play);
  }

  private async reload(record: ChangeRecord): Promise<Verdict | undefined> {
    const { change, intent } = record;
    if (change.kind !== "command") return undefined;
    if (this.unrestored.has(targetOf(record)))
      return { outcome: "postponed", message: "not all is back on this host" };
    if (this.halted.has(intent.play)) return { outcome: "postponed", message: "it failed on another host" };
    if (this.isNeedless(record)) return { outcome: "unchanged" };
    const script = change.undo?.script;
    const key = JSON.stringify([targetOf(record), script === "on-host" ? record.id : script]);
    const verdict = this.reloaded.get(key) ?? (await this.attempt(record));
    if (verdict && verdict.outcome !== "unchanged") this.reloaded.set(key, verdict);
    return verdict;
  }

  /** Restarting a service that the rollback has just stopped would start it again. */
  private isNeedless(reload: ChangeRecord): boolean {
    const needs = reload.change.kind === "command" ? reload.change.undo?.needs : undefined;
    if (!needs) return false;
    const first = [...this.run.state.changes.values()].find(
      (other) =>
        other.undoCause &&
        other.id < reload.id &&
        targetOf(other) === targetOf(reload) &&
        subjectOf(other.change) === needs.subject,
    )?.change;
    return first?.kind === "setting" && first.from !== needs.value;
  }

  /** A script or a saved copy must stay for as long as an undo line that names it has to be run again. */
  private isStillNeeded(record: ChangeRecord): boolean {
    const { change } = record;
    if (this.force || change.kind !== "path" || change.before.type !== "absent") return false;
    return this.stuck.some(({ host, line }) => host === targetOf(record) && line.includes(change.path));
  }

  private async attempt(record: ChangeRecord): Promise<Verdict | undefined> {
    const { run } = this;
    if (this.isStillNeeded(record))
      return { outcome: "postponed", message: "an undo that did not work still needs it" };
    const overlay = this.overlays.get(targetOf(record)) ?? new Overlay();
    this.overlays.set(targetOf(record), overlay);
    try {
      return await new Undo(run, accountOf(run, this.site, record), record, overlay, this.force).perform();
    } catch (error) {
      if (error instanceof Stopped) return undefined;
      const { kind, message, advice } = troubleOf(run, error);
      return {
        outcome: kind === "unknown" ? "failed" : kind,
        message: [message, advice].filter(Boolean).join("; "),
      };
    }
  }
}

/** Undoes changes, newest first. Reloads go last and in their first order, to take up the restored files. */
export async function rollBack(run: Run, site: Site, records: ChangeRecord[], force = false): Promise<void> {
  const rollback = new Rollback(run, site, force);
  await rollback.undo(records.filter(({ change }) => !isReload(change)).reverse());
  await rollback.undo(records.filter(({ change }) => isReload(change)));
}

/** What is left to undo. A reload that was undone before is due again once an earlier change goes back. */
function dueIn(run: Run, plays: string[]): ChangeRecord[] {
  const altered = new Set<string>();
  return [...run.state.changes.values()].filter((record) => {
    const { change, intent, undone } = record;
    if (!plays.includes(intent.play)) return false;
    if (!awaitsUndo(record))
      return isReload(change) && undone?.outcome === "restored" && altered.has(targetOf(record));
    if (isReversible(change) && !isReload(change)) altered.add(targetOf(record));
    return true;
  });
}

/** Locks the hosts, asks the operator, and undoes whole plays. */
export async function rollBackPlays(
  run: Run,
  site: Site,
  plays: string[],
  { cause, force }: { cause: RollbackStarted["cause"]; force: boolean },
): Promise<void> {
  const records = dueIn(run, plays);
  if (records.length === 0) return;
  if (!run.setup.dryRun) {
    const byHost = [...groupBy(records, targetOf)];
    const accounts = byHost.map(([, [first]]) => accountOf(run, site, first));
    await lockAll(run, accounts);
    const hosts = byHost.map(([host, ofHost]) => ({ host, changes: ofHost.map(({ change }) => change) }));
    const title = `${cause === "expiry" ? "Undo the temporary fix of" : "Roll back"} ${run.state.started?.playbook}`;
    if (!run.stopped && !(await confirm(run, { title, undoing: true, hosts, again: false }))) run.stop();
    if (run.stopped) return;
  }
  const changes = records.map(({ id }) => id);
  const hosts = [...run.state.steps]
    .filter(([, steps]) => [...steps.values()].some(({ play }) => plays.includes(play)))
    .map(([host]) => host);
  run.emit({ type: "rollback-started", cause, plays, hosts, changes });
  await rollBack(run, site, records, force);
}

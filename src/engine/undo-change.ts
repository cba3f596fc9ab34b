import { applyPatch } from "diff";
import {
  type Change,
  type CommandChange,
  type PathChange,
  type SettingChange,
  subjectOf,
} from "../base/change.ts";
import { sh } from "../base/shell.ts";
import type { Account } from "../host/account.ts";
import { hunks } from "../host/hunks.ts";
import { OverlaidHost, type Overlay } from "../host/overlay.ts";
import { backupPath, temporaryPath } from "../host/path-edit.ts";
import { commandOutcome, type Outcome, readReceipt, type Ticket } from "../host/receipt.ts";
import { comparePath, compareSetting, restorePath, runUndo, type Standing } from "../host/undo.ts";
import type { Undone } from "../journal/events.ts";
import type { ChangeRecord } from "../journal/state.ts";
import { awaitsUndo } from "../journal/state.ts";
import { listRuns, readRun } from "../journal/store.ts";
import { InDoubt, settleDoubt } from "./doubt.ts";
import { ticketOf } from "./ledger.ts";
import { askOutcome, learnOutcome } from "./loose-ends.ts";
import { unmaskChange } from "./masking.ts";
import { type Run, Stopped } from "./run.ts";

export type Verdict = Omit<Undone, "type" | "id">;

/** A later run of ours that changed the same thing, and is still in force. */
function laterRun(run: Run, { change, intent }: ChangeRecord): string | undefined {
  for (const other of listRuns()) {
    if (other.run === run.id || other.undoable === 0 || (other.endedAt ?? intent.at) < intent.at) continue;
    const changed = [...readRun(other.run).state.changes.values()].some(
      (record) =>
        awaitsUndo(record) &&
        record.intent.at > intent.at &&
        record.intent.route.address === intent.route.address &&
        subjectOf(record.change) === subjectOf(change),
    );
    if (changed) return other.run;
  }
  return undefined;
}

function verdictOf({ outcome, message, output, late }: Outcome): Verdict {
  if (outcome === "done") return { outcome: "restored" };
  const said = output && `${output.stderr}${output.stdout}`.trim().slice(-1000);
  const ending = late ? "it ran past its time limit" : `it exited with ${output?.code}`;
  return { outcome: "failed", message: message ?? [ending, said].filter(Boolean).join(": ") };
}

const MOST_TRIES = 5;

/** The undo of one change. It can be cut short at any point and begun again. */
export class Undo {
  private readonly change: Change;
  private readonly reader: OverlaidHost;

  constructor(
    private readonly run: Run,
    private readonly account: Account,
    private readonly record: ChangeRecord,
    /** What a dry run has undone so far on this host. */
    private readonly overlay: Overlay,
    private readonly force: boolean,
  ) {
    this.change = unmaskChange(record.change, run.secrets);
    this.reader = new OverlaidHost(account, overlay);
  }

  async perform(): Promise<Verdict> {
    const { change, run } = this;
    if (!run.setup.dryRun) await run.fleet.lock(this.account);
    if (run.setup.dryRun && this.isInDoubt() && !run.setup.assume) throw new InDoubt();
    if (!run.setup.dryRun && !(await this.tookEffect())) return { outcome: "unchanged" };
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const verdict =
        change.kind === "path"
          ? await this.path(change)
          : change.kind === "setting"
            ? await this.setting(change)
            : await this.command(change);
      if (verdict) return verdict;
    }
    return { outcome: "failed", message: "it changed each time between looking and undoing" };
  }

  /** Whether it is unknown if the command ran, and its undo is not safe to run regardless. */
  private isInDoubt(): boolean {
    const { record, change } = this;
    return (
      record.outcome === "in-doubt" &&
      change.kind === "command" &&
      change.undo !== undefined &&
      !change.repeatable
    );
  }

  private async tookEffect(): Promise<boolean> {
    const { run, record } = this;
    await learnOutcome(run, this.account, record);
    if (this.isInDoubt()) await askOutcome(run, record);
    return record.outcome !== "not-done";
  }

  /** The try that an earlier process, or a lost link, left open. */
  private openTicket(): Ticket | undefined {
    const { undoIntent, undoSpent, id } = this.record;
    return undoIntent && !undoSpent && !this.run.setup.dryRun
      ? { run: this.run.id, id, undo: undoIntent.attempt, boot: undoIntent.boot }
      : undefined;
  }

  private async newTicket(): Promise<Ticket> {
    const { run, record } = this;
    const attempt = (record.undoIntent?.attempt ?? 0) + 1;
    const boot = await this.account.use(async (session) => session.boot);
    run.emit({ type: "undo-intent", id: record.id, attempt, boot });
    if (!(await run.sync())) throw new Stopped();
    return { run: run.id, id: record.id, undo: attempt, boot };
  }

  private async path(change: PathChange): Promise<Verdict | undefined> {
    const open = this.openTicket();
    let torn = false;
    for (const ticket of open ? [{ ...open, part: 1 }, open] : []) {
      const { status } = await readReceipt(this.account, ticket);
      torn ||= status === "in-place" || status === "torn";
      if (status === "doubt") await this.account.run(sh`rm -rf -- ${temporaryPath(change.path, ticket)}`);
    }
    const standing = await comparePath(this.reader, change);
    if (standing.as === "found") return { outcome: open ? "restored" : "unchanged" };
    if (standing.as === "conflict" && !this.force && !torn) {
      return { ...this.conflict(standing), diff: await this.sinceThen(change, standing) };
    }
    if (this.run.setup.dryRun) {
      this.overlay.draw(change.path, change.before, undefined, false);
      return { outcome: "restored" };
    }
    const { saved, ...outcome } = await restorePath(this.account, await this.newTicket(), change, standing);
    return outcome.outcome === "not-done" && !outcome.message ? undefined : { ...verdictOf(outcome), saved };
  }

  private async setting(change: SettingChange): Promise<Verdict | undefined> {
    const open = this.openTicket();
    if (open) await readReceipt(this.account, open);
    const standing = await compareSetting(this.account, this.reader, change);
    if (standing.as === "found") return { outcome: open ? "restored" : "unchanged" };
    // A change that failed may have left any value, and that one is ours.
    if (standing.as === "conflict" && !this.force && this.record.outcome !== "failed")
      return this.conflict(standing);
    if (this.run.setup.dryRun) {
      this.overlay.settings.set(change.subject, change.from);
      return { outcome: "restored" };
    }
    const outcome = await runUndo(this.account, await this.newTicket(), change);
    return outcome.outcome === "in-doubt" ? undefined : verdictOf(outcome);
  }

  private async command(change: CommandChange): Promise<Verdict | undefined> {
    if (!change.undo) return { outcome: "irreversible" };
    if (this.run.setup.dryRun) return { outcome: "restored" };
    const open = this.openTicket();
    const earlier = open && commandOutcome(open, await readReceipt(this.account, open)).outcome;
    if (earlier === "done") return { outcome: "restored" };
    if (
      earlier === "in-doubt" &&
      !change.repeatable &&
      (await settleDoubt(this.run, this.record, true)) === "done"
    ) {
      return { outcome: "restored" };
    }
    const outcome = await runUndo(this.account, await this.newTicket(), change);
    if (outcome.outcome === "in-doubt") return undefined;
    // The output of a line that holds a secret may hold it too.
    return verdictOf(
      change.undo.script === "on-host" && outcome.outcome === "failed"
        ? { ...outcome, message: "its undo line failed" }
        : outcome,
    );
  }

  private conflict({ differs }: Standing): Verdict {
    const later = laterRun(this.run, this.record);
    const message = later ? `${differs}; run ${later} did that, so roll it back first` : differs;
    return { outcome: "conflict", message };
  }

  /** From what the run left to what is there now. A file whose own diff was not shown has none. */
  private async sinceThen({ diff, before }: PathChange, { now }: Standing): Promise<string | undefined> {
    if (diff === undefined || diff.includes("‹") || !now?.content) return undefined;
    const backup = await backupPath(this.account, ticketOf(this.run, this.record));
    const old =
      before.type === "absent"
        ? ""
        : (await this.account.path(backup, { content: true })).content?.toString();
    try {
      const left = old === undefined ? false : applyPatch(old, `${diff}\n`);
      return left === false ? undefined : hunks(Buffer.from(left), now.content);
    } catch {
      return undefined;
    }
  }
}

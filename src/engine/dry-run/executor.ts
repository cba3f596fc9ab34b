import { Unread, Unreadable } from "../../base/values/value.ts";
import { isReversible, kindOf, traitsOf } from "../../changes/change.ts";
import { OverlaidHost } from "../../changes/overlay.ts";
import type { UndoResult } from "../../journal/events.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import type { Plan } from "../../modules/module.ts";
import { regroups } from "../../playbook/regrouping.ts";
import { isReadOnly } from "../../playbook/walk.ts";
import type { Executor } from "../executor.ts";
import { InDoubt } from "../host-error.ts";
import { resolveName } from "../keywords/boundary.ts";
import type { Run } from "../run.ts";
import type { CallResult, ModuleCall, Target } from "../task/module-call.ts";
import type { TaskOutcome } from "../task/outcome.ts";
import { announce, type Progress, type TaskOnHost } from "../task/task-on-host.ts";
import { isSpared } from "../undo/failed-commands.ts";
import { targetOf } from "../undo/order.ts";
import { ChangeOnHost, needsAnswerFirst } from "../undo/undo.ts";
import { dryRunOutcome } from "./outcome.ts";
import { type Cause, DryRunState } from "./state.ts";

function throwIfDependsOn(task: string | undefined): void {
  if (task) throw new Unread(new Unreadable("unknown", task));
}

/** Outside `detect`, a command runs only under `check_mode: false`, and then only if nothing says that it changes. */
function runsAsRead({ on, task, keywords, isReadOnlyCommand }: ModuleCall): boolean {
  if (on.step.readOnly || task.module.byAnsible) return isReadOnlyCommand;
  return (
    task.effect === "runs" && keywords.checkMode === false && task.undo === undefined && !task.irreversible
  );
}

/** A dry run: it reads the real hosts, lists what a real run would change, and changes nothing. */
export class DryRunExecutor implements Executor {
  private readonly state = new DryRunState();
  /** The planned change that a task's reads of its host did not see. */
  private readonly unseen = new WeakMap<TaskOnHost, string>();

  constructor(private readonly run: Run) {}

  async lock(): Promise<void> {}

  async pause(): Promise<void> {}

  async call(call: ModuleCall): Promise<CallResult> {
    const plan = await this.plan(call);
    if (plan.changes?.length && runsAsRead(call)) {
      this.noteDependency(
        call,
        call.readsOf(plan).map(({ script }) => script.text),
      );
      if (!isReadOnly(call.task)) this.run.site.reallyRan.add(call.on.step.name);
      return call.read(plan);
    }
    const proposals = await call.propose(plan);
    if (call.keywords.checkMode) return call.check(plan, proposals);
    const predicted = call.predict(plan, proposals);
    const { name: task, id: step } = call.on.step;
    for (const proposal of predicted.planned ? proposals : [])
      this.state.add(call.targetOf(plan).route.name, { task, step }, proposal);
    return predicted;
  }

  /** A task that polls the host is most likely waiting for the last planned change. */
  beginRetries({ step }: TaskOnHost): void {
    const { effect } = step.task;
    if (effect !== "changes" && effect !== "runs") throwIfDependsOn(this.state.lastChange(step.id));
  }

  async wait(on: TaskOnHost, seconds: number, progress: Progress): Promise<void> {
    throwIfDependsOn(this.state.lastChange(on.step.id));
    announce(on, progress);
    await this.run.sleep(seconds);
  }

  async conclude(on: TaskOnHost, reached: TaskOutcome): Promise<TaskOutcome> {
    const { step, host, scope } = on;
    const outcome = dryRunOutcome(on, reached, {
      onHost: this.unseen.get(on),
      inVariables: scope.reads.dependsOn,
    });
    if (outcome.status === "unknown" && regroups(step.task)) this.run.site.groupsDependOn ??= step.name;
    if (outcome.status !== "unknown" || isReadOnly(step.task)) return outcome;
    // It may change the host, and so its handlers may run.
    this.noteUnknown(host, { task: step.name, step: step.id });
    const notify = await Promise.all(
      step.task.notify.map((topic) => resolveName(this.run, scope.aside(), topic)),
    );
    return { ...outcome, notify };
  }

  noteUnknown(host: string, cause: Cause): void {
    this.state.addUnknown(host, cause);
  }

  async undo(record: ChangeRecord, force: boolean): Promise<UndoResult> {
    if (needsAnswerFirst(record) && !this.run.setup.assume) throw new InDoubt();
    if (record.reloadDue) return { outcome: "restored" };
    if (isSpared(record)) return { outcome: "unchanged" };
    if (!isReversible(record.change)) return { outcome: "irreversible" };
    const onHost = new ChangeOnHost(this.run, record);
    const overlay = this.state.overlay(targetOf(record));
    const undoneInPart = record.undoIntent !== undefined && traitsOf(record.change).unread !== undefined;
    const drift = await onHost.compare(undoneInPart, overlay);
    const result = await onHost.resultWithoutUndo(drift, force);
    if (!result) kindOf(onHost.change).predictUndo?.(overlay, onHost.change, drift);
    return result ?? { outcome: "restored" };
  }

  /** The module sees the files and settings as they would be after the changes planned so far. */
  private async plan(call: ModuleCall): Promise<Plan> {
    this.run.throwIfStopped();
    const overlaid = ({ user, route }: Target) => new OverlaidHost(user, this.state.overlay(route.name));
    const host = overlaid(call.host);
    try {
      return await call.plan({
        host,
        controller: overlaid(call.controller),
        dryRun: true,
        wait: (seconds, reason) => this.wait(call.on, seconds, { reason }),
      });
    } finally {
      if (call.task.effect !== "none") this.noteDependency(call, host.commands);
    }
  }

  /** Notes which planned change these commands could not see. Throws `Unread` if a read names a path that would change. */
  private noteDependency(call: ModuleCall, commands: string[]): void {
    const { on, task } = call;
    const host = call.host.route.name;
    const cause =
      commands.length > 0 ? this.state.lastChange(on.step.id) : this.state.lastUnknown(host, on.step.id);
    if (cause && !this.unseen.has(on)) this.unseen.set(on, cause);
    if (isReadOnly(task) || runsAsRead(call)) throwIfDependsOn(this.state.changeNamedIn(host, commands));
  }
}

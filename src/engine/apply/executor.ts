import { TaskFailure } from "../../base/errors/task-failure.ts";
import { kindOf, type Proposal } from "../../changes/change.ts";
import type { HostReader } from "../../host/reader.ts";
import type { HostUser } from "../../host/user.ts";
import type { UndoResult } from "../../journal/events.ts";
import type { ChangeRecord } from "../../journal/state.ts";
import type { Plan } from "../../modules/module.ts";
import { isReadOnly } from "../../playbook/walk.ts";
import type { Executor } from "../executor.ts";
import type { Run } from "../run.ts";
import { renewGuards } from "../task/guards.ts";
import { type CallResult, type ModuleCall, skipped } from "../task/module-call.ts";
import { announce, type Progress, type TaskOnHost } from "../task/task-on-host.ts";
import { undoChange } from "../undo/undo.ts";
import { ChangeApplier } from "./change-applier.ts";
import { refuseIfHalfMade } from "./half-made.ts";
import { lockAll } from "./locks.ts";
import { RecentWrites } from "./recent-writes.ts";
import { confirmSecondReboot } from "./second-reboot.ts";

/** When many hosts delegate edits to one file, each edit makes the others' plans stale. Cap the re-planning. */
const MOST_PLANS = 1000;
const SKIPPED = "the operator skipped it";

/** A prompt may have been open for long, so the host is read again before the first change. */
async function isCurrent(user: HostUser, [first]: Proposal[]): Promise<boolean> {
  return (first && (await kindOf(first.change).isCurrent?.(user, first.change))) ?? true;
}

/** A real run: inspect, plan, confirm, record, apply. */
export class RealExecutor implements Executor {
  private readonly recentWrites = new RecentWrites();

  constructor(protected readonly run: Run) {}

  lock(users: () => HostUser[]): Promise<void> {
    return lockAll(this.run, users());
  }

  async call(call: ModuleCall): Promise<CallResult> {
    const applier = new ChangeApplier(call);
    return applier.finish((await applier.settleEarlier()) ?? (await this.carryOut(call, applier)));
  }

  pause(seconds: number): Promise<void> {
    return this.run.sleep(seconds);
  }

  wait(on: TaskOnHost, seconds: number, progress: Progress): Promise<void> {
    announce(on, progress);
    return this.run.sleep(seconds);
  }

  undo(record: ChangeRecord, force: boolean): Promise<UndoResult> {
    return undoChange(this.run, record, force);
  }

  protected plan(call: ModuleCall, host: HostReader = call.host.user): Promise<Plan> {
    this.run.throwIfStopped();
    return call.plan({
      host,
      controller: call.controller.user,
      dryRun: false,
      wait: (seconds, reason) => this.wait(call.on, seconds, { reason }),
    });
  }

  /** Does what earlier processes have left of the call. */
  protected async carryOut(call: ModuleCall, applier: ChangeApplier): Promise<CallResult> {
    const { barrier, host } = call.on;
    const { confirmsEachTask } = this.run.setup;
    const asksFirst = confirmsEachTask && isReadOnly(call.task);
    const { name } = call.host.route;
    if (asksFirst && !(await barrier.confirm(host, name, [], false))) return skipped(SKIPPED);

    await refuseIfHalfMade(call);

    for (let plans = 0; plans < MOST_PLANS; plans++) {
      // What is shown at a prompt, or only listed, has been read.
      const mayRecall =
        plans === 0 && call.task.effect === "changes" && !barrier.asks && !call.keywords.checkMode;
      const plan = await (mayRecall
        ? this.recentWrites.plan(call.host.user, (reader) => this.plan(call, reader))
        : this.plan(call));
      if (plan.changes?.length && call.isReadOnlyCommand) return call.read(plan);
      const proposals = applier.outstanding(await call.propose(plan));
      if (call.keywords.checkMode) return call.check(plan, proposals);

      const target = call.targetOf(plan);
      const rebootsAgain = await confirmSecondReboot(call, target, proposals);
      if (rebootsAgain === false) return skipped(SKIPPED);
      const needsYes = proposals.length > 0 || (confirmsEachTask && !asksFirst && !applier.readsBack);
      const asks = barrier.asks && needsYes && !rebootsAgain;
      const changes = proposals.map(({ change }) => change);
      if (asks && !(await barrier.confirm(host, target.route.name, changes, plans > 0)))
        return skipped(SKIPPED);
      if (changes.length > 0) await renewGuards(this, call.on);
      if (asks && !(await isCurrent(target.user, proposals))) continue;
      if (!(await applier.apply(target, proposals, plan.result))) continue;
      const concluded = applier.conclude(plan.result);
      this.recentWrites.note(target.user, proposals);
      if (proposals.length > 0 && applier.readsBack) continue;
      return { plan, ...concluded };
    }
    throw new TaskFailure("the host changed each time between planning and applying");
  }
}

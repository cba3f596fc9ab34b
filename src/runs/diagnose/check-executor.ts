import { RealExecutor } from "../../engine/apply/executor.ts";
import type { Run } from "../../engine/run.ts";
import type { CallResult, ModuleCall } from "../../engine/task/module-call.ts";
import type { Progress, TaskOnHost } from "../../engine/task/task-on-host.ts";
import type { Plan } from "../../modules/module.ts";
import type { CheckReads } from "./shared-reads.ts";

/** A real run whose modules may share their reads with the other checks. After a wait, it takes no answer from before. */
export class CheckExecutor extends RealExecutor {
  private readonly sharers = new WeakSet<ModuleCall>();

  constructor(
    run: Run,
    private readonly reads: CheckReads,
  ) {
    super(run);
  }

  override async call(call: ModuleCall): Promise<CallResult> {
    try {
      return await super.call(call);
    } finally {
      // A module that shares nothing may have waited on its host, as `wait_for` and `command: sleep 5` do.
      if (call.task.effect !== "none" && !this.sharers.has(call)) this.reads.noteWait();
    }
  }

  override async pause(seconds: number): Promise<void> {
    await super.pause(seconds);
    this.reads.noteWait();
  }

  override async wait(on: TaskOnHost, seconds: number, progress: Progress): Promise<void> {
    await super.wait(on, seconds, progress);
    this.reads.noteWait();
  }

  protected override plan(call: ModuleCall): Promise<Plan> {
    return super.plan(
      call,
      this.reads.readerOf(call.host.user, () => this.sharers.add(call)),
    );
  }
}

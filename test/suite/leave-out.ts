import { type RunnerTask, type RunnerTaskResultPack, type RunnerTestSuite, TestRunner } from "vitest";
import type { Need } from "../lab/machine/needs.ts";

declare module "vitest" {
  interface TaskMeta {
    /** The need for lack of which the test did not run. */
    leftOut?: Need;
  }
}

/** Only the first error counts: later ones come from cleaning up what was never set up. */
function unmetNeedOf({ result }: RunnerTask): Need | undefined {
  const [error] = result?.errors ?? [];
  return error?.name === "UnmetNeed" ? (error.need as Need) : undefined;
}

/** Marks a task and all below it as left out, and returns them. */
function leaveOut(task: RunnerTask, need: Need): RunnerTask[] {
  task.mode = "skip";
  task.result = { ...task.result, state: "skip", errors: undefined };
  task.meta.leftOut = need;
  return task.type === "suite" ? [task, ...task.tasks.flatMap((child) => leaveOut(child, need))] : [task];
}

/** The vitest runner of `npm test`. A test or a set-up that throws `UnmetNeed` is left out, and does not fail. */
export default class LeavingOutRunner extends TestRunner {
  /** vitest adds this to a runner once it has made it. */
  declare onTaskUpdate: (updates: RunnerTaskResultPack[], events: []) => Promise<void>;

  override onAfterRunTask(test: RunnerTask): void {
    const need = unmetNeedOf(test);
    if (need) leaveOut(test, need);
    super.onAfterRunTask(test);
  }

  override async onAfterRunSuite(suite: RunnerTestSuite): Promise<void> {
    const need = unmetNeedOf(suite);
    // If any test ran, the error came from a clean-up, and leaving the suite out would hide their results.
    if (need && suite.tasks.every(({ mode }) => mode === "skip")) {
      // vitest has already reported the tests as skipped, without the reason.
      const tasks = leaveOut(suite, need);
      await this.onTaskUpdate(
        tasks.map(({ id, result, meta }) => [id, result, meta]),
        [],
      );
    }
    await super.onAfterRunSuite(suite);
  }
}

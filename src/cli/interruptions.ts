import { formatDuration } from "../base/duration.ts";
import { Exit } from "../base/problem.ts";
import type { Run } from "../engine/run.ts";

/** How long running tasks have to end by themselves once the deadline has passed. */
const DEADLINE_GRACE_SECONDS = 2;
const LONGEST_TIMER = 2 ** 31 - 1;

/** Stops the run at a signal, a closed output or its deadline. Gives the way to stop listening. */
export function stopOnInterruption(run: Run, deadline?: number): () => void {
  let interrupts = 0;
  const onSignal = (signal: NodeJS.Signals) => {
    // A terminal that closes may send several hang-ups, and none of them means "kill the tasks".
    if (signal !== "SIGHUP") interrupts++;
    if (interrupts >= 3) process.exit(Exit.interrupted);
    if (interrupts === 2 && signal !== "SIGHUP") {
      run.notice("Ending the running tasks.");
      void run.fleet.abort();
    } else if (!run.stopped) {
      run.notice("Stopping once the running tasks have ended. Ctrl-C again ends them now.");
    }
    run.stop();
  };
  const onClosedOutput = () => run.stop("interrupted", "The output was closed.");
  // From the start of the process, which may have loaded for long, or driven other runs before this one.
  const after = (seconds: number, action: () => void) =>
    setTimeout(action, Math.min(Math.max(0, seconds - process.uptime()) * 1000, LONGEST_TIMER)).unref();
  const timers =
    deadline === undefined
      ? []
      : [
          after(deadline, () =>
            run.stop("failed", `The deadline of ${formatDuration(deadline)} has passed.`),
          ),
          after(deadline + DEADLINE_GRACE_SECONDS, () => void run.fleet.abort()),
        ];

  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, onSignal);
  process.stdout.on("error", onClosedOutput);
  return () => {
    for (const timer of timers) clearTimeout(timer);
    for (const signal of signals) process.off(signal, onSignal);
    process.stdout.off("error", onClosedOutput);
  };
}

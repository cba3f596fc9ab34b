import { LONGEST_TIMER_MS } from "../base/clock.ts";
import { Exit } from "../base/errors/problem.ts";
import { formatDuration } from "../base/text/duration.ts";
import type { Operation } from "../engine/operation.ts";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** How long running tasks have to end by themselves once the deadline has passed. */
const DEADLINE_GRACE_SECONDS = 2;

/** While `work` runs, a signal does not end the process, but aborts the `AbortSignal` that `work` is given. */
export async function catchingSignals<T>(work: (stop: AbortSignal) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(interruption.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

/** Stops the operation at a signal, a closed output or its deadline. Gives the way to stop listening. */
export function stopOnInterruption(operation: Operation, deadline?: number): () => void {
  let interrupts = 0;
  const onSignal = (signal: NodeJS.Signals) => {
    // A terminal that closes may send several hang-ups, and none of them means "kill the tasks".
    if (signal !== "SIGHUP") interrupts++;
    if (interrupts >= 3) process.exit(Exit.interrupted);
    if (interrupts === 2 && signal !== "SIGHUP") {
      operation.notice("Ending the running tasks.");
      void operation.connections.abort();
    } else if (!operation.stopped) {
      operation.notice("Stopping once the running tasks have ended. Ctrl-C again ends them now.");
    }
    operation.stop();
  };
  const onClosedOutput = () => operation.stop("interrupted", "The output was closed.");
  // Deadlines count from the start of the process, so they include loading and any earlier runs.
  const after = (seconds: number, action: () => void) =>
    setTimeout(action, Math.min(Math.max(0, seconds - process.uptime()) * 1000, LONGEST_TIMER_MS)).unref();
  const timers =
    deadline === undefined
      ? []
      : [
          after(deadline, () =>
            operation.stop("failed", `The deadline of ${formatDuration(deadline)} has passed.`),
          ),
          after(deadline + DEADLINE_GRACE_SECONDS, () => void operation.connections.abort()),
        ];

  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.stdout.on("error", onClosedOutput);
  return () => {
    for (const timer of timers) clearTimeout(timer);
    for (const signal of SIGNALS) process.off(signal, onSignal);
    process.stdout.off("error", onClosedOutput);
  };
}

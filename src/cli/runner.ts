import { systemClock } from "../base/clock.ts";
import { DiskStore } from "../journal/history/disk-store.ts";
import type { Runner } from "../runs/runner.ts";
import { openScreen } from "../views/terminal/screen.ts";
import { access } from "./access.ts";
import { hideSecretArguments } from "./command-line.ts";
import type { DrivingFlags } from "./flags.ts";
import { stopOnInterruption } from "./interruptions.ts";

/** Gives `work` the real hosts, disk, clock and terminal. The screen is closed before an error is printed. */
export async function withRunner<T>(flags: DrivingFlags, work: (runner: Runner) => Promise<T>): Promise<T> {
  const { json = false, verbose: verbosity = 0, diff = false, yes, dryRun, forks, assume, reason } = flags;
  const { view, operator, credentials, close } = await openScreen({ json, verbosity, diff });
  try {
    return await work({
      ...(await access(flags, credentials)),
      ...{ view, operator, ask: operator?.line, verbosity, yes, dryRun, forks, assume, reason },
      store: new DiskStore(),
      clock: systemClock,
      watch(operation, secrets) {
        hideSecretArguments(secrets);
        return stopOnInterruption(operation, flags.deadline);
      },
    });
  } finally {
    await close();
  }
}

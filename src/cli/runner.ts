import { systemClock } from "../base/clock.ts";
import { DiskStore } from "../journal/history/disk-store.ts";
import { History } from "../runs/history/history.ts";
import type { Runner } from "../runs/runner.ts";
import { openScreen } from "../views/terminal/screen.ts";
import { access } from "./access.ts";
import { hideSecretArguments } from "./command-line.ts";
import type { DrivingFlags } from "./flags.ts";
import { historyOptions } from "./history.ts";
import { stopOnInterruption } from "./interruptions.ts";

/** Gives `work` the real hosts, disk, clock and terminal. The screen is closed before an error is printed. */
export async function withRunner<T>(
  flags: DrivingFlags,
  work: (runner: Runner & { history: History }) => Promise<T>,
): Promise<T> {
  const { json = false, verbose: verbosity = 0, diff = false, yes, dryRun, forks, assume, reason } = flags;
  const { view, operator, credentials, close } = await openScreen({ json, verbosity, diff });
  let history: History | undefined;
  try {
    const means = {
      ...(await access(flags, credentials)),
      store: new DiskStore(),
      clock: systemClock,
      forks,
    };
    history = new History(means, historyOptions(flags));
    return await work({
      ...means,
      history,
      ...{ view, operator, ask: operator?.line, verbosity, yes, dryRun, assume, reason, typed: flags.typed },
      watch(operation, secrets) {
        hideSecretArguments(secrets);
        return stopOnInterruption(operation, flags.deadline);
      },
    });
  } finally {
    await close();
    await history?.close();
  }
}

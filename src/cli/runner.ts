import { systemClock } from "../base/clock.ts";
import { localStore } from "../journal/history/disk-store.ts";
import { History } from "../runs/history/history.ts";
import type { Runner } from "../runs/runner.ts";
import { openScreen } from "../views/terminal/screen.ts";
import { access } from "./access.ts";
import { hideSecretArguments } from "./command-line.ts";
import type { DrivingFlags } from "./flags.ts";
import { historyOptions } from "./history.ts";
import { stopOnInterruption } from "./interruptions.ts";
import type { Notifier, NotifyFlags, Subject } from "./notify/notifier.ts";

export type CommandRunner = Runner & { history: History; notifier?: Notifier };

/** Gives `work` the real hosts, disk, clock and terminal. The screen is closed before an error is printed. */
export async function withRunner<T>(
  flags: DrivingFlags & NotifyFlags,
  work: (runner: CommandRunner) => Promise<T>,
  /** What `--notify` calls a command that ends before it has a run. */
  subject?: Subject,
): Promise<T> {
  const notifier =
    flags.notify === undefined || !subject
      ? undefined
      : (await import("./notify/notifier.ts")).Notifier.open(flags.notify, flags, subject);
  const { json = false, verbose: verbosity = 0, diff, yes, dryRun, forks, assume, reason } = flags;
  const { view, operator, credentials, close } = await openScreen({ json, verbosity, diff });
  let history: History | undefined;
  let failure: unknown;
  if (notifier) notifier.isAttended = operator !== undefined;
  try {
    const means = {
      ...(await access(flags, credentials)),
      store: localStore(),
      clock: systemClock,
      forks,
    };
    history = new History(means, historyOptions(flags));
    return await work({
      ...means,
      history,
      ...{ notifier, report: notifier?.tellOfRun.bind(notifier) },
      view(event, state) {
        notifier?.follow(event, state);
        view(event, state);
      },
      ...{ operator, ask: operator?.line, verbosity, yes, dryRun, assume, reason, typed: flags.typed },
      watch(operation, secrets) {
        notifier?.hideIn(secrets);
        hideSecretArguments(secrets);
        return stopOnInterruption(operation, flags.deadline);
      },
    });
  } catch (error) {
    failure = error;
    throw error;
  } finally {
    await close();
    await notifier?.tellOfEnd(failure);
    await notifier?.flush();
    await history?.close();
  }
}

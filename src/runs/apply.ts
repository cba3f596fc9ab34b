import type { Secrets } from "../base/secrets.ts";
import { lockFirst } from "../engine/apply/locks.ts";
import { destinationsUsed } from "../engine/play/destinations.ts";
import { runPlaybook } from "../engine/play/playbook.ts";
import type { Summary } from "../journal/events.ts";
import { newRunId } from "../journal/history/store.ts";
import { replay } from "../journal/state.ts";
import { mayChange } from "../playbook/walk.ts";
import { lookBack } from "./history/before-fix.ts";
import { copiesOf, keepCopies } from "./history/copies/write.ts";
import { usesSudo } from "./history/keeper-hosts.ts";
import { tryLogins } from "./logins.ts";
import { type PlaybookFlags, prepare } from "./prepare.ts";
import type { RepeatLimit } from "./repeats.ts";
import { runStarted } from "./run-started.ts";
import { accessFor, drive, needConsent, newRun, type Runner, shareWith, unrecorded } from "./runner.ts";
import { recordEnvironment } from "./secrets/environment.ts";

export interface ApplyOptions extends PlaybookFlags {
  /** Ask before every task. */
  step?: boolean;
  maxRepeats?: RepeatLimit;
  /** Other machines may start it at the same moment, and exactly one must go on. */
  takesTurn?: boolean;
  /** The command line that would do this for real, without its secrets. */
  commandLine?(secrets: Secrets): string;
}

/** Starts a new run of the playbook: it detects, fixes and verifies. */
export async function applyPlaybook(
  runner: Runner,
  name: string,
  options: ApplyOptions = {},
): Promise<Summary> {
  const { store, clock, dryRun } = runner;
  const { playbook, sources, site, notices } = await prepare(name, options, runner);
  if (options.step || playbook.plays.some(mayChange)) needConsent(runner);

  const id = newRunId(clock.now());
  const started = runStarted(id, site, playbook, clock.now(), {
    schedule: options.schedule,
    reason: runner.reason,
  });
  const keepers = runner.history?.of(site, usesSudo(site, playbook));
  // A schedule that finds nothing to do leaves the keepers alone.
  if (options.schedule === undefined) keepers?.keepers.begin();
  const created = dryRun
    ? unrecorded(id, replay([started]))
    : store.create(id, started, copiesOf(site, playbook, sources), keepers?.noteFor({ fetched: false }));
  const opened = shareWith(runner, created, keepers);
  try {
    const { run, executor } = newRun(runner, opened, site, { confirmsEachTask: options.step });
    const saveSources = keepCopies(runner, opened, { site, playbook, sources });
    const guard = () => lookBack(runner, run, playbook, { keepers, maxRepeats: options.maxRepeats });
    const again = options.commandLine?.(site.secrets) ?? `runbook apply ${playbook.name}`;
    runner.view(started, run.state);
    return await drive(runner, run, { command: "apply", again }, async () => {
      for (const text of notices) run.notice(text);
      recordEnvironment(run);
      if (options.takesTurn && !dryRun)
        await lockFirst(run, destinationsUsed(site, [...playbook.detect, ...playbook.plays]));
      return runPlaybook({ run, executor, sources, saveSources }, playbook, guard);
    });
  } finally {
    opened.close();
  }
}

/** Reads the inputs and logs in wherever the playbook would, which is how `schedule add` tries its command. */
export async function rehearsePlaybook(runner: Runner, name: string, options: PlaybookFlags): Promise<void> {
  const { playbook, site } = await prepare(name, options, runner);
  await tryLogins(accessFor(runner, site), destinationsUsed(site, [...playbook.detect, ...playbook.plays]));
}

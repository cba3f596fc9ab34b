import { LIMITS } from "../base/limits.ts";
import { Exit, type ExitCode } from "../base/problem.ts";
import type { Command } from "../base/shell.ts";
import { runEverywhere } from "../engine/one-off.ts";
import { Run } from "../engine/run.ts";
import { Site } from "../engine/site.ts";
import { loadInventory } from "../inventory/load.ts";
import { chosenHosts } from "../inventory/pattern.ts";
import { noJournal } from "../journal/journal.ts";
import { replay } from "../journal/state.ts";
import { ExecScreen } from "../views/exec.ts";
import { access } from "./access.ts";
import type { ConnectionFlags, InventoryFlags, LoginFlags } from "./flags.ts";
import { stopOnInterruption } from "./interruptions.ts";

export interface OneOffFlags extends InventoryFlags, LoginFlags, ConnectionFlags {
  stream?: boolean;
  json?: boolean;
  timeLimit?: number;
}

function exitCodeOf(run: Run, screen: ExecScreen): ExitCode {
  if (run.stopped) return Exit.interrupted;
  if (screen.count("in-doubt") > 0) return Exit.needsPerson;
  return screen.count("failed") + screen.count("unreachable") > 0 ? Exit.failed : Exit.done;
}

/** Runs a command on the hosts of a pattern, shows the answers and sets the exit code. */
export async function runOnPattern(pattern: string, command: Command, flags: OneOffFlags): Promise<void> {
  const inventory = await loadInventory(flags.inventory ?? []);
  const hosts = chosenHosts(inventory, pattern, flags.limit);
  const screen = new ExecScreen(hosts, flags);
  const { transport, passwords } = await access(flags, screen.credentials);

  const { user, privateKey, become = false, forks, timeLimit: seconds = LIMITS.taskSeconds } = flags;
  const options = { user, privateKey, become, tags: [], skipTags: [], force: false };
  const site = new Site(inventory, options, new Map(), new Set(), passwords);
  const { view } = screen;
  const run = new Run({
    id: "",
    state: replay([]),
    journal: noJournal,
    view,
    transport,
    dryRun: false,
    forks,
  });
  const stopListening = stopOnInterruption(run);
  // As in a pipeline, a command ends when its reader has gone.
  process.stdout.once("error", () => void run.fleet.abort());
  await runEverywhere(run, site, { hosts, command, seconds }, screen).finally(stopListening);
  const exitCode = exitCodeOf(run, screen);
  process.exitCode = exitCode;
  await screen.close(exitCode);
}

import { systemClock } from "../base/clock.ts";
import { Exit, type ExitCode } from "../base/errors/problem.ts";
import { LIMITS } from "../base/limits.ts";
import type { Command } from "../base/shell.ts";
import { Operation } from "../engine/operation.ts";
import { Site } from "../engine/variables/site.ts";
import { loadInventory } from "../inventory/load.ts";
import { chosenHosts } from "../inventory/pattern.ts";
import { execOnHosts } from "../runs/exec.ts";
import { ExecScreen } from "../views/commands/exec.ts";
import { access } from "./access.ts";
import type { ConnectionFlags, InventoryFlags, LoginFlags } from "./flags.ts";
import { stopOnInterruption } from "./interruptions.ts";

export interface ExecFlags extends InventoryFlags, LoginFlags, ConnectionFlags {
  stream?: boolean;
  json?: boolean;
  timeLimit?: number;
}

function exitCodeOf({ stopped }: Operation, screen: ExecScreen): ExitCode {
  if (stopped) return Exit.interrupted;
  if (screen.count("in-doubt") > 0) return Exit.needsPerson;
  return screen.count("failed") + screen.count("unreachable") > 0 ? Exit.failed : Exit.done;
}

/** Runs a command on the hosts of a pattern, shows the answers and sets the exit code. */
export async function runOnPattern(pattern: string, command: Command, flags: ExecFlags): Promise<void> {
  const inventory = await loadInventory(flags.inventory ?? []);
  const hosts = chosenHosts(inventory, pattern, flags.limit);
  const screen = new ExecScreen(hosts, flags);
  const { transport, passwords } = await access(flags, screen.credentials);

  const { user, privateKey, become, forks, timeLimit: seconds = LIMITS.taskSeconds } = flags;
  const site = new Site({ inventory, options: { user, privateKey, become }, passwords });
  const operation = new Operation({ transport, forks, clock: systemClock }, ({ text, hosts }) =>
    screen.notice(text, hosts),
  );
  const stopListening = stopOnInterruption(operation);
  // As in a pipeline, a command ends when its reader has gone.
  process.stdout.once("error", () => void operation.connections.abort());
  await execOnHosts(operation, site, { hosts, command, seconds }, screen).finally(stopListening);
  const exitCode = exitCodeOf(operation, screen);
  process.exitCode = exitCode;
  await screen.close(exitCode);
}

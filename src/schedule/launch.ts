import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { isSea } from "node:sea";
import type { ScheduledCommand } from "./schedule.ts";

const PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
/** After its deadline, a run still has to stop, write its metrics and prune. */
const SHUTDOWN_SECONDS = 120;

/** The words that start this runbook with these arguments. */
export function ownCommand(args: string[]): string[] {
  return [process.execPath, ...(isSea() ? [] : [process.argv[1] ?? ""]), ...args];
}

/** The command that runs this executable, with a fixed environment instead of the current login's. */
export function scheduledCommand(args: string[], stateFolder: string, deadline: number): ScheduledCommand {
  const roles = process.env.ANSIBLE_ROLES_PATH?.split(":").filter(Boolean);
  return {
    argv: ownCommand(args),
    environment: {
      HOME: homedir(),
      PATH,
      RUNBOOK_STATE_DIR: stateFolder,
      ...(roles && {
        ANSIBLE_ROLES_PATH: roles.map((path) => (path.startsWith("~") ? path : resolve(path))).join(":"),
      }),
    },
    killAfterSeconds: Math.ceil(deadline) + SHUTDOWN_SECONDS,
  };
}

/**
 * Runs the command as a timer would, with no SSH agent, terminal or inherited variables. Gives its exit
 * code.
 */
export function runNow({
  argv: [program = "", ...args],
  environment,
  killAfterSeconds,
}: ScheduledCommand): Promise<number | null> {
  return new Promise((settle, reject) => {
    spawn(program, args, {
      cwd: "/",
      env: environment,
      detached: true,
      stdio: ["ignore", "ignore", "inherit"],
      timeout: Math.min(killAfterSeconds * 1000, 2 ** 31 - 1),
    })
      .on("error", reject)
      .on("exit", settle);
  });
}

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { isSea } from "node:sea";
import type { Launch } from "./schedule.ts";

const PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
/** After its deadline, a run still has to stop, write its metrics and prune. */
const WINDING_UP_SECONDS = 120;

/** This very runbook, in surroundings that owe nothing to the login that it was started from. */
export function launchOf(args: string[], stateFolder: string, deadline: number): Launch {
  const self = isSea() ? [process.execPath] : [process.execPath, process.argv[1] ?? ""];
  const roles = process.env.ANSIBLE_ROLES_PATH?.split(":").filter(Boolean);
  return {
    argv: [...self, ...args],
    environment: {
      HOME: homedir(),
      PATH,
      RUNBOOK_STATE_DIR: stateFolder,
      ...(roles && {
        ANSIBLE_ROLES_PATH: roles.map((path) => (path.startsWith("~") ? path : resolve(path))).join(":"),
      }),
    },
    killAfterSeconds: Math.ceil(deadline) + WINDING_UP_SECONDS,
  };
}

/** Starts it now as a timer would: with no agent, no terminal and nothing else of ours. Gives its exit code. */
export function launchNow({
  argv: [program = "", ...args],
  environment,
  killAfterSeconds,
}: Launch): Promise<number | null> {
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

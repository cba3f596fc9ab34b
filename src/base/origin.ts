import { readlinkSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { isatty } from "node:tty";

function login(): string {
  try {
    return userInfo().username;
  } catch {
    // The user has no entry in /etc/passwd.
    return `uid ${process.getuid?.()}`;
  }
}

/** The account, as in `ann as root`. */
export function currentUser(): string {
  const [{ SUDO_USER }, name] = [process.env, login()];
  return SUDO_USER && SUDO_USER !== name ? `${SUDO_USER} as ${name}` : name;
}

/** Who gave this command, where and why. The reason is not masked yet. */
export function currentOrigin(reason?: string): { operator: string; machine: string; reason?: string } {
  const { RUNBOOK_OPERATOR, SUDO_USER } = process.env;
  return {
    operator: RUNBOOK_OPERATOR?.trim() || SUDO_USER || login(),
    machine: hostname(),
    reason: reason?.trim() ? reason : undefined,
  };
}

/** What lets a colleague find this process, as in `process 4242, terminal pts/3`. */
export function currentProcess(): string {
  const stream = [0, 1, 2].find(isatty);
  if (stream === undefined) return `process ${process.pid}, no terminal`;
  try {
    return `process ${process.pid}, terminal ${readlinkSync(`/proc/self/fd/${stream}`).replace("/dev/", "")}`;
  } catch {
    // Only Linux has /proc.
    return `process ${process.pid}, at a terminal`;
  }
}

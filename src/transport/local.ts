import { messageOf } from "../base/problem.ts";
import { lostLink } from "./failures.ts";
import type { Link } from "./link.ts";
import { shellOverProcess, spawnDetached } from "./process.ts";
import { type ShellStream, Unreachable } from "./transport.ts";

function startShell(): ShellStream {
  try {
    return shellOverProcess(spawnDetached("/bin/sh", []));
  } catch (error) {
    throw new Unreachable(`cannot start a shell on this machine: ${messageOf(error)}`, undefined, true);
  }
}

export function localLink(): Link {
  const shells = new Set<ShellStream>();
  let open = true;
  return {
    async shell() {
      if (!open) throw lostLink();
      const shell = startShell();
      shells.add(shell);
      void shell.closed.then(() => shells.delete(shell));
      return shell;
    },
    close() {
      open = false;
      for (const shell of shells) shell.close();
    },
  };
}

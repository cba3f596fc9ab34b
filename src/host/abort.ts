import { sh } from "../base/shell.ts";
import type { ShellStream } from "../transport/transport.ts";
import { isPlainProgram } from "./plain-programs.ts";
import { QUICK, startSession } from "./session.ts";

/**
 * What to signal: the process groups of a shell's descendants, except its own, and a plain program, which
 * has none. Daemons of earlier tasks are not descendants.
 */
function taskTargets(stats: string, shell: number): number[] {
  const processes = [...stats.matchAll(/^(\d+) \((.*)\) \S (\d+) (\d+) /gm)].map(
    ([, pid, name = "", parent, group]) => ({
      pid: Number(pid),
      name,
      parent: Number(parent),
      group: Number(group),
    }),
  );
  const tree = processes.filter(({ pid }) => pid === shell);
  for (const member of tree) tree.push(...processes.filter(({ parent }) => parent === member.pid));
  const groups = [...new Set(tree.map(({ group }) => group))].slice(1).filter((group) => group > 1);
  const plain = tree.filter(({ name, parent }) => parent === shell && isPlainProgram(name));
  return [...groups.map((group) => -group), ...plain.map(({ pid }) => pid)];
}

/** Ends the tasks of `busyShell`. That shell is waiting for them, so `stream` must be another. */
export async function endRunningTasks(stream: ShellStream, busyShell: number): Promise<void> {
  const { shell } = await startSession(stream);
  try {
    const { stdout } = await shell.request(sh`cat /proc/[0-9]*/stat`, QUICK);
    const targets = taskTargets(stdout.toString(), busyShell);
    if (targets.length === 0) return;
    await shell.request(sh`kill -TERM ${targets}; sleep 1; kill -KILL ${targets}`, QUICK);
  } finally {
    shell.close();
  }
}

import { groupBy } from "../base/group.ts";
import { type Command, sh } from "../base/shell.ts";
import type { ShellStream } from "../transport/transport.ts";
import { isPlainProgram } from "./plain-programs.ts";
import holder from "./scripts/holder.sh?raw";
import { QUICK, startSession } from "./session.ts";
import { library, type Overdue, type Shell } from "./shell.ts";

interface Process {
  pid: number;
  name: string;
  state: string;
  parent: number;
  group: number;
  /** In seconds. */
  age: number;
}

/** As the watchdog's `rb_grace`. */
const SECONDS_TO_KILL = 2;

async function listProcesses(shell: Shell): Promise<Process[]> {
  const text = `${(await shell.request(sh`cat /proc/uptime /proc/[0-9]*/stat`, QUICK)).stdout}`;
  const uptime = Number.parseFloat(text);
  return [...text.matchAll(/^(\d+) \((.*)\) (\S) (\d+) (\d+) (?:\S+ ){16}(\d+) /gm)].map(
    ([, pid, name = "", state = "", parent, group, start]) => ({
      ...{ name, state, pid: Number(pid), parent: Number(parent), group: Number(group) },
      age: uptime - Number(start) / 100,
    }),
  );
}

/** The shell, and then its descendants. Its watchdog and the daemons of earlier tasks are not among them. */
function treeOf(processes: Process[], shell: number): Process[] {
  const tree = processes.filter(({ pid }) => pid === shell);
  const children = groupBy(processes, ({ parent }) => parent);
  for (const member of tree) for (const child of children.get(member.pid) ?? []) tree.push(child);
  return tree;
}

/** The processes of a shell's tasks: those in groups of their own, and a plain program, which has none. */
function tasksIn([shell, ...below]: Process[]): Process[] {
  return below.filter(({ group, parent, name }) =>
    group === shell?.group ? parent === shell.pid && isPlainProgram(name) : group > 1,
  );
}

function signalTasks(tree: Process[], secondsToKill: number): Command {
  const targets = [
    ...new Set(tasksIn(tree).map(({ pid, group }) => (group === tree[0]?.group ? pid : -group))),
  ];
  return sh`kill -TERM ${targets}; sleep ${secondsToKill}; kill -KILL ${targets}`;
}

/** A busy shell is waiting for its task, so `stream` must be another. */
async function besideShell(
  stream: ShellStream,
  work: (shell: Shell, processes: Process[]) => Promise<void>,
): Promise<void> {
  const { shell } = await startSession(stream);
  try {
    await work(shell, await listProcesses(shell));
  } finally {
    shell.close();
  }
}

/** Ends the tasks of `busyShell`. */
export function endRunningTasks(stream: ShellStream, busyShell: number): Promise<void> {
  return besideShell(stream, async (shell, processes) => {
    const tree = treeOf(processes, busyShell);
    if (tasksIn(tree).length > 0) await shell.request(signalTasks(tree, 1), QUICK);
  });
}

/** The watchdog is an orphan in its shell's group, which has the same pipe on descriptor 7 and is not stopped. */
async function hasWatchdog(shell: Shell, processes: Process[], tree: Process[]): Promise<boolean> {
  const [busy] = tree;
  const tests = processes
    .filter((one) => one.group === busy?.group && one.name === busy.name && !tree.includes(one))
    .filter(({ state }) => !"Tt".includes(state))
    .map(({ pid }) => sh`[ /proc/${pid}/fd/7 -ef /proc/${busy?.pid ?? 0}/fd/7 ] ||`);
  return (await shell.request(sh`${tests} false`, QUICK)).code === 0;
}

/**
 * Does the work of the watchdog of `busyShell`, if that is gone. The shell then replies as it would have.
 * A reply may be overdue for a slow link alone, so only what is past its limit by the host's clock is ended.
 */
export function endOverdueTask(
  stream: ShellStream,
  busyShell: number,
  { seconds, receipt, again }: Overdue,
): Promise<void> {
  return besideShell(stream, async (shell, processes) => {
    const tree = treeOf(processes, busyShell);
    const tasks = tasksIn(tree);
    const tops = tree.filter(({ parent }) => parent === busyShell);
    const isLate = ({ age }: Process) => age > seconds;
    if (!(tasks.length > 0 ? tasks : tops).some(isLate) || (await hasWatchdog(shell, processes, tree)))
      return;
    if (tasks.length > 0) {
      await shell.request(signalTasks(tree, SECONDS_TO_KILL), QUICK);
      if (!again) return;
    }
    // This is work of our own on a path that hangs, or it waits for a task that KILL does not end.
    shell.send(library(holder));
    const record = receipt === undefined ? "" : sh`"$rb_locks"/runbook.stuck.${receipt}`;
    const ends = tops.map(({ pid }) => sh`rb_end_tree ${pid} ${record};`);
    await shell.request(sh`rb_find_lock; ${ends} kill -ALRM ${busyShell}`, QUICK);
  });
}

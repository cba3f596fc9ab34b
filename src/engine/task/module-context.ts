import { TaskFailure } from "../../base/errors/task-failure.ts";
import { decryptBytes } from "../../base/vault/contents.ts";
import { type HostUser, TimedOut } from "../../host/user.ts";
import type { HostWatch } from "../../host/visit.ts";
import type { Context } from "../../modules/module.ts";
import { searchPaths } from "../../playbook/paths.ts";
import { findSource } from "../../playbook/task-files.ts";
import { mayBeHidden } from "../../playbook/walk.ts";
import { announcingOnce, watchHost } from "../apply/host-watch.ts";
import { Stopped } from "../operation.ts";
import { announce, type TaskOnHost } from "./task-on-host.ts";

/** What the executor gives a module: the hosts as it should see them, and a way to wait. */
export type Surroundings = Pick<Context, "host" | "controller" | "dryRun" | "wait">;

/** A module waits here and not on its host, so a task's own `timeout` is kept here too. */
function waitWithin(
  { run }: TaskOnHost,
  wait: Context["wait"],
  limit = Number.POSITIVE_INFINITY,
): Context["wait"] {
  const { clock } = run.setup;
  const began = clock.now().getTime();
  return async (seconds, reason) => {
    const left = Math.max(0, limit - (clock.now().getTime() - began) / 1000);
    await wait(Math.min(seconds, left), reason);
    if (seconds > left) throw new TimedOut(limit);
  };
}

export function watchOf(on: TaskOnHost, user: HostUser): HostWatch {
  const wait = announcingOnce(on.run, (reason) => announce(on, { reason }));
  return watchHost(on.run, user, waitWithin(on, wait, user.options.seconds));
}

/** Stores the files that the run has newly read, before anything is done with them. */
export function saveFilesRead({ run, sources, saveSources }: TaskOnHost): void {
  if (!sources.copies.changed) return;
  try {
    saveSources?.();
  } catch (error) {
    run.stopAsUnwritable(error);
    throw new Stopped();
  }
}

export function contextOf(
  on: TaskOnHost,
  scope: Context["scope"],
  { host, controller, dryRun, wait }: Surroundings,
  user: HostUser,
): Omit<Context, "recorded" | "task"> {
  const { run, sources, step } = on;
  return {
    host,
    controller,
    dryRun,
    scope,
    hostName: on.host,
    verbosity: run.setup.verbosity,
    source(name, kind) {
      const candidates = searchPaths(step.task.folders, kind, name);
      const source = on.scope.fromCopy(() => findSource(sources, candidates, mayBeHidden(step.task)));
      if (!source)
        throw new TaskFailure(`there is no ${name}; looked for ${[...new Set(candidates)].join(", ")}`);
      const read = ({ decrypt } = { decrypt: true }) => {
        const bytes = on.scope.fromCopy(source.read);
        if (kind !== "vars" && !on.scope.reads.optional)
          on.filesRead.add(run.sentFiles.check(source.path, bytes));
        const plain = decrypt ? decryptBytes(bytes, source.path) : undefined;
        if (!plain) return bytes;
        on.scope.conceal(plain);
        on.secrecy.noteSecretResult();
        return plain;
      };
      const sendsVersion = (sum: string) =>
        on.filesRead.add(run.sentFiles.check(source.path, Buffer.from(sum)));
      return { ...source, read, sendsVersion, contents: () => on.scope.fromCopy(source.contents) };
    },
    wait: waitWithin(on, wait, user.options.seconds),
    watch: watchOf(on, user),
    async ask(prompt, echo) {
      const { ask } = run.setup;
      if (!ask) return undefined;
      const answer = await run.queueQuestion(async () => ({
        line: await ask(run.secrets.mask(prompt), echo, step.task.register ? "data" : "go-ahead"),
      }));
      if (answer !== "stop" && answer.line !== undefined) {
        if (!echo) on.secrecy.noteSecretResult();
        return answer.line;
      }
      run.stop();
      throw new Stopped();
    },
  };
}

import { HIDDEN } from "../base/secrets.ts";
import { TaskFailure } from "../base/task-failure.ts";
import { type Dict, Unread, Unreadable } from "../base/value.ts";
import { TimedOut } from "../host/account.ts";
import type { Waiting } from "../journal/events.ts";
import { readArguments, traitsOf } from "../modules/arguments.ts";
import type { ArgsOf, Fields } from "../modules/fields.ts";
import type { Context } from "../modules/module.ts";
import type { Task } from "../playbook/model.ts";
import { searchPaths } from "../playbook/paths.ts";
import { OMIT, renderDeep, renderShell, type Scope } from "../template/index.ts";
import type { Job } from "./job.ts";
import { Stopped } from "./run.ts";

export function argumentsOf({ module, args }: Task, scope: Scope): ArgsOf<Fields> {
  const rendered: Dict = new Map();
  for (const [key, written] of args) {
    const syntax = traitsOf(module, String(key))?.syntax;
    const shell = syntax === "shell" && typeof written === "string";
    const value = shell
      ? renderShell(written, scope)
      : syntax === "expression"
        ? written
        : renderDeep(written, scope);
    if (value !== OMIT) rendered.set(module.rest ? String(renderDeep(key, scope)) : key, value);
  }
  const { args: converted, problems } = readArguments(module, rendered);
  if (problems.length > 0) throw new TaskFailure(problems.map(({ message }) => message).join("; "));
  return converted;
}

type Progress = Pick<Waiting, "reason" | "attempt" | "attempts" | "display">;

export function announce({ stage, step, host, hidden }: Job, progress: Progress): void {
  stage.run.emit({
    type: "waiting",
    step,
    host,
    ...progress,
    ...(hidden && { reason: HIDDEN, display: undefined }),
  });
}

/** Says what the task waits for, and waits. A dry run does not wait for what it has only planned. */
export async function wait(job: Job, seconds: number, progress: Progress): Promise<void> {
  const planned = job.stage.forecast?.lastChange(job.step);
  if (planned) throw new Unread(new Unreadable("unknown", planned));
  announce(job, progress);
  await job.stage.run.sleep(seconds);
}

/** A module waits here and not on its host, so a task's own `timeout` is kept here too. */
function waitWithin(job: Job, limit = Number.POSITIVE_INFINITY): Context["wait"] {
  const began = performance.now();
  return async (seconds, reason) => {
    const left = Math.max(0, limit - (performance.now() - began) / 1000);
    await wait(job, Math.min(seconds, left), { reason });
    if (seconds > left) throw new TimedOut(limit);
  };
}

export function contextOf(
  job: Job,
  scope: Scope,
  readers: Pick<Context, "host" | "controller">,
  timeout?: number,
): Context {
  const { run, sources, verbosity } = job.stage;
  return {
    ...readers,
    scope,
    hostName: job.host,
    dryRun: run.setup.dryRun,
    verbosity,
    source(name, kind) {
      const candidates = searchPaths(job.task.folders, kind, name);
      const path = sources.find(candidates) ?? sources.find(candidates, { folder: true });
      if (path === undefined)
        throw new TaskFailure(`there is no ${name}; looked for ${[...new Set(candidates)].join(", ")}`);
      return { path, read: () => sources.bytes(path) };
    },
    wait: waitWithin(job, timeout),
    async ask(prompt, echo) {
      const { ask } = run.setup;
      if (!ask) return undefined;
      const answer = await run.inTurn(async () => ({ line: await ask(run.secrets.mask(prompt), echo) }));
      if (answer !== "stop" && answer.line !== undefined) {
        job.hidden ||= !echo;
        return answer.line;
      }
      run.stop();
      throw new Stopped();
    },
  };
}

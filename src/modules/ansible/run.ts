import { spawn } from "node:child_process";
import { join } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { ProcessTree } from "../../base/process-tree.ts";
import { Semaphore } from "../../base/semaphore.ts";
import { sh } from "../../base/shell.ts";
import type { Remote } from "../../changes/ansible/change.ts";
import { TimedOut } from "../../host/user.ts";
import { Relay } from "./relay.ts";
import { type Job, Workspace, whyNoAnswer } from "./workspace.ts";

/** Each Ansible takes about 100 MiB of this machine's memory. */
const slots = new Semaphore(10);
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const KEPT_CHARACTERS = 16_384;

export interface HostJob extends Job {
  seconds: number;
  /** Ansible does nothing but run one module on the host. */
  onlyModule: boolean;
}

async function runIn(workspace: Workspace, job: HostJob, remote: Remote): Promise<string> {
  const deadline = Date.now() + job.seconds * 1000;
  const secondsLeft = () => Math.max(1, Math.ceil((deadline - Date.now()) / 1000));
  const processes = new ProcessTree();
  const errors: unknown[] = [];
  const abort = (error: unknown) => {
    errors.push(error instanceof TimedOut ? new TimedOut(job.seconds) : error);
    processes.kill();
  };
  const relay = new Relay(join(workspace.folder, "socket"), {
    remote,
    secondsLeft,
    onError: abort,
    async onBegin() {
      workspace.forgetArguments();
      // An action plugin may act from this machine, so the host must have a record that it began.
      if (!job.onlyModule) await remote.change(sh`:`, secondsLeft());
    },
  });
  const timer = setTimeout(
    () => abort(new TimedOut(job.seconds)),
    Math.min(job.seconds * 1000, LONGEST_TIMER_MS),
  );
  // In a session of its own, so that Ctrl-C lets the task end.
  const child = spawn(...workspace.command, {
    detached: true,
    env: { ...workspace.environment, RUNBOOK_PROGRAM: processes.env.RUNBOOK_PROGRAM },
  });
  let [answer, said] = ["", ""];
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    answer += text;
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    said = said.slice(0, KEPT_CHARACTERS) + text;
  });
  await new Promise((resolve) => {
    child.on("close", resolve).on("error", (error) => resolve(errors.push(error)));
  });
  clearTimeout(timer);
  await relay.close();
  if (errors.length > 0) throw errors[0];
  if (answer === "") throw new TaskFailure(whyNoAnswer(said));
  return answer;
}

/** Has `ansible-playbook` run a task, with `remote` as its only way to the host. Gives the result as JSON. */
export function runOnHost(job: HostJob, remote: Remote): Promise<string> {
  return slots.run(async () => {
    const workspace = new Workspace(job);
    try {
      return await runIn(workspace, job, remote);
    } finally {
      workspace.remove();
    }
  });
}

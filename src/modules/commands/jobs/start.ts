import { randomBytes } from "node:crypto";
import { LIMITS } from "../../../base/limits.ts";
import { type Command, sh, shellCode } from "../../../base/shell.ts";
import type { PlannedCommand } from "../../../changes/command/change.ts";
import type { Module, Plan } from "../../module.ts";
import { folderOf, jobId, NEEDLESS, printState } from "./job.ts";
import supervise from "./supervise.sh?raw";

export const runsInBackground = ({ name }: Module) => name === "command" || name === "shell";
export const notInBackground = ({ name }: Module) => `poll: 0 is for command and shell, and not for ${name}`;

interface JobOptions {
  run: string;
  /** The host user's state folder. */
  store: string;
  seconds: number;
  /** The task has `ignore_errors`. */
  mayFail: boolean;
  undoIfSucceeded: boolean;
}

/** The command goes through pipes, so it is in no process's arguments. It ends once the job holds its lock. */
function launch(folder: string, seconds: number, { script, shell = "/bin/sh" }: PlannedCommand): Command {
  const code = sh`eval ${script.text} </dev/null`.text;
  const settings = sh`rb_folder=${folder} rb_seconds=${seconds} rb_most=${LIMITS.outputBytes + 1} rb_shell=${shell} rb_code=${code}`;
  const program = sh`eval ${sh`${settings}\n${shellCode(supervise)}`.text} </dev/null`.text;
  return sh`(umask 077 && mkdir -p -- ${folder}) || exit
[ "$(printf '%s\\n' ${program} | setsid /bin/sh &)" = started ] || { echo 'the job could not be started' >&2; exit 1; }`;
}

/** Keeps an undo from running beside its job. */
function beforeUndo(folder: string, undoIfSucceeded: boolean): Command {
  const refuse = (why: Command) => sh`echo ${why} >&2; exit 1`;
  const unknown = refuse(sh`'it is not known whether its job succeeded'`);
  const otherwise = undoIfSucceeded ? sh`0) ;; lost | absent) ${unknown} ;; *) exit 0 ;;` : [];
  const running = refuse(
    sh`"its job is still running; wait for it, or end it with: kill -- -$(cat ${folder}/pid)"`,
  );
  return sh`case $(${printState(folder)}\n) in running) ${running} ;; ${otherwise} esac`;
}

/** Turns the plan of a command into one that starts it as a job, and does not wait. */
export function inBackground(plan: Plan, options: JobOptions): Plan {
  const { run, store, seconds, mayFail } = options;
  const [planned] = plan.changes ?? [];
  const id = jobId(run, planned ? randomBytes(6).toString("hex") : NEEDLESS);
  const folder = folderOf(store, id) ?? "";
  const result = { ansible_job_id: id, results_file: folder, started: true, finished: false };
  if (planned?.kind !== "command") return { result };
  const change: PlannedCommand = {
    kind: "command",
    subject: `${planned.subject} (in the background)`,
    script: launch(folder, seconds, planned),
    reload: planned.script,
    // The job inherits the folder and the environment, and an undo has them too.
    cwd: planned.cwd,
    shell: planned.shell,
    job: { id, folder, mayFail },
    beforeUndo: beforeUndo(folder, options.undoIfSucceeded),
  };
  return { result, changes: [change] };
}

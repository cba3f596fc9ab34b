import { LIMITS } from "../../base/limits.ts";
import { type Command, sh, shellCode } from "../../base/shell.ts";
import type { JobOptions, PlannedCommand } from "./change.ts";
import { printState } from "./job.ts";
import supervise from "./supervise.sh?raw";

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

/** The command that starts this one as a job, and does not wait. */
export function asJob(
  planned: PlannedCommand,
  { seconds, undoIfSucceeded, ...job }: JobOptions,
): PlannedCommand {
  return {
    kind: "command",
    subject: `${planned.subject} (in the background)`,
    script: launch(job.folder, seconds, planned),
    reload: planned.script,
    // The job inherits the folder and the environment, and an undo has them too.
    cwd: planned.cwd,
    shell: planned.shell,
    job,
    beforeUndo: beforeUndo(job.folder, undoIfSucceeded),
  };
}

import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Command, sh } from "../../../base/shell.ts";
import { type Api, errorOf } from "../../../changes/object/api.ts";
import type { Output } from "../../../host/reader.ts";
import { type Pod, pathOfPod } from "./pod.ts";

/** kubectl adds this to the standard error of a command that it did run. */
const ENDED = /command terminated with exit code \d+\n?$/;

/** The `sh` of a pod's container, through a host's kubectl. */
export class PodShell {
  constructor(
    private readonly api: Api,
    readonly pod: Pod,
  ) {}

  /** Code for the host that runs `script` in the pod. */
  enter(script: Command, seconds: number): Command {
    const { namespace, name, container } = this.pod;
    const where = [`--namespace=${namespace}`, `pod/${name}`, `--container=${container.name}`];
    return sh`(set -- exec --cache-dir /dev/null ${where} -- sh -c ${script.text}
${this.api.client}
exec timeout ${seconds} "$@")`;
  }

  /** Code for the host that fails if another pod has taken the name. */
  mustBeSame(): Command {
    const { namespace, name, uid } = this.pod;
    const changed = `Pod ${pathOfPod(this.pod)} has been replaced or is being deleted, so this step was not taken`;
    const fields = "jsonpath={.metadata.uid}{.metadata.deletionTimestamp}";
    return this.api.script(sh`uid=$(kube get ${`--namespace=${namespace}`} ${`pod/${name}`} -o ${fields}) || exit
[ "$uid" = ${uid} ] || { printf '%s\\n' ${changed} >&2; exit 1; }`);
  }

  /** The script of a change that is planned for this very pod. */
  change(script: Command, seconds: number): Command {
    return sh`${this.mustBeSame()}
said=$( ${this.enter(script, seconds)} 2>&1)
code=$?
[ "$code" = 0 ] || printf '%s\\n' "$said" | grep -v '^command terminated with exit code' >&2
exit "$code"`;
  }

  /** Runs a script that changes nothing. Throws `TaskFailure` if it could not be run, whatever it would have said. */
  async read(run: (command: Command) => Promise<Output>, script: Command, seconds: number): Promise<Output> {
    const doing = `run a command in Pod ${pathOfPod(this.pod)}`;
    const output = await run(this.enter(script, seconds));
    if (output.code === 0) return output;
    if (ENDED.test(`${output.stderr}`))
      return { ...output, stderr: Buffer.from(`${output.stderr}`.replace(ENDED, "")) };
    if (output.code === 124) throw new TaskFailure(`cannot ${doing}: no answer in ${seconds}s`);
    throw errorOf(output, doing);
  }
}

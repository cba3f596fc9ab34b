import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { subjectOf } from "../../../changes/change.ts";
import { listAt, textAt } from "../../../changes/object/json.ts";
import { core, labelOf, uidOf } from "../../../changes/object/metadata.ts";
import { commandResult } from "../../commands/result.ts";
import { splitWords } from "../../commands/words.ts";
import { text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { clusterFields } from "./client.ts";
import { withCluster } from "./cluster.ts";

export const k8sExec = defineModule({
  name: "k8s_exec",
  summary: "Runs a command in a pod.",
  notes: `It counts as a \`command\`, and returns the same fields: \`changed_when: false\` declares it read-only, and \
the task's time limit holds. An \`undo\` line runs on the host. It does not run in a pod that has since taken the name.`,
  example: "k8s_exec: { namespace: services, pod: queue-0, command: queuectl waiting }\nchanged_when: false",
  fields: {
    namespace: text("The pod's namespace."),
    pod: text("The pod's name."),
    container: text("By default, the pod's first.").optional(),
    command: text("Split into words as a shell would, but not run by one."),
    ...clusterFields,
  },
  effect: "runs",
  inspect: (args, context) =>
    withCluster(args, context, async (cluster) => {
      const ref = { ...core("Pod", args.namespace), name: args.pod };
      const pod = await cluster.existing(ref);
      const uid = uidOf(pod) ?? "";
      const container = args.container ?? textAt(listAt(pod, "spec", "containers")[0], "name");
      const place = `in ${labelOf(ref)} (${uid.slice(0, 8)})`;
      const replaced = `${labelOf(ref)} has been replaced since this command was planned, so it was not run`;
      const places = context.recorded.flatMap(
        ({ change }) => /^in Pod .*? \(\w*\)/.exec(subjectOf(change)) ?? [],
      );
      if (places.some((one) => one !== place)) throw new TaskFailure(replaced);
      const where = [`--namespace=${args.namespace}`, `pod/${args.pod}`];
      const script = cluster.api.script(sh`uid=$(kube get ${where} -o 'jsonpath={.metadata.uid}') || exit
[ "$uid" = ${uid} ] || { printf '%s\\n' ${replaced} >&2; exit 1; }
set -- exec --cache-dir /dev/null ${where} ${`--container=${container}`} -- ${splitWords(args.command)}
${cluster.api.client}
exec "$@"`);
      return { subject: `${place}: ${args.command}`, script };
    }),
  plan: (_, command) => ({ result: {}, changes: [{ kind: "command", ...command }] }),
  conclude(_, [output]) {
    if (!output) return {};
    const stderr = Buffer.from(`${output.stderr}`.replace(/command terminated with exit code \d+\n$/, ""));
    return { ...commandResult({ ...output, stderr }, { strip: false }), return_code: output.code };
  },
});

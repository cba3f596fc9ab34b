import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { oneOf } from "../fields.ts";
import { defineModule } from "../module.ts";
import { ceph, timeoutField, whyFailed } from "./client.ts";

const FLAGS = [
  ...["noout", "noin", "noup", "nodown"],
  ...["nobackfill", "norebalance", "norecover", "noscrub", "nodeep-scrub", "nosnaptrim"],
];

const subjectOf = (flag: string) => `ceph flag ${flag}`;

/** Prints `set` or `unset`, and nothing if Ceph does not tell. */
const readFlag = (flag: string, seconds: number) => sh`map=$(${ceph(seconds, "osd", "dump")}) || exit
printf '%s\\n' "$map" | while read -r key value; do
  [ "$key" != flags ] || case ,$value, in *,${flag},*) echo set ;; *) echo unset ;; esac
done`;

export const cephFlag = defineModule({
  name: "ceph_flag",
  summary: "Sets or unsets a flag of a whole Ceph cluster, such as `noout`.",
  notes: `A rollback gives the flag its earlier value. It is recorded as a setting of the host that ran the task, so \
set and unset it through one host, which needs an administrator's key. Returns \`before\`, which is \`set\` or \`unset\`: \
give that as a later task's \`state\`, and a flag that somebody else had set stays. It fails if Ceph does not answer.`,
  example: `- ceph_flag: { name: noout }
  register: noout
- ceph_flag: { name: noout, state: "{{ noout.before }}" }`,
  fields: {
    name: oneOf(FLAGS, "The flag."),
    state: oneOf(["set", "unset"], "The value to leave it with.").default("set"),
    timeout: timeoutField,
  },
  effect: "changes",
  async inspect({ name, timeout }, { host }) {
    const planned = host.planned(subjectOf(name));
    if (planned) return planned;
    const output = await host.run(readFlag(name, timeout));
    const value = `${output.stdout}`.trim();
    if (value === "set" || value === "unset") return value;
    const why = output.code === 0 ? "ceph osd dump lists no flags" : whyFailed(output, timeout);
    throw new TaskFailure(`cannot read Ceph's flag ${name}: ${why}`);
  },
  plan({ name, state, timeout }, before) {
    if (before === state) return { result: { before } };
    const give = (value: string) =>
      sh`${ceph(timeout, "osd", value, name)} || { code=$?; [ $code != 124 ] || echo ${`ceph gave no answer in ${timeout}s`} >&2; exit $code; }`;
    return {
      result: { before },
      changes: [
        {
          kind: "setting",
          subject: subjectOf(name),
          from: before,
          to: state,
          read: readFlag(name, timeout),
          apply: give(state),
          restore: give(before),
        },
      ],
    };
  },
});

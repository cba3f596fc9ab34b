import { configurationOf } from "../host/units.ts";
import type { Draft, Task, Writer } from "./draft.ts";

/** The name of a task that is meant to fail starts with this. */
export const FAILS = "Fails";

export const failing = (draft: Draft, task: Task) => ({ name: `${FAILS} ${draft.number()}`, ...task });

const FAILURES: ((draft: Draft) => Task)[] = [
  () => ({ fail: { msg: "as planned" } }),
  (draft) => {
    // A command that failed runs again on a resume, so this one may.
    const path = `/srv/work/half-${draft.number()}`;
    return { shell: `mkdir -p ${path}; exit 3`, undo: `rm -rf ${path}` };
  },
  (draft) => ({
    copy: {
      dest: draft.paths.pick("file"),
      content: `${draft.number()} ${draft.value()}`,
      validate: "false %s",
    },
  }),
  ({ paths }) => ({ file: { path: paths.pickMounted(), state: "absent" } }),
  () => ({ service: { name: "missing", state: "started" } }),
];

/** A failure after which the play could go on. */
export const failure = (draft: Draft): Task => failing(draft, draft.dice.pick(FAILURES)(draft));

/** Takes a service down with a bad configuration, so nothing may come after it. */
export const breakService: Writer = (draft) => {
  const unit = draft.units.pick(draft.units.canStart);
  return (
    unit && [
      { file: { path: configurationOf(unit), state: "absent" } },
      failing(draft, { service: { name: unit.name, state: "restarted" } }),
    ]
  );
};

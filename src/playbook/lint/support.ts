import { formatPlace, type Place } from "../../base/errors/problem.ts";
import { groupBy } from "../../base/group.ts";
import { isIrreversible } from "../explain/steps.ts";
import type { Playbook, Task } from "../model.ts";
import { isReadOnly, leavesWithCheck } from "../walk.ts";

/** Who runs a playbook's tasks. A task that is imported twice counts once. */
export interface Support {
  type: "support";
  playbook: string;
  native: { tasks: number; readOnly: number; canBeUndone: number; cannotBeUndone: number };
  ansible: { module: string; place: Place; undo: "given" | "none" | "not-needed" }[];
  /** The filters, tests and lookups that only Ansible has, as in `lookup dig`. */
  plugins: string[];
  /** How many includes name their file only during the run, so that their tasks are not counted. */
  openIncludes: number;
}

const undoOf = (task: Task) => (isReadOnly(task) ? "not-needed" : isIrreversible(task) ? "none" : "given");

export function supportOf({ file, detect, plays }: Playbook, plugins: Iterable<string>): Support {
  const all = [...detect, ...plays].flatMap(leavesWithCheck);
  const nodes = [...new Map(all.map((node) => [formatPlace(node.place), node])).values()];
  const tasks = nodes.filter((node) => node.kind === "task");
  const native = tasks.filter(({ module }) => !module.byAnsible);
  const count = (undo: string) => groupBy(native, (task): string => undoOf(task)).get(undo)?.length ?? 0;
  return {
    type: "support",
    playbook: file,
    native: {
      tasks: native.length,
      readOnly: count("not-needed"),
      canBeUndone: count("given"),
      cannotBeUndone: count("none"),
    },
    ansible: tasks
      .filter(({ module }) => module.byAnsible)
      .map((task) => ({ module: task.module.name, place: task.place, undo: undoOf(task) })),
    plugins: [...plugins].sort(),
    openIncludes: nodes.filter((node) => node.kind === "include" && !node.known).length,
  };
}

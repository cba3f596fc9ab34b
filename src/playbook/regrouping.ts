import { namesIn, REGROUPING } from "../modules/flow/regroup.ts";
import { hasOpenInclude } from "./affected.ts";
import type { Play, Playbook, Task } from "./model.ts";
import { isBuiltIn } from "./paths.ts";
import { leavesOf } from "./walk.ts";

/** Whether the task adds hosts or groups to the run's inventory. */
export const regroups = (task: Task) => REGROUPING.includes(task.module);

const regroupingTasks = (play: Play) =>
  [...leavesOf(play)].filter((node) => node.kind === "task").filter(regroups);

/** The hosts and groups that the play's text says it may add. Some may be templates. */
export const namesAddedBy = (play: Play): string[] =>
  regroupingTasks(play).flatMap(({ args }) => namesIn(args));

/** Whether it has such a task, or an include that may bring one. */
export function mayRegroup({ file, detect, plays }: Playbook): "surely" | "perhaps" | undefined {
  const all = isBuiltIn(file) ? [] : [...detect, ...plays];
  if (all.some((play) => regroupingTasks(play).length > 0)) return "surely";
  return all.some(hasOpenInclude) ? "perhaps" : undefined;
}

import type { Problem } from "../../base/errors/problem.ts";
import type { Task } from "../model.ts";
import { isReadOnly } from "../walk.ts";

/** Words with which an undo takes something away, as in `rm`, `kubectl delete` or `userdel`. */
const REMOVES =
  /(?<![\w./])(rm|rmdir|unlink|umount|(user|group)?del|delete|(lv|vg)?remove|destroy|drop(db|user)?|purge|uninstall)(?![\w./-])/i;

export function undoProblems(task: Task): Problem[] {
  const { module, place, undo } = task;
  if (task.effect !== "runs" || isReadOnly(task) || task.irreversible) return [];
  // The summary lists the tasks that Ansible runs, with their undo.
  if (undo === undefined && module.byAnsible) return [];
  if (undo === undefined) {
    const hint =
      "add undo: COMMAND, or irreversible: true; if it only reads, use probe or changed_when: false";
    return [{ message: `this ${module.name} has no undo, so a rollback leaves what it did`, place, hint }];
  }
  if (task.undoIf !== undefined || !REMOVES.test(undo)) return [];
  return [
    {
      message: `this undo also runs if the ${module.name} fails, and may then remove what was there before`,
      place,
      hint: "add undo_if: succeeded, or undo_if: ran if it must clean up after a failure too",
    },
  ];
}

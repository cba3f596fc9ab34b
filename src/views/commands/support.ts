import { formatPlace } from "../../base/errors/problem.ts";
import { printable } from "../../base/text/printable.ts";
import type { Support } from "../../playbook/lint/support.ts";
import { counted } from "../layout/text.ts";

const UNDO = { given: "undone by its undo line", none: "cannot be undone", "not-needed": "only reads" };

/** Who runs the tasks of these playbooks, and what a rollback can take back. */
export function supportReport(all: Support[]): string {
  if (all.length === 0) return "";
  const sum = (part: keyof Support["native"]) => all.reduce((total, { native }) => total + native[part], 0);
  const byAnsible = all.flatMap(({ ansible }) => ansible);
  const plugins = [...new Set(all.flatMap(({ plugins }) => plugins))];
  const open = all.reduce((total, { openIncludes }) => total + openIncludes, 0);
  const lines = [
    `Native: ${counted(sum("tasks"), "task")} (${sum("canBeUndone")} can be undone, ${sum("cannotBeUndone")} cannot, ${sum("readOnly")} read-only).`,
    `Need Ansible: ${counted(byAnsible.length, "task")}${plugins.map((one) => `, the ${one}`).join("")}.`,
    ...byAnsible.map(({ module, place, undo }) => `  ${formatPlace(place)}: ${module} (${UNDO[undo]})`),
    ...(open > 0 ? [`Not counted: ${counted(open, "include")} of a file that only a run can name.`] : []),
  ];
  return lines.map((line) => `${printable(line)}\n`).join("");
}

import type { Problem } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import { traitsOf } from "../../modules/arguments.ts";
import { FACT_NAMES, variableOfFact } from "../../modules/system/facts/names.ts";
import { analyse, isTemplate } from "../../template/index.ts";
import { mayRecordFinding } from "../affected.ts";
import type { LoadedPlaybook } from "../load/load.ts";
import { inFileOrder, keyOf } from "../load/session.ts";
import type { Play, Task } from "../model.ts";
import { leavesOf, leavesWithCheck } from "../walk.ts";
import { blindFixes } from "./findings.ts";
import { undoProblems } from "./undo.ts";

/** Facts, and what is set only inside a loop or a rescue. */
const PROVIDED = [...FACT_NAMES, "host", "loop", "loop_var", "index_var", "failed_task", "failed_result"].map(
  variableOfFact,
);

function tasksOf(play: Play): Task[] {
  return leavesWithCheck(play).filter((node) => node.kind === "task");
}

/** Numbers, booleans and the values that the author has listed need no quotes. */
function isPlain(tag: string, { inputs }: LoadedPlaybook): boolean {
  const expression = tag.replace(/^\{\{[-+]?|[-+]?\}\}$/g, "").trim();
  const input = inputs?.get(expression);
  if (input) return input.type !== "list" && (input.type !== "string" || input.choices !== undefined);
  return /\|\s*(int|float|bool|length)$/.test(expression) && !/ if |~/.test(expression);
}

function unquotedValues(task: Task, playbook: LoadedPlaybook): Problem[] {
  const { module, args, undo, place } = task;
  const lines = [...args].filter(([key]) => traitsOf(module, String(key))?.syntax === "shell");
  return [...lines.map(([, line]) => line), undo]
    .flatMap((line) => (typeof line === "string" ? analyse(line, "template").unquoted : []))
    .filter((tag) => !isPlain(tag, playbook))
    .map((tag) => ({
      message: `${tag} reaches a shell unquoted`,
      place,
      hint: "end it with | quote to pass one word, or with | safe if it is code",
    }));
}

function missingHandlers(play: Play): Problem[] {
  const includes = [...leavesOf(play)].filter((node) => node.kind === "include");
  const topics = [play.handlers, ...includes.map(({ known }) => known?.handlers ?? [])]
    .flat()
    .flatMap((handler) => handler.topics);
  const mayComeLater = topics.some(isTemplate) || includes.some(({ target }) => isTemplate(target));
  return tasksOf(play).flatMap(({ notify, place }) =>
    notify.flatMap((topic) => {
      if (isTemplate(topic) || topics.includes(topic)) return [];
      const near = didYouMean(topic, topics);
      if (mayComeLater && !near) return [];
      return {
        message: `no handler answers to "${topic}"`,
        place,
        hint: near ?? "add it to the play's handlers",
      };
    }),
  );
}

function undefinedNames({ usage }: LoadedPlaybook, knownNames: Iterable<string>): Problem[] {
  const known = new Set([...usage.defined, ...PROVIDED, ...knownNames]);
  const reported = new Set<string>();
  return usage.needed.flatMap(({ name, place }) => {
    if (known.has(name) || usage.guarded.has(name) || reported.has(name)) return [];
    reported.add(name);
    const near = didYouMean(name, known);
    if (usage.incomplete && !near) return [];
    const hint = near ?? "declare it under inputs or vars, or name the inventory that sets it with -i";
    return { message: `nothing sets "${name}"`, place, hint };
  });
}

function detectProblems({ detect, plays }: LoadedPlaybook): Problem[] {
  const tasks = detect.flatMap(tasksOf);
  const notRun = tasks
    .filter((task) => task.effect === "runs" && !task.module.byAnsible && task.checkMode !== false)
    .map(({ module, place }) => ({
      message: `a dry run passes over this ${module.name}`,
      place,
      hint: "use probe",
    }));
  if (!detect[0] || plays.length === 0 || detect.some(mayRecordFinding)) return notRun;
  const message = "detect has no finding, so the plays run only with --force";
  return [...notRun, { message, place: detect[0].place, hint: "add a finding, with a when" }];
}

/**
 * Warns of likely mistakes in a playbook that loads. `knownNames` are the variables that the run and
 * inventory set.
 */
export function lint(playbook: LoadedPlaybook, knownNames: Iterable<string> = []): Problem[] {
  const plays = [...playbook.detect, ...playbook.plays];
  const problems = [
    ...playbook.warnings,
    ...plays.flatMap(tasksOf).flatMap((task) => [...undoProblems(task), ...unquotedValues(task, playbook)]),
    ...plays.flatMap(missingHandlers),
    ...undefinedNames(playbook, knownNames),
    ...detectProblems(playbook),
    ...blindFixes(playbook),
  ];
  const distinct = new Map(problems.map((problem) => [keyOf(problem), { ...problem, warning: true }]));
  return inFileOrder([...distinct.values()]);
}

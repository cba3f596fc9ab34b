import { type Place, type Problem, Refusal } from "../base/errors/problem.ts";
import { didYouMean, distance } from "../base/errors/suggest.ts";
import type { Value } from "../base/values/value.ts";
import type { Inventory } from "../inventory/inventory.ts";
import { matchHosts } from "../inventory/pattern.ts";
import { toText } from "../template/index.ts";
import type { WrittenAnswers } from "./answers.ts";
import { type Answer, type Expected, type Scenario, TASK_LISTS } from "./model.ts";
import type { Outline } from "./outline.ts";

// A name that fits nothing would make its line pass, or be passed over, in silence.

function hostProblems(inventory: Inventory, pattern: string | undefined, place: Place): Problem[] {
  if (pattern === undefined) return [];
  try {
    const { hosts, unmatched } = matchHosts(inventory, pattern);
    if (hosts.length > 0 && unmatched.length === 0) return [];
    const [name = pattern] = unmatched;
    const hint = didYouMean(name, [...inventory.groups.keys(), ...inventory.hosts.keys()]);
    return [{ message: `"${name}" matches no host of the scenario`, place, hint }];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.problems.map((problem) => ({ ...problem, place }));
  }
}

const COMMAND_FIELDS = [
  ...["rc", "stdout", "stderr", "stdout_lines", "stderr_lines", "cmd", "start", "end", "delta"],
  ...["changed", "failed", "skipped", "skip_reason", "msg"],
  ...["ansible_job_id", "results_file", "started", "finished"],
];

function faultOfField(name: string, value: Value): Omit<Problem, "place"> | undefined {
  if (!COMMAND_FIELDS.includes(name)) {
    const hint = didYouMean(name, COMMAND_FIELDS) ?? "give rc, stdout and stderr";
    return { message: `a command's result has no "${name}"`, hint };
  }
  if (name === "rc" && !/^-?\d+$/.test(toText(value))) return { message: '"rc" must be a whole number' };
  if (/^std(out|err)$/.test(name) && (Array.isArray(value) || value instanceof Map))
    return { message: `"${name}" must be text`, hint: `quote it, or write its lines below "${name}: |"` };
  return undefined;
}

/** Other modules may give any field, but a slip in one of these would turn a failure into a success. */
function slipIn(name: string): Omit<Problem, "place"> | undefined {
  const meant = ["failed", "skipped"].find((one) => distance(name, one) === 1);
  return meant ? { message: `a result has no "${name}"`, hint: `did you mean "${meant}"?` } : undefined;
}

/** A command's fields have defaults, so a misspelt one would leave it a success with no output. */
function fieldProblems({ tasks, result, attempts = [], place }: Answer, outline: Outline): Problem[] {
  const faultOf = tasks.every(({ name }) => outline.isCommand(name)) ? faultOfField : slipIn;
  return [result ?? [], ...attempts]
    .flatMap((fields) => [...fields].flatMap(([name, value]) => faultOf(`${name}`, value) ?? []))
    .map((fault) => ({ ...fault, place }));
}

/** `ran` are the names that the run gave its tasks and plays. */
export function unknownNames(scenario: Scenario, outline: Outline, inventory: Inventory, ran: Set<string>) {
  const named = (
    what: string,
    name: string | undefined,
    place: Place,
    hint: (name: string) => string | undefined,
  ) => {
    const why = name === undefined || ran.has(name) ? undefined : hint(name);
    return why === undefined ? [] : [{ message: `the playbook has no ${what} "${name}"`, place, hint: why }];
  };
  const problemsOf = ({ task, play, hosts, place }: Expected): Problem[] => [
    ...named("task", task, place, (name) => outline.hintForTask(name)),
    ...named("play", play, place, (name) => outline.hintForPlay(name)),
    ...hostProblems(inventory, hosts, place),
  ];
  const ofFacts = scenario.factPatterns.flatMap(({ pattern, place }) =>
    hostProblems(inventory, pattern, place),
  );
  const ofStages = scenario.stages.flatMap(({ answers, expect }) => {
    const lists = [...TASK_LISTS, "not_ran" as const, "findings" as const].flatMap(
      (list) => expect[list] ?? [],
    );
    const ofAnswers = answers.flatMap(({ tasks, play, hosts, place }) => [
      { play, hosts, place },
      ...tasks.map(({ name, place }) => ({ task: name, place })),
    ]);
    return [
      ...[...ofAnswers, ...lists].flatMap(problemsOf),
      ...answers.flatMap((one) => fieldProblems(one, outline)),
    ];
  });
  return [...ofFacts, ...ofStages];
}

export function unusedAnswers({ stages }: Scenario, written: WrittenAnswers, outline: Outline): Problem[] {
  const answers = stages.flatMap((stage) => stage.answers);
  const partly = answers.flatMap((answer): Problem | [] => {
    const [{ attempts = [], place }, uses] = [answer, written.mostUses(answer)];
    if (uses === 0 || uses >= attempts.length) return [];
    const hint = "the task stopped asking sooner than the scenario expects";
    return { message: `only ${uses} of these ${attempts.length} attempts came to be asked for`, place, hint };
  });
  const wholly = answers
    .flatMap((answer) => written.unusedTasks(answer))
    .map(({ name, place }) => {
      const task = outline.task(name);
      const hint =
        task?.kind === "task" && task.effect === "none"
          ? `${task.module.name} needs no host, so it runs as it is`
          : "the task was skipped or not reached, or the answer's play, hosts, item or delegate fit no call of it";
      return { message: `"${name}" never asked for this answer`, place, hint };
    });
  return [...wholly, ...partly];
}

import { noteKey } from "../../base/values/run-notes.ts";
import { type Dict, type Key, Unreadable } from "../../base/values/value.ts";
import { traitsOf } from "../../changes/change.ts";
import { variablesSetBy } from "../../playbook/variable-flow.ts";
import { isReadOnly } from "../../playbook/walk.ts";
import { isTemplate } from "../../template/index.ts";
import type { TaskOutcome } from "../task/outcome.ts";
import type { TaskOnHost } from "../task/task-on-host.ts";

// What a dry run says of a task. Where a planned change might turn the outcome, it says
// "depends on TASK", and does not guess.

/** The planned changes that a task could not see, each by the name of the task that planned it. */
export interface Unseen {
  /** In what it read from the host. */
  onHost?: string;
  /** In the variables that it read. */
  inVariables?: string;
}

/** Whether an unseen change might turn the outcome. */
function isGuess(
  { step: { task } }: TaskOnHost,
  { status, displays, planned }: TaskOutcome,
  unseen: Unseen,
): boolean {
  if (planned.length > 0 || status === "unreachable" || status === "unknown") return false;
  if (status === "failed" || status === "skipped") return true;
  if (task.effect === "none") return displays.length > 0;
  return unseen.inVariables !== undefined && !isReadOnly(task);
}

/** Why the outcome is unknown, if it is. */
function whyUnknown(on: TaskOnHost, outcome: TaskOutcome, unseen: Unseen): string | undefined {
  const { status, message, unrun, planned, bug } = outcome;
  const cause = unseen.onHost ?? unseen.inVariables;
  if (status === "unknown") return message;
  if (cause && !bug && isGuess(on, outcome, unseen)) return `depends on ${cause}`;
  const unlisted = unrun && planned.length === 0 && status !== "failed" && status !== "unreachable";
  return unlisted ? "a dry run runs a command only with check_mode: false" : undefined;
}

/** What later tasks depend on if they read this one's values. After a planned command, that is the command. */
function dependencyOf(
  { step }: TaskOnHost,
  { planned }: TaskOutcome,
  { onHost, inVariables }: Unseen,
): string | undefined {
  if (planned.length === 0) return onHost ?? inVariables;
  if (planned.every((change) => traitsOf(change).readable)) return inVariables;
  return (onHost ?? inVariables) && step.name;
}

function withUnknownValues({ step }: TaskOnHost, facts: Dict): Dict {
  const unknown = new Unreadable("unknown", step.name);
  const { register, delegateFacts, delegateTo } = step.task;
  const host = isTemplate(delegateTo ?? "") ? undefined : delegateTo;
  const keyOf = (name: Key) =>
    delegateFacts && delegateTo && name !== register
      ? noteKey({ kind: "facts", host, name: `${name}` })
      : name;
  return new Map([...facts, ...variablesSetBy(step.task).map((name) => [keyOf(name), unknown] as const)]);
}

export function dryRunOutcome(on: TaskOnHost, outcome: TaskOutcome, unseen: Unseen): TaskOutcome {
  const { status, planned, displays, unrun } = outcome;
  const dependsOn = dependencyOf(on, outcome, unseen);
  const message = whyUnknown(on, outcome, unseen);
  const facts = message !== undefined || unrun ? withUnknownValues(on, outcome.facts) : outcome.facts;
  if (message !== undefined) {
    const unknown = { status: "unknown", ignored: false, result: undefined } as const;
    return { ...outcome, ...unknown, message, facts, dependsOn, displays: [], notify: [] };
  }
  const before =
    planned.length > 0 ? unseen.inVariables : status === "ok" && displays.length > 0 && unseen.onHost;
  const remarks = before ? [{ text: `That is how it stands now, before "${before}".` }] : [];
  return { ...outcome, facts, dependsOn, displays: [...displays, ...remarks] };
}

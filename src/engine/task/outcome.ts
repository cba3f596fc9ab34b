import type { Display } from "../../base/display.ts";
import { jobNotes } from "../../base/values/run-notes.ts";
import type { Dict } from "../../base/values/value.ts";
import type { Change } from "../../changes/change.ts";
import type { Status, TaskFinished } from "../../journal/events.ts";
import { toText } from "../../template/index.ts";
import type { ShownOutput } from "../secrecy/masking.ts";
import type { ItemResult } from "./item-result.ts";
import { sizeOf } from "./result-size.ts";
import { says } from "./results.ts";
import type { TaskOnHost } from "./task-on-host.ts";

/** What a task came to on one host, whether it just ran or the journal recalls it. */
export interface TaskOutcome {
  readonly status: Status;
  readonly ignored: boolean;
  /** Where it ran, if that was not only its own host. */
  readonly delegates?: string[];
  readonly inDoubt?: boolean;
  /** It failed for a bug in `runbook`. */
  readonly bug?: boolean;
  readonly message?: string;
  readonly hint?: string;
  readonly notify: readonly string[];
  readonly findings: readonly string[];
  readonly unchecked?: readonly string[];
  /** What it registers and sets: data, and variables that may hold templates. */
  readonly facts: Dict;
  readonly vars: Dict;
  /** A failure's result, for `rescue`. */
  readonly result?: Dict;
  /** Its values must not be shown, nor what is made of them. */
  readonly hidden?: boolean;
  /** In a dry run: the planned change that its values do not reflect. */
  readonly dependsOn?: string;
  readonly displays: readonly Display[];
  readonly planned: readonly Change[];
  readonly failedItems: readonly number[];
  readonly output?: ShownOutput & { code: number };
  /** A command was listed and not run. */
  readonly unrun?: boolean;
}

/** Whether the host cannot go on from it. */
export function isFailure(outcome?: Pick<TaskFinished, "status" | "ignored">): boolean {
  return (outcome?.status === "failed" || outcome?.status === "unreachable") && !outcome.ignored;
}

/** About how much of it the run keeps. */
export function sizeOfOutcome({
  facts,
  vars,
  result,
  message,
  displays,
  findings,
  unchecked,
  planned,
}: TaskOutcome): number {
  return sizeOf([facts, vars, result, message, displays, findings, unchecked, planned]);
}

function statusOf({ result, error }: ItemResult): Status {
  if (error) return error.kind === "in-doubt" ? "failed" : error.kind;
  if (says(result, "skipped")) return "skipped";
  return says(result, "changed") ? "changed" : "ok";
}

/** A module that runs its command as a read has the output only in its result. */
function outputOf({ output, result }: ItemResult): TaskOutcome["output"] {
  const [code, stdout, stderr] = ["rc", "stdout", "stderr"].map((field) => result.get(field));
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  return (
    output ?? (typeof code === "number" ? { code, stdout: text(stdout), stderr: text(stderr) } : undefined)
  );
}

/** `whole` speaks for the task. Without a loop, it is the one item too. */
export function outcomeOf(
  { step, host, secrecy }: TaskOnHost,
  whole: ItemResult,
  items = [whole],
): TaskOutcome {
  const { result, error } = whole;
  const status = statusOf(whole);
  const plans = items.flatMap((item) => (item.error ? [] : (item.plan ?? [])));
  const facts: Dict = new Map(plans.flatMap((plan) => [...(plan.facts ?? [])]));
  for (const { plan } of items) for (const [key, value] of jobNotes(plan?.facts)) facts.set(key, value);
  if (step.task.register) facts.set(step.task.register, result);
  const failed = (item: ItemResult) => item.error?.kind === "failed";
  const shown = items.find(failed) ?? items.findLast(({ output }) => output) ?? whole;
  const skipReason = () => toText(result.get("false_condition") ?? result.get("skip_reason") ?? "");
  const delegates = [...new Set(items.flatMap(({ delegate }) => delegate ?? []))];
  return {
    status,
    delegates: delegates.some((delegate) => delegate !== host) ? delegates : undefined,
    ignored: whole.ignored === true,
    inDoubt: error?.kind === "in-doubt",
    bug: error?.bug,
    message: status === "skipped" ? skipReason() : error?.message,
    hint: error?.hint,
    notify: status === "changed" ? [...new Set(items.flatMap(({ notify = [] }) => notify))] : [],
    findings: plans.flatMap(({ finding }) => finding ?? []),
    unchecked: plans.flatMap(({ unchecked }) => unchecked ?? []),
    facts,
    vars: new Map(plans.flatMap((plan) => [...(plan.vars ?? [])])),
    result: status === "failed" ? result : undefined,
    hidden: secrecy.hidden,
    displays: items.flatMap(({ plan }) => plan?.display ?? []),
    planned: items.flatMap(({ planned = [] }) => planned),
    failedItems: items.flatMap((item, index) => (failed(item) ? index : [])),
    output: outputOf(shown),
    unrun: items.some(({ unrun }) => unrun),
  };
}

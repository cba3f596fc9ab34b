import { stringify } from "yaml";
import { sh } from "../../base/shell.ts";
import { formatDuration } from "../../base/text/duration.ts";
import { replaceEncrypted } from "../../base/values/encrypted.ts";
import { type Dict, toJson, type Value } from "../../base/values/value.ts";
import { traitsOf } from "../../modules/arguments.ts";
import { toText } from "../../template/index.ts";
import type { Block, Include, Meta, Node, Task, Templated } from "../model.ts";
import { isReadOnly, leaves } from "../walk.ts";
import type { Detail, Step } from "./model.ts";

const SECRET_NAME = /pass(word|wd|phrase)?($|_)|secret|token|private|(^|_)key$/i;

export function asYaml(dict: Dict): string {
  const shown = [...dict]
    .map(([key, value]) => [key, replaceEncrypted(value)] as const)
    .map(([key, value]): [string, Value] => [
      String(key),
      SECRET_NAME.test(String(key)) && !toText(value).includes("{{") ? "(hidden)" : value,
    ]);
  return stringify(toJson(new Map(shown)), { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd();
}

export function details(all: Record<string, string | false | undefined>): Detail[] {
  return Object.entries(all).flatMap(([label, value]) => (value ? { label, value } : []));
}

export function asTime(seconds: Templated<number>): string {
  return typeof seconds === "number" ? formatDuration(seconds) : seconds;
}

export function isIrreversible(task: Task): boolean {
  if (isReadOnly(task)) return false;
  return task.effect === "runs" ? task.undo === undefined : task.module.irreversible === true;
}

function allOf(conditions: string[] = []): string {
  const single = conditions.map((one) => one.replace(/\s*\n\s*/g, " "));
  return single.map((one) => (single.length > 1 && / (or|if) /.test(one) ? `(${one})` : one)).join(" and ");
}

function codeOf({ module, args, effect }: Task): string {
  const argv = args.get("argv");
  const line = Array.isArray(argv)
    ? sh`${argv.map((word) => toText(replaceEncrypted(word)))}`.text
    : args.get(module.freeForm ?? "");
  const isCommand = effect === "runs" || traitsOf(module, module.freeForm ?? "")?.syntax === "shell";
  if (isCommand && args.size === 1 && typeof line === "string" && module.name !== "script")
    return `$ ${line.trimEnd()}`;
  return args.size === 0 ? module.name : `${module.name}:\n${asYaml(args).replace(/^/gm, "  ")}`;
}

function undoOf(task: Task): string | undefined {
  if (isReadOnly(task)) return undefined;
  if (isIrreversible(task)) return "cannot be undone";
  // Only the plan can tell: deleting a ConfigMap has an undo, and deleting a controller's pod has none.
  if (task.undo === undefined) return "automatic, unless the dry run marks it as having none";
  const undo = task.undo === "reload" ? "run it again once the files are restored" : task.undo.trim();
  return task.undoIf === "succeeded" ? `if it succeeded: ${undo}` : undo;
}

function retryOf({ retry }: Task): string | undefined {
  if (!retry) return undefined;
  const inARow = retry.consecutive === 1 ? "" : `, ${retry.consecutive} times in a row`;
  const goal = retry.until ? allOf(retry.until) : "it succeeds";
  return `${goal}${inARow} (every ${asTime(retry.delay)}, at most ${retry.retries} more times)`;
}

function loopOf({ loop }: Task | Include): string | undefined {
  const lookup = loop?.form.replace(/^(?:loop|with_items|with_dict)$|^with_/, "");
  return (
    loop &&
    `${loop.variable} in ${lookup && `the ${lookup} lookup of `}${toText(replaceEncrypted(loop.source))}`
  );
}

function taskStep(task: Task, when: string): Step {
  return {
    name: task.name,
    code: task.noLog ? `${task.module.name}: (hidden by no_log)` : codeOf(task),
    details: details({
      "Only if": when,
      "For each": loopOf(task),
      On: [task.delegateTo, task.runOnce && "once for all hosts"].filter(Boolean).join(", "),
      As: Boolean(task.become) && (task.becomeUser ?? "root"),
      Where: task.vars.size + task.params.size > 0 && asYaml(new Map([...task.vars, ...task.params])),
      "Call it": task.register,
      Until: retryOf(task),
      "Fails if": allOf(task.failedWhen),
      "If it fails": task.ignoreErrors === true && "go on",
      Notifies: task.notify.join(", "),
      Undo: undoOf(task),
    }),
    steps: [],
  };
}

const META_STEPS: Record<Meta["action"], string> = {
  flush_handlers: "Run the handlers that have been notified",
  end_play: "End this stage on all hosts",
  end_batch: "End this stage for this batch of hosts",
  end_role: "Pass over the rest of this role",
  clear_facts: "Forget the hosts' facts",
  clear_host_errors: "Let the hosts that failed take part in later stages",
  refresh_inventory: "Check that the inventory is as it was",
  reset_connection: "Log in to the host afresh",
  end_host: "End this stage on this host",
  noop: "Do nothing",
};

export function stepGroup(name: string, steps: Step[]): Step[] {
  return steps.length > 0 ? [{ name, details: [], steps }] : [];
}

/**
 * Tasks inherit their blocks' conditions. Those that all of a block's tasks share are shown once, on the
 * block.
 */
function blockSteps(block: Block, shownAbove: string[]): Step[] {
  const [first, ...others] = leaves([block]);
  const isShared = (one: string) =>
    !shownAbove.includes(one) && others.every(({ when }) => when.includes(one));
  const shared = others.length > 0 ? (first?.when.filter(isShared) ?? []) : [];
  const known = [...shownAbove, ...shared];
  const steps = [
    ...stepsOf(block.block, known),
    ...stepGroup("If any of that fails", stepsOf(block.rescue, known)),
    ...stepGroup("Whether that fails or not", stepsOf(block.always, known)),
  ];
  if (shared.length > 0 && block.name)
    return [{ name: block.name, details: details({ "Only if": allOf(shared) }), steps }];
  if (shared.length > 0) return stepGroup(`Only if ${allOf(shared)}`, steps);
  return block.name || block.rescue.length + block.always.length > 0
    ? stepGroup(block.name ?? "Try", steps)
    : steps;
}

export function stepsOf(nodes: Node[], shownAbove: string[] = []): Step[] {
  return nodes.flatMap((node): Step[] => {
    if (node.kind === "block") return blockSteps(node, shownAbove);
    const when = allOf(node.when.filter((one) => !shownAbove.includes(one)));
    if (node.kind === "task") return [taskStep(node, when)];
    if (node.kind === "meta") {
      return node.implicit
        ? []
        : [{ name: META_STEPS[node.action], details: details({ "Only if": when }), steps: [] }];
    }
    const about = details({ "Only if": when, "For each": loopOf(node), Follow: !node.known && node.target });
    return [
      {
        name: node.name,
        details: about,
        steps: stepsOf(node.known?.nodes ?? [], [...shownAbove, ...node.when]),
      },
    ];
  });
}

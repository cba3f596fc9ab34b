import type { Dict } from "../../base/values/value.ts";
import { isSynchronize } from "../../modules/ansible/synchronize.ts";
import { fieldName } from "../../modules/arguments.ts";
import { type Module, startsNoJob } from "../../modules/module.ts";
import { analyse, TemplateError } from "../../template/index.ts";
import { type Given, readKeywords } from "../grammar/keyword-kinds.ts";
import { LOOP, TASK } from "../grammar/keywords.ts";
import { checkTemplates, withPlaceholders } from "../lint/templates.ts";
import type { Loop, Task } from "../model.ts";
import { isReadOnly } from "../walk.ts";
import type { Action, IsHandled } from "./action.ts";
import { type Context, commonOf, inherit, noLogOf } from "./context.ts";
import type { Located } from "./located.ts";
import { moduleToRun, readModuleCall } from "./module-call.ts";
import { splitTemplates } from "./variables/argument-templates.ts";

const LOOP_KEYS = (Object.keys(LOOP) as (keyof typeof LOOP)[]).filter((key) => key !== "loop_control");
const SUBJECTS = ["path", "dest", "name", "url", "src", "var"];
const LONGEST_NAME = 60;

/** `with_` before a lookup's full name, or before that of a lookup which only the site's Ansible has. */
export function isLookupLoop({ key }: Located): boolean {
  const name = /^with_([\w.]+)$/.exec(key)?.[1];
  if (name === undefined || Object.hasOwn(LOOP, key)) return false;
  try {
    analyse(`lookup('${name}')`, "expression");
    return true;
  } catch (error) {
    if (error instanceof TemplateError) return false;
    throw error;
  }
}

export function loopOf(at: Located, given: Given<typeof LOOP>, action = ""): Loop | undefined {
  const others = at.children().filter(isLookupLoop);
  for (const other of others) checkTemplates(other);
  const [key, second] = [...LOOP_KEYS.filter((form) => form in given), ...others.map((other) => other.key)];
  if (second) at.get(second)?.refuseKey(`the task has two loops, ${key} and ${second}`, "keep one");
  if (!key) {
    at.get("loop_control")?.warn('"loop_control" does nothing without a loop', "add loop, or remove it");
    return undefined;
  }
  const {
    loop_var: variable = "item",
    index_var: indexVariable,
    extended_allitems: allItems,
    break_when: breakWhen,
    ...control
  } = given.loop_control ?? {};
  at.session.usage.defined.add(variable);
  const form = key.replace(/^with_ansible\.(builtin|legacy)\./, "with_") as Loop["form"];
  if (form === "with_vars" || form === "with_template") at.session.usage.incomplete = true;
  const folder = `${["template", "var"].find((word) => action.includes(word)) ?? "file"}s`;
  return {
    form: form === "with_list" ? "loop" : form,
    folder,
    source: at.get(key)?.value ?? null,
    variable,
    indexVariable,
    allItems,
    breakWhen: breakWhen?.length ? breakWhen : undefined,
    ...control,
  };
}

function retryOf(at: Located, given: Given<typeof TASK>): Task["retry"] {
  const { retries = 3, delay = 5, consecutive = 1 } = given;
  const until = given.until?.length ? given.until : undefined;
  if (!at.get("until")) at.get("consecutive")?.refuseKey('"consecutive" needs "until"', "say what must hold");
  if (typeof consecutive === "number" && typeof retries === "number" && consecutive > retries + 1) {
    const message = `until cannot hold ${consecutive} times in a row in ${retries + 1} tries`;
    at.get("consecutive")?.refuse(message, "raise retries");
  }
  if (until || given.retries !== undefined) return { until, retries, delay, consecutive };
  at.get("delay")?.warn('"delay" does nothing without "until" or "retries"', "to wait, use pause");
  return undefined;
}

function defaultName(module: Module, args: Dict): string {
  const values = new Map(
    [...args].map(([key, value]) => [module.byAnsible ? key : fieldName(module, String(key)), value]),
  );
  const subject = [module.freeForm, ...SUBJECTS].map((name) => name && values.get(name)).find(Boolean);
  if (typeof subject !== "string") return module.name;
  const name = `${module.name}: ${withPlaceholders(subject).trim().replace(/\s+/g, " ")}`;
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 3)}...` : name;
}

function checkUndoKeywords(at: Located, task: Task): void {
  const { name } = task.module;
  if (task.effect !== "runs") {
    const hint =
      task.effect === "changes" ? `${name} knows what can be undone, and how` : `${name} changes nothing`;
    for (const key of ["undo", "undo_if", "irreversible", "repeatable"]) {
      at.get(key)?.refuseKey(`"${key}" is only for a command that changes something`, `remove it: ${hint}`);
    }
  } else if (task.undoIf !== undefined && task.undo === undefined) {
    at.get("undo_if")?.refuseKey("this task has no undo for undo_if to decide on", "add undo: COMMAND");
  } else if (task.irreversible && task.undo !== undefined) {
    at.get("irreversible")?.refuseKey("a task with an undo is not irreversible", "keep one of the two");
  } else if (task.irreversible && isReadOnly(task)) {
    const hint =
      "changed_when: false says that it changes nothing, so it would run unasked; keep one of the two";
    at.get("irreversible")?.refuseKey("a read-only task is not irreversible", hint);
  }
  const undo = at.get("undo");
  if (task.module.byAnsible && task.undo === "reload")
    undo?.refuse(
      "a task that Ansible runs cannot be run again by a rollback",
      "write the command that reloads",
    );
  if (task.effect === "runs" && undo && (typeof undo.value !== "string" || undo.value.trim() === "")) {
    undo.mustBe("a shell line or reload", "if there is no undo, write irreversible: true");
  }
}

/** `named` is undefined if it was already refused. The task's keywords are still checked. */
export function readTask(
  at: Located,
  whole: Action,
  named: Module | undefined,
  outer: Context,
  isHandled: IsHandled,
): Task | undefined {
  const { action, templates } = splitTemplates(whole, named);
  const module = named && moduleToRun(named, action);
  const given = readKeywords(at, TASK, "a task", (entry) => {
    if (isHandled(entry) || isLookupLoop(entry)) return true;
    if (!module || fieldName(module, entry.key) === undefined) return false;
    entry.refuseKey(
      `"${entry.key}" is an argument of ${module.name}`,
      "indent it under the module, or under args",
    );
    return true;
  });
  const context = inherit(outer, given);
  const [loop, retry] = [loopOf(at, given, action.name), retryOf(at, given)];
  const args = module && readModuleCall(module, action, context);
  if (!module || !args) return undefined;

  const { settings } = context;
  const isLocal = action.entry.key === "local_action";
  if (isLocal) at.get("delegate_to")?.refuseKey("local_action already delegates to localhost", "keep one");
  const task: Task = {
    kind: "task",
    ...commonOf(at, given.name || (noLogOf(at, context) ? module.name : defaultName(module, args)), context),
    module,
    args,
    argumentTemplates: templates.length > 0 ? templates : undefined,
    effect: typeof module.effect === "function" ? module.effect(args) : module.effect,
    register: given.register,
    changedWhen: given.changed_when?.length ? given.changed_when : undefined,
    failedWhen: given.failed_when?.length ? given.failed_when : undefined,
    retry,
    loop,
    notify: settings.notify ?? [],
    undo: given.undo?.trim() === "reload" ? "reload" : given.undo,
    undoIf: given.undo_if,
    irreversible: given.irreversible ?? false,
    repeatable: given.repeatable ?? false,
    environment: context.environment,
    ignoreErrors: settings.ignore_errors,
    ignoreUnreachable: settings.ignore_unreachable,
    anyErrorsFatal: settings.any_errors_fatal,
    delegateTo: isLocal ? "localhost" : settings.delegate_to,
    delegateFacts: settings.delegate_facts,
    port: settings.port,
    async: given.async,
    poll: given.poll,
    connection: settings.connection === "smart" ? "ssh" : settings.connection,
    remoteUser: settings.remote_user,
    become: settings.become,
    becomeMethod: settings.become_method,
    becomeUser: settings.become_user,
    checkMode: settings.check_mode,
    diff: settings.diff,
    timeout: settings.timeout,
    throttle: settings.throttle,
    guard: settings.guard,
  };
  checkUndoKeywords(at, task);
  // Ansible would copy between the delegate and the host, and here it knows only one of them.
  if (isSynchronize(module.name) && task.delegateTo !== undefined)
    action.entry.refuseKey("synchronize cannot be delegated", "run rsync with command");
  if (task.async && task.poll === 0 && !module.startsJobs)
    at.get("poll")?.refuse(startsNoJob(module), "give poll a number above 0, to wait for it");
  const reader = context.readOnly ?? (task.guard ? "a guard" : undefined);
  if (reader && !isReadOnly(task)) {
    const elsewhere = context.readOnly ? "move it to a play's tasks" : "put it after the guard";
    const hint = task.effect === "runs" ? "if the command only reads, use probe" : elsewhere;
    action.entry.refuseKey(`${module.name} could change a host, and ${reader} may only read`, hint);
  }
  return task;
}

import { NoPreview } from "../../base/errors/task-failure.ts";
import type { Command } from "../../base/shell.ts";
import { startOf } from "../../base/text/cut.ts";
import type { Dict } from "../../base/values/value.ts";
import { says } from "../../changes/ansible/answer.ts";
import type { PlannedAnsible } from "../../changes/ansible/change.ts";
import { toText } from "../../template/index.ts";
import { mapping } from "../fields.ts";
import { type Context, defineModule, type Module, type Plan } from "../module.ts";
import { heedsCheckMode } from "./check-mode.ts";
import type { Plugin, PluginFinder } from "./finder.ts";
import { diffIn, planOf, resultIn } from "./result.ts";
import { type HostJob, runOnHost } from "./run.ts";
import { isSynchronize, loginVariables, synchronizeArguments } from "./synchronize.ts";
import { variablesFor } from "./variables.ts";
import { expression } from "./workspace.ts";

/** A module as the site's Ansible has it: its code for the host, an action plugin for this machine, or both. */
export interface AnsibleModule {
  finder: PluginFinder;
  name: string;
  module?: Plugin;
  action?: Plugin;
}

const SUBJECTS = ["name", "path", "dest", "repo", "device", "src", "state"];
const LONGEST_SUBJECT = 80;

export function findAnsibleModule(
  finder: PluginFinder,
  written: string,
  collections?: readonly string[],
): AnsibleModule | undefined {
  const module = finder.find("modules", written, collections);
  const action = module
    ? (finder.routedAction(module.name) ??
      finder.find("action", module.name) ??
      finder.find("action", written, collections))
    : finder.find("action", written, collections);
  const name = module?.name ?? action?.name;
  return name === undefined ? undefined : { finder, name, module, action };
}

function jobOf(found: AnsibleModule, given: Dict, context: Context, checks: boolean): HostJob {
  const { finder, name, action } = found;
  const { scope, hostName, task } = context;
  const { user, interpreter } = task;
  const { target } = user.host;
  const synchronizes = isSynchronize(name);
  const args = synchronizes ? synchronizeArguments(given, user, scope.folders) : given;
  const isThisMachine = target.local && ["localhost", "127.0.0.1"].includes(target.name);
  return {
    finder,
    folders: scope.folders,
    seconds: user.seconds,
    onlyModule: action === undefined,
    host: hostName,
    hostVariables: {
      ansible_connection: "runbook",
      ansible_host: target.address,
      ansible_python_interpreter:
        interpreter() ?? (isThisMachine ? expression("ansible_playbook_python") : undefined),
      ...(synchronizes && loginVariables(user)),
    },
    variables: action ? variablesFor(action, args, context) : {},
    task: { [name]: args, check_mode: checks, diff: checks },
    environment: { RUNBOOK_TRANSPORT: target.local ? "local" : "ssh" },
  };
}

/** Runs a task that changes nothing, or any in check mode. */
async function look(job: HostJob, { host }: Context): Promise<Dict> {
  const read = (script: Command, seconds: number) => host.run({ script, seconds });
  return resultIn(await runOnHost(job, { read, change: read }));
}

async function check(found: AnsibleModule, args: Dict, context: Context): Promise<Dict> {
  if (heedsCheckMode(found)) return look(jobOf(found, args, context, true), context);
  return new Map(Object.entries({ changed: false, skipped: true, msg: `${found.name} has no check mode` }));
}

function subjectOf(name: string, args: Dict): string {
  const value = SUBJECTS.map((key) => args.get(key)).find(
    (one) => typeof one === "string" || Array.isArray(one),
  );
  // Half a secret would not be masked, so a long value is left out whole.
  const text = Array.isArray(value) ? value.map(toText).join(", ") : toText(value ?? "");
  return text === "" || text.length > LONGEST_SUBJECT || text.includes("\n") ? name : `${name} ${text}`;
}

function previewOf(result: Dict): string {
  if (says(result, "skipped")) return "preview unknown: it has no check mode";
  if (says(result, "failed"))
    return `its check mode failed: ${startOf(toText(result.get("msg") ?? ""), 300)}`;
  return says(result, "changed") ? "its check mode expects a change" : "its check mode expects no change";
}

async function planFor(found: AnsibleModule, name: string, args: Dict, context: Context): Promise<Plan> {
  const { dryRun, task } = context;
  const checks = task.checkMode ?? dryRun;
  if (task.onlyReads && !checks) return planOf(await look(jobOf(found, args, context, false), context));
  const job = jobOf(found, args, context, false);
  const checked = dryRun || checks || task.asks ? await check(found, args, context) : undefined;
  if (checked && task.checkMode) return planOf(checked);
  if (checked && dryRun) {
    if (says(checked, "skipped")) throw new NoPreview(`Ansible's ${name} has no check mode`);
    if (task.onlyReads || says(checked, "failed")) return planOf(checked);
    if (!says(checked, "changed") && !task.decidesChanged)
      return { ...planOf(checked), display: { text: "Ansible's check mode expects no change." } };
  }
  // A real run never rests on check mode, in which some modules only answer that nothing would change.
  const change: PlannedAnsible = {
    kind: "ansible",
    subject: subjectOf(name, args),
    preview: checked && previewOf(checked),
    diff: checked && diffIn(checked),
    onlyModule: job.onlyModule,
    alwaysChanges: task.decidesChanged,
    run: (remote) => runOnHost(job, remote),
  };
  return { result: {}, changes: [change] };
}

/** What stands for one of Ansible's modules in a task. `found` is absent on a machine that has only taken the run over. */
export function ansibleModule(name: string, found: AnsibleModule | undefined, onlyReads: boolean): Module {
  const module = defineModule({
    name,
    summary: "Is run by the site's Ansible.",
    example: "",
    fields: { args: mapping("The module's arguments, which Ansible checks.") },
    rest: "args",
    effect: onlyReads ? "reads" : "runs",
    byAnsible: true,
    inspect({ args }, context) {
      if (!found)
        throw context.task.lacking(`the module ${name} needs Ansible, and this machine's does not have it`);
      return planFor(found, name, args, context);
    },
    plan: (_, plan) => plan,
    // A person who says that a task in doubt was done cannot give its result.
    resultOf: ({ code, stdout, cut }) =>
      cut.includes("stdout")
        ? { result: { changed: true, failed: code !== 0, msg: "its result was lost" } }
        : planOf(resultIn(`${stdout}`)),
  });
  // Roles for several systems have these behind a condition.
  return /^ansible\.windows\.win_(command|shell)$/.test(name)
    ? { ...module, freeForm: "_raw_params" }
    : module;
}

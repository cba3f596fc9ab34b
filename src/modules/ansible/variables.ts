import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { Dict, Value } from "../../base/values/value.ts";
import { type Scope, TemplateError } from "../../template/index.ts";
import type { Context } from "../module.ts";
import type { Plugin } from "./finder.ts";
import { textOf, valueAt } from "./plugin-files.ts";

/** Ansible sets these itself, and knows only the one host and task. */
const OF_THE_RUN =
  /^(hostvars|groups|group_names|vars|playbook_dir|play_hosts|ansible_play_\w+|inventory_(dir|file))$/;
/** These it has right, or must not be given. */
const ITS_OWN =
  /^(omit|inventory_hostname\w*|ansible_(check_mode|connection|become\w*|\w*pass\w*|\w+_interpreter|shell_\w+))$/;
const TAG = /\{\{.*?\}\}|\{%.*?%\}/gs;
const READS_VARIABLE = /\b(?:task_vars|variables)(?:\.get\(|\[)\s*["'](\w+)["']/g;

/** Those of these variables that have a value. `reader` names who wants them. */
export function variablesNamed(names: Iterable<string>, scope: Scope, reader: string): Dict {
  const variables: Dict = new Map();
  for (const name of new Set(names)) {
    if (OF_THE_RUN.test(name))
      throw new TaskFailure(`${reader} reads ${name}, which Ansible cannot be given`);
    try {
      const value = ITS_OWN.test(name) ? undefined : scope.get(name);
      if (value !== undefined) variables.set(name, value);
    } catch (error) {
      if (!(error instanceof TemplateError && error.undefinedName)) throw error;
    }
  }
  return variables;
}

/** The variables that a plugin's code asks for by name. */
export const namesReadBy = ({ file }: Plugin) =>
  [...textOf(file).matchAll(READS_VARIABLE)].map(([, name = ""]) => name);

/** The template files that a task names for its action plugin to render. */
function templatesOf(action: Plugin, args: Dict): Value[] {
  const named = [args.get("template") ?? []].flat().map((one) => valueAt(one, "path") ?? one);
  return /template/.test(action.name) ? [...named, args.get("src") ?? null] : named;
}

/** An action plugin runs here and may read the playbook's variables, so it is given those that it names. */
export function variablesFor(action: Plugin, args: Dict, { scope, source }: Context): Dict {
  // The plugins of Ansible and its collections read variables only for what the connection does here.
  const own = action.name.includes(".") ? [] : namesReadBy(action);
  const variables = variablesNamed(own, scope, `the action plugin ${action.name}`);
  for (const name of templatesOf(action, args)) {
    if (typeof name !== "string") continue;
    const tags = `${source(name, "templates").read()}`.match(TAG)?.join(" ") ?? "";
    if (
      /\{%[-+]?\s*(include|import|from|extends)\b|\b(lookup|query|q)\(\s*["'][\w.]*(vars|varnames|template)["']/.test(
        tags,
      )
    )
      throw new TaskFailure(`${name} reads variables that it does not name, which Ansible cannot be given`);
    const words = tags.replace(/"[^"]*"|'[^']*'/g, "").match(/(?<![.\w])[A-Za-z_]\w*/g) ?? [];
    for (const entry of variablesNamed(words, scope, name)) variables.set(...entry);
  }
  return variables;
}

import { isUtf8 } from "node:buffer";
import { LIMITS } from "../../base/limits.ts";
import type { Dict } from "../../base/values/value.ts";
import { decryptBytes } from "../../base/vault/contents.ts";
import { isEncrypted } from "../../base/vault/format.ts";
import { keyring } from "../../base/vault/keyring.ts";
import { fieldName, readArguments, traitsOf } from "../../modules/arguments.ts";
import { authoredText } from "../../modules/files/common/text.ts";
import type { Module } from "../../modules/module.ts";
import { isTemplate } from "../../template/index.ts";
import { define } from "../grammar/keyword-kinds.ts";
import { checkSource, checkTemplates, holdsTemplate, readConditions } from "../lint/templates.ts";
import { searchPaths } from "../paths.ts";
import { type Action, argumentsOf, type FreeForm } from "./action.ts";
import { handedToAnsible, warnOfMisspelt } from "./ansible/modules.ts";
import { type Context, searchFolders } from "./context.ts";
import { readVariableFile } from "./files.ts";
import type { Located } from "./located.ts";
import { applyDefaults, defaultsFor } from "./variables/module-defaults.ts";

/** The only words that Ansible takes out of a command line. Any other `a=b` belongs to the command. */
const COMMAND_OPTIONS = /^(chdir|creates|removes|executable|stdin|stdin_add_newline|strip_empty_ends|warn)$/;

function freeFormOf(module: Module): FreeForm | undefined {
  const name = module.freeForm;
  if (name === undefined) return undefined;
  const isShell = module.fields[name]?.traits.syntax === "shell";
  if (isShell || module.effect === "runs") {
    return { name, takes: (key) => COMMAND_OPTIONS.test(key), anyQuotes: isShell };
  }
  return { name, takes: (key) => fieldName(module, key) !== undefined, anyQuotes: true };
}

function checkSyntax(module: Module, key: string, at: Located): void {
  const traits = traitsOf(module, key);
  if (isTemplate(key)) {
    checkTemplates(at.withValue(key));
    at.session.usage.incomplete = true;
  } else if (!traits && module.rest && !module.byAnsible) define(at, key);
  // An expression that is one text, such as debug's `var`, may itself come from a template.
  const isTemplated = traits?.type === "text" && holdsTemplate(at.value);
  if (traits?.syntax === "expression" && !isTemplated) readConditions(at);
  else checkTemplates(at);
}

function checkTemplateFile(at: Located, file: string): void {
  const { session } = at;
  const bytes = session.attempt(at.place, () => session.sources.bytes(file));
  if (!bytes) return;
  if (isEncrypted(bytes)) {
    // An error in it would quote it, and the run may never need its password.
    session.usage.incomplete = true;
    if (keyring().onlyChecks) session.unlessLocked(at.place, () => decryptBytes(bytes, file));
    return;
  }
  const source = session.attempt(at.place, () => authoredText(bytes, file));
  if (source !== undefined) checkSource(session, source, "file", () => ({ file }));
  // Add the template to the run's copy of the playbook only if storing it as text keeps every byte.
  if (isUtf8(bytes) && bytes.length <= LIMITS.playbookBytes && !/[\0\r\ufeff]/.test(bytes.toString())) {
    session.sources.text(file);
    session.sources.templates.add(file);
  }
}

/** A condition may pass the task over, so a run needs no password for its file yet. */
function checkVariableFile(at: Located, file: string): void {
  const { session } = at;
  const text = session.attempt(at.place, () => session.sources.text(file)) ?? "";
  if (isEncrypted(text) && !keyring().onlyChecks) session.usage.incomplete = true;
  else readVariableFile(at, file);
}

/** Arguments that name a file with templates of its own. */
const NAMED_FILES: Record<string, { key: string; folder: string; check(at: Located, file: string): void }> = {
  template: { key: "src", folder: "templates", check: checkTemplateFile },
  include_vars: { key: "file", folder: "vars", check: checkVariableFile },
};

/** A missing file is left to the run: an earlier task may make it, or a condition may pass it over. */
function checkNamedFile(
  module: Module,
  written: Map<string, Located>,
  action: Action,
  folders: string[],
): void {
  const named = NAMED_FILES[module.name];
  if (!named) return;
  const { sources, usage } = action.entry.session;
  const at = written.get(named.key);
  const into = written.get("name")?.value;
  if (typeof into === "string") usage.defined.add(into);
  if (typeof at?.value !== "string" || isTemplate(at.value)) {
    usage.incomplete = true;
    return;
  }
  const name = at.value;
  const file = sources.find(searchPaths(folders, named.folder, name));
  // The task stops the run if it comes to need the file.
  if (file && sources.isLeftOut(file)) usage.incomplete = true;
  else if (file) named.check(at, file);
  else {
    usage.incomplete = true;
    at.warn(`there is no file "${name}"`, `put it in ${folders[0]}/${named.folder}`);
  }
}

/** Ansible's module of that name, if the task has an option that the built-in one lacks. */
export function moduleToRun(module: Module, action: Action): Module {
  const written = argumentsOf(action, freeFormOf(module));
  if (written && module.byAnsible) warnOfMisspelt(module, written, action.entry);
  return (written && !module.byAnsible && handedToAnsible(module, written, action.entry)) || module;
}

/** The arguments of a task's module, checked as far as they can be without a host. */
export function readModuleCall(module: Module, action: Action, context: Context): Dict | undefined {
  const written = argumentsOf(action, freeFormOf(module));
  if (!written) return undefined;
  const defaults = defaultsFor(module, context.moduleDefaults, action.entry);
  if (action.isPartial && defaults.length > 0)
    action.entry.refuse("a template for all its arguments cannot have module_defaults", "name each argument");
  applyDefaults(module, written, defaults);
  for (const [key, at] of written) checkSyntax(module, key, at);
  const args: Dict = new Map([...written].map(([key, at]) => [key, at.value]));
  // What is missing, or clashes, shows only once all the arguments are there.
  const problems = readArguments(module, args, holdsTemplate).problems.filter(
    ({ key }) => !action.isPartial || key !== undefined,
  );
  const neverRuns = context.when.includes("false");
  for (const { message, hint, key, part } of problems) {
    const at = key === undefined ? undefined : written.get(key);
    const place = at && part === "value" ? at.place : (at ?? action.entry).keyPlace;
    if (context.deferred) context.deferred.push({ message, hint, place });
    else action.entry.session.report({ message, hint, place, ...(neverRuns && { warning: true }) });
  }
  if (problems.length > 0 && !context.deferred && !neverRuns) return undefined;
  checkNamedFile(module, written, action, searchFolders(context));
  for (const name of module.sets?.(args) ?? []) action.entry.session.usage.defined.add(name);
  return args;
}

import { formatPlace } from "../../base/errors/problem.ts";
import type { Value } from "../../base/values/value.ts";
import { fail, TemplateError } from "../error.ts";
import type { Named } from "../library/builtin.ts";
import { asDict, asString } from "../python/kinds.ts";
import { amended, type Scope, withFallbacks } from "../scope.ts";
import { candidatesFor, readFirst } from "./files.ts";
import { eachText, flagOption } from "./lookup.ts";

/** Filled in by the renderer. */
export const templateFiles: { render?(source: string, scope: Scope, file: string): Value } = {};

const DELIMITERS = [
  "variable_start_string",
  "variable_end_string",
  "comment_start_string",
  "comment_end_string",
];

function withVariables(scope: Scope, named: Named): Scope {
  const given = asDict(named.get("template_vars") ?? new Map());
  if (given.size === 0) return scope;
  return (
    scope.with?.(given) ??
    amended(scope, { get: (name) => (given.has(name) ? given.get(name) : scope.get(name)) })
  );
}

function renderTemplate(name: string, named: Named, scope: Scope): Value[] {
  const candidates = candidatesFor(name, "templates", scope);
  const { path, text } =
    readFirst(candidates, scope, { optional: (named.get("errors") ?? "strict") !== "strict" }) ??
    fail(`lookup found no template ${name}`, `it looked for ${candidates.join(", ")}`);
  const settings = [
    ...DELIMITERS.flatMap((one) => (named.has(one) ? `${one}: '${asString(named.get(one) ?? null)}'` : [])),
    ...(flagOption(named, "trim_blocks", true) ? [] : ["trim_blocks: false"]),
  ];
  // The file's own settings come later on the line, and so win.
  const hasHeader = text.startsWith("#jinja2:");
  const added = settings.length === 0 ? "" : `#jinja2: ${settings.join(",")}${hasHeader ? "," : "\n"}`;
  const source = added + (added && hasHeader ? text.slice("#jinja2:".length) : text);
  const inner = withFallbacks(withVariables(scope, named), {
    ansible_managed: scope.config?.ansibleManaged ?? "Ansible managed",
    template_path: name,
    template_fullpath: path,
  });
  try {
    return [templateFiles.render?.(source, inner, path) ?? null];
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const line = error.line && error.line - Number(added.endsWith("\n"));
    throw new TemplateError(
      `${formatPlace({ file: path, line })}: ${error.message}`,
      error.hint,
      error.undefinedName,
    );
  }
}

// Ansible 2.20 takes convert_data and jinja2_native, and does nothing with them.
export const template = eachText(
  `template_vars trim_blocks convert_data jinja2_native ${DELIMITERS.join(" ")}`,
  renderTemplate,
);

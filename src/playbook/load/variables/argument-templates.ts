import type { Module } from "../../../modules/module.ts";
import { parseKeyValues } from "../../grammar/key-values.ts";
import { checkTemplates } from "../../lint/templates.ts";
import type { Action } from "../action.ts";
import type { Located } from "../located.ts";

/** Not where the loader must see the arguments: to guard a shell line, or to know what the task does or sets. */
function takesTemplate({ freeForm, effect, rest, byAnsible, fields }: Module): boolean {
  const hasSyntax = Object.values(fields).some(({ traits }) => traits.syntax !== undefined);
  return (
    freeForm === undefined && !hasSyntax && (byAnsible === true || (typeof effect === "string" && !rest))
  );
}

const isWhole = ({ value }: Located) =>
  typeof value === "string" && /^\s*\{\{.*\}\}\s*$/s.test(value) && parseKeyValues(value).pairs.size === 0;

/** Takes out the templates that stand for a whole mapping of arguments, as in `file: "{{ item }}"`. */
export function splitTemplates(
  action: Action,
  module: Module | undefined,
): { action: Action; templates: string[] } {
  const whole = module && takesTemplate(module) ? action.written.filter(isWhole) : [];
  for (const at of whole) checkTemplates(at);
  const written = action.written.filter((at) => !whole.includes(at));
  return {
    action: { ...action, written, isPartial: whole.length > 0 },
    templates: whole.map(({ value }) => String(value)),
  };
}

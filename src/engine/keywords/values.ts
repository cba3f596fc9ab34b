import { TaskFailure } from "../../base/errors/task-failure.ts";
import type { Value } from "../../base/values/value.ts";
import { duration, type Field, flag, integer, text } from "../../modules/fields.ts";
import { holds, OMIT, renderDeep, type Scope, TemplateError, toText } from "../../template/index.ts";

/** A task has many templates, so an error in one says which keyword it stands in. */
export function inKeyword<T>(keyword: string, evaluate: () => T): T {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof TemplateError) error.message = `${keyword}: ${error.message}`;
    throw error;
  }
}

/** Renders a keyword's value and converts it; undefined if it is absent or omitted. */
export function reader<T>({ check }: Field<T>) {
  return (keyword: string, written: Value | undefined, scope: Scope): T | undefined => {
    const value = written === undefined ? null : inKeyword(keyword, () => renderDeep(written, scope));
    if (value === null || value === OMIT) return undefined;
    const checked = check(value);
    if (!checked.problem) return checked.value;
    throw new TaskFailure(`${keyword} ${checked.problem}, not ${toText(value)}`);
  };
}

export const flagOf = reader(flag(""));
export const countOf = reader(integer(""));
export const secondsOf = reader(duration(""));
export const textOf = reader(text(""));

/** The loader checks a literal count against its bound, and this checks one that a template gives. */
export function countFrom(
  least: number,
  keyword: string,
  written: Value | undefined,
  scope: Scope,
): number | undefined {
  const count = countOf(keyword, written, scope);
  if (count !== undefined && count < least)
    throw new TaskFailure(`${keyword} must be ${least} or more, not ${count}`);
  return count;
}

/** The first of the conditions that does not hold. */
export function firstFalse(keyword: string, conditions: readonly string[], scope: Scope): string | undefined {
  return inKeyword(keyword, () => conditions.find((condition) => !holds(condition, scope)));
}

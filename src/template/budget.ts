import { formatBytes, LIMITS } from "../base/limits.ts";
import { fail } from "./error.ts";

const STEPS = 10_000_000;
const CHARACTERS_A_STEP = 64;
export const TEXT_LIMIT = LIMITS.editedFileBytes;

// Evaluation is synchronous, so one counter serves a template and the variables that it expands.
let steps = 0;
let depth = 0;
let begun = 0;

/** Tells one template's evaluation from the next. */
export const budgetsBegun = () => begun;

export function withinBudget<T>(work: () => T): T {
  if (depth === 0) [steps, begun] = [0, begun + 1];
  if (depth >= LIMITS.depth) fail(`variables refer to each other more than ${LIMITS.depth} levels deep`);
  depth++;
  try {
    return work();
  } catch (error) {
    // V8's own limits: the stack, for deeply nested values, and the size of a string or integer.
    if (error instanceof RangeError) fail("a value is too large or too deeply nested for a template");
    throw error;
  } finally {
    depth--;
  }
}

export function spend(count: number): void {
  steps += count;
  if (steps > STEPS && depth > 0)
    fail(`the template passed the limit of ${STEPS.toLocaleString("en")} steps`);
}

export function checkLength(length: number): void {
  if (length > TEXT_LIMIT) fail(`the template's text passed the limit of ${formatBytes(TEXT_LIMIT)}`);
}

/** Call before making text of this length. */
export function reserveText(length: number): void {
  checkLength(length);
  spend(length / CHARACTERS_A_STEP);
}

export function joinText(parts: string[], separator: string): string {
  reserveText(parts.reduce((total, part) => total + part.length + separator.length, 0));
  return parts.join(separator);
}

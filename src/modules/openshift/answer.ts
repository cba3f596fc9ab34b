import type { z } from "zod";
import { TaskFailure } from "../../base/task-failure.ts";
import type { Output } from "../../host/reader.ts";

/** Why a program failed, in its own last words. */
export function complaint({ code, stderr }: Output): string {
  return `${stderr}`.trim().split("\n").at(-1) || `it ended with status ${code}`;
}

/** What a program printed as JSON. `what` names the command for a failure's message. */
export function jsonAnswer<T>(what: string, output: Output, shape: z.ZodType<T>): T {
  if (output.code !== 0) throw new TaskFailure(`${what} failed: ${complaint(output)}`);
  try {
    return shape.parse(JSON.parse(`${output.stdout}`));
  } catch {
    throw new TaskFailure(
      `${what} did not print the JSON that it should: ${`${output.stdout}`.slice(0, 200)}`,
    );
  }
}

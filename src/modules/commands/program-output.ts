import type * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import { startOf } from "../../base/text/cut.ts";
import type { Output } from "../../host/reader.ts";

/** Why a program failed: the last line of its standard error, or else its exit status. */
export function lastErrorLine({ code, stderr }: Output): string {
  return `${stderr}`.trim().split("\n").at(-1) || `it ended with status ${code}`;
}

/** What a program printed as JSON. `what` names the command for a failure's message. */
export function jsonOutput<T>(what: string, output: Output, shape: z.ZodType<T>): T {
  if (output.code !== 0) throw new TaskFailure(`${what} failed: ${lastErrorLine(output)}`);
  const refuse = (cause: string) =>
    new TaskFailure(`${what} did not print the JSON that it should: ${cause}`);
  if (output.cut.includes("stdout"))
    throw refuse(`it passed the limit of ${formatBytes(output.stdout.length)}`);
  let printed: unknown;
  try {
    printed = JSON.parse(`${output.stdout}`);
  } catch {
    throw refuse(startOf(`${output.stdout}`.trim(), 200) || "it printed nothing");
  }
  const parsed = shape.safeParse(printed);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, 3);
  throw refuse(issues.map(({ path, message }) => `${path.join(".") || "the whole"}: ${message}`).join("; "));
}

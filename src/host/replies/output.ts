import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes } from "../../base/limits.ts";
import type { Output } from "../reader.ts";

/** The whole standard output of one of our own commands. `doing` completes "cannot ...". */
export function outputOf(output: Output, doing: string): string {
  if (output.code !== 0) {
    throw new TaskFailure(
      `cannot ${doing}: ${output.stderr.toString().trim() || `exit code ${output.code}`}`,
    );
  }
  if (output.cut.includes("stdout")) {
    throw new TaskFailure(
      `cannot ${doing}: the answer passed the limit of ${formatBytes(output.stdout.length)}`,
    );
  }
  return output.stdout.toString();
}

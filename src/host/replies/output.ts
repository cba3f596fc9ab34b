import { TaskFailure } from "../../base/errors/task-failure.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import type { Command } from "../../base/shell.ts";
import type { HostReader, Invocation, Output } from "../reader.ts";

/** The whole standard output of one of our own commands. `doing` completes "cannot ...". */
export function bytesOf(output: Output, doing: string): Buffer {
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
  return output.stdout;
}

/** The same, as text. */
export const outputOf = (output: Output, doing: string): string => bytesOf(output, doing).toString();

/** A read whose output grows with the host, as a list of its packages or mounts does. */
export const listing = (script: Command): Invocation => ({ script, bytes: LIMITS.listingBytes });

/** The whole standard output of such a read. */
export async function listingOf(
  host: Pick<HostReader, "run">,
  script: Command,
  doing: string,
): Promise<string> {
  return outputOf(await host.run(listing(script)), doing);
}

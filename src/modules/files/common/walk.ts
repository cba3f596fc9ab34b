import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { parseStatus, STATUS_FORMAT, type Status } from "./status.ts";

// For a `find .` that describes what it finds, as GNU's and busybox's both can.

/** Ends each row. A name may hold a newline, but no path that `find` prints holds this. */
export const END = "/./\n";

/** An action of `find` that prints a row for each path, to descriptor 3. */
export const PRINT_ROWS = sh`-exec sh -c 'exec stat -c "$0" "$@" >&3' ${`${STATUS_FORMAT}:%n${END.trim()}`} {} +`;

/** The rows one at a time, so that the whole is never text. */
export function* rowsOf(output: Buffer): Generator<string, undefined> {
  let start = 0;
  for (let end = output.indexOf(END); end >= 0; end = output.indexOf(END, start)) {
    yield output.toString("utf8", start, end);
    start = end + END.length;
  }
  yield output.toString("utf8", start);
}

export function parseRow(root: string, row: string): Status & { path: string } {
  const at = row.indexOf(":./");
  return { path: posix.join(root, row.slice(at + 3)), ...parseStatus(row.slice(0, at)) };
}

const COMPLAINT = /^(?:find|stat): .*?['"]?(\.(?:\/.*?)?)['"]?: ([^:]+)$/;
const LOOP = /^find: File system loop detected; ['"](\.\/.*?)['"] is part of/;

/**
 * What a walk that exited with 1 has passed over, each with the cause, from its standard error in the C locale.
 * A path that went meanwhile is no loss. Any other complaint may be about the whole walk, so it throws.
 */
export function passedOver(root: string, stderr: Buffer): [path: string, cause: string][] {
  const lines = `${stderr}`.trim().split("\n");
  return lines.flatMap((line): [string, string][] => {
    const [, name, cause = "it leads in a loop"] = LOOP.exec(line) ?? COMPLAINT.exec(line) ?? [];
    if (name === undefined) throw new TaskFailure(`cannot search ${root}: ${line || "find exited with 1"}`);
    return cause === "No such file or directory" ? [] : [[posix.join(root, name), cause]];
  });
}

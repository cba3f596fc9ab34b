import { type Command, sh } from "../../base/shell.ts";
import { library } from "../../host/shell.ts";
import type { Properties } from "./systemctl.ts";
import source from "./transient.sh?raw";

const FUNCTIONS = library(source);

/** The scripts that keep a transient service across a stop. */
export interface TransientCopy {
  save: Command;
  start(verb: string): Command;
}

/**
 * Undefined if no file can describe the unit: a scope is somebody's processes, a timer has counted down,
 * and a pipe or a terminal was its caller's.
 */
export function transientCopy(id: string, status: Properties): TransientCopy | undefined {
  const streams = [status.StandardInput, status.StandardOutput, status.StandardError];
  if (!id.endsWith(".service") || streams.some((stream) => /^(fd|tty)/.test(stream ?? ""))) return undefined;
  const copy = `/run/runbook/transient/${id}.${status.InactiveExitTimestampMonotonic}`;
  return {
    save: sh`${FUNCTIONS}save_transient ${id} ${copy}`,
    start: (verb) => sh`${FUNCTIONS}start_transient ${verb} ${id} ${copy}`,
  };
}

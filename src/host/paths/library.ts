import { type Command, sh } from "../../base/shell.ts";
import { library } from "../shell.ts";
import attributes from "./attributes.sh?raw";
import edits from "./edits.sh?raw";
import mounts from "./mounts.sh?raw";
import move from "./move.sh?raw";
import programs from "./programs.sh?raw";
import write from "./write.sh?raw";

/** What a shell is taught before it changes a path. */
export const PATH_EDITS = [mounts, attributes, edits, write, move].join("");

/** A script for a shell that has been taught nothing, such as a dry run's. `source` defines what it calls. */
export function pathScript(source: string, call: Command): Command {
  return sh`${library(mounts, attributes, source)}${call}`;
}

/** A script that calls the host's own coreutils and archivers in every shell. `source` defines what else it calls. */
export function withHostPrograms(code: Command, source = ""): Command {
  return sh`${library(programs, source)}${code}`;
}

/** Deletes copies and backups of runbook's own, but nothing that holds a mount. */
export function erase(paths: string[]): Command {
  return sh`${library(mounts)}rb_erase ${paths}`;
}

/** A mount point as people write it, from the kernel's spelling. */
export function mountName(spelled: string): string {
  return spelled.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8)));
}

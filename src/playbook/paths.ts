import { homedir } from "node:os";
import { posix } from "node:path";

/** The folder of the playbooks inside the executable. It has no slash, so that `dirname` gives it back. */
export const BUILT_IN = "built-in:";

export function isBuiltIn(path: string): boolean {
  return path === BUILT_IN || path.startsWith(`${BUILT_IN}/`);
}

/** Like `path.resolve`, and knows `~` and the built-in folder. */
export function pathFrom(folder: string, path: string): string {
  if (isBuiltIn(path)) return BUILT_IN + posix.resolve("/", path.slice(BUILT_IN.length));
  if (path.startsWith("~/")) return posix.join(homedir(), path.slice(2));
  if (isBuiltIn(folder) && !path.startsWith("/")) return pathFrom(folder, `${folder}/${path}`);
  return posix.resolve(folder, path);
}

export function playbookName(file: string): string {
  return posix.basename(file).replace(/\.(ya?ml|json)$/i, "");
}

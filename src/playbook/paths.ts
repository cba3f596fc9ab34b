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

/** Where a task's file is looked for, in order: in each folder's `files` or the like, then in the folder. */
export function searchPaths(folders: string[], kind: string, name: string): string[] {
  return folders.flatMap((folder) => [pathFrom(`${folder}/${kind}`, name), pathFrom(folder, name)]);
}

/** With the name of its collection, if it is in one. */
export function fullRoleName({ name, collection }: { name: string; collection?: string }): string {
  return collection ? `${collection}.${name}` : name;
}

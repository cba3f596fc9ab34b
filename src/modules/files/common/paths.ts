import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { PlannedPath } from "../../../changes/path/change.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { expanding } from "../../commands/words.ts";
import { field } from "../../fields.ts";
import { attributesFor, type WantedAttributes } from "./attributes.ts";

/** An empty path is nearly always a variable that came out empty, and must not mean the current folder. */
export const pathField = (help: string) =>
  field("text", help, "a path that is not empty", (value) => {
    const path = typeof value === "number" ? String(value) : value;
    return typeof path === "string" && path !== "" && !path.includes("\0") ? path : undefined;
  });

const VARIABLE = /\$[{A-Za-z_]/;

/** A path from a playbook, once the host has expanded any `$NAME` in it. */
export async function expandPath(host: HostReader, path: string): Promise<string> {
  if (!VARIABLE.test(path)) return path;
  return outputOf(await host.run(sh`printf %s ${expanding(path)}`), `expand ${path}`);
}

export async function inspectPath(
  host: HostReader,
  path: string,
  options?: Parameters<HostReader["path"]>[1],
): Promise<PathInfo> {
  return host.path((await expandPath(host, path)).replace(/(?<=[^/])\/+$/, ""), options);
}

/** The path as results give it: as written, unless the host had to expand it. */
export function resultPath(written: string, found: PathInfo): string {
  return /^~|\$/.test(written) ? found.path : written;
}

/** The same, and where it leads if a link was followed. */
export function followedPath(written: string, found: PathInfo): string {
  const isFollowed = written.startsWith("/") && posix.resolve(written) !== posix.resolve(found.path);
  return isFollowed ? found.path : resultPath(written, found);
}

/** Whether it is a folder, or a link that leads to one. */
export async function leadsToFolder(host: HostReader, found: PathInfo): Promise<boolean> {
  return (found.type === "link" ? await host.path(found.path, { follow: true }) : found).type === "directory";
}

export function absent(path: string): PathInfo {
  return { path, type: "absent", parentExists: true };
}

export function removal(before: PathInfo): PlannedPath {
  return { kind: "path", before, after: { type: "absent" } };
}

export function contentOf({ path, type, content }: PathInfo): Buffer {
  if (content) return content;
  throw new TaskFailure(type === "absent" ? `${path} does not exist` : `${path} is not a regular file`);
}

/** The folders that must be made before `found` can be, outermost first. */
export async function missingParents(host: HostReader, found: PathInfo): Promise<PathInfo[]> {
  if (found.type !== "absent" || found.parentExists) return [];
  const folders: string[] = [];
  for (let path = posix.dirname(found.path); path !== posix.dirname(path); path = posix.dirname(path)) {
    folders.unshift(path);
  }
  const states = await Promise.all(folders.map((path) => host.path(path, { follow: true })));
  const obstacle = states.find(({ type }) => type !== "absent" && type !== "directory");
  if (obstacle) throw new TaskFailure(`cannot make ${found.path}: ${obstacle.path} is not a folder`);
  return states.filter(({ type }) => type === "absent");
}

export function newFolders(folders: PathInfo[], wanted?: WantedAttributes): PlannedPath[] {
  return folders.map((before) => ({
    kind: "path",
    before,
    after: { type: "directory", ...(wanted && attributesFor(before, "directory", wanted)) },
  }));
}

export function requireParent({ path, type, parentExists }: PathInfo): void {
  if (type === "absent" && !parentExists) {
    throw new TaskFailure(`cannot make ${path}: the folder ${posix.dirname(path)} does not exist`);
  }
}

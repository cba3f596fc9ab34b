import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { formatBytes } from "../../../base/limits.ts";
import type { PlannedPath } from "../../../changes/path/change.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { attributeChanges, type WantedAttributes } from "./attributes.ts";
import { planLink } from "./links.ts";
import { missingParents, newFolders } from "./paths.ts";
import { treeOf } from "./tree.ts";
import { write } from "./write.ts";

/** A folder of the host's and each thing in it, with what stands where its copy goes. */
export interface TreeCopy {
  pairs: [source: PathInfo, dest: PathInfo][];
  above: PathInfo[];
  /** What is in the destination besides. */
  others: PathInfo[];
}

/** All the files of a copy are held in memory while it is planned. */
const MOST_BYTES = 1024 ** 3;

export function requireCopyable(folder: string, files: { size?: number }[]): void {
  const bytes = files.reduce((sum, { size = 0 }) => sum + size, 0);
  if (bytes <= MOST_BYTES) return;
  throw new TaskFailure(
    `${folder} holds ${formatBytes(bytes)}, and the limit for a folder that is copied is ${formatBytes(MOST_BYTES)}; pack it, and use unarchive`,
  );
}

export async function inspectTreeCopy(host: HostReader, top: PathInfo, dest: string): Promise<TreeCopy> {
  if (`${posix.normalize(dest)}/`.startsWith(`${top.path}/`))
    throw new TaskFailure(`cannot copy ${top.path} into itself`);
  const pair = ({ path, type }: PathInfo) => {
    if (type === "other") throw new TaskFailure(`cannot copy ${path}: it is no file, folder or link`);
    const options = { content: type === "file", follow: type !== "link" };
    return Promise.all([host.path(path, options), host.path(dest + path.slice(top.path.length), options)]);
  };
  const inside = await treeOf(host, top.path);
  requireCopyable(top.path, inside);
  const pairs = await Promise.all([top, ...inside].map(pair));
  const copies = new Set(pairs.map(([, { path }]) => path));
  const others = (await treeOf(host, dest)).filter(({ path }) => !copies.has(path));
  return { pairs, others, above: pairs[0] ? await missingParents(host, pairs[0][1]) : [] };
}

/** As `cp -r` does, it keeps links. What it makes or rewrites gets the source's mode, and all that is there gets the owner. */
export function planTreeCopy({ pairs, above, others }: TreeCopy, owner: WantedAttributes): PlannedPath[] {
  const one = ([source, found]: TreeCopy["pairs"][number]): PlannedPath[] => {
    const before = found.type === "absent" ? { ...found, parentExists: true } : found;
    const withMode = { ...owner, mode: () => source.mode ?? 0 };
    if (before.type !== "absent" && before.type !== source.type)
      throw new TaskFailure(`${before.path} is a ${before.type}, and ${source.path} a ${source.type}`);
    if (source.target !== undefined) return planLink(before, source.target, false, owner);
    if (source.content && !before.content?.equals(source.content))
      return write({ before, wanted: withMode }, source.content).changes;
    return before.type === "absent" ? newFolders([before], withMode) : attributeChanges(before, owner);
  };
  return [
    ...newFolders(above),
    ...pairs.flatMap(one),
    ...others.flatMap((other) => attributeChanges(other, owner)),
  ];
}

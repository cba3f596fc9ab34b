import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { LIMITS } from "../../../base/limits.ts";
import { sh } from "../../../base/shell.ts";
import type { PlannedPath } from "../../../changes/path/change.ts";
import type { PathInfo } from "../../../host/reader.ts";
import type { Context } from "../../module.ts";
import { attributeChanges, attributesFor, type WantedAttributes } from "./attributes.ts";
import { absent, removal, requireParent } from "./paths.ts";

/** Puts `after` where `found` is. A file gives way only to `force`, and a folder never. */
function inPlaceOf(found: PathInfo, after: PlannedPath["after"], force: boolean): PlannedPath[] {
  requireParent(found);
  if (found.type === "absent" || (found.type === "link" && after.type === "link"))
    return [{ kind: "path", before: found, after }];
  if (found.type === "directory")
    throw new TaskFailure(`${found.path} is a folder; remove it first, with state: absent`);
  if (!force && found.type !== "link")
    throw new TaskFailure(`${found.path} is a file; force: true replaces it with the link`);
  return [removal(found), { kind: "path", before: absent(found.path), after }];
}

/** `wanted` is for the link itself. */
export function planLink(
  found: PathInfo,
  target: string,
  force: boolean,
  wanted?: WantedAttributes,
): PlannedPath[] {
  if (found.target === target) return wanted ? attributeChanges(found, wanted) : [];
  return inPlaceOf(
    found,
    { type: "link", target, ...(wanted && attributesFor(found, "link", wanted)) },
    force,
  );
}

export interface HardLink {
  source: PathInfo;
  isLinked: boolean;
}

export async function inspectHardLink(
  found: PathInfo,
  source: PathInfo,
  { host, dryRun }: Context,
): Promise<HardLink> {
  if (source.type !== "file")
    throw new TaskFailure(
      `${source.path} ${source.type === "absent" ? "does not exist" : "is not a regular file"}`,
    );
  const isLinked =
    found.type === "file" && (await host.run(sh`[ ${found.path} -ef ${source.path} ]`)).code === 0;
  // Later tasks of a dry run read the content under its new name.
  const reads = dryRun && !isLinked && (source.size ?? 0) <= LIMITS.editedFileBytes;
  return { isLinked, source: reads ? await host.path(source.path, { content: true }) : source };
}

export function planHardLink(
  found: PathInfo,
  { source, isLinked }: HardLink,
  force: boolean,
  wanted: WantedAttributes,
): PlannedPath[] {
  const adjusted = attributeChanges(source, wanted);
  if (isLinked) return adjusted;
  const { mode = source.mode, uid = source.uid, gid = source.gid } = attributesFor(source, "file", wanted);
  const after = { type: "file", twin: source.path, content: source.content, mode, uid, gid } as const;
  return [...adjusted, ...inPlaceOf(found, after, force)];
}

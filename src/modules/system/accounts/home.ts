import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { PlannedPath } from "../../../changes/path/change.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { absent, missingParents, newFolders } from "../../files/common/paths.ts";
import { treeOf } from "../../files/common/tree.ts";
import type { Account } from "./database.ts";

/** What a new home is made of. */
export interface NewHome {
  above: PathInfo[];
  mode: number;
  /** By name within the home, each folder before what is in it. */
  files: Map<string, PathInfo>;
}

/** Of several skeletons, the first that has a name gives it. */
export async function inspectNewHome(
  host: HostReader,
  home: PathInfo,
  mode: number,
  skeletons: string[],
): Promise<NewHome> {
  const files = new Map<string, PathInfo>();
  for (const skeleton of skeletons) {
    const { path: folder } = await host.path(skeleton);
    const paths = (await treeOf(host, folder)).map(({ path }) => path).sort();
    for (const info of await Promise.all(paths.map((path) => host.path(path, { content: true })))) {
      const name = posix.relative(folder, info.path);
      if (!files.has(name)) files.set(name, info);
    }
  }
  return { above: await missingParents(host, home), mode, files };
}

/** Each file is a change of its own, so that a dry run sees it, and an undo leaves what the user has added. */
export function makeHome({ above, mode, files }: NewHome, { home, uid, gid }: Account): PlannedPath[] {
  const create = (name: string, after: PlannedPath["after"]): PlannedPath => ({
    kind: "path",
    before: absent(posix.join(home, name).replace(/\/$/, "")),
    after,
    // The diffs of a skeleton would bury the rest of the plan.
    secret: true,
  });
  const copies = [...files].flatMap(([name, { type, content, mode, target = "" }]) => {
    if (type === "link") return create(name, { type, target, uid, gid });
    return type === "file" || type === "directory" ? create(name, { type, content, mode, uid, gid }) : [];
  });
  return [...newFolders(above), create(".", { type: "directory", mode, uid, gid }), ...copies];
}

const MOST_LINKS = 40;

/**
 * The path without its links. Root writes there, and a user can point a link in a home anywhere. So a link that
 * is a user's may lead only to what is that user's too.
 */
export async function resolveSafely(host: HostReader, path: string, links = 0): Promise<string> {
  const parts = path.split("/").filter(Boolean);
  const steps = await Promise.all(parts.map((_, at) => host.path(`/${parts.slice(0, at + 1).join("/")}`)));
  const at = steps.findIndex(({ type }) => type === "link");
  const link = steps[at];
  if (!link) return posix.normalize(path);
  if (links === MOST_LINKS) throw new TaskFailure(`${path} leads through too many links`);
  const written = posix.isAbsolute(link.target ?? "")
    ? `${link.target}`
    : `${posix.dirname(link.path)}/${link.target}`;
  const target = await resolveSafely(host, written, links + 1);
  const isTrusted = link.uid === 0 || link.uid === (await host.identity()).uid;
  if (!isTrusted && (await host.path(target)).uid !== link.uid) {
    throw new TaskFailure(
      `refusing to follow ${link.path}: the link belongs to ${link.owner}, and ${target} does not; remove the link, or give it to root with chown -h`,
    );
  }
  return resolveSafely(host, [target, ...parts.slice(at + 1)].join("/"), links + 1);
}

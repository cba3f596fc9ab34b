import { posix } from "node:path";
import { sh } from "../../../base/shell.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";

/** All that is in a folder of the host's, each folder before its content. No link in it is followed. */
export async function treeOf(host: HostReader, folder: string): Promise<PathInfo[]> {
  const start = `${folder.startsWith("/") ? "" : "./"}${folder}/`;
  const listing = await host.run(sh`[ ! -d ${start} ] || exec find ${start} -mindepth 1 -print0`);
  const paths = outputOf(listing, `list ${folder}`).split("\0").slice(0, -1);
  return Promise.all(paths.map((path) => host.path(path)));
}

const placeOf = ({ path, realPath }: PathInfo) => posix.normalize(realPath ?? path);

/** The same, with what each link points at, wherever that is. Nothing is given twice, so a loop ends. */
export async function treeThroughLinks(host: HostReader, top: PathInfo): Promise<PathInfo[]> {
  const seen = new Set([placeOf(top)]);
  const unseen = (found: PathInfo[]) =>
    found.filter((one) => one.type !== "absent" && !seen.has(placeOf(one)) && seen.add(placeOf(one)));
  const all: PathInfo[] = [];
  for (let folders = [top]; folders.length > 0; ) {
    const inside = unseen((await Promise.all(folders.map(({ path }) => treeOf(host, path)))).flat());
    const links = inside.filter(({ type }) => type === "link");
    const ends = unseen(await Promise.all(links.map(({ path }) => host.path(path, { follow: true }))));
    for (const found of [...inside, ...ends]) all.push(found);
    folders = ends.filter(({ type }) => type === "directory");
  }
  return all;
}

import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import { typeOfMode } from "../../../host/paths/path-info.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { listing, outputOf } from "../../../host/replies/output.ts";
import { END, PRINT_ROWS, parseRow, passedOver } from "./walk.ts";

async function rowsIn(host: HostReader, folder: string) {
  const walk = sh`[ -d ${folder} ] || exit 0; cd -- ${folder} || exit 2; LC_ALL=C find . -mindepth 1 ${PRINT_ROWS} 3>&1`;
  const output = await host.run(listing(walk));
  const [unread] = output.code === 1 ? passedOver(folder, output.stderr) : [];
  if (unread) throw new TaskFailure(`cannot read ${unread.join(": ")}`);
  const rows = outputOf({ ...output, code: output.code === 1 ? 0 : output.code }, `list ${folder}`)
    .split(END)
    .slice(0, -1)
    .map((row) => parseRow(folder, row));
  // Such a name cannot be sent back to the host.
  const garbled = isUtf8(output.stdout) ? undefined : rows.find(({ path }) => path.includes("\ufffd"));
  if (garbled) throw new TaskFailure(`the name of ${garbled.path} is not UTF-8: rename it, or use command`);
  return rows;
}

/** All that is in a folder of the host's, each folder before its content. No link in it is followed. */
export async function treeOf(host: HostReader, folder: string): Promise<PathInfo[]> {
  const rows = await rowsIn(host, folder);
  if (!rows[0]) return [];
  const { realPath } = await host.path(rows[0].path);
  const real = realPath && posix.dirname(realPath);
  return Promise.all(
    rows.map(({ path, bits, uid, gid, size, mtime, pw_name: owner, gr_name: group }) => {
      const type = typeOfMode(bits);
      // A row has neither a link's target nor what a dry run has planned.
      if (type === "link" || host.isPlanned?.(path)) return host.path(path);
      const place = real ? { realPath: posix.join(real, path.slice(folder.length)) } : {};
      return { path, ...place, type, mode: bits & 0o7777, uid, gid, size, mtime, owner, group };
    }),
  );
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

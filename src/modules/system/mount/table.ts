import * as z from "zod";
import { sh } from "../../../base/shell.ts";
import { parseJson } from "../../../base/values/parse.ts";
import type { HostReader } from "../../../host/reader.ts";
import { listingOf } from "../../../host/replies/output.ts";
import { parseMountinfo } from "./mountinfo.ts";

const mountSchema = z.object({
  /** As in `8:1`. It is empty for a mount that is only planned. */
  device: z.string(),
  /** The folder of the file system that is mounted. */
  root: z.string(),
  point: z.string(),
  /** The options of this mount, and those of its whole file system. */
  flags: z.string(),
  options: z.string(),
  type: z.string(),
  source: z.string(),
});

export type Mount = z.infer<typeof mountSchema>;

const PLANNED_TABLE = "table of mounts";

export const predicting = (mounts: Mount[]) => ({ [PLANNED_TABLE]: JSON.stringify(mounts) });

/** Oldest first, with what a dry run has planned. */
export async function readMounts(host: HostReader): Promise<Mount[]> {
  const planned = parseJson(z.array(mountSchema), host.planned(PLANNED_TABLE) ?? "");
  if (planned) return planned;
  return parseMountinfo(await listingOf(host, sh`exec cat /proc/self/mountinfo`, "read the table of mounts"))
    .filter(({ type }) => type !== "autofs")
    .map((mount) => ({ ...mount, point: mount.point.replace(/(\/\/deleted| \(deleted\))$/, "") }));
}

export const isInMemory = (type: string) => /^(tmpfs|ramfs|hugetlbfs|devtmpfs|mqueue)$/.test(type);

export const isBind = (opts: string) => /(^|,)r?bind(,|$)/.test(opts);

/** Another place at which the same folder can be seen, and which no other mount hides. */
export function otherPlace(mount: Mount, mounts: Mount[]): string | undefined {
  const isWithin = (path: string, folder: string) => `${path}/`.startsWith(folder.replace(/\/?$/, "/"));
  for (const other of mounts) {
    if (other.point === mount.point || !other.device || other.device !== mount.device) continue;
    if (!isWithin(mount.root, other.root)) continue;
    const path = `${other.point}/${mount.root.slice(other.root.length)}`
      .replace(/\/+/g, "/")
      .replace(/(?<=.)\/$/, "");
    const later = mounts.slice(mounts.indexOf(other) + 1).filter((one) => one !== mount);
    if (!later.some(({ point }) => isWithin(path, point) && isWithin(point, other.point))) return path;
  }
  return undefined;
}

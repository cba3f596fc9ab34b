import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { readWithin } from "./disks.ts";
import { recordsOf, shown, word } from "./names.ts";

const SECONDS = 8;
const MOST = 2000;
const DELETED = " (deleted)";

export interface OpenFile {
  /** For a deleted file, the last that it had. */
  path: string;
  /** The way to it through /proc. */
  descriptor: string;
  identity: string;
  deleted: boolean;
  bytes: number;
  /** The program and its PID. */
  holder: string;
  unit?: string;
}

/** The files of a device that are open and either deleted or `wanted`, which only those below `folder` can be. */
export async function readOpenFiles(
  host: HostReader,
  device: string,
  also?: { folder: string; wanted(path: string): boolean },
): Promise<{ files: OpenFile[]; complete: boolean }> {
  const below = also ? word(`${also.folder.replace(/[*?[\\]/g, "\\$&")}/*`) : [];
  const listed = await readWithin(host, SECONDS, sh`descriptors ${`/*${DELETED}`} ${below}`);
  const links = new Map<string, string>();
  for (const record of recordsOf(listed.stdout)) {
    const [, pid, fd, path = ""] = /^\/proc\/(\d+)\/fd\/(\d+) (?!\/memfd:|\/dev\/)(.*)$/s.exec(record) ?? [];
    if (pid && (path.endsWith(DELETED) || also?.wanted(path))) links.set(`${pid} ${fd}`, path);
  }
  const complete = !listed.late && listed.code === 0 && listed.cut.length === 0 && links.size <= MOST;
  if (links.size === 0) return { files: [], complete };

  const calls = [...links.keys()]
    .slice(0, MOST)
    .map((key) => sh`describe_open ${key.split(" ")} ${device}\n`);
  const described = await readWithin(host, SECONDS, sh`${calls}`);
  const files = recordsOf(described.stdout).flatMap((record): OpenFile[] => {
    const [, pid, fd, identity = "", names, blocks, unit = "-", program = ""] =
      /^(\d+) (\d+) (\d+:\d+) (\d+) (\d+) (\S+) (.*)$/s.exec(record) ?? [];
    const link = links.get(`${pid} ${fd}`);
    if (link === undefined) return [];
    const deleted = names === "0";
    return [
      {
        ...{ identity, deleted, bytes: Number(blocks) * 512, descriptor: `/proc/${pid}/fd/${fd}` },
        path: deleted && link.endsWith(DELETED) ? link.slice(0, -DELETED.length) : link,
        holder: `${shown(program)} (PID ${pid})`,
        unit: unit === "-" ? undefined : shown(unit),
      },
    ];
  });
  return { files, complete: complete && !described.late };
}

/** Each deleted file once, however many descriptors it has. */
export const deletedAmong = (files: OpenFile[]) => [
  ...new Map(files.filter(({ deleted }) => deleted).map((file) => [file.identity, file])).values(),
];

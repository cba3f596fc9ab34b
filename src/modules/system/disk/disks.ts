import { posix } from "node:path";
import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Command, sh } from "../../../base/shell.ts";
import type { HostReader, Output } from "../../../host/reader.ts";
import { listing, outputOf } from "../../../host/replies/output.ts";
import { library } from "../../../host/shell.ts";
import { TimedOut } from "../../../host/user.ts";
import { parseMountinfo } from "../mount/mountinfo.ts";
import source from "./disk.sh?raw";
import { isBelow, rawPath, recordsOf, shown, word } from "./names.ts";

const FUNCTIONS = library(source);
const ANSWER_SECONDS = 10;
/** A read-only overlay is how composefs shows an image. */
const IMAGE_TYPES = ["squashfs", "erofs", "iso9660", "udf", "cramfs", "romfs", "overlay"];

export interface Mount {
  point: string;
  device: string;
  readOnly: boolean;
  /** It was made whole and is never written to, so it has no free room by design. */
  isImage: boolean;
}

export interface Amount {
  used: number;
  /** Without the blocks that are reserved for root, as `df` counts. */
  total: number;
}

export interface Disk {
  device: string;
  /** Where the paths have it mounted. */
  points: string[];
  paths: { asked: string; real: string }[];
  readOnly: boolean;
  isImage: boolean;
  bytes: Amount;
  inodes: Amount;
}

/** Rounded up, as `df` does. A file system that counts no inodes has used none. */
export const percentOf = ({ used, total }: Amount) => (total > 0 ? Math.ceil((used * 100) / total) : 0);

/** How much must go for it to be under this percentage. */
export const excessOf = ({ used, total }: Amount, below: number) =>
  Math.max(0, used - Math.floor((total * (below - 1)) / 100));

/** Runs a read with the functions of disk.sh. One that takes too long gives what it has printed. */
export async function readWithin(
  host: HostReader,
  seconds: number,
  code: Command,
): Promise<Output & { late: boolean }> {
  try {
    return { ...(await host.run({ ...listing(sh`${FUNCTIONS}${code}`), seconds })), late: false };
  } catch (error) {
    if (error instanceof TimedOut && error.output) return { ...error.output, late: true };
    throw error;
  }
}

export function parseMounts(mountinfo: string): Mount[] {
  return parseMountinfo(mountinfo).map(({ device, point, flags, options, type }) => {
    // After an error, the kernel makes the file system read-only and leaves the mount's own flag.
    const readOnly = `${flags},${options}`.split(",").includes("ro");
    return { device, point, readOnly, isImage: readOnly && IMAGE_TYPES.includes(type) };
  });
}

const count = z.string().regex(/^\d+$/).transform(Number);
const countersShape = z.tuple([count, count, count, count, count, count]);

function mountOf(path: string, mounts: Mount[]): Mount {
  const above = mounts.filter(({ point }) => point === path || isBelow(path, point));
  const mount = above.sort((one, other) => one.point.length - other.point.length).at(-1);
  // In a chroot, the root is no mount point.
  return mount ?? { point: "/", device: "", readOnly: false, isImage: false };
}

/** From the records of `measure`. */
export function parseDisks(records: string[], mounts: Mount[]): Disk[] {
  const disks = new Map<string, Disk>();
  for (let at = 0; at < records.length; at += 3) {
    const [asked = "", real, printed = ""] = records.slice(at, at + 3);
    if (!real) continue;
    const counters = countersShape.safeParse(printed.split(" ")).data;
    if (!counters) throw new TaskFailure(`cannot measure ${shown(asked)}: stat printed "${shown(printed)}"`);
    const [size, blocks, free, available, inodes, freeInodes] = counters;
    const { device, point, readOnly, isImage } = mountOf(real, mounts);
    const disk = disks.get(device) ?? {
      ...{ device, points: [], paths: [], readOnly, isImage },
      bytes: { used: (blocks - free) * size, total: (blocks - free + available) * size },
      inodes: { used: inodes - freeInodes, total: inodes },
    };
    disks.set(device, {
      ...disk,
      points: [...new Set([...disk.points, point])],
      paths: [...disk.paths, { asked, real }],
      readOnly: disk.readOnly && readOnly,
    });
  }
  return [...disks.values()];
}

/** The disks that hold these folders, in one request. */
export async function readDisks(
  host: HostReader,
  paths: string[],
): Promise<{ disks: Disk[]; mounts: Mount[] }> {
  const relative = paths.find((path) => !path.startsWith("/"));
  if (relative !== undefined) throw new TaskFailure(`${JSON.stringify(relative)} is not an absolute path`);
  const code = sh`cat /proc/self/mountinfo && printf '\\0' && measure ${paths.map(rawPath).map(word)}`;
  const output = await readWithin(host, ANSWER_SECONDS, code);
  const [mountinfo = "", ...records] = recordsOf(output.stdout);
  if (output.late) {
    const silent = paths[Math.floor(records.length / 3)];
    throw new TaskFailure(`${silent} gave no answer in ${ANSWER_SECONDS}s: its mount may hang`);
  }
  outputOf(output, "measure the disks");
  const mounts = parseMounts(mountinfo);
  return { disks: parseDisks(records, mounts), mounts };
}

/** Commands that together print all that is in `root`, but no mount point below it. The deepest come first. */
export function partsOf(root: string, mounts: Mount[]): { folder: string; list: Command }[] {
  const below = new Set(mounts.map(({ point }) => point).filter((point) => isBelow(point, root)));
  const isInMount = (path: string): boolean =>
    path !== root && (below.has(posix.dirname(path)) || isInMount(posix.dirname(path)));
  const skipped = new Map<string, Set<string>>();
  for (const point of [...below].filter((one) => !isInMount(one))) {
    for (let path = point; path !== root; path = posix.dirname(path)) {
      const parent = posix.dirname(path);
      skipped.set(parent, (skipped.get(parent) ?? new Set<string>()).add(path));
    }
  }
  if (skipped.size === 0) return [{ folder: root, list: sh`printf '%s\\0' ${word(root)}` }];
  return [...skipped]
    .sort(([one], [other]) => other.length - one.length)
    .map(([folder, paths]) => ({ folder, list: sh`entries ${[folder, ...paths].map(word)}` }));
}

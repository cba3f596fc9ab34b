import { formatBytes } from "../../../base/limits.ts";
import { sh } from "../../../base/shell.ts";
import { formatDuration } from "../../../base/text/duration.ts";
import type { HostReader } from "../../../host/reader.ts";
import { lastErrorLine } from "../../commands/program-output.ts";
import { type Disk, type Mount, partsOf, readWithin } from "./disks.ts";
import { isBelow, recordsOf, shown, word } from "./names.ts";
import { deletedAmong, readOpenFiles } from "./open-files.ts";

/** What holds less than this part of what is used is not named. */
const SHARE = 1 / 20;
const MOST_NAMED = 5;

export type Unit = "bytes" | "inodes";

export interface User {
  path: string;
  amount: number;
  /** For a deleted file, who has it open. */
  holder?: string;
  /** The amount leaves out what is named below it. */
  rest?: boolean;
}

/** The deepest paths that hold `least`. `parts` are du's records; after each "total" comes the folder that it is of. */
export function pickLargest(records: string[], least: number): User[] {
  const picked: User[] = [];
  let ofPart: User[] = [];
  for (const [index, record] of records.entries()) {
    const [, size, name] = /^(\d+)\t(.*)$/s.exec(record) ?? [];
    const path = name === "total" ? records[index + 1] : name;
    if (path === undefined) continue;
    const inside = ofPart.filter((one) => one.path === path || isBelow(one.path, path));
    const amount = Number(size) - inside.reduce((sum, one) => sum + one.amount, 0);
    if (amount >= least) {
      ofPart.push({ path, amount, rest: inside.length > 0 || name === "total" });
      picked.push(...ofPart.slice(-1));
    }
    if (name === "total") ofPart = [];
  }
  return picked;
}

/** What takes most of a disk, and what could not be looked at. */
export async function findLargest(
  host: HostReader,
  disk: Disk,
  mounts: Mount[],
  unit: Unit,
  seconds: number,
) {
  const least = Math.max(1, Math.ceil(disk[unit].used * SHARE));
  const measure = unit === "bytes" ? "--block-size=1" : "--inodes";
  // Not du -x: on an overlay, as CSM's root is, a file may have another device number than its folder.
  const lines = disk.points
    .flatMap((point) => partsOf(point, mounts))
    .map(
      ({ folder, list }) =>
        sh`${list} | "$du" -0ac ${measure} -t ${least} --files0-from=- 2>/dev/null; printf '%s\\0' ${word(folder)}\n`,
    );
  const [open, counted, { uid }] = await Promise.all([
    unit === "bytes" ? readOpenFiles(host, disk.device) : { files: [], complete: true },
    readWithin(host, seconds, sh`du=$(place_of du) || exit\n${lines}`),
    host.identity(),
  ]);
  const deleted = deletedAmong(open.files).map(({ path, bytes, holder }) => ({
    path,
    amount: bytes,
    holder,
  }));
  const small = deleted.filter(({ amount }) => amount < least);
  const together = small.reduce((sum, { amount }) => sum + amount, 0);
  const users: User[] = [
    ...pickLargest(recordsOf(counted.stdout), least),
    ...deleted.filter(({ amount }) => amount >= least),
    ...(together >= least
      ? [{ path: `${small.length} files`, amount: together, holder: "their programs" }]
      : []),
  ].sort((one, other) => other.amount - one.amount);

  const seen = users.reduce((sum, { amount }) => sum + amount, 0);
  const gap = [
    counted.late && `The count was given up after ${formatDuration(seconds)}, so there may be more`,
    (counted.code !== 0 || counted.cut.length > 0) && `The count failed: ${lastErrorLine(counted)}`,
    uid !== 0 && "Only root sees every file: add -b",
    !open.complete && "Not every open file could be looked at",
    seen < disk[unit].used / 2 && "Most of it was not found: it may be under a mount point, or in a snapshot",
    seen > disk[unit].used * 1.1 &&
      "That is more than the disk holds: some may be in an overlay's image, or share their blocks",
  ].find(Boolean);
  return { users: users.slice(0, MOST_NAMED), gap: gap || undefined };
}

export function describeUser({ path, amount, holder, rest }: User, unit: Unit): string {
  const size = unit === "bytes" ? formatBytes(amount) : `${amount} inodes`;
  const held = holder ? `, deleted but held open by ${holder}` : "";
  return `${rest ? "the rest of " : ""}${shown(path)} (${size}${held})`;
}

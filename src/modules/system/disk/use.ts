import { formatBytes } from "../../../base/limits.ts";
import { duration, integer, textList } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { type Disk, percentOf, readDisks } from "./disks.ts";
import { describeUser, findLargest, type Unit } from "./largest.ts";
import { shown } from "./names.ts";

const percent = ({ bytes, inodes }: Disk) => Math.max(percentOf(bytes), percentOf(inodes));
const fuller = ({ bytes, inodes }: Disk): Unit => (percentOf(inodes) > percentOf(bytes) ? "inodes" : "bytes");

/** In points of a percentage. */
function growthOf(now: Disk, before: Disk | undefined): number {
  const grown = (unit: Unit) =>
    ((now[unit].used - (before ?? now)[unit].used) * 100) / (now[unit].total || 1);
  return Math.round(Math.max(0, grown("bytes"), grown("inodes")) * 1000) / 1000;
}

function stateOf(disk: Disk): string {
  const mount = `${shown(disk.points[0] ?? "")}${disk.readOnly ? ", which is read-only," : ""}`;
  return fuller(disk) === "bytes"
    ? `${mount} is ${percentOf(disk.bytes)}% full, of ${formatBytes(disk.bytes.total)}.`
    : `${mount} has used ${percentOf(disk.inodes)}% of its ${disk.inodes.total} inodes.`;
}

export const diskUse = defineModule({
  name: "disk_use",
  summary: "Measures the disks that hold some folders, and finds what fills those that are full.",
  notes: `With no disk full it makes one request. It touches no other mount, so one that hangs does not matter. \
It passes over a folder that does not exist, and never counts a read-only image, such as a squashfs, as full. The search \
takes GNU \`du\` and \`find\`, and root to see every file.

Returns \`disks\` and, of those, the \`full\` ones. Each has:

| Field | Meaning |
|---|---|
| \`mount\`, \`paths\` | Where it is mounted, and which of the folders it holds |
| \`blocks\`, \`inodes\`, \`percent\` | The percentages in use, as \`df\` gives them, and the higher of the two |
| \`read_only\` | Whether it is mounted so |
| \`growth\` | By how many points it has filled during \`watch\` |
| \`largest\` | For a full disk, up to five files and folders that each hold a twentieth of what is used, deleted files that are still open included. Each has \`path\`, \`amount\` (bytes, or inodes if those are fuller) and, if it is deleted, \`holder\` |
| \`summary\` | All that in words, with what could not be looked at |`,
  example: "- disk_use: { paths: [/, /var], full_at: 90 }\n  register: use",
  fields: {
    paths: textList("The folders.").default(["/"]),
    full_at: integer("The percentage of its blocks or inodes from which a disk is full.").default(85),
    search: duration("How long to search for what fills a disk. With 0, it does not.").default(15),
    watch: duration("Measure twice, this far apart. A dry run does not.").default(0),
  },
  effect: "reads",
  async inspect({ paths, full_at, search, watch }, { host, wait, dryRun }) {
    const before = watch > 0 && !dryRun ? await readDisks(host, paths) : undefined;
    if (before) await wait(watch, "watching the disks");
    const { disks, mounts } = await readDisks(host, paths);
    const full = disks.filter((disk) => !disk.isImage && percent(disk) >= full_at);
    const facts = [];
    for (const disk of disks) {
      const searches = full.includes(disk) && search > 0;
      const earlier = before?.disks.find(({ device }) => device === disk.device);
      facts.push({
        ...{ disk, isFull: full.includes(disk), growth: growthOf(disk, earlier) },
        found: searches
          ? await findLargest(host, disk, mounts, fuller(disk), search / full.length)
          : undefined,
      });
    }
    return facts;
  },
  plan(_, facts) {
    const disks = facts.map(({ disk, growth, found }) => {
      const users = found?.users ?? [];
      const named = users.map((user) => describeUser(user, fuller(disk))).join(", ");
      return {
        mount: shown(disk.points[0] ?? ""),
        paths: disk.paths.map(({ asked }) => Buffer.from(asked, "latin1").toString()),
        ...{ blocks: percentOf(disk.bytes), inodes: percentOf(disk.inodes), percent: percent(disk) },
        ...{ read_only: disk.readOnly, growth },
        largest: users.map(({ path, amount, holder }) => ({ path: shown(path), amount, holder })),
        summary: [stateOf(disk), named && `Largest: ${named}.`, found?.gap && `${found.gap}.`]
          .filter(Boolean)
          .join(" "),
      };
    });
    return { result: { disks, full: disks.filter((_, index) => facts[index]?.isFull) } };
  },
});

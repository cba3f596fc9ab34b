import { unescaped } from "../mount/fstab.ts";
import { parseMountinfo } from "../mount/mountinfo.ts";
import type { Sections } from "./sections.ts";

export function memory(meminfo: string) {
  const mb = (name: string) =>
    Math.floor(Number(new RegExp(`^${name}: *(\\d+)`, "m").exec(meminfo)?.[1] ?? 0) / 1024);
  const [total, free, swap, swapFree] = [mb("MemTotal"), mb("MemFree"), mb("SwapTotal"), mb("SwapFree")];
  const reclaimable = free + mb("Cached") + mb("Buffers");
  return {
    memtotal_mb: total,
    memfree_mb: free,
    swaptotal_mb: swap,
    swapfree_mb: swapFree,
    memory_mb: {
      real: { total, used: total - free, free },
      nocache: { free: reclaimable, used: total - reclaimable },
      swap: { total: swap, free: swapFree, used: swap - swapFree, cached: mb("SwapCached") },
    },
  };
}

export function processors(cpuinfo: string) {
  const values = (name: string) =>
    [...cpuinfo.matchAll(new RegExp(`^${name}\\s*: (\\d+)`, "gm"))].map((row) => Number(row[1]));
  const threads = values("processor").length;
  const cores = values("cpu cores")[0] ?? 1;
  return {
    processor_count: new Set(values("physical id")).size || threads,
    processor_cores: cores,
    processor_threads_per_core: Math.floor((values("siblings")[0] ?? cores) / cores),
    processor_vcpus: threads,
  };
}

function space(row: string): [string, Record<string, number>] {
  const words = row.split(" ");
  const [size = 0, blocks = 0, available = 0, inodes = 0, freeInodes = 0] = words.map(Number);
  return [
    words.slice(5).join(" "),
    {
      size_total: size * blocks,
      size_available: size * available,
      block_size: size,
      block_total: blocks,
      block_available: available,
      block_used: blocks - available,
      inode_total: inodes,
      inode_available: freeInodes,
      inode_used: inodes - freeInodes,
    },
  ];
}

/** The file systems on a device or a server. One that did not answer has no sizes. */
export function mounts(host: Sections) {
  const spaces = new Map(host.lines("space").map(space));
  const uuids = new Map(
    host
      .lines("uuids")
      .map((row) => row.split(/\s+/))
      .map(([device, uuid]) => [device, uuid]),
  );
  const rows = (name: string) => host.lines(name).map((row) => row.split(" ").map(unescaped));
  // A bind mount shows a part of its file system.
  const bound = new Set(
    parseMountinfo(host.text("binds")).flatMap(({ root, point }) => (root === "/" ? [] : point)),
  );
  const all = rows("mounts")
    .filter(([device = ""]) => /^\/|:\//.test(device))
    .map(([device, mount = "", fstype, options, dump, passno]) => ({
      mount,
      device,
      fstype,
      options: bound.has(mount) ? `${options},bind` : options,
      dump: Number(dump),
      passno: Number(passno),
      ...spaces.get(mount),
      uuid: uuids.get(device) || "N/A",
    }));
  // Of two at one place, the later hides the earlier.
  return host.from("mounts", { mounts: [...new Map(all.map((one) => [one.mount, one])).values()] });
}

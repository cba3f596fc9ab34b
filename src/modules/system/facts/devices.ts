import { posix } from "node:path";
import { groupBy } from "../../../base/group.ts";
import type { Data } from "../../../base/values/value.ts";
import type { Sections } from "./sections.ts";

const UNITS = ["Bytes", "KB", "MB", "GB", "TB", "PB", "EB"];

/** The kernel counts a size in sectors of 512 bytes, whatever the disk's own are. */
function extent(size = "0", sectorsize: string | number = 512) {
  const bytes = Number(size) * 512;
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  return {
    sectors: Math.floor(bytes / Number(sectorsize)),
    sectorsize,
    size: `${(bytes / 1024 ** power).toFixed(2)} ${UNITS[power]}`,
  };
}

/** From pairs of a device and one of its names. */
function byDevice(pairs: string[][]): Map<string, string[]> {
  const groups = [...groupBy(pairs, ([device = ""]) => device)];
  return new Map(groups.map(([device, some]) => [device, some.map(([, name = ""]) => name).sort()]));
}

export function devices(host: Sections): Record<string, Data> {
  const named = (folder: string) =>
    byDevice(
      host.linksIn(folder).map((name) => [posix.basename(host.links.get(`${folder}/${name}`) ?? ""), name]),
    );
  const disks = [...host.links.keys()].filter((path) => !path.includes("/"));
  const links = {
    ids: named("/dev/disk/by-id"),
    uuids: named("/dev/disk/by-uuid"),
    labels: named("/dev/disk/by-label"),
    masters: byDevice(disks.flatMap((disk) => host.linksIn(`${disk}/slaves`).map((part) => [part, disk]))),
  };
  const relatives = (folder: string) => ({
    links: Object.fromEntries(
      Object.entries(links).map(([kind, all]) => [kind, all.get(posix.basename(folder)) ?? []]),
    ),
    holders: host
      .linksIn(`${folder}/holders`)
      .filter((holder) => holder.startsWith("dm-"))
      .map((holder) => host.file(`${holder}/dm/name`) ?? holder),
  });
  const partition = (folder: string) => ({
    ...relatives(folder),
    ...extent(host.file(`${folder}/size`)),
    start: host.file(`${folder}/start`),
    uuid: links.uuids.get(posix.basename(folder))?.[0] ?? null,
  });
  const starts = groupBy(
    host.paths.filter((path) => path.endsWith("/start")),
    (path) => path.split("/", 1)[0],
  );
  const controllers = host.lines("pci");
  const disk = (name: string) => {
    const file = (path: string) => host.file(`${name}/${path}`) ?? null;
    const parts = (starts.get(name) ?? []).filter((path) => path.startsWith(`${name}/${name}`));
    const slot = host.links
      .get(name)
      ?.match(/\w{4}:\w\w:\w\w\.\d(?=\/)/g)
      ?.at(-1);
    return {
      virtual: 1,
      ...relatives(name),
      ...Object.fromEntries(
        ["vendor", "model", "sas_address", "sas_device_handle"].map((key) => [key, file(`device/${key}`)]),
      ),
      serial: file("device/serial") ?? undefined,
      wwn: links.ids
        .get(name)
        ?.find((id) => id.startsWith("wwn-"))
        ?.slice("wwn-".length),
      removable: file("removable"),
      rotational: file("queue/rotational"),
      support_discard: file("queue/discard_max_hw_bytes") === "0" ? "0" : file("queue/discard_granularity"),
      scheduler_mode: /\[(.*)\]/.exec(file("queue/scheduler") ?? "")?.[1] ?? "",
      ...extent(host.file(`${name}/size`), host.file(`${name}/queue/logical_block_size`)),
      host: controllers.find((row) => row.startsWith(`${slot} `))?.replace(/^\S+ /, "") ?? "",
      partitions: Object.fromEntries(
        parts.map(posix.dirname).map((folder) => [posix.basename(folder), partition(folder)]),
      ),
    };
  };
  return { devices: Object.fromEntries(disks.map((name) => [name, disk(name)])), device_links: links };
}

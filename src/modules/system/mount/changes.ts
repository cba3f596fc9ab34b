import { type Command, sh } from "../../../base/shell.ts";
import type { PlannedCommand } from "../../../changes/command/change.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import { library } from "../../../host/shell.ts";
import { checkedSetting, WITH_SBIN } from "../checked-setting.ts";
import { escaped, type FstabEntry } from "./fstab.ts";
import source from "./mounts.sh?raw";
import { isBind, isInMemory, type Mount, otherPlace, predicting } from "./table.ts";
import { expectOptions } from "./wanted-options.ts";

/** A mount point, with the host's table. */
export interface Place {
  point: string;
  mounts: Mount[];
}

export const mountsAt = ({ point, mounts }: Place) => mounts.filter((mount) => mount.point === point);

/** As `show_mount` prints it. */
const stateOf = (count: number) => ["unmounted", "mounted"][count] ?? `mounted ${count} times`;

const mountCommand = (type: string, opts: string, src: string, point: string) =>
  sh`mount -t ${type} -o ${opts} -- ${src} ${point}`;

/** With -c, umount does not look at the mount first. */
const unmountCommand = (point: string) => sh`umount -c -- ${point}`;

/** The kernel does not list its usual way of keeping access times, nor a way that has no flag. */
const flagsOf = ({ flags }: Mount) => (/(no|rel)atime/.test(flags) ? flags : `${flags},strictatime`);

const optionsOf = (mount: Mount) =>
  [flagsOf(mount), ...mount.options.split(",").filter((one) => !/^(r[ow]|seclabel)$/.test(one))].join();

/** `listedAs` is the source that the kernel will list, if that is known. */
export function mountAt(
  { point, mounts }: Place,
  { src, fstype, opts }: FstabEntry,
  listedAs = "",
): PlannedSetting {
  const isVolatile = isInMemory(fstype) && !isBind(opts);
  const planned = {
    device: "",
    root: "/",
    point,
    flags: "rw",
    options: opts,
    type: fstype,
    source: listedAs || src,
  };
  return checkedSetting(library(source), {
    subject: `mount ${point}`,
    from: stateOf(0),
    to: stateOf(1),
    caveat: `${isBind(opts) ? "bind" : fstype} from ${src}`,
    read: sh`show_mount ${escaped(point)} ${escaped(listedAs)}`,
    apply: mountCommand(fstype, opts, src, point),
    restore: sh`${isVolatile ? sh`expect_empty ${point} && ` : []}${unmountCommand(point)}`,
    encloses: true,
    predicts: predicting([...mounts, planned]),
  });
}

interface WayBack {
  restore?: Command;
  caveat?: string;
  /** The kernel will list the same options again. */
  isExact?: boolean;
}

/** `entry` is its line in fstab, and `image` the file behind a loop device. */
function wayBack(mount: Mount, mounts: Mount[], entry?: FstabEntry, image?: string): WayBack {
  const { point, type, root, source: from } = mount;
  const isWhole = root === "/" || mount.options.includes("subvol=");
  const twin = otherPlace(mount, mounts);
  const exactly = (restore: Command) => ({ restore, isExact: true });
  if (twin !== undefined)
    return exactly(
      sh`mount --bind -- ${twin} ${point} && mount -o ${`remount,bind,${flagsOf(mount)}`} -- ${twin} ${point}`,
    );
  if (isInMemory(type)) return { caveat: "its files are in memory, and are lost" };
  if (isWhole && image) return exactly(mountCommand(type, `loop,${optionsOf(mount)}`, image, point));
  const isDisk = from.startsWith("/dev/") && !type.startsWith("fuse");
  if (isWhole && (isDisk || /^(proc|sysfs|debugfs|tracefs|configfs|securityfs|overlay)$/.test(type)))
    return exactly(mountCommand(type, optionsOf(mount), from, point));
  // What a server agrees to may differ from one mount to the next, so these options are not compared.
  const caveat = "a rollback needs its server to answer";
  if (isWhole && /^nfs4?$/.test(type))
    return { restore: mountCommand(type, optionsOf(mount), from, point), caveat };
  if (entry)
    return {
      restore: mountCommand(entry.fstype, entry.opts, entry.src, point),
      caveat: "a rollback mounts it as fstab has it",
    };
  return {
    caveat: `the kernel does not tell all that it takes to mount ${type} again, and fstab has no line for it`,
  };
}

export function unmount(place: Place, mount: Mount, entry?: FstabEntry, image?: string): PlannedSetting {
  const { point, mounts } = place;
  const { length } = mountsAt(place);
  const { restore, caveat, isExact } = wayBack(mount, mounts, entry, image);
  return checkedSetting(library(source), {
    subject: `mount ${point}`,
    from: stateOf(length),
    to: stateOf(length - 1),
    // A loop device may have another number when it is back.
    read: sh`show_mount ${escaped(point)} ${length > 1 || image ? "" : escaped(mount.source)} ${isExact ? `${mount.flags} ${mount.options}` : ""}`,
    apply: unmountCommand(point),
    restore: restore && sh`expect_state ${escaped(point)} ${stateOf(length - 1)} && ${restore}`,
    caveat,
    // The options of a network's mount may hold a password.
    secretRestore: true,
    encloses: true,
    predicts: predicting(mounts.filter((one) => one !== mount)),
  });
}

/**
 * The kernel rewords options, so the outcome cannot be planned as a value. The command and its undo read their own
 * back. `wanted` is `opts` after those that mount takes from fstab.
 */
export function remount(mount: Mount, opts: string, command: Command, wanted = opts): PlannedCommand {
  const { point, type, options } = mount;
  // A tmpfs of the usual size does not list it, and keeps a new size unless it is given another.
  const isResized = type === "tmpfs" && /\b(size|nr_blocks)=/.test(wanted);
  const size = isResized && !/\bsize=/.test(options) ? ",size=50%" : "";
  const again = (old: string) => sh`mount -o ${`remount,${old}`} -- ${mount.source || "none"} ${point}`;
  const flagsAgain = again(`bind,${flagsOf(mount)}`);
  const whole = sh`${again(`${optionsOf(mount)},${options.split(",", 1)[0]}${size}`)} && ${flagsAgain}`;
  // The kernel may round that size otherwise than its own default, and then lists it.
  const listed = sh`findmnt -rno VFS-OPTIONS,FS-OPTIONS -M ${point} | tail -n 1${size ? sh` | sed 's/,size=[^,]*//'` : []}`;
  const check = sh`{ [ "$(${listed})" = ${`${mount.flags} ${options}`} ] || { echo 'it has other options than it had' >&2; false; }; }`;
  return {
    kind: "command",
    subject: `remount ${point}${opts === "defaults" ? "" : ` with ${opts}`}`,
    script: sh`${WITH_SBIN}${library(source)}${command} && ${expectOptions(mount, wanted)}`,
    undo: sh`${isBind(wanted) ? flagsAgain : whole} && ${check}`,
    repeatable: true,
  };
}

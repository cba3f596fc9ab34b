import { posix } from "node:path";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh } from "../../../base/shell.ts";
import type { HostReader, PathInfo } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { WITH_SBIN } from "../checked-setting.ts";
import type { Place } from "./changes.ts";
import { withoutLastSlash } from "./fstab.ts";
import { isBind, isInMemory, type Mount, readMounts } from "./table.ts";

/** A path that the table lists is not looked at, so a dead mount can be taken away. Any other has its `folder`. */
export async function findPlace(host: HostReader, path: string): Promise<Place & { folder?: PathInfo }> {
  const mounts = await readMounts(host);
  const point = withoutLastSlash(posix.normalize(path));
  if (mounts.some((mount) => mount.point === point)) return { point, mounts };
  const folder = await host.path(point, { follow: true });
  return { point: folder.realPath ?? folder.path, mounts, folder };
}

/** The source as the kernel lists it, or nothing for the kinds of mount that name theirs as they please. */
export async function listedSource(
  host: HostReader,
  src: string,
  fstype: string,
  opts: string,
): Promise<string> {
  if (isBind(opts)) return "";
  if (isInMemory(fstype)) return src;
  if (!/^(\/dev\/|(PART)?(UUID|LABEL)=)/.test(src) || /^(btrfs|fuse)/.test(fstype)) return "";
  const { stdout } = await host.run(
    sh`${WITH_SBIN}device=$(readlink -e -- "$(findfs ${src})") || exit; name=$(cat "/sys/class/block/\${device##*/}/dm/name") && device=/dev/mapper/$name; printf %s "$device"`,
  );
  return stdout.toString();
}

/** Whether what is mounted is plainly something else than `src`. */
export async function isOtherSource(
  host: HostReader,
  mount: Mount,
  src: string,
  fstype: string,
  opts: string,
): Promise<boolean> {
  if (!mount.device) return false;
  if (isBind(opts)) return (await host.run(sh`[ ${src} -ef ${mount.point} ]`)).code !== 0;
  if (isInMemory(fstype) || isInMemory(mount.type)) return fstype !== mount.type;
  // A server has many names, so only the exported folder is compared.
  const exported = (source: string) => withoutLastSlash(source.replace(/^.*?:(?=\/)/, ""));
  if (fstype.startsWith("nfs"))
    return !mount.type.startsWith("nfs") || exported(src) !== exported(mount.source);
  const listed = await listedSource(host, src, fstype, opts);
  return (
    listed !== "" &&
    mount.source !== "/dev/root" &&
    (await host.run(sh`[ ${listed} -ef ${mount.source} ]`)).code !== 0
  );
}

/** The file behind a loop device that goes with its mount. */
export async function imageOf(host: HostReader, { device, source }: Mount): Promise<string | undefined> {
  if (!source.startsWith("/dev/loop")) return undefined;
  const folder = `/sys/dev/block/${device}/loop`;
  const { stdout } = await host.run(sh`[ "$(cat ${folder}/autoclear)" = 1 ] && cat ${folder}/backing_file`);
  return stdout.toString().replace(/\n$/, "") || undefined;
}

/**
 * The empty folder that is left once nothing is mounted. What a mount hides is read in a private copy of the
 * table, from which the mount is detached without a word to its server.
 */
export async function emptyFolder(
  host: HostReader,
  point: string,
  mount: Mount | undefined,
): Promise<PathInfo> {
  const seen = mount?.device ? undefined : await host.path(point);
  if (seen?.type === "absent") return seen;
  const look = sh`[ -e ${point} ] || exit 0; stat -c '%a %u %g %F' -- ${point} && ls -A -- ${point} | head -n 1`;
  const beneath = sh`${WITH_SBIN}exec unshare -m /bin/sh -c ${sh`umount -n -c -i -l -- ${point} && { ${look}; }`.text}`;
  const said = outputOf(await host.run(seen ? look : beneath), `look at the folder ${point}`);
  if (seen && said === "") return seen;
  const [, mode, uid, gid] = /^(\d+) (\d+) (\d+) directory\n$/.exec(said) ?? [];
  if (!mode)
    throw new TaskFailure(
      `${point} is not an empty folder, so it cannot be removed; use unmounted and absent_from_fstab`,
    );
  return (
    seen ?? {
      path: point,
      type: "directory",
      mode: Number.parseInt(mode, 8),
      uid: Number(uid),
      gid: Number(gid),
    }
  );
}

import { expect, test } from "vitest";
import { unmount } from "../../../src/modules/system/mount/changes.ts";
import { parseLine, withEntry } from "../../../src/modules/system/mount/fstab.ts";
import { readMounts } from "../../../src/modules/system/mount/table.ts";

/** Written in the kernel's format, for the kinds of mount that the lab cannot make. */
const TABLE = `1 0 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw
2 1 8:2 / /data rw,nosuid,noatime - xfs /dev/sda2 rw,seclabel,noquota
3 1 0:40 / /net rw,relatime - autofs systemd-1 rw,fd=5
4 3 0:41 / /net rw,relatime - nfs4 nfs1:/x rw,vers=4.2,hard
5 1 8:1 /srv/a\\040b /bound ro,relatime - ext4 /dev/sda1 rw
6 1 0:42 / /s3 rw,relatime - fuse.s3fs s3fs rw,user_id=0
7 1 0:43 / /scratch rw - tmpfs tmpfs rw
`;

async function unmounting(point: string, line = "") {
  const output = { code: 0, stdout: Buffer.from(TABLE), stderr: Buffer.alloc(0), cut: [] };
  const mounts = await readMounts({ planned: () => undefined, run: async () => output } as never);
  const mount = mounts.findLast((one) => one.point === point);
  if (!mount) throw new Error(`nothing is at ${point}`);
  return unmount({ point, mounts }, mount, parseLine(line));
}

test.each([
  ["/data", "", "mount -t xfs -o rw,nosuid,noatime,noquota -- /dev/sda2 /data"],
  ["/net", "", "mount -t nfs4 -o 'rw,relatime,vers=4.2,hard' -- nfs1:/x /net"],
  ["/bound", "", "mount --bind -- '/srv/a b' /bound && mount -o remount,bind,ro,relatime"],
  ["/s3", "bucket /s3 fuse.s3fs _netdev", "mount -t fuse.s3fs -o _netdev -- bucket /s3"],
])("the unmount of %s can be undone", async (point, line, command) => {
  expect(await unmounting(point, line)).toMatchObject({
    to: "unmounted",
    restore: { text: expect.stringContaining(command) },
  });
});

test.each([
  ["/s3", "fstab has no line"],
  ["/scratch", "are lost"],
])("the unmount of %s has no undo, and says why", async (point, why) => {
  expect(await unmounting(point)).toMatchObject({ restore: undefined, caveat: expect.stringContaining(why) });
});

test("a line that is right stays as it is written, and another swap's stays too", () => {
  const lines = ["/dev/a\t/a\\040b/  ext4 defaults # mine", "/dev/s none swap sw 0 0"];
  const usual = { opts: "defaults", dump: "0", passno: "0" };
  expect(withEntry(lines, { ...usual, src: "/dev/a", name: "/a b", fstype: "ext4" })).toEqual(lines);
  expect(withEntry(lines, { ...usual, src: "/dev/t", name: "none", fstype: "swap" })).toEqual([
    ...lines,
    "/dev/t none swap defaults 0 0",
  ]);
});

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { parseDisks, parseMounts, partsOf, percentOf } from "../../src/modules/system/disk/disks.ts";
import { pickLargest } from "../../src/modules/system/disk/largest.ts";
import { choose, classify } from "../../src/modules/system/disk/logs.ts";
import { shown, word } from "../../src/modules/system/disk/names.ts";

const mounts = parseMounts(String.raw`1 0 0:30 / / ro,relatime - overlay composefs ro
2 1 8:4 /deploy/var /var rw,relatime shared:2 - xfs /dev/sda4 rw
3 2 8:4 /logs /var/log rw,relatime - xfs /dev/sda4 rw
4 3 0:51 / /var/log/cray/a\040share rw - nfs4 server:/ rw
5 4 0:52 / /var/log/cray/a\040share/deeper rw - nfs4 server:/deeper rw
`);

test("folders on one device are one disk, and the reserved blocks count as df counts them", () => {
  const counters = "4096 1000 100 50 0 0";
  const records = [
    ...["/", "/", "4096 10 0 0 5 0", "/var", "/var", counters],
    ...["/var/log", "/var/log", counters, "/none", "", ""],
  ];
  const [root, data, ...others] = parseDisks(records, mounts);
  expect([root.readOnly, data.readOnly, data.points, others]).toEqual([
    true,
    false,
    ["/var", "/var/log"],
    [],
  ]);
  expect([percentOf(data.bytes), percentOf(data.inodes)]).toEqual([95, 0]);
  expect(() => parseDisks(["/", "/", "4096 ? ?"], mounts)).toThrow("cannot measure /");
});

test("a disk that the kernel has made read-only is not taken for an image", () => {
  const [broken] = parseMounts("6 1 8:5 / /srv rw,relatime shared:7 - ext4 /dev/sda5 ro,errors=remount-ro\n");
  expect([broken, mounts[0]]).toMatchObject([
    { readOnly: true, isImage: false },
    { readOnly: true, isImage: true },
  ]);
});

test("a search is led round each mount point", () => {
  expect(partsOf("/var/log", mounts).map(({ list }) => list.text)).toEqual([
    "entries /var/log/cray '/var/log/cray/a share'",
    "entries /var/log /var/log/cray",
  ]);
});

test("the deepest paths are named, and a folder for what is left of it", () => {
  const du = ["50\t/a/b/big", "52\t/a/b", "80\t/a", "95\ttotal", "/"];
  expect(pickLargest(du, 10)).toEqual([
    { path: "/a/b/big", amount: 50, rest: false },
    { path: "/a", amount: 30, rest: true },
    { path: "/", amount: 15, rest: true },
  ]);
});

test("any bytes reach the shell, and are shown on one line", () => {
  const name = "/-rf $(x) '\n\u001b[2J\xff\xfe\\1\n";
  expect(execFileSync("sh", ["-c", `printf %s ${word(name).text}`]).toString("latin1")).toBe(name);
  expect(shown(name)).toBe(String.raw`/-rf $(x) '\x0a\x1b[2J\xff\xfe\x5c1\x0a`);
});

const diskWith = (bytes, inodes = 0) => ({
  ...{ device: "8:4", points: ["/"], paths: [], readOnly: false },
  ...{ bytes: { used: bytes, total: 1000 }, inodes: { used: inodes, total: 100 } },
});
const file = (name, bytes = 10, modified = 0) => ({ path: `/l/${name}`, identity: name, bytes, modified });

test.each(
  Object.entries({
    rotated: `messages-20211212 messages-20211212.xz syslog.1 syslog.2.gz ceph-osd.1.log.7.gz Xorg.0.log.old
      0.log.20240131-120000.gz api-2024-01-31T12-00-00.000.log access_log-2024-01-31 console.x1b0n0-20240131`,
    journal: "system@0005f1-00000001-0005f2.journal system@0005f1-9a.journal~",
    current: "messages 0.log error_log mail.err",
    none: `system.journal mysql-bin.000001 000003.log 10.0.0.1 release-1.2.3 backup-20240131.gz dump.tar.gz
      0000000000000001-0000000000000100.wal db lastlog sa20240131 notes.old`,
  }).flatMap(([kind, names]) => names.split(/\s+/).map((name) => [name, kind])),
)("%s is of the kind %s", (name, kind) => {
  const files = [name, "console.x1b0n0", "mysql-bin", "10.0.0"].map((one) => file(one));
  expect(classify(files, [], "/l", diskWith(900))[0]?.kind ?? "none").toBe(kind);
});

test("the fewest logs go, of the earliest kinds", () => {
  const files = [
    ...[file("a.log.1", 100, 3), file("a.log.2", 5, 2), file("a.log.3", 0, 1)],
    ...[file("s@2.journal", 50, 2), file("s@1.journal", 20, 1), file("a.log", 30), file("small.log", 9)],
  ];
  const chosen = (disk) => choose(classify(files, [], "/l", disk), disk, 80).map(({ identity }) => identity);
  expect(chosen(diskWith(790))).toEqual([]);
  expect(chosen(diskWith(890))).toEqual(["a.log.1"]);
  expect(chosen(diskWith(900))).toEqual(["a.log.1", "a.log.2", "s@1.journal"]);
  expect(chosen(diskWith(1000))).toEqual(["a.log.1", "a.log.2", "s@1.journal", "s@2.journal", "a.log"]);
  expect(chosen(diskWith(0, 81))).toEqual(["a.log.3", "a.log.2"]);
});

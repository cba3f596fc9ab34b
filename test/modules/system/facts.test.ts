import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { toJson, toValue } from "../../../src/base/values/value.ts";
import { dateTime } from "../../../src/modules/system/facts/date-time.ts";
import { devices } from "../../../src/modules/system/facts/devices.ts";
import { distribution } from "../../../src/modules/system/facts/distribution.ts";
import { Sections } from "../../../src/modules/system/facts/sections.ts";
import { system } from "../../../src/modules/system/facts/system.ts";

test.each([
  [
    'NAME="SLES"\nVERSION="15-SP4"\nVERSION_ID="15.4"\nID="sles"\nID_LIKE="suse"',
    ["SLES", "15.4", "15", "4", "Suse"],
  ],
  ['ID=ubuntu\nVERSION_ID="22.04"\nVERSION_CODENAME=jammy', ["Ubuntu", "22.04", "22", "jammy", "Debian"]],
  ['VERSION="9.3 (Blue Onyx)"\nID="rocky"\nVERSION_ID="9.3"', ["Rocky", "9.3", "9", "Blue Onyx", "RedHat"]],
  ['NAME="Home Made"\nID=made\nID_LIKE="rhel fedora"', ["Home Made", "NA", "NA", "NA", "RedHat"]],
])("reads the distribution from %j", (osRelease, expected) => {
  expect(Object.values(distribution(osRelease, "bookworm/sid"))).toEqual(expected);
});

test.each(["UTC0", "NST+3:30", "NPT-5:45"])("tells the time in %s as date does", (zone) => {
  for (const epoch of [1_704_067_199, 1_704_067_200, 1_709_251_199, 1_798_176_016]) {
    const date = (format) =>
      execFileSync("date", ["-d", `@${epoch}`, format], { env: { TZ: zone } })
        .toString()
        .trim();
    const told = dateTime(date("+%s %z %Z"));
    expect([told.date, told.time, told.weekday, told.weeknumber].join(" ")).toBe(date("+%F %T %A %W"));
  }
});

/** What the scripts print of these files and links. The lab has no such hardware, so the samples are made up. */
const printed = (files: Record<string, string>, links: Record<string, string> = {}, more = "") =>
  new Sections(
    `\0files\n${Object.entries(files)
      .map(([path, text]) => text.replace(/^/gm, `${path}:`))
      .join("\n")}` +
      `\n\0links\n${Object.entries(links)
        .map(([path, to]) => `lrwxrwxrwx 1 root root 0 Jan  1 00:00 ${path} -> ${to}`)
        .join("\n")}\n${more}`,
  );

test("reads a disk with a partition that a logical volume holds", () => {
  const host = printed(
    {
      "./sda/size": "937703088",
      "./sda/queue/logical_block_size": "512",
      "./sda/sda1/start": "2048",
      "./sda/sda1/size": "2048",
      "./dm-0/dm/name": "vg-lv",
    },
    {
      "./sda": "../devices/pci0000:00/0000:00:17.0/ata1/block/sda",
      "./dm-0": "../devices/virtual/block/dm-0",
      "./dm-0/slaves/sda1": "../sda1",
      "./sda/sda1/holders/dm-0": "../dm-0",
      "/dev/disk/by-id/wwn-0x5": "../../sda",
      "/dev/disk/by-uuid/ab-cd": "../../sda1",
    },
  );
  expect(toJson(toValue(devices(host))).devices.sda).toMatchObject({
    size: "447.13 GB",
    wwn: "0x5",
    partitions: {
      sda1: { size: "1.00 MB", uuid: "ab-cd", holders: ["vg-lv"], links: { masters: ["dm-0"] } },
    },
  });
});

test("reads a SLES host with SELinux on", () => {
  const host = printed(
    {
      "/etc/os-release": 'ID="sles"\nID_LIKE="suse"',
      "/sys/fs/selinux/enforce": "0",
      "/etc/selinux/config": "SELINUX=enforcing\nSELINUXTYPE=targeted",
    },
    {},
    "\0present\n/usr/bin/zypper\n",
  );
  expect(system(host)).toMatchObject({
    pkg_mgr: "zypper",
    distribution_file_variety: "SUSE",
    selinux: { status: "enabled", mode: "permissive", config_mode: "enforcing", type: "targeted" },
  });
});

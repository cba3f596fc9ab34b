import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { apt } from "../../../src/changes/packages/managers/apt.ts";
import { compareDebianVersions } from "../../../src/changes/packages/managers/debian-version.ts";
import { dnf } from "../../../src/changes/packages/managers/dnf.ts";
import { differenceOf } from "../../../src/changes/packages/state.ts";
import { readArguments } from "../../../src/modules/arguments.ts";
import { armored, readKeys } from "../../../src/modules/packages/keys/openpgp.ts";
import { anyPackage } from "../../../src/modules/packages/package.ts";
import { sectionsOf, withSection } from "../../../src/modules/packages/repositories/sections.ts";
import { need } from "../../lab/machine/needs.ts";
import { KEYS } from "../../lab/packages/hosts.ts";

const output = (stdout: string, code = 0) => ({
  code,
  stdout: Buffer.from(stdout),
  stderr: Buffer.alloc(0),
  cut: [],
});
const packages = (...lines: string[]) =>
  lines.map((line) => line.split(" ")).map(([name, arch, version]) => ({ name, arch, version }));

test("versions are in the order that dpkg gives them", () => {
  need("dpkg");
  const versions =
    "1.0~rc1 1.0 1.00 1.0-1 1.0-1+deb12u1 1.0a 1.0+b 1.0.1 1.10 1.9-2-3 1:0.1 0:1.0 20240101000000000001".split(
      " ",
    );
  const holds = (one, sign, other) =>
    spawnSync("dpkg", ["--compare-versions", one, sign, other]).status === 0;
  for (const [at, one] of versions.entries()) {
    for (const other of versions.slice(at + 1)) {
      const order = holds(one, "lt", other) ? -1 : Number(holds(one, "gt", other));
      expect(Math.sign(compareDebianVersions(one, other)), `${one} against ${other}`).toBe(order);
    }
  }
});

test("apt's simulation keeps a package's architectures apart", () => {
  const steps = apt.steps(
    output(`amd64
Remv old:i386 [1-1] [app:i386 ]
Inst libc6 [2.36-9] (2.36-9+deb12u4 Debian:12.5/stable, Debian-Security:12/stable-security [amd64]) [libc6:i386 ]
Conf libc6 (2.36-9+deb12u4 Debian:12.5/stable [amd64])
`),
  );
  const installed = packages(
    "libc6 amd64 2.36-9",
    "libc6 i386 2.36-9",
    "old amd64 1-1",
    "old i386 1-1",
    "other all 1",
  );
  expect(differenceOf(installed, steps).after).toEqual(
    packages("libc6 i386 2.36-9", "old amd64 1-1", "libc6 amd64 2.36-9+deb12u4"),
  );
});

const TABLE = `Dependencies resolved.
=====
 Package   Arch   Version   Repository   Size
=====
Upgrading:
 a-name-that-is-too-long
           x86_64 2:1.1-1   baseos       1.2 M
Skipping packages with broken dependencies:
 broken    noarch 1-1       baseos       6.1 k

Transaction Summary
=====
Upgrade  1 Package
Skip     1 Package
`;

test("dnf's simulation is read across a wrapped row, and refused if its count disagrees", () => {
  const installed = packages("a-name-that-is-too-long x86_64 2:1.0-1");
  expect(differenceOf(installed, dnf.steps(output(TABLE, 1))).after).toEqual(
    packages("a-name-that-is-too-long x86_64 2:1.1-1"),
  );
  expect(() => dnf.steps(output(TABLE.replace("Upgrade  1", "Upgrade  2"), 1))).toThrow("counts 2 packages");
});

const site = readFileSync(new URL("../../lab/packages/site.asc", import.meta.url), "utf8");

test("a key is read however its file was saved, and armored as gpg does", () => {
  const withHeader = site.replace("-----\n", "-----\nVersion: GnuPG v2\n");
  for (const text of [site, `\ufeff${site.replaceAll("\n", "\r\n")}`, `Our key:\n${withHeader.trimEnd()}`]) {
    const [key, ...rest] = readKeys(Buffer.from(text), "site.asc");
    expect([key.fingerprints.length, key.fingerprints[0], rest]).toEqual([2, KEYS.site, []]);
    expect(armored(key.bytes)).toBe(site);
  }
});

test("what is no whole key is refused by name", () => {
  const [{ bytes }] = readKeys(Buffer.from(site), "site.asc");
  for (const content of [Buffer.from("<html>Not found</html>"), bytes.subarray(0, -1)])
    expect(() => readKeys(content, "site.gpg")).toThrow("site.gpg does not hold OpenPGP public keys");
});

test("a .repo file loses only the section that goes", () => {
  const sections = sectionsOf("# Ours\r\n[a]\r\nBaseURL = one\r\n  two\r\n\r\n# About b\r\n[b]\r\nenabled=0");
  const [a, b] = sections.filter(({ name }) => name);
  expect(a.options).toEqual(new Map([["baseurl", "one\ntwo"]]));
  expect(withSection(sections, [a])).toBe("# Ours\r\n# About b\r\n[b]\r\nenabled=0");
  expect(withSection(sections, [], "[c]\n")).toMatch(/enabled=0\n\[c\]\n$/);
  expect(withSection(sections, [a, b])).toBe("");
});

test("package passes on the manager's other name for name", async () => {
  const { args } = readArguments(anyPackage, new Map(Object.entries({ use: "apt", pkg: "vim" })));
  const host = new Proxy({}, { get: () => () => Promise.reject(new Error("the host is asked")) });
  await expect(anyPackage.inspect(args, { host, task: {} })).rejects.toThrow("the host is asked");
});

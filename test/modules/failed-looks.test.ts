import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { toValue } from "../../src/base/values/value.ts";
import { withScriptFailures } from "../../src/changes/packages/apply.ts";
import { editedFiles } from "../../src/changes/packages/config-files.ts";
import { withFailedScripts } from "../../src/changes/packages/failed-scripts.ts";
import { MANAGERS } from "../../src/changes/packages/managers/index.ts";
import { settingKind } from "../../src/changes/setting/kind.ts";
import { Host } from "../../src/host/host.ts";
import { HostUser } from "../../src/host/user.ts";
import { namesIn, whyMaybeMissed } from "../../src/modules/ansible/plugin-files.ts";
import { readArguments } from "../../src/modules/arguments.ts";
import { treeOf } from "../../src/modules/files/common/tree.ts";
import { findModule } from "../../src/modules/index.ts";
import { listFiles } from "../../src/modules/system/disk/logs.ts";
import { readOpenFiles } from "../../src/modules/system/disk/open-files.ts";
import { gatherFacts } from "../../src/modules/system/facts/gather.ts";
import { createTransport } from "../../src/transport/index.ts";

// Each test only reads, on this machine. A program that is to fail is a stand-in, first in PATH.

const machine = new Host(
  { name: "me", address: "me", local: true },
  createTransport({ kind: "auto", connectSeconds: 10 }),
);
afterAll(() => machine.close());

let folder: string;
let host: HostUser;
beforeEach(() => {
  folder = mkdtempSync(`${tmpdir()}/runbook-looks-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(`${folder}/bin`);
  mkdirSync(`${folder}/tree/inner/deep`, { recursive: true });
  for (const name of ["top", "inner/middle", "inner/deep/low"]) writeFileSync(`${folder}/tree/${name}`, name);
  host = new HostUser(machine, { environment: new Map([["PATH", `${folder}/bin:${process.env.PATH}`]]) });
});

const standIn = (program: string, code: string) =>
  writeFileSync(`${folder}/bin/${program}`, `#!/bin/sh\n${code}\n`, { mode: 0o755 });
const breaks = (program: string) => standIn(program, `echo "${program} is broken" >&2; exit 1`);

async function plan(name: string, written: object) {
  const module = findModule(name);
  const { args } = readArguments(module, toValue(written));
  return module.plan(args, await module.inspect(args, { host, recorded: [] }));
}
const find = async (options = {}) =>
  (await plan("find", { paths: `${folder}/tree`, recurse: true, ...options })).result;

test.each([
  ["apt", "dpkg-query"],
  ["zypper", "rpm"],
])("%s does not call all files unedited when %s fails", async (manager, program) => {
  breaks(program);
  await expect(editedFiles(host, MANAGERS[manager], ["demo"])).rejects.toThrow(`${program} is broken`);
});

test("a configuration file that cannot be summed is not called edited", async () => {
  standIn("dpkg-query", `echo ' ${folder}/tree/top ${"0".repeat(32)}'`);
  expect(await editedFiles(host, MANAGERS.apt, ["demo"])).toMatchObject([{ path: `${folder}/tree/top` }]);
  breaks("md5sum");
  await expect(editedFiles(host, MANAGERS.apt, ["demo"])).rejects.toThrow("md5sum is broken");
});

test("a key is not read as absent while rpm cannot open its database", async () => {
  standIn("rpm", ":");
  const { changes } = await plan("rpm_key", { key: `${import.meta.dirname}/../lab/packages/site.asc` });
  const read = async () => `${(await host.run(changes[0].read)).stdout}`;
  expect(await read()).toBe("absent\n");
  standIn("rpm", "echo 'error: cannot open Packages database' >&2");
  expect(await read()).toBe("");
});

test("a transaction whose output was cut is not taken to have had no failed script", () => {
  const output = { code: 0, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0), cut: ["stdout"] };
  expect(withScriptFailures(MANAGERS.dnf, { outcome: "done", output }).outcome).toBe("failed");
  expect(withScriptFailures(MANAGERS.apt, { outcome: "done", output }).outcome).toBe("done");
});

test.each([
  [
    "zypper",
    "# warning: %post(tool-1.0-1.x86_64) scriptlet failed, exit status 1\nTIME|install|tool|2:1.0-1|x86_64|\n",
    "TIME|install|tool|2:1.0-1|x86_64|\n",
  ],
  [
    "dnf",
    "TIME SUBDEBUG Installed: tool-2:1.0-1.x86_64\nTIME INFO warning: %post(tool-2:1.0-1.x86_64) scriptlet failed, exit status 1\n",
    "TIME SUBDEBUG Reinstall: tool-2:1.0-1.x86_64\n",
  ],
])(
  "%s's log tells of a failed script, until the package is installed again",
  async (name, failure, again) => {
    const manager = { scriptLog: { ...MANAGERS[name].scriptLog, path: `${folder}/log` } };
    const packages = ["2:1.0-1", "2:1.1-1"].map((version) => ({ name: "tool", arch: "x86_64", version }));
    writeFileSync(`${folder}/log`, again + failure);
    expect(await withFailedScripts(host, manager, packages)).toEqual([packages[0]]);
    writeFileSync(`${folder}/log`, failure + again);
    expect(await withFailedScripts(host, manager, packages)).toEqual([]);
  },
);

test.each(["grep", "sed"])(
  "a package log that %s cannot read does not pass for one with no failure",
  async (program) => {
    const manager = { scriptLog: { ...MANAGERS.zypper.scriptLog, path: `${folder}/log` } };
    const failed = () => withFailedScripts(host, manager, [{ name: "tool", arch: "x86_64", version: "1-1" }]);
    standIn(program, "echo Input/output error >&2; exit 2");
    expect(await failed()).toEqual([]);
    writeFileSync(`${folder}/log`, "# warning: %post(tool-1-1.x86_64) scriptlet failed\n");
    await expect(failed()).rejects.toThrow(`cannot read ${folder}/log: Input/output error`);
  },
);

test.each([
  ["no crontab for root", true],
  ["crontab: can't open 'root': No such file or directory", true],
  ["crontabs/root: Input/output error", false],
])("cron takes a crontab that fails with %j for none: %s", async (said, isNone) => {
  standIn("crontab", `echo "${said}" >&2; exit 1`);
  const planned = plan("cron", { name: "tidy", state: "absent" });
  await (isNone ? expect(planned).resolves.toBeDefined() : expect(planned).rejects.toThrow(said));
});

test("a setting that was empty is not called restored when it cannot be read", async () => {
  const verify = (text: string) => settingKind.verify(host, {}, { from: "", to: "1", read: { text } });
  expect(await verify("echo")).toBeUndefined();
  expect(await verify(`cat ${folder}/none`)).toContain("unknown");
});

test("find walks a tree once, and counts a level below its depth as Ansible does", async () => {
  standIn("find", `echo >>${folder}/walks; PATH=\${PATH#*:} exec find "$@"`);
  const { files, examined, msg } = await find({ depth: 1 });
  expect([files.map(({ path }) => path), examined, msg]).toEqual([
    [`${folder}/tree/top`],
    4,
    "All paths examined",
  ]);
  expect((await host.path(`${folder}/walks`)).size).toBe(1);
  await expect(find({ depth: -2 })).rejects.toThrow("must not be negative");
});

test("find names what it could not read, but not what went meanwhile, and fails for any other cause", async () => {
  const complains = (line: string) => standIn("stat", `echo "${line}" >&2; exit 1`);
  complains("stat: cannot statx './top': Input/output error");
  expect(await find()).toMatchObject({
    msg: "Not all paths examined",
    skipped_paths: { [`${folder}/tree/top`]: "Input/output error" },
  });
  await expect(treeOf(host, `${folder}/tree`)).rejects.toThrow("top: Input/output error");
  complains("stat: cannot statx './top': No such file or directory");
  expect((await find()).msg).toBe("All paths examined");
  breaks("find");
  await expect(find()).rejects.toThrow("find is broken");
});

test("a tree is described as its paths are one by one, and a name that is not UTF-8 is refused", async () => {
  symlinkSync("top", `${folder}/tree/link`);
  symlinkSync("tree", `${folder}/way`);
  const tree = await treeOf(host, `${folder}/way`);
  expect(tree).toHaveLength(6);
  expect(tree).toEqual(await Promise.all(tree.map(({ path }) => host.path(path))));
  writeFileSync(Buffer.from(`${folder}/tree/caf\xe9`, "latin1"), "");
  await expect(treeOf(host, `${folder}/tree`)).rejects.toThrow("is not UTF-8");
});

test("a unit is not called disabled when systemctl cannot say", async () => {
  const withFile = (path: string) =>
    standIn(
      "systemctl",
      `[ $1 = show ] && exec printf 'LoadState=loaded\\nFragmentPath=${path}\\n'; echo timed out >&2; exit 1`,
    );
  withFile(`${folder}/tree/top`);
  await expect(plan("service", { name: "queue", enabled: false })).rejects.toThrow("timed out");
  withFile(`${folder}/deleted`);
  expect((await plan("service", { name: "queue", enabled: false })).changes).toEqual([]);
});

test("the facts of a probe that fails are left out", async () => {
  for (const program of ["ip", "date", "id"]) breaks(program);
  const facts = await gatherFacts(host, "common");
  expect(["interfaces", "default_ipv4", "date_time", "user_uid"].filter((name) => facts.has(name))).toEqual(
    [],
  );
  expect(facts.get("memtotal_mb")).toBeGreaterThan(0);
});

test("a search for logs says when it was cut short, and fails without GNU's find", async () => {
  const list = (most: number) => listFiles(host, `${folder}/tree`, [], most);
  expect(await list(10_000)).toMatchObject({ complete: true, files: { length: 3 } });
  expect((await list(100)).complete).toBe(false);
  breaks("find");
  await expect(list(10_000)).rejects.toThrow("find is broken");
  expect((await readOpenFiles(host, "0:0")).complete).toBe(false);
});

test("free_logs is not changed if it freed nothing", () => {
  const changed = (said: string) =>
    findModule("free_logs").conclude({}, [{ code: 0, stdout: Buffer.from(said), cut: [] }]).changed;
  expect(changed("left /var/log/a.1: it has changed since it was listed\n")).toBe(false);
  expect(changed("freed /var/log/a.1\n")).toBeUndefined();
});

test("a folder of plugins that cannot be read is named, and one that is missing is not", () => {
  expect([namesIn(`${folder}/library`), whyMaybeMissed()]).toEqual([[], undefined]);
  symlinkSync("library", `${folder}/library`);
  expect([namesIn(`${folder}/library`), whyMaybeMissed()]).toEqual([[], expect.stringContaining("/library")]);
});

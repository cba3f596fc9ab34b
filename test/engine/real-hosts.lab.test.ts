import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startLab } from "../lab/lab.ts";
import { keys } from "../lab/terminal.ts";
import { workspacesOf } from "../runs/recovery/workspace.ts";
import { hostNames, needsOpen, note, setLimit } from "../runs/tasks.ts";

let lab;
let workspace;
beforeAll(async () => {
  lab = await startLab({ hosts: hostNames(12) });
  workspace = workspacesOf(lab);
});
afterAll(() => lab?.stop());

const going = (task) => ({ irreversible: true, ignore_errors: true, ...task });

describe.concurrent("commands over SSH", () => {
  test("end as they would at a prompt, whatever the login script prints", async () => {
    const at = await workspace().write(
      [
        { shell: 'pkill -f "sleep 4001"; echo done' },
        { command: "pkill -f 'no such process 4001'" },
        { shell: "exit 255" },
        { command: "cat" },
        { shell: "sleep 300 & echo started" },
        { shell: "printf 'caf\\351'" },
      ].map(going),
    );
    await at.host.write("/root/.bashrc", "printf 'Welcome\\0 in'; echo Beware >&2\n");
    const { finished } = await at.events("apply");
    expect(finished.map(({ status, output }) => [status, output])).toEqual([
      ["changed", { code: 0, stdout: "done" }],
      ["failed", { code: 1 }],
      ["failed", { code: 255 }],
      ["changed", { code: 0 }],
      ["changed", { code: 0, stdout: "started" }],
      ["changed", { code: 0, stdout: "caf\ufffd" }],
    ]);
    expect(await at.host.sh("flock -n /run/lock/runbook.lock pgrep -c -f '^sleep 300'")).toBe("1");
  });

  test("fail at their time limit, in bounded room, and leave nothing running", async () => {
    const at = await workspace().write(
      [
        { shell: "trap '' TERM; sleep 300", timeout: 1 },
        { command: "yes", timeout: 1 },
        { command: "cat /dev/zero", timeout: 1 },
      ].map(going),
    );
    const { finished } = await at.events("apply");
    expect(finished.map(({ message }) => message)).toEqual(
      Array(3).fill(expect.stringContaining("time limit of 1s")),
    );
    expect((await at.host.run("pgrep -f '^(sleep 300|yes|cat /dev/zero)'")).stdout).toBe("");
    expect(Number(await at.host.sh("du -sm /var/lib/runbook | cut -f1"))).toBeLessThan(15);
  });

  test("whose output was cut cannot be read as if it were whole", async () => {
    const at = await workspace().write([
      { probe: "yes | head -c 5000000", register: "much" },
      { assert: { that: "much.rc == 0" } },
      { assert: { that: "'error' not in much.stdout" } },
    ]);
    const { statuses, finished } = await at.events("apply");
    expect([statuses, finished[2].message]).toEqual([
      ["ok", "ok", "failed"],
      expect.stringContaining("4 MiB"),
    ]);
  });

  test("take a host's text as text: in a template, a shell line and the terminal", async () => {
    const at = workspace();
    await at.host.write("/srv/text", "{{ 6 * 7 }} $(touch /srv/ran) \x1b[2J");
    await at.write([
      { probe: "cat /srv/text", register: "text" },
      { set_fact: { copied: "{{ text.stdout }}" } },
      { debug: { msg: "{{ hostvars[inventory_hostname].copied }}" } },
      going({ shell: "echo {{ copied }}" }),
    ]);
    const { stdout } = await at.run("apply");
    expect(stdout).toContain("{{ 6 * 7 }} $(touch /srv/ran) \\x1b[2J");
    expect(stdout).toContain("| quote");
    expect(await at.host.sh("ls /srv")).toBe("text");
  });
});

describe.concurrent("a dry run", () => {
  test("predicts what reads a planned edit, says what it depends on otherwise, and writes nothing", async () => {
    const at = await workspace().write(
      [
        { name: "Folder", file: { path: "/srv/new", state: "directory" } },
        { name: "Edit", copy: { dest: "/srv/new/conf", content: "limit 1\n" } },
        { replace: { path: "/srv/new/conf", regexp: "1", replace: "2" } },
        { slurp: { src: "/srv/new/conf" }, register: "conf" },
        { assert: { that: "conf.content | b64decode == 'limit 2\\n'" } },
        { name: "Grep", probe: "grep 2 /srv/new/conf", register: "found" },
        { fail: {}, when: "found.rc != 0" },
        { name: "Make", shell: "echo x > /srv/made", register: "made", irreversible: true },
        { lineinfile: { path: "/srv/made", line: "y" } },
        { copy: { dest: "/srv/out", content: "{{ made.stdout }}" }, notify: "Tell" },
        { probe: "false", register: "waited", until: "waited.rc == 0", retries: 100 },
      ],
      { handlers: [note("Tell")] },
    );
    const before = await at.host.snapshot({ times: true });
    const { code, finished } = await at.events("apply", "--dry-run");
    expect(finished.map(({ status, message }) => message ?? status)).toEqual([
      ...["changed", "changed", "changed", "ok", "ok"],
      ...[
        "depends on replace: /srv/new/conf",
        "depends on Grep",
        "changed",
        "depends on Make",
        "depends on Make",
      ],
      ...["depends on copy: /srv/out", "depends on copy: /srv/out"],
    ]);
    expect(finished[2].planned[0].diff).toContain("-limit 1\n+limit 2");
    expect([code, await at.host.snapshot({ times: true })]).toEqual([0, before]);
    expect((await lab.operator.run(`ls ${at.env.RUNBOOK_STATE_DIR}`)).code).not.toBe(0);
  });
});

test.concurrent("read-only tasks need no writable disk, and leave no trace", async () => {
  const at = await workspace().write([
    { probe: "cat /etc/hostname" },
    { stat: { path: "/etc/hostname" } },
    { command: "uname", changed_when: false },
  ]);
  for (const folder of ["/tmp", "/var/lib", "/var/tmp", "/dev/shm", "/run/lock"])
    await at.host.sh(`mount -t tmpfs -o ro none ${folder}`);
  expect(await at.events("apply")).toMatchObject({ code: 0, statuses: ["ok", "ok", "ok"] });
});

test.concurrent("bad input exits 2 before any host is contacted", async () => {
  const at = await workspace().write([note("one")]);
  await at.host.write("/root/.bashrc", "echo login >> /srv/log\n");
  const refusal = async (...flags) => {
    const { code, stderr } = await lab.runbook(at.argumentsOf("apply", flags), { env: at.env, input: "y\n" });
    expect(code, stderr).toBe(2);
    return stderr;
  };
  expect(await refusal()).toContain("--yes");
  expect(await refusal("-y", "--limit", "")).toContain("--limit");
  expect(await refusal("-y", "--limit", `${at.host.name},node0`)).toContain("node0");
  expect(await refusal("-y", "--forks", "0")).toContain("1 or more");
  expect(await refusal("--dryrun")).toContain("--dry-run");
  await at.write([
    { hosts: "all", tasks: [note("one")] },
    { hosts: "alll", tasks: [note("two")] },
  ]);
  expect(await refusal("-y")).toMatch(/"alll" matches no host.*fix.yaml:\d+/s);
  expect(await at.log()).toEqual([]);
});

test.concurrent("a host that restarts between two tasks leaves the next command in no doubt", async () => {
  const at = workspace();
  const gateHere = {
    probe: `touch ${at.folder}/waiting; until [ -e ${at.folder}/open ]; do sleep 0.05; done`,
    delegate_to: "localhost",
  };
  await at.write([note("before"), gateHere, note("after")]);
  const runner = at.start("apply");
  await lab.operator.sh(`until [ -e ${at.folder}/waiting ]; do sleep 0.05; done`);
  await at.host.reboot();
  await lab.operator.sh(`touch ${at.folder}/open`);
  expect([(await runner.done).code, await at.log()]).toEqual([0, ["before", "after"]]);
});

test.concurrent.each([
  ["r", 0, ["one", "two"]],
  ["b", 1, ["one", "unone"]],
  ["k", 1, ["one"]],
])("a failed play is asked about on a terminal, where %s decides", async (key, code, log) => {
  const at = await workspace().write([note("one"), needsOpen, note("two")]);
  const terminal = at.terminal("apply");
  await terminal.waitFor("Go ahead?");
  terminal.type(`a${keys.enter}`);
  await terminal.waitFor("What now?");
  await at.open();
  terminal.type(key + keys.enter);
  expect([await terminal.exited, await at.log()]).toEqual([code, log]);
});

test.concurrent("a file that changes while the prompt is open is planned again, and asked about again", async () => {
  const at = await workspace().write([setLimit(2)]);
  await at.host.write("/srv/conf", "limit 1\n");
  const terminal = at.terminal("apply");
  await terminal.waitFor("Go ahead?");
  await at.host.write("/srv/conf", "limit 7\n");
  terminal.type(`y${keys.enter}`);
  await terminal.waitFor(/-limit 7.*Go ahead\?/s);
  expect(await at.host.read("/srv/conf")).toBe("limit 7\n");
  terminal.type(`y${keys.enter}`);
  expect([await terminal.exited, await at.host.read("/srv/conf")]).toEqual([0, "limit 2\n"]);
});

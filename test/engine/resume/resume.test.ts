import { describe, expect, test } from "vitest";
import { routesOf } from "../../../src/journal/history/store.ts";
import { asFirstRelease } from "../../runs/first-release.ts";
import { needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const KEEP = { on_failure: "keep" };
const storedFiles = (host) =>
  Object.keys(host.snapshot("/var/lib/runbook")).filter((path) => path.endsWith(".values"));
const loseStored = (at) => {
  for (const path of storedFiles(at.host)) at.host.files.remove(path);
};
const KEY = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg\n-----END PRIVATE KEY-----";

const readToken = { name: "read", probe: "cat /srv/token", register: "old", no_log: true };
const replaceToken = { copy: { dest: "/srv/token", content: "new" }, no_log: true };
const saveAs = (content) => ({ copy: { dest: "/srv/saved", content } });

/** Applies tasks that stop at `needsOpen`, and opens the way for a resume. */
async function stoppedAt(tasks, { hosts = 1, token = "sesame-4711", keywords = KEEP } = {}) {
  const at = fakeWorkspace(hosts).write(tasks, keywords);
  for (const host of at.hosts) host.write("/srv/token", token);
  expect((await at.apply()).code).toBe(1);
  for (const host of at.hosts) at.open(host);
  return at;
}

describe("a hidden value", () => {
  test.each([
    ["a no_log result", [readToken], "{{ old.stdout }}", "sesame-4711"],
    [
      "a private key",
      [{ slurp: { src: "/srv/token" }, register: "old" }],
      "{{ old.content | b64decode }}",
      KEY,
    ],
    ["a key in a command's output", [{ ...readToken, no_log: false }], "{{ old.stdout }}", KEY],
    [
      "a fact made of one",
      [readToken, { set_fact: { made: "{{ old.stdout | lower }}" } }],
      "{{ made }}",
      "sesame",
    ],
    [
      "the result of a hidden change",
      [{ copy: { dest: "/srv/other", content: "x" }, register: "old", no_log: true }],
      "{{ old.dest }}",
      "/srv/other",
    ],
  ])("is what the run had, after its host has changed: %s", async (_, reads, content, token) => {
    const at = await stoppedAt([...reads, replaceToken, needsOpen, saveAs(content)], { token });
    expect(await at.resume()).toMatchObject({ code: 0, notices: [] });
    expect(at.host.read("/srv/saved")).toBe(token);
    const kept = at.stored() + storedFiles(at.host).map((path) => at.host.read(path));
    expect(kept).not.toMatch(/sesame|MIIEvQ/);
  });

  test("stays hidden once it is recalled, and outlasts a second resume", async () => {
    const second = { probe: "test -e /srv/second" };
    const at = await stoppedAt([
      readToken,
      replaceToken,
      needsOpen,
      second,
      { debug: { var: "old" } },
      saveAs("{{ old.stdout }}"),
    ]);
    expect((await at.resume()).code).toBe(1);
    at.host.write("/srv/second", "");
    const { code, stdout } = await at.resume({ diff: true });
    expect([code, at.host.read("/srv/saved")]).toEqual([0, "sesame-4711"]);
    expect(stdout + at.stored()).not.toContain("sesame");
  });

  test("is written nowhere by a run that only reads, or by a dry run", async () => {
    const at = fakeWorkspace().write([readToken, { ...replaceToken, tags: "change" }]);
    at.host.write("/srv/token", "sesame");
    expect([
      (await at.apply({ skipTags: ["change"] })).code,
      (await at.apply({ dryRun: true })).code,
    ]).toEqual([0, 0]);
    expect(at.host.snapshot("/var")).toEqual({});
  });

  test("of a host that is only read goes to the one that is changed, where prune finds it", async () => {
    const onSecond = { when: "inventory_hostname == 'node2'" };
    const at = await stoppedAt(
      [
        readToken,
        note("one", onSecond),
        needsOpen,
        { ...saveAs("{{ hostvars.node1.old.stdout }}"), ...onSecond },
      ],
      { hosts: 2 },
    );
    at.host.write("/srv/token", "rotated");
    expect((await at.resume()).code).toBe(0);
    expect([at.hosts[1].read("/srv/saved"), storedFiles(at.host)]).toEqual(["sesame-4711", []]);
    expect(routesOf(at.store.read(at.store.ids()[0]).state).map(({ name }) => name)).toEqual(["node2"]);
  });

  test("is read again, with a notice, only while its host is unchanged, and is stored from then on", async () => {
    const second = { probe: "test -e /srv/second" };
    const at = await stoppedAt([readToken, needsOpen, replaceToken, second, saveAs("{{ old.stdout }}")]);
    expect((await at.resume()).notices).toMatchObject([
      { text: expect.stringContaining('"read" was read again') },
    ]);
    at.host.write("/srv/second", "");
    expect([(await at.resume()).code, at.host.read("/srv/saved")]).toEqual([0, "sesame-4711"]);
  });

  const damage = (at) =>
    at.host.write(storedFiles(at.host)[0], `AAAA${at.host.read(storedFiles(at.host)[0])}`);
  test.each([
    ["the first release did not store it", asFirstRelease],
    ["its file is gone", loseStored],
    ["its file was altered", damage],
  ])("stops a resume where it is needed, if %s", async (_, lose) => {
    const use = { ...saveAs("{{ made | default('none') }}"), ignore_errors: true };
    const at = await stoppedAt([
      { hosts: "all", tasks: [readToken, { set_fact: { made: "{{ old.stdout }}" } }, replaceToken] },
      { hosts: "all", tasks: [needsOpen, note("one"), use, note("two")] },
    ]);
    lose(at);
    const { code, summary } = await at.resume();
    expect([code, summary.reason]).toEqual([
      1,
      expect.stringMatching(/hidden result of .* on node1 .* Roll the run back/),
    ]);
    expect(summary.next.map(({ command }) => command.split(" ")[1])).toEqual(["show", "rollback"]);
    expect([at.log(), at.host.files.has("/srv/saved")]).toEqual([["one"], false]);
    expect([(await at.rollback()).code, at.host.read("/srv/token")]).toEqual([0, "sesame-4711"]);
  });

  test("that is lost does not stop a resume that has no more use for it", async () => {
    const at = await stoppedAt([readToken, saveAs("{{ old.stdout }}"), needsOpen, note("one")]);
    asFirstRelease(at);
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["one"]]);
  });

  test("waits for its host if that is down", async () => {
    const at = await stoppedAt([readToken, replaceToken, needsOpen, saveAs("{{ old.stdout }}")]);
    at.host.stop();
    expect((await at.resume()).summary.hosts.unreachable).toEqual(["node1"]);
    at.host.start();
    expect([(await at.resume()).code, at.host.read("/srv/saved")]).toEqual([0, "sesame-4711"]);
  });
});

describe("a loop that is cut short", () => {
  const ITEMS = ["a1", "a2", "a3", "a4", "a5", "a6"];
  const waitAtThird = "until [ {{ item }} != a3 ]; do test -e /srv/open && exit 0; sleep 0.05; done";
  const move = {
    shell: `rm -f /srv/q/{{ item }}; echo {{ item }} >> /srv/log; ${waitAtThird}`,
    irreversible: true,
  };
  const fromLookup = "{{ lookup('file', 'list').split() }}";
  const LOOPS = {
    "a hidden result": [
      { probe: "ls /srv/q", register: "todo", no_log: true },
      { ...move, loop: "{{ todo.stdout_lines }}" },
    ],
    "a lookup": [{ ...move, loop: fromLookup }],
    "a lookup, under no_log": [{ ...move, loop: fromLookup, no_log: true }],
    "a lookup, for an include": [{ include_tasks: "move.yaml", loop: fromLookup }],
  };

  async function killedAtThird(tasks) {
    const at = fakeWorkspace()
      .write(tasks, KEEP)
      .writeBeside("move.yaml", [move])
      .writeBeside("list", ITEMS.join(" "));
    for (const item of ITEMS) at.host.write(`/srv/q/${item}`, "");
    const running = at.apply();
    await at.logged("a3");
    running.kill();
    await running;
    at.writeBeside("list", ITEMS.slice(3).join(" ")).open();
    return at;
  }

  test.each(Object.entries(LOOPS))("goes on with the list that it had from %s", async (name, tasks) => {
    const at = await killedAtThird(tasks);
    expect([(await at.resume()).code, at.log()]).toEqual([0, ITEMS]);
    expect(/\ba[26]\b/.test(at.stored())).toBe(!/hidden|no_log/.test(name));
  });

  test.each(Object.entries(LOOPS))("stops if the first release began it from %s", async (_, tasks) => {
    const at = await killedAtThird(tasks);
    asFirstRelease(at);
    const { code, summary } = await at.resume();
    expect([code, summary.reason, at.log()]).toEqual([
      3,
      expect.stringContaining("Roll the run back"),
      ITEMS.slice(0, 3),
    ]);
  });

  test.each([
    ["ansible_play_hosts", "{{ item }}"],
    ["ansible_play_hosts | map('extract', hostvars)", "{{ item.inventory_hostname }}"],
  ])("keeps to %s although a host is back", async (list, name) => {
    const each = {
      shell: `[ ${name} != node3 ] || test -e /srv/open && echo ${name} >> /srv/log`,
      irreversible: true,
    };
    const at = fakeWorkspace(3).write([{ ping: {} }, { ...each, loop: `{{ ${list} }}` }], KEEP);
    at.host.stop();
    await at.apply();
    at.host.start();
    for (const host of at.hosts) at.open(host);
    expect((await at.resume()).code).toBe(0);
    expect(at.logs().slice(0, 2)).toEqual([
      ["node1", "node2", "node3"],
      ["node2", "node3"],
    ]);
  });

  test("gets a new list when its play starts over", async () => {
    const at = fakeWorkspace()
      .write([note("{{ item }}", { loop: fromLookup }), needsOpen])
      .writeBeside("list", "a");
    await at.apply();
    at.writeBeside("list", "b").open();
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["a", "una", "b"]]);
  });
});

describe("a file that is edited before a resume", () => {
  test.each(["copy", "template"])("stops it where %s has sent the old one", async (module) => {
    const at = fakeWorkspace(2).write(
      [needsOpen, { [module]: { src: "{{ 'conf' }}", dest: "/srv/conf" } }],
      KEEP,
    );
    at.writeBeside("conf", "old").open();
    await at.apply();
    at.writeBeside("conf", "new").open(at.hosts[1]);
    const { code, summary } = await at.resume();
    expect([code, summary.reason]).toEqual([1, expect.stringContaining(`${at.folder}/conf has been edited`)]);
    at.writeBeside("conf", "old");
    expect([(await at.resume()).code, at.hosts.map((host) => host.read("/srv/conf"))]).toEqual([
      0,
      ["old", "old"],
    ]);
  });

  test("stops it also where a host had the old one already", async () => {
    const at = fakeWorkspace(2).write([needsOpen, { copy: { src: "conf", dest: "/srv/conf" } }], KEEP);
    at.writeBeside("conf", "old").open();
    at.host.write("/srv/conf", "old");
    await at.apply();
    at.writeBeside("conf", "new").open(at.hosts[1]);
    expect([(await at.resume()).code, at.hosts[1].read("/srv/conf")]).toEqual([1, undefined]);
  });

  test("is sent if the old one is in force nowhere", async () => {
    const at = fakeWorkspace().write([{ copy: { src: "conf", dest: "/srv/conf" } }, needsOpen]);
    await at.writeBeside("conf", "old").apply();
    at.writeBeside("conf", "new").open();
    expect([(await at.resume()).code, at.host.read("/srv/conf")]).toEqual([0, "new"]);
  });
});

test("an item that had nothing to change does not take back a later item's change", async () => {
  const edit = { lineinfile: { path: "/srv/conf", line: "on", state: "{{ item }}" }, register: "edits" };
  const report = { debug: { msg: "{{ edits.results | map(attribute='changed') | list }}" } };
  for (let nth = 1; ; nth++) {
    const at = fakeWorkspace().write([{ ...edit, loop: ["absent", "present"] }, report]);
    at.host.write("/srv/conf", "");
    const running = at.apply();
    let requests = 0;
    at.host.onRequest = () => ++requests === nth && running.kill();
    if ((await running).code !== "killed") return expect(nth).toBeGreaterThan(5);
    const [[run, stored]] = at.store.runs;
    stored.journal = stored.journal.subarray(0, stored.synced);
    const { code, stdout } = await at.resume({ run });
    expect([code, at.host.read("/srv/conf")], `request ${nth}`).toEqual([0, "on\n"]);
    if (stdout.includes("debug")) expect(stdout).toMatch(/false\W+true/i);
  }
});

import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { fails, needsOpen, note, reload, setLimit } from "../../runs/tasks.ts";
import { scriptedOperator } from "../fake/operator.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

function withConf(conf = "limit 1\n") {
  const at = fakeWorkspace();
  at.host.write("/srv/conf", conf);
  return at;
}

describe("a failed play", () => {
  test.each([
    ["rollback", ["one", "two", "untwo"], ["one", "two"], ["one", "two", "untwo", "two"]],
    ["rollback_all", ["one", "two", "untwo"], ["one", "two", "untwo"], ["one", "two", "untwo", "two"]],
    ["keep", ["one", "two"], ["one", "two"], ["one", "two"]],
  ])(
    "under %s is undone where it should be, keeps the play before, and can be resumed",
    async (on_failure, bad, good, resumed) => {
      const at = fakeWorkspace(2).write([
        { hosts: "all", tasks: [note("one")] },
        { hosts: "all", on_failure, tasks: [note("two"), needsOpen] },
      ]);
      at.open(at.hosts[1]);
      expect((await at.apply()).code).toBe(1);
      expect(at.logs()).toEqual([bad, good]);
      at.open();
      expect((await at.resume()).code).toBe(0);
      expect(at.log()).toEqual(resumed);
    },
  );

  test("is undone after a failed always, with the undo of the command that failed part-way", async () => {
    const at = fakeWorkspace().write([
      { block: [note("one")], always: [note("two", { shell: "echo two >> /srv/log; false" })] },
    ]);
    expect((await at.apply()).code).toBe(1);
    expect(at.log()).toEqual(["one", "two", "untwo", "unone"]);
  });

  test("is undone after a failed handler, which runs again once the file is back", async () => {
    const handlers = [{ ...reload, shell: `${reload.shell}; grep -q 1 /srv/conf` }];
    const at = withConf().write([setLimit(2, { notify: "reload" }), note("one")], { handlers });
    expect((await at.apply()).code).toBe(1);
    expect(at.log()).toEqual(["one", "loaded limit 2", "unone", "loaded limit 1"]);
  });

  test("that is kept and resumed runs its always again, and its pending handler, but no finished item", async () => {
    const items = {
      shell: "[ {{ item }} != b ] || [ -e /srv/open ] && echo {{ item }} >> /srv/log",
      loop: ["a", "b"],
      irreversible: true,
    };
    const tasks = [setLimit(2, { notify: "reload" }), { block: [items], always: [note("tidy")] }];
    const at = withConf().write(tasks, { handlers: [reload] });
    expect((await at.apply({ onFailure: "keep" })).code).toBe(1);
    at.open();
    expect((await at.resume()).code).toBe(0);
    expect(at.log()).toEqual(["a", "tidy", "untidy", "b", "tidy", "loaded limit 2"]);
  });

  test("whose undo fails exits 3, and the undo can be run again", async () => {
    const at = fakeWorkspace().write([
      note("one", { undo: "test -e /srv/open && echo unone >> /srv/log" }),
      { fail: {} },
    ]);
    expect((await at.apply()).code).toBe(3);
    at.open();
    expect([(await at.rollback()).code, at.log()]).toEqual([0, ["one", "unone"]]);
  });

  test("keeps a file that a failed undo line needs, and undoes the rest", async () => {
    const saved = { copy: { dest: "/srv/saved", content: "unone\n" } };
    const undo = "test -e /srv/open && cat /srv/saved >> /srv/log";
    const at = withConf().write([setLimit(2), saved, note("one", { undo }), { fail: {} }]);
    expect([(await at.apply()).code, at.host.read("/srv/conf")]).toEqual([3, "limit 1\n"]);
    at.open();
    expect([(await at.rollback()).code, at.log()]).toEqual([0, ["one", "unone"]]);
    expect(at.host.files.list("/srv")).not.toContain("saved");
  });

  test.each([
    ["retry", "rollback", 0, ["one", "two"]],
    ["rollback", "keep", 1, ["one", "unone"]],
    ["keep", "rollback", 1, ["one"]],
    ["stop", "rollback", 130, ["one"]],
  ])("follows the operator's %s, and not its own %s", async (answer, on_failure, code, log) => {
    const at = fakeWorkspace().write([note("one"), needsOpen, note("two")], { on_failure });
    const operator = scriptedOperator("all", () => at.open() ?? answer);
    expect([(await at.apply({ operator })).code, at.log()]).toEqual([code, log]);
  });

  test("of one host leaves what it did elsewhere for all of them", async () => {
    const shared = note("shared", { run_once: true, delegate_to: "node2" });
    const at = fakeWorkspace(2).write([shared, note("own"), needsOpen]);
    at.open(at.hosts[1]);
    expect((await at.apply()).code).toBe(1);
    at.open();
    expect((await at.resume()).code).toBe(0);
    expect(at.logs()).toEqual([
      ["own", "unown", "own"],
      ["shared", "own"],
    ]);
  });
});

describe("a rollback", () => {
  test("leaves a file that somebody else changed, shows how, and with --force saves theirs", async () => {
    const at = withConf().write([setLimit(2), reload]);
    const { run } = (await at.apply()).summary;
    at.host.files.append("/srv/conf", "theirs\n");
    rmSync(at.file);
    delete at.store.runs.get(run).copies.playbook;
    const untouched = at.host.snapshot();
    expect((await at.rollback({ dryRun: true })).stdout).toContain("+theirs");
    expect(at.host.snapshot()).toEqual(untouched);

    const { code, stdout } = await at.rollback();
    expect([code, stdout]).toEqual([3, expect.stringMatching(/\+theirs.*--force/s)]);
    expect([at.host.read("/srv/conf"), at.log()]).toEqual(["limit 2\ntheirs\n", ["loaded limit 2"]]);

    const forced = await at.rollback({ force: true });
    expect([forced.code, at.log()]).toEqual([0, ["loaded limit 2", "loaded limit 1"]]);
    expect(at.host.read(forced.events.find(({ saved }) => saved).saved)).toBe("limit 2\ntheirs\n");
  });

  test("has nothing to do for a file that is already back, or a second time", async () => {
    const at = withConf().write([setLimit(2), note("one")]);
    await at.apply();
    at.host.write("/srv/conf", "limit 1\n");
    const { events } = await at.rollback();
    expect(events.filter(({ type }) => type === "undone").map(({ outcome }) => outcome)).toEqual([
      "restored",
      "unchanged",
    ]);
    const again = await at.rollback();
    expect([again.code, again.summary.hosts.changed, at.log()]).toEqual([0, [], ["one", "unone"]]);
    expect((await at.resume()).code, "a run that was undone is not resumed").toBe(2);
  });

  test("names the later run that is in its way", async () => {
    const at = withConf().write([setLimit("{{ to }}")]);
    const [first, second] = [
      await at.apply({ extraVars: ["to=2"] }),
      await at.apply({ extraVars: ["to=3"] }),
    ].map(({ summary }) => summary.run);
    const blocked = await at.rollback({ run: first });
    expect([blocked.code, blocked.stdout]).toEqual([3, expect.stringContaining(second)]);
    for (const run of [second, first]) expect((await at.rollback({ run })).code).toBe(0);
    expect(at.host.read("/srv/conf")).toBe("limit 1\n");
  });

  test("goes back to a checkpoint, and says what cannot be undone", async () => {
    const play = (name, more?) => ({ name, hosts: "all", tasks: [note(name, more)] });
    const at = fakeWorkspace().write([
      play("one"),
      play("two"),
      play("three", { undo: undefined, irreversible: true }),
    ]);
    await at.apply();
    expect((await at.rollback({ to: "onne" })).stderr).toContain('did you mean "one"');
    const { code, stdout } = await at.rollback({ to: "one" });
    expect([code, stdout, at.log()]).toEqual([
      0,
      expect.stringMatching(/cannot be undone/i),
      ["one", "two", "three", "untwo"],
    ]);
  });

  test("exits 3 for a host that it cannot reach, and does the rest later", async () => {
    const at = fakeWorkspace(2).write([note("one")]);
    await at.apply();
    at.host.stop();
    expect([(await at.rollback()).code, at.log(at.hosts[1])]).toEqual([3, ["one", "unone"]]);
    at.host.start();
    expect((await at.rollback()).code).toBe(0);
    for (const host of at.hosts) expect(at.log(host)).toEqual(["one", "unone"]);
  });

  test("reloads again, though the reload's own play was undone before", async () => {
    const plays = [
      { hosts: "all", tasks: [{ copy: { dest: "/srv/conf", content: "new" } }] },
      { hosts: "all", tasks: [reload, fails] },
    ];
    const at = withConf("old").write(plays);
    await at.apply();
    expect((await at.rollback()).code).toBe(0);
    const { stdout } = await at.rollback();
    expect(at.log()).toEqual(["loaded new", "loaded new", "loaded old"]);
    expect(stdout).toMatch(/nothing to undo/i);
  });
});

describe("the undo of a command that failed", () => {
  const failing = (more = {}) => note("it", { shell: "echo it >> /srv/log; test -e /srv/open", ...more });

  test("is left out under undo_if: succeeded, on the hosts where it failed", async () => {
    const at = fakeWorkspace(2).write([failing({ undo_if: "succeeded" })], { on_failure: "keep" });
    at.open(at.hosts[1]);
    await at.apply();
    for (const dryRun of [true, false]) {
      const { code, stdout } = await at.rollback({ dryRun });
      expect([code, stdout]).toEqual([0, expect.stringContaining("it failed, so its undo is not run")]);
    }
    expect(at.logs()).toEqual([["it"], ["it", "unit"]]);
  });

  test("runs by default, and both prompts and the dry run say that the command failed", async () => {
    const at = fakeWorkspace().write([note("fine"), failing()]);
    const warnedOf = [];
    const operator = {
      ...scriptedOperator(),
      afterFailure: async ({ failed }) => warnedOf.push(failed) && "keep",
      confirm: async ({ undoing, hosts }) => (undoing ? warnedOf.push(hosts[0].failed) && "yes" : "all"),
    };
    await at.apply({ operator });
    expect((await at.rollback({ dryRun: true })).stdout.match(/Its command failed/g)).toHaveLength(1);
    expect((await at.rollback({ operator })).stdout).toContain("it failed, and its undo ran");
    expect(warnedOf).toMatchObject([[{ subject: failing().shell }], [{ subject: failing().shell }]]);
    expect(at.log()).toEqual(["fine", "it", "unit", "unfine"]);
  });
});

const writing = (content) => ({ copy: { dest: "/srv/pool", content } });
const journalOf = (at, run) => `${at.store.runs.get(run).journal}`;

/** Applies a temporary fix of one hour, and gives the run's id. */
async function fixed(at, tasks, check = [], { inputs = undefined, ...options } = {}) {
  at.write({ inputs, plays: [{ hosts: "all", temporary: { for: "1h", check }, tasks }] });
  const { code, summary } = await at.apply(options);
  expect(code).toBe(0);
  return summary.run;
}

async function overdue(at, ...fix) {
  const run = await fixed(at, ...fix);
  at.clock.advance(7200);
  return run;
}

describe("expire", () => {
  test("leaves a fix until it is due", async () => {
    const at = fakeWorkspace();
    await fixed(at, [writing("ours")]);
    at.clock.advance(3599);
    expect([(await at.expire()).code, at.host.read("/srv/pool")]).toEqual([0, "ours"]);
    at.clock.advance(1);
    expect([(await at.expire()).code, at.host.read("/srv/pool")]).toEqual([0, undefined]);
  });

  test("leaves a fix that was made permanent", async () => {
    const at = fakeWorkspace();
    expect((await at.keep(await overdue(at, [writing("ours")]))).stdout).toContain("permanent");
    expect([(await at.expire()).code, at.host.read("/srv/pool")]).toEqual([0, "ours"]);
  });

  test("writes down a conflict once, and has the run's values for every check", async () => {
    const at = fakeWorkspace(2);
    const [first, second] = at.hosts;
    const register = { command: "echo 7", register: "old", changed_when: false };
    const once = { set_fact: { shared: 8 }, run_once: true };
    const check = [{ assert: { that: ["old.stdout == '7'", "shared == 8"] } }];
    const run = await overdue(at, [register, once, writing("ours")], check);
    second.write("/srv/pool", "theirs");
    expect(await at.expire()).toMatchObject({
      code: 3,
      stdout: expect.stringContaining(`runbook expire ${run} --force`),
    });
    expect(first.files.has("/srv/pool")).toBe(false);
    const journal = journalOf(at, run);
    expect((await at.expire()).code).toBe(3);
    expect(journalOf(at, run)).toBe(journal);
    expect((await at.expire({ run, force: true })).code).toBe(0);
    expect(second.files.has("/srv/pool")).toBe(false);
  });

  test("gives up on an undo that keeps failing, and still expires the other runs", async () => {
    const at = fakeWorkspace(2);
    await overdue(at, [writing("other")], [{ command: "test -e /srv/safe", changed_when: false }]);
    const failing = await overdue(at, [{ command: "true", undo: "echo tried >>/srv/tries; false" }]);
    for (let tries = 0; tries < 3; tries++) expect((await at.expire({ run: failing })).code).toBe(3);
    const journal = journalOf(at, failing);
    for (const host of at.hosts) host.write("/srv/safe", "");
    expect(await at.expire()).toMatchObject({ code: 3, stdout: expect.stringContaining("no longer tried") });
    expect(at.host.read("/srv/tries")).toBe("tried\n".repeat(3));
    expect(journalOf(at, failing)).toBe(journal);
    expect(at.host.files.has("/srv/pool")).toBe(false);
  });

  test("needs a secret again only for the run whose undo holds it", async () => {
    const at = fakeWorkspace(2).writeBeside("secrets.yaml", "token: swordfish\n");
    const extraVars = [`@${at.folder}/secrets.yaml`];
    const task = { command: "true", undo: "echo {{ token | quote }} >/srv/undone" };
    await overdue(at, [task], [], { extraVars, inputs: { token: { secret: true } } });
    expect(await at.expire()).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('secret input "token"'),
    });
    await overdue(at, [writing("open")]);
    expect((await at.expire({ extraVars })).code).toBe(0);
    expect(at.host.read("/srv/undone")).toBe("swordfish\n");
    expect(at.host.files.has("/srv/pool")).toBe(false);
  });
});

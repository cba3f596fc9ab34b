import { describe, expect, test } from "vitest";
import { fails, gated, reload, setLimit } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const LIVE = "/proc/sys/net/core/somaxconn";

const SUBJECTS = {
  file: { task: setLimit("{{ to }}"), path: "/srv/conf", text: (value) => `limit ${value}\n` },
  setting: {
    task: { sysctl: { name: "net.core.somaxconn", value: "{{ to }}" } },
    path: LIVE,
    text: (value) => `${value}\n`,
  },
};

function* orders(items) {
  if (items.length === 0) yield [];
  for (const item of items)
    for (const rest of orders(items.filter((other) => other !== item))) yield [item, ...rest];
}

describe.each(Object.entries(SUBJECTS))("runs that change one %s", (_, { task, path, text }) => {
  /** From 100, one run for each value. */
  async function runsTo(...values) {
    const at = fakeWorkspace().write([task]);
    at.host.write(path, text(100));
    at.host.write("/etc/sysctl.conf", "net.core.somaxconn=100\n");
    const runs = [];
    for (const value of values) runs.push((await at.apply({ extraVars: [`to=${value}`] })).summary.run);
    return { at, runs };
  }

  test("leave it as it was when the second set it back, and the first is undone first", async () => {
    const { at, runs } = await runsTo(500, 100);
    expect((await at.rollback({ run: runs[0] })).code).toBe(0);
    for (const dryRun of [true, false]) {
      const { code, stdout } = await at.rollback({ run: runs[1], dryRun });
      expect([code, stdout]).toEqual([0, expect.stringContaining(runs[0])]);
    }
    expect(at.host.read(path)).toBe(text(100));
  });

  test("are not undone from under two that set it back between them", async () => {
    const { at, runs } = await runsTo(500, 700, 100);
    const { code, stdout } = await at.rollback({ run: runs[0] });
    expect([code, stdout]).toEqual([3, expect.stringContaining(runs[2])]);
  });

  test("do not bring back a change that was undone by force", async () => {
    const { at, runs } = await runsTo(500, 700);
    for (const run of runs) expect((await at.rollback({ run, force: true })).code).toBe(0);
    expect(at.host.read(path)).toBe(text(100));
  });

  test.each([
    [500, 100, 500],
    [500, 700, 100],
    [500, 700, 500],
    [500, 100, 700],
  ])("to %d, %d and %d end as it was, in whatever order they are undone", async (...values) => {
    for (const order of orders([0, 1, 2])) {
      const { at, runs } = await runsTo(...values);
      let left = order.map((index) => runs[index]);
      for (let round = 0; round < 3; round++) {
        const refused = [];
        for (const run of left) if ((await at.rollback({ run })).code !== 0) refused.push(run);
        left = refused;
      }
      expect({ order, left, now: at.host.read(path) }).toEqual({ order, left: [], now: text(100) });
    }
  });
});

test("a new file is not taken for undone while a later run has its folder put away", async () => {
  const at = fakeWorkspace();
  at.host.write("/srv/pool/old", "");
  const first = await at.write([{ copy: { dest: "/srv/pool/new", content: "x" } }]).apply();
  const second = await at.write([{ file: { path: "/srv/pool", state: "absent" } }]).apply();
  const codes = [];
  for (const { summary } of [first, second, first])
    codes.push((await at.rollback({ run: summary.run })).code);
  expect([codes, at.host.files.list("/srv/pool")]).toEqual([[3, 0, 0], ["old"]]);
});

test("an undo that exits 0 and leaves another value is not called restored", async () => {
  const at = fakeWorkspace().write([{ sysctl: { name: "net.core.somaxconn", value: 500 } }]);
  at.host.write(LIVE, "100\n");
  await at.apply();
  const write = at.host.files.write.bind(at.host.files);
  at.host.files.write = (path, content) => write(path, path === LIVE ? "128\n" : content);
  const { code, stdout } = await at.rollback();
  expect([code, stdout]).toEqual([3, expect.stringContaining("it is 128, and was 100")]);
});

describe("a file that another run has had a program read", () => {
  async function runsOf(...playbooks) {
    const at = fakeWorkspace();
    at.host.write("/srv/conf", "limit 100\n");
    const runs = [];
    for (const playbook of playbooks) runs.push((await at.write(playbook).apply()).summary.run);
    return { at, runs };
  }

  test("is restored with exit 3, until the program has read it again", async () => {
    const { at, runs } = await runsOf([setLimit(500)], [reload]);
    for (const options of [{ dryRun: true }, { force: true }, {}]) {
      const { code, notices } = await at.rollback({ run: runs[0], ...options });
      expect([code, notices]).toMatchObject([
        3,
        [{ hosts: ["node1"], text: expect.stringMatching(new RegExp(`${runs[1]} ran .* /srv/conf`)) }],
      ]);
    }
    expect(at.host.read("/srv/conf")).toBe("limit 100\n");
    expect((await at.rollback({ run: runs[0], force: true })).code).toBe(0);
    for (const run of runs.toReversed()) expect((await at.rollback({ run })).code).toBe(0);
    expect(at.log().at(-1)).toBe("loaded limit 100");
  });

  test("is so too if that was in the other run's rollback", async () => {
    const { at, runs } = await runsOf([reload], [setLimit(500)]);
    const codes = [];
    for (const run of runs) codes.push((await at.rollback({ run })).code);
    expect([codes, at.log().at(-1)]).toEqual([[0, 3], "loaded limit 500"]);
  });

  test.each([
    ["before the edit", [[reload], [setLimit(500)]], 1],
    ["as this rollback does too", [[setLimit(500), reload], [reload]], 0],
  ])("is restored with exit 0 if that was %s", async (_, playbooks, which) => {
    const { at, runs } = await runsOf(...playbooks);
    expect([(await at.rollback({ run: runs[which] })).code, at.log().at(-1)]).toEqual([
      0,
      "loaded limit 100",
    ]);
  });

  test("is named too when a failure rolls it back", async () => {
    const at = fakeWorkspace().write([setLimit(500), gated(), fails]);
    at.host.write("/srv/conf", "limit 100\n");
    const first = at.apply();
    await at.logged("begun");
    first.interrupt();
    at.open();
    const { run } = (await first).summary;
    at.clock.advance(10);
    const other = (await at.write([reload]).apply()).summary.run;
    at.clock.advance(10);
    const { code, notices } = await at.resume({ run });
    expect([code, at.host.read("/srv/conf")]).toEqual([1, "limit 100\n"]);
    expect(notices).toMatchObject([
      { text: expect.stringMatching(`Run ${other} .* still has what was undone`) },
    ]);
  });

  test("is restored with exit 3 if the clock was set back after the run began", async () => {
    const at = fakeWorkspace().write([gated(), setLimit(500)]);
    at.host.write("/srv/conf", "limit 100\n");
    const first = at.apply();
    await at.logged("begun");
    at.clock.advance(-3600);
    at.open();
    const { run } = (await first).summary;
    const other = (await at.write([reload]).apply()).summary.run;
    const { code, notices } = await at.rollback({ run });
    expect([code, notices]).toMatchObject([3, [{ text: expect.stringContaining(`Run ${other} ran`) }]]);
  });

  test("expires with exit 3 if a play that stays has had it read", async () => {
    const { at } = await runsOf([
      { hosts: "all", temporary: { for: "1h" }, tasks: [setLimit(500)] },
      { hosts: "all", tasks: [reload] },
    ]);
    at.clock.advance(7200);
    const { code, notices } = await at.expire();
    expect([code, notices[0].text]).toEqual([3, expect.stringContaining("A play that stays")]);
  });

  test("is restored with a warning if that run's journal is damaged", async () => {
    const { at, runs } = await runsOf([setLimit(500)], [reload]);
    at.store.runs.get(runs[1]).journal.write("#", 20);
    const { notices } = await at.rollback({ run: runs[0] });
    expect([notices.map(({ text }) => text), at.host.read("/srv/conf")]).toEqual([
      [expect.stringContaining(`journal of run ${runs[1]} cannot be read`)],
      "limit 100\n",
    ]);
  });
});

test("a kernel parameter is one thing, whether dots or slashes spell it", async () => {
  const at = fakeWorkspace();
  at.host.write(LIVE, "100\n");
  const runs = [];
  for (const [name, value] of Object.entries({ "net.core.somaxconn": 500, "net/core/somaxconn": 100 })) {
    at.write([{ sysctl: { name, value, sysctl_file: `/srv/${value}.conf` } }]);
    runs.push((await at.apply()).summary.run);
  }
  for (const run of runs) expect((await at.rollback({ run })).code).toBe(0);
  expect(at.host.read(LIVE)).toBe("100\n");
});

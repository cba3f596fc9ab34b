import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { catchUpAgain } from "../../../src/engine/catch-up.ts";
import { DiskStore } from "../../../src/journal/history/disk-store.ts";
import { listRuns } from "../../../src/journal/history/store.ts";
import { doubtsAbout } from "../../../src/runs/expire.ts";
import { fails, gated, note, reload, setLimit } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const [HOUR, DAY] = [3600, 86_400];

function site(keywords = {}) {
  const at = fakeWorkspace()
    .withKeepers("m1")
    .write([setLimit("{{ to }}")], { hosts: "nodes", ...keywords });
  at.host.write("/srv/conf", "limit 100\n");
  const set = async (to, options = {}) =>
    (await at.apply({ extraVars: [`to=${to}`], ...options })).summary.run;
  return { at, set };
}

/** Each leaves the second run one way to hear of the first, whose clock was an hour ahead of its own. */
const WITNESSES = {
  "this machine's history": async ({ at, set }) => {
    const first = await set(500, { local: true });
    at.host.reboot();
    at.clock.advance(-HOUR);
    return [first, await set(100, { local: true })];
  },
  "a keeper": async ({ at, set }) => {
    const first = await set(500);
    at.host.reboot();
    at.changeMachine();
    at.clock.advance(-HOUR);
    return [first, await set(100)];
  },
  "the host": async ({ at, set }) => {
    const first = await set(500);
    at.changeMachine();
    at.clock.advance(-HOUR);
    return [first, await set(100, { cutOff: () => true })];
  },
  "the host, of a run that was killed": async ({ at, set }) => {
    at.write([{ pause: { seconds: 600 } }, setLimit(500), gated()], { hosts: "nodes" });
    const running = at.apply();
    await at.logged("begun");
    running.kill();
    at.open();
    await running;
    const [first] = at.changeMachine().ids();
    at.clock.advance(-HOUR);
    at.write([setLimit("{{ to }}")], { hosts: "nodes" });
    return [first, await set(100, { cutOff: () => true })];
  },
};

describe.each(Object.entries(WITNESSES))(
  "a run with a slow clock, that learns the order from %s,",
  (_, make) => {
    test("does not bring back what the run before it did", async () => {
      const made = site();
      const codes = [];
      for (const run of await make(made)) codes.push((await made.at.rollback({ run })).code);
      expect([codes, made.at.host.read("/srv/conf")]).toEqual([[0, 0], "limit 100\n"]);
    });

    test("is the last run, on any machine", async () => {
      const made = site();
      const runs = await make(made);
      await made.at.fetch();
      made.at.changeMachine();
      expect((await made.at.rollback({ dryRun: true })).summary.run).toBe(runs[1]);
      await made.at.fetch();
      expect([...listRuns(made.at.store)].map(({ run }) => run)).toEqual(runs.toReversed());
    });
  },
);

test("the last run is found behind many that have later ids", async () => {
  const { at, set } = site();
  for (let to = 1; to <= 12; to++) await set(to);
  at.clock.advance(-HOUR);
  const last = await set(500);
  at.changeMachine();
  expect([(await at.rollback()).summary.run, at.host.read("/srv/conf")]).toEqual([last, "limit 12\n"]);
});

test("a rollback hears from the keepers of a later run whose clock was slow", async () => {
  const { at, set } = site();
  const first = await set(500);
  const machine = at.changeMachine();
  at.clock.advance(-HOUR);
  const second = (await at.write([reload], { hosts: "nodes" }).apply()).summary.run;
  at.changeMachine(machine);
  at.clock.advance(2 * HOUR);
  const { code, notices } = await at.rollback({ run: first });
  expect([code, notices]).toMatchObject([3, [{ text: expect.stringContaining(`Run ${second} ran`) }]]);
});

test("a clock that is set back between two changes of a run keeps them in order", async () => {
  const at = fakeWorkspace().write([
    { hosts: "all", temporary: { for: "1h" }, tasks: [setLimit(500)] },
    { hosts: "all", tasks: [gated(), reload] },
  ]);
  at.host.write("/srv/conf", "limit 100\n");
  const running = at.apply();
  await at.logged("begun");
  at.clock.advance(-HOUR);
  at.open();
  await running;
  at.clock.advance(DAY);
  const { code, notices } = await at.expire();
  expect([code, notices[0]?.text]).toEqual([3, expect.stringContaining("A play that stays")]);
});

test("a rollback on a slow clock knows what it has restored, and what an earlier one had", async () => {
  const { at, set } = site();
  const run = await set(500);
  await at.write([reload], { hosts: "nodes" }).apply();
  const ends = [];
  for (const force of [false, false, true]) {
    at.clock.advance(-HOUR);
    const { code, summary } = await at.rollback({ run, force });
    ends.push([code, summary.hosts.changed]);
  }
  expect(ends).toEqual([
    [3, ["node1"]],
    [3, []],
    [0, []],
  ]);
});

test("a resume takes the run that failed last", async () => {
  const at = fakeWorkspace().write([note("one"), fails], { on_failure: "keep" });
  await at.apply();
  at.clock.advance(-HOUR);
  const { run } = (await at.write([fails]).apply()).summary;
  expect((await at.resume()).summary.run).toBe(run);
});

test("a run that a slow clock has dated long ago is not pruned before the run that it followed", async () => {
  const { at, set } = site();
  await set(500);
  at.clock.advance(-400 * DAY);
  await set(700);
  at.clock.advance(400 * DAY + 60);
  await at.prune({ olderThan: DAY });
  expect(at.store.ids()).toHaveLength(2);
});

describe("after a run whose clock was ahead,", () => {
  async function misdated(days) {
    const { at, set } = site();
    at.clock.advance(days * DAY);
    const first = await set(1);
    at.clock.advance(-days * DAY);
    const limited = async (to, times) =>
      (await at.apply({ extraVars: [`to=${to}`], maxRepeats: { times, seconds: DAY } })).code;
    return { at, set, first, limited };
  }

  test("--max-repeats is not held up for years, and still counts the later runs", async () => {
    const { limited } = await misdated(3650);
    expect([await limited(2, 1), await limited(3, 1)]).toEqual([0, 3]);
  });

  test("--max-repeats counts it if it was only a little ahead", async () => {
    const { limited } = await misdated(0.5);
    expect(await limited(2, 1)).toBe(3);
  });

  test("the runs since do not all count as recent when its date comes", async () => {
    const { at, set, limited } = await misdated(30);
    for (const to of [2, 3, 4]) {
      await set(to);
      at.clock.advance(10 * DAY + 60);
    }
    expect(await limited(5, 3)).toBe(0);
  });

  test("it is pruned once a run that followed it is old, and no sooner", async () => {
    const { at, set } = await misdated(3650);
    const left = [];
    for (const step of [() => at.clock.advance(2 * DAY), () => set(2), () => at.clock.advance(2 * DAY)]) {
      await step();
      await at.prune({ olderThan: DAY });
      left.push(at.store.ids().length);
    }
    expect(left).toEqual([1, 2, 0]);
  });

  test("its rollback hears of a later fix that was made permanent", async () => {
    const { at, first } = await misdated(3650);
    const machine = at.changeMachine();
    at.write([note("one"), reload], { hosts: "nodes", temporary: { for: "1h" } });
    const second = (await at.apply()).summary.run;
    await at.keep(second);
    at.changeMachine(machine);
    const { code, notices } = await at.rollback({ run: first });
    expect([code, notices]).toMatchObject([3, [{ text: expect.stringContaining(`Run ${second} ran`) }]]);
  });
});

test("a slow clock that is set right during a run leaves no lead to the later runs", async () => {
  const { at, set } = site();
  await set(500);
  at.clock.advance(-4000 * DAY);
  const running = at.write([gated(), setLimit(600)], { hosts: "nodes" }).apply();
  await at.logged("begun");
  at.clock.advance(4000 * DAY + HOUR);
  at.open();
  await running;
  at.clock.advance(HOUR);
  at.write([setLimit("{{ to }}")], { hosts: "nodes" });
  expect(at.store.overview(await set(700)).logicalAt).toBeUndefined();
});

test.each([
  [DAY, -DAY, 0],
  [0, DAY, 1],
])(
  "expire goes by the date of the fix, if a clock %is ahead is moved by %is in its run",
  async (ahead, step, doubts) => {
    const at = fakeWorkspace().write([
      { hosts: "all", tasks: [gated()] },
      { hosts: "all", temporary: { for: "1h" }, tasks: [note("one")] },
    ]);
    const now = at.clock.now();
    at.clock.advance(ahead);
    const running = at.apply();
    await at.logged("begun");
    at.clock.advance(step);
    at.open();
    await running;
    expect(doubtsAbout([...listRuns(at.store)], now)).toHaveLength(doubts);
  },
);

test("a clock that was years ahead keeps no later fix from expiring, or later run from being pruned", async () => {
  const { at, set } = site({ temporary: { for: "1h" } });
  at.clock.advance(4000 * DAY);
  await at.rollback({ run: await set(500) });
  at.clock.advance(-4000 * DAY);
  const run = await set(700);
  at.clock.advance(2 * HOUR);
  expect([(await at.expire()).code, at.host.read("/srv/conf")]).toEqual([0, "limit 100\n"]);
  at.clock.advance(2 * DAY);
  await at.prune({ olderThan: DAY });
  expect(at.store.has(run)).toBe(false);
});

test("a time on a host that is centuries ahead is passed over", async () => {
  const { at, set } = site();
  at.host.time = String(Date.parse("8999-12-31T23:59:59.999Z") - 1);
  const runs = [await set(500), await set(700)];
  expect(at.stored()).not.toContain("logicalAt");
  expect([...listRuns(at.store)].map(({ run }) => run)).toEqual(runs.toReversed());
});

test("a cache that was written without logical times does not decide the order", async () => {
  const { at, set } = site();
  at.store = new DiskStore(join(at.folder, "runs"));
  const first = await set(500);
  at.clock.advance(-HOUR);
  const second = await set(700);
  const file = join(at.store.location, second, "overview.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), span: undefined }));
  expect([...listRuns(new DiskStore(at.store.location))].map(({ run }) => run)).toEqual([second, first]);
});

test("clocks that agree add nothing to a journal", async () => {
  const { at, set } = site();
  for (const run of [await set(500), await set(700)].reverse()) await at.rollback({ run });
  expect(at.stored()).not.toContain("logicalAt");
});

test("a run that has waited asks the keepers again before it changes what no host's lock covers", async () => {
  const { at, set } = site();
  const other = await set(500);
  const later = "2026-03-02T00:00:00.000Z";
  const isAfter = [];
  async function report(run) {
    at.keepers.m1.runs.get(other).head.at = later;
    for (const seconds of [0, 6]) {
      at.clock.advance(seconds);
      await catchUpAgain(run);
      isAfter.push(run.logicalClock.read().logical > Date.parse(later));
    }
  }
  await set(700, { report });
  expect(isAfter).toEqual([false, true]);
});

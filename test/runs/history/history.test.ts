import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { decodeLines, encodeLine } from "../../../src/journal/lines.ts";
import { historyBlocks } from "../../../src/views/commands/history.ts";
import { draw } from "../../../src/views/layout/draw.ts";
import { buildReport } from "../../../src/views/report/model.ts";
import { reportBlocks } from "../../../src/views/report/sections.ts";
import { scriptedOperator } from "../../engine/fake/operator.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";
import { narrow } from "../../views/run-events.ts";
import { gated, needsOpen, note } from "../tasks.ts";

const site = (tasks, keywords = {}, hosts = 1) =>
  fakeWorkspace(hosts)
    .withKeepers("m1", "m2")
    .write(tasks, { hosts: "nodes", ...keywords });
const journalOf = (store, run) => `${store.runs.get(run).journal}`;
const STOPS = [[note("one"), needsOpen, note("two")], { on_failure: "keep" }];

/** A run that has made one change, and waits at its second prompt until `answer` is called. */
async function atPrompt(at, options = {}) {
  const [asked, answered] = [deferred(), deferred()];
  const operator = scriptedOperator("yes", () => {
    asked.resolve();
    return answered.promise;
  });
  const running = at.apply({ operator, ...options });
  await asked.promise;
  return { running, answer: answered.resolve, run: at.store.ids()[0] };
}

function deferred() {
  const made = {};
  return Object.assign(made, { promise: new Promise((resolve) => Object.assign(made, { resolve })) });
}

describe("a keeper", () => {
  test("has each intent before its host is touched", async () => {
    const at = site([note("one")]);
    const seen = [];
    at.host.onRequest = (text) =>
      text.includes("rb_command runbook-end") &&
      seen.push(...Object.values(at.keepers).map((one) => one.text().includes('"intent"')));
    await at.apply();
    expect(seen).toEqual([true, true]);
  });

  test("that is dead costs one warning, and catches up at the next command", async () => {
    const at = site([note("one"), note("two")]);
    at.keepers.m1.fault = "it is off";
    const { code, notices, summary } = await at.apply();
    expect([code, notices.map(({ text }) => text)]).toEqual([
      0,
      [expect.stringMatching(/^m1 .*it is off\.$/)],
    ]);
    at.keepers.m1.fault = undefined;
    at.changeMachine();
    await at.fetch();
    expect(at.keepers.m1.journalOf(summary.run)).toBe(at.keepers.m2.journalOf(summary.run));
    expect(at.keepers.m1.journalOf(summary.run)).toContain('"summary"');
  });

  test("whose copy is damaged is passed over, and given a sound one", async () => {
    const at = site([note("one")]);
    const { run } = (await at.apply()).summary;
    const sound = at.keepers.m2.journalOf(run);
    at.keepers.m1.runs.get(run).journal = Buffer.from(sound.replace("echo unone", "echo other"));
    at.changeMachine();
    expect((await at.fetch()).stderr).toContain(`m1's copy of run ${run} is not used: it is damaged`);
    expect([journalOf(at.store, run), at.keepers.m1.journalOf(run)]).toEqual([sound, sound]);
  });

  test("that cannot read a run's head is named, and the run is unknown if no other has it", async () => {
    const at = site([note("one")]);
    const { run } = (await at.apply()).summary;
    const codes = [];
    for (const [name, keeper] of Object.entries(at.keepers)) {
      keeper.runs.delete(run);
      keeper.unreadable.add(run);
      if (name === "m1") await at.write([note("two")], { hosts: "nodes" }).apply();
      at.changeMachine();
      const { code, stderr } = await at.rollback({ dryRun: true });
      expect(stderr).toContain(`${name}'s copy of run ${run} is not used`);
      codes.push(code);
    }
    expect(codes).toEqual([0, 1]);
  });

  test("is not asked under --local, or written to by a dry run or an idle schedule", async () => {
    const at = site([note("one")]);
    await at.apply({ dryRun: true });
    await at.apply({ local: true });
    await at.write([{ ping: {} }], { hosts: "nodes" }).apply({ schedule: "nightly" });
    expect([at.keepers.m1.runs.size, at.store.ids().length]).toEqual([0, 2]);
    await at.fetch();
    expect([...at.keepers.m1.runs.keys()]).toEqual([at.store.ids()[1]]);
  });

  test("gets no run of another site that this machine has been to", async () => {
    const at = site([note("one")]);
    await at.apply();
    at.withKeepers("elsewhere");
    await at.fetch();
    expect(at.keepers.elsewhere.runs.size).toBe(0);
  });
});

describe("another machine", () => {
  test("is told of an unfinished run before it changes anything", async () => {
    const at = site(...STOPS);
    const { run } = (await at.apply({ reason: "INC-7" })).summary;
    at.changeMachine();
    const { events } = await at.write([note("other")], { hosts: "nodes" }).apply();
    const [first, second] = events.filter(({ type }) => type === "notice" || type === "intent");
    expect([first.text, second.type]).toEqual([
      expect.stringMatching(
        RegExp(`INC-7", has changed node1 and is unfinished.*resume ${run} -i .*rollback ${run} -i `, "s"),
      ),
      "intent",
    ]);
  });

  test("and is not, once a third has finished it", async () => {
    const at = site(...STOPS);
    await at.apply();
    const first = at.changeMachine();
    at.open();
    await at.resume();
    at.changeMachine(first);
    expect((await at.apply()).notices).toEqual([]);
  });

  test("has its rollback seen by the first, even if that is not told the site", async () => {
    const at = site([note("one")]);
    const { run } = (await at.apply()).summary;
    const first = at.changeMachine();
    await at.rollback();
    at.changeMachine(first);
    await at.fetch({ inventory: ["other,"] });
    expect(first.overview(run)).toMatchObject({ ending: "rolled-back", undoable: 0 });
  });

  test("counts the site's runs for --max-repeats", async () => {
    const at = site([note("one")]);
    const maxRepeats = { times: 2, seconds: 3600 };
    const codes = [];
    for (const _ of [1, 2, 3]) {
      at.changeMachine();
      codes.push((await at.apply({ maxRepeats })).code);
    }
    expect([codes, at.log()]).toEqual([
      [0, 0, 3],
      ["one", "one"],
    ]);
  });

  test("expires a temporary fix", async () => {
    const at = site([note("one")], { temporary: { for: "1h" } });
    await at.apply();
    at.changeMachine();
    at.clock.advance(3601);
    await at.fetch();
    expect([(await at.expire()).code, at.log()]).toEqual([0, ["one", "unone"]]);
  });

  test("logs in with its own key, as the user who has the backups", async () => {
    const at = site([note("one")]);
    await at.apply({ user: "ann", privateKey: "/home/ann/key" });
    at.changeMachine();
    const users = [];
    at.host.answers.unshift(["unone", (_match, _io, { user }) => void users.push(user)]);
    await at.rollback({ user: "bob", become: true });
    const { user, privateKey } = at.host.logins.at(-1);
    expect([user, privateKey, users]).toEqual(["bob", undefined, ["ann"]]);
  });

  test("prunes a run for good, also where a keeper or the first machine missed that", async () => {
    const at = site([note("one")]);
    await at.apply();
    const first = at.changeMachine();
    at.keepers.m1.fault = "it is off";
    expect((await at.prune()).code).toBe(0);
    at.keepers.m1.fault = undefined;
    at.changeMachine(first);
    await at.fetch();
    expect([at.store.ids(), at.keepers.m1.runs.size, at.keepers.m2.runs.size]).toEqual([[], 0, 0]);
  });

  test("does not bring a pruned run back from a copy that is behind", async () => {
    const at = site([note("one")], { temporary: { for: "1h" } });
    const { run } = (await at.apply()).summary;
    const first = at.changeMachine();
    await at.rollback();
    await at.prune();
    at.changeMachine(first);
    const { code, stderr } = await at.rollback({ run });
    expect([code, stderr]).toEqual([2, expect.stringContaining("has been pruned")]);
    expect([first.ids(), at.keepers.m1.runs.size, at.log()]).toEqual([[], 0, ["one", "unone"]]);
  });

  test("does not bring back a run that was pruned before those that the keepers list", async () => {
    const at = site([note("one")], { temporary: { for: "1h" } });
    await at.apply();
    const first = at.changeMachine();
    await at.rollback();
    await at.write([note("two")], { hosts: "nodes" }).apply();
    await at.prune();
    for (const keeper of Object.values(at.keepers)) {
      const oldestFirst = [...keeper.pruned].sort();
      Object.assign(keeper, { mostListed: 1, pruned: new Map(oldestFirst) });
    }
    at.changeMachine(first);
    at.clock.advance(3601);
    await at.fetch();
    await at.expire();
    expect([first.ids(), at.keepers.m1.runs.size, at.log()]).toEqual([[], 0, ["one", "unone", "two"]]);
  });

  test("keeps a pruned run that has gone on out of the pruner's sight", async () => {
    const at = site([needsOpen, note("one")], { temporary: { for: "1h" } });
    const { run } = (await at.apply()).summary;
    const first = at.changeMachine();
    at.keepers.m1.fault = "it is off";
    await at.prune();
    [at.keepers.m1.fault, at.keepers.m2.fault] = [undefined, "it is off"];
    at.changeMachine(first);
    at.open();
    await at.resume({ run });
    at.keepers.m2.fault = undefined;
    for (const store of [undefined, first, undefined]) {
      at.changeMachine(store);
      await at.fetch();
    }
    expect([first, at.store].map((store) => store.overview(run).temporary.length)).toEqual([1, 1]);
  });

  test("is told to finish a rollback that failed, as the run cannot be resumed", async () => {
    const at = site([note("one"), note("two", { undo: "test -e /srv/open" })]);
    const { run } = (await at.apply()).summary;
    expect((await at.rollback()).code).toBe(3);
    at.changeMachine();
    const [{ text }] = (await at.apply()).notices;
    expect(text).toContain(`To finish that: runbook rollback ${run} -i `);
    expect(text).not.toContain("resume");
  });

  test("is told when its login hides runs from --max-repeats", async () => {
    const at = site([note("one")]);
    at.keepers.m2.hidesRoots = true;
    const { notices } = await at.apply({ maxRepeats: { times: 1, seconds: 3600 } });
    expect(notices).toMatchObject([{ text: expect.stringMatching(/root's runs on m2, so --max-repeats/) }]);
  });

  test("with no inventory says that the site may have the run", async () => {
    const { code, stderr } = await site([note("one")]).rollback({ inventory: [] });
    expect([code, stderr]).toEqual([2, expect.stringMatching(/No inventory\s+was\s+found/)]);
  });

  test("prunes nothing while no keeper answers", async () => {
    const at = site([note("one")]);
    await at.apply();
    await at.prune({ cutOff: () => true });
    expect(at.store.ids()).toHaveLength(1);
  });
});

describe("how a run stands", () => {
  function shown({ store }, run) {
    const report = reportBlocks(buildReport(store.read(run).events), { verbose: false });
    const runs = historyBlocks([store.overview(run)], false, "");
    return [runs, report].map((blocks) => draw(blocks, narrow).join(" ").replace(/\s+/g, " "));
  }

  test("is not to the credit of a second rollback, which had nothing to undo", async () => {
    const at = site([note("one")]);
    const { run } = (await at.apply()).summary;
    await at.rollback({ reason: "first" });
    at.changeMachine();
    await at.rollback({ run, reason: "second" });
    const [runs, report] = shown(at, run);
    expect(runs).toMatch(/rollback by .*: first/);
    expect(report).toMatch(/: rolled back\. Reason: first.*: changed nothing\. Reason: second/s);
  });

  test("is not changed by a rollback that is declined", async () => {
    const at = site([note("one")]);
    const { run } = (await at.apply()).summary;
    expect((await at.rollback({ operator: scriptedOperator("stop") })).code).toBe(130);
    expect(at.store.overview(run)).toMatchObject({ ending: "done", latest: undefined, undoable: 1 });
    expect(shown(at, run)[1]).toMatch(/^\W*Done/);
    expect((await at.apply()).notices).toEqual([]);
  });

  test("is not changed by a rollback that meets a lock", async () => {
    const at = site([note("one"), note("two")]);
    const { run } = (await at.apply()).summary;
    const { running, answer } = await atPrompt(at);
    expect((await at.rollback({ run })).code).toBe(4);
    answer("yes");
    await running;
    expect(at.store.overview(run)).toMatchObject({ ending: "done", undoable: 2 });
  });

  test("is closed by a rollback that finds an interrupted run has nothing to undo", async () => {
    const at = site([note("one")]);
    const { run } = (await at.apply({ operator: scriptedOperator("stop") })).summary;
    await at.rollback({ run });
    expect(at.store.overview(run).ending).toBe("rolled-back");
  });

  test("is rolled back in part while a play stays", async () => {
    const at = site(["one", "two"].map((word) => ({ hosts: "nodes", tasks: [note(word)] })));
    const { run } = (await at.apply()).summary;
    await at.rollback({ to: "1" });
    expect(shown(at, run)[0]).toMatch(/rolled back in part +1 change/);
    expect(shown(at, run)[1]).toMatch(/^ ?Rolled back in part: 1 change still in force/);
  });

  test("names who made its fix permanent", async () => {
    const at = site([note("one")], { temporary: { for: "1h" } });
    const { run } = (await at.apply()).summary;
    await at.keep(run, { reason: "CHG-9" });
    at.changeMachine();
    await at.fetch();
    expect(shown(at, run)[0]).toMatch(/made permanent by \S+ on \S+: CHG-9/);
  });
});

describe("a take-over", () => {
  const TWO = [note("one"), note("two")];

  test("of a run whose driver is alive exits 4, and leaves that driver to go on", async () => {
    const at = site(TWO);
    const { running, answer, run } = await atPrompt(at);
    at.changeMachine();
    const { code, stderr } = await at.resume({ run });
    await at.fetch();
    answer("yes");
    expect([code, stderr]).toEqual([4, expect.stringMatching(/node1: held by .* waiting at a prompt/s)]);
    expect([(await running).code, at.log()]).toEqual([0, ["one", "two"]]);
  });

  test.each([
    ["the keepers", false],
    ["the host, if no keeper answers", true],
  ])("stops the old driver through %s", async (_, isCutOff) => {
    const at = site(TWO);
    let woken = false;
    const { running, answer, run } = await atPrompt(at, { cutOff: () => woken && isCutOff });
    at.host.loseLink();
    const first = at.changeMachine();
    expect((await at.rollback({ run })).code).toBe(0);
    woken = true;
    answer("yes");
    const { code, summary } = await running;
    expect([code, at.log()]).toEqual([1, ["one", "unone"]]);
    expect([summary.reason, summary.next.length]).toEqual([
      expect.stringContaining("has taken this run over"),
      1,
    ]);

    const newest = journalOf(at.store, run);
    at.changeMachine(first);
    await at.fetch();
    expect([journalOf(first, run), at.keepers.m1.journalOf(run)]).toEqual([newest, newest]);
  });

  test("by two at once has one winner", async () => {
    const at = site([note("one"), needsOpen, gated(), note("two")], { on_failure: "keep" }, 3);
    await at.apply();
    for (const host of at.hosts) at.open(host);
    const tries = [1, 2].map(() => {
      at.changeMachine();
      return at.resume();
    });
    expect((await Promise.all(tries)).map(({ code }) => code).sort()).toEqual([0, 4]);
    expect(at.logs()).toEqual(Array(3).fill(["one", "begun", "ended", "two"]));
  });

  test.each(["resume", "rollback"])(
    "from a copy that is behind a host's receipts is refused: %s",
    async (command) => {
      const at = site(TWO);
      const { running, answer, run } = await atPrompt(at);
      at.keepers.m2.fault = "it is off";
      answer("yes");
      await running;
      [at.keepers.m1.fault, at.keepers.m2.fault] = ["it is off", undefined];
      at.changeMachine();
      const { code, stderr } = await at[command]({ run });
      expect([code, at.log()]).toEqual([3, ["one", "two"]]);
      expect(stderr).toMatch(/is behind: node1 has begun change 2/);

      at.keepers.m1.fault = undefined;
      expect([(await at.rollback({ run })).code, at.log()]).toEqual([0, ["one", "two", "untwo", "unone"]]);
    },
  );

  test("from a copy that has not heard of --keep expires nothing", async () => {
    const at = site([note("one")], { temporary: { for: "1h" } });
    const { run } = (await at.apply()).summary;
    const first = at.changeMachine();
    await at.fetch();
    await at.keep(run);
    at.changeMachine(first);
    at.clock.advance(3601);
    const { code, stderr } = await at.expire({ local: true });
    expect([code, stderr, at.log()]).toEqual([3, expect.stringContaining("made permanent"), ["one"]]);
  });

  test("of the last run is refused when that is a guess", async () => {
    const at = site([note("one")]);
    await at.apply();
    at.changeMachine();
    await at.fetch();
    at.keepers.m1.fault = "it is off";
    const { code, stderr } = await at.rollback();
    expect([code, stderr, at.log()]).toEqual([1, expect.stringContaining("name the run"), ["one"]]);
  });

  test("stops with exit 3 at copies that have each done something, and keeps both", async () => {
    const at = site([note("one")], { temporary: { for: "1h" } });
    const { run } = (await at.apply()).summary;
    const first = at.changeMachine();
    await at.fetch();
    await at.keep(run);
    const theirs = journalOf(at.store, run);
    at.changeMachine(first);
    await at.rollback({ local: true, force: true });
    const ours = journalOf(first, run);
    const { code, stderr } = await at.rollback({ run });
    expect([code, stderr]).toEqual([3, expect.stringContaining("disagree")]);
    expect([journalOf(first, run), `${first.runs.get(run).beside.journal}`]).toEqual([ours, theirs]);
    expect(at.keepers.m1.journalOf(run)).toBe(theirs);
  });
});

describe("a run of the first release", () => {
  async function stored(options) {
    const at = fakeWorkspace().write([note("one")]);
    at.writeBeside("old.ini", "node1 db_password=tr0ub4dor\n");
    const { run } = (await at.apply({ inventory: [join(at.folder, "old.ini")] })).summary;
    const { copies, journal } = at.store.runs.get(run);
    const [started, ...rest] = decodeLines(journal, "").events;
    const events = [{ ...started, operator: undefined }, ...rest];
    at.store.runs.get(run).journal = Buffer.from(
      events.map((event, index) => encodeLine(event, index + 1)).join(""),
    );
    const inventory = { ...JSON.parse(copies.inventory), credentials: undefined };
    inventory.variables[0] = { db_password: "tr0ub4dor" };
    Object.assign(copies, {
      inventory: JSON.stringify(inventory),
      options: JSON.stringify({ ...JSON.parse(copies.options), ...options }),
    });
    delete copies.files;
    return at.withKeepers("m1");
  }

  test("joins the site that has its hosts, without its inventory's credentials", async () => {
    const at = await stored({});
    await at.fetch();
    expect([at.stored().includes("tr0ub4dor"), at.keepers.m1.text().includes("tr0ub4dor")]).toEqual([
      true,
      false,
    ]);
    at.changeMachine();
    expect([(await at.rollback()).code, at.log()]).toEqual([0, ["one", "unone"]]);
  });

  test("stays where it is if it was given a credential, which its journal then has", async () => {
    const at = await stored({ extraVars: { api_token: "tr0ub4dor" } });
    expect([(await at.fetch()).stderr, at.keepers.m1.runs.size]).toEqual([
      expect.stringContaining("stays on this machine"),
      0,
    ]);
  });
});

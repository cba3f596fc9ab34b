import { describe, expect, test } from "vitest";
import { fails, needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const setUp = { copy: { dest: "/srv/scratch", content: "payload\n" } };
const use = { shell: "cat /srv/scratch >> /srv/log; true", irreversible: true };
const tearDown = { name: "tear down", file: { path: "/srv/scratch", state: "absent" } };
const KEEP = { on_failure: "keep" };

async function failed(tasks, keywords = {}, hosts = 1) {
  const at = fakeWorkspace(hosts).write(tasks, { ...KEEP, ...keywords });
  at.writeBeside("tear-down.yaml", [tearDown]);
  for (const host of at.hosts.slice(1)) at.open(host);
  expect((await at.apply()).code).toBe(1);
  return at;
}

describe("a resume of a block that was kept has what was taken away", () => {
  test.each([
    ["by its always", [{ block: [setUp, needsOpen, use], always: [tearDown] }]],
    ["by its rescue", [{ block: [setUp, needsOpen, use, tearDown], rescue: [tearDown, fails] }]],
    ["from before the block", [setUp, { block: [needsOpen, use], always: [tearDown] }]],
    ["by an outer block", [{ block: [setUp, { block: [needsOpen, use] }], always: [tearDown] }]],
    ["in an include", [{ block: [setUp, needsOpen, use], always: [{ include_tasks: "tear-down.yaml" }] }]],
  ])("%s, however often it fails, and can be rolled back", async (_, tasks) => {
    const at = await failed(tasks);
    expect([(await at.resume()).code, at.host.files.has("/srv/scratch")]).toEqual([1, false]);
    at.open();
    const before = at.stored();
    expect([(await at.resume({ dryRun: true })).code, at.stored()]).toEqual([0, before]);
    expect((await at.resume()).code).toBe(0);
    expect([at.log(), at.host.files.has("/srv/scratch")]).toEqual([["payload"], false]);
    expect([(await at.rollback()).code, at.host.files.has("/srv/scratch")]).toEqual([0, false]);
  });

  test.each([
    ["in the middle", [setUp, needsOpen, use], ["tidy", "untidy", "payload", "tidy"]],
    ["at the end", [setUp, use, needsOpen], ["payload", "tidy", "untidy", "tidy"]],
  ])("on a host that another's failure halted %s", async (_, block, log) => {
    const at = await failed([{ block, always: [tearDown, note("tidy")] }], { any_errors_fatal: true }, 2);
    at.open();
    expect([(await at.resume()).code, ...at.logs()]).toEqual([0, log, log]);
  });

  test("only on the host that failed", async () => {
    const at = await failed([{ block: [note("one"), needsOpen], always: [note("tidy")] }], {}, 2);
    at.open();
    expect((await at.resume()).code).toBe(0);
    expect(at.logs()).toEqual([
      ["one", "tidy", "untidy", "tidy"],
      ["one", "tidy"],
    ]);
  });
});

test("a resume stops before a block whose always has no undo, and repeats nothing", async () => {
  const remove = { name: "remove", shell: "rm /srv/scratch; echo removed >> /srv/log" };
  const at = await failed([{ block: [setUp, needsOpen, use], always: [remove] }]);
  at.open();
  const { code, summary } = await at.resume();
  expect([code, at.log()]).toEqual([3, ["removed"]]);
  expect(summary.reason).toContain('"remove" there has no undo');
  expect(summary.next.map(({ command }) => command).join()).not.toContain("resume");
});

test("a resume stops if the undo of an always fails, and goes on once it works", async () => {
  const tidy = note("tidy", { undo: "test -e /srv/open && echo untidy >> /srv/log" });
  const at = await failed([{ block: [needsOpen, note("two")], always: [tidy] }]);
  expect([(await at.resume()).code, at.log()]).toEqual([3, ["tidy"]]);
  at.open();
  expect([(await at.resume()).code, at.log()]).toEqual([0, ["tidy", "untidy", "two", "tidy"]]);
});

test("an always that failed by itself goes on from its failed task", async () => {
  const at = await failed([{ block: [note("one")], always: [note("tidy"), needsOpen] }]);
  at.open();
  expect([(await at.resume()).code, at.log()]).toEqual([0, ["one", "tidy"]]);
});

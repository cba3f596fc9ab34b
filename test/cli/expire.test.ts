import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { DiskStore } from "../../src/journal/history/disk-store.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { note } from "../runs/tasks.ts";

afterEach(() => {
  process.exitCode = undefined;
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

/** A fix for a day, made by a clock that is this many seconds ahead. No test here gets as far as its host. */
async function fixed(ahead = 0) {
  const at = fakeWorkspace().write([note("one")], { temporary: { for: "1d" } });
  at.store = new DiskStore(join(at.folder, "runs"));
  at.clock.advance((Date.now() - at.clock.now().getTime()) / 1000 + ahead);
  const { run } = (await at.apply()).summary;
  async function expire(...flags) {
    let output = "";
    vi.stubEnv("RUNBOOK_STATE_DIR", at.store.location);
    for (const stream of [process.stdout, process.stderr])
      vi.spyOn(stream, "write").mockImplementation((text) => {
        output += text;
        return true;
      });
    const program = await buildProgram((name) => name === "expire");
    await program.parseAsync(["expire", "--yes", ...flags], { from: "user" });
    return [process.exitCode, output.replace(/\s+/g, " ")];
  }
  return { at, run, expire };
}

test("expire exits 0 beside a fix that is not due, also if the clocks differ a little", async () => {
  const { expire } = await fixed(60);
  expect(await expire("--local")).toEqual([0, expect.stringContaining("Not due yet")]);
});

test("expire exits 1 beside a journal that it cannot read", async () => {
  const { at, run, expire } = await fixed();
  rmSync(join(at.store.location, run, "overview.json"));
  writeFileSync(join(at.store.location, run, "journal.jsonl"), "#", { flag: "r+" });
  for (const flags of [[], ["--dry-run"], [run]])
    expect(await expire("--local", ...flags)).toEqual([
      1,
      expect.stringContaining(`run ${run} cannot be read`),
    ]);
});

test("expire exits 1 beside a fix that is dated in the future", async () => {
  const { expire } = await fixed(30 * 86_400);
  expect(await expire("--local")).toEqual([1, expect.stringContaining("not known whether its fix is due")]);
});

test("expire exits 1 beside a fix that a rollback has left in force, until it is undone or kept", async () => {
  for (const isKept of [false, true]) {
    const { at, run, expire } = await fixed();
    at.host.stop();
    expect((await at.rollback()).code).toBe(3);
    const [code, output] = await expire("--local");
    expect([code, output]).toEqual([1, expect.stringContaining(`runbook rollback ${run}`)]);
    expect(output).not.toContain("No temporary fix is in force");
    at.host.start();
    await (isKept ? expire("--local", "--keep", run) : at.rollback());
    expect(await expire("--local")).toEqual([0, expect.stringContaining("No temporary fix is in force")]);
  }
});

test("expire exits 1 if the site's inventory cannot be read", async () => {
  const { at, expire } = await fixed();
  at.writeBeside("broken.yaml", "all: [");
  vi.stubEnv("RUNBOOK_INVENTORY", join(at.folder, "broken.yaml"));
  expect(await expire()).toEqual([1, expect.stringContaining("the site was not asked for its runs")]);
});

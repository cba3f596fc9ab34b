import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { DiskStore } from "../../../src/journal/history/disk-store.ts";
import { listRuns } from "../../../src/journal/history/store.ts";
import { encodeLine } from "../../../src/journal/lines.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";
import { reload, setLimit } from "../tasks.ts";

const opened = vi.hoisted(() => []);
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const counted =
    (name) =>
    (path, ...rest) => {
      opened.push(path);
      return fs[name](path, ...rest);
    };
  return { ...fs, openSync: counted("openSync"), readFileSync: counted("readFileSync") };
});

const COPIES = 400;

/** A run that set a limit, one that set it again, and copies of that one, each a second later. They have no caches. */
async function crowded(edit = (text, _number) => text) {
  const at = fakeWorkspace().write([setLimit("{{ to }}"), reload]);
  const folder = join(at.folder, "runs");
  at.store = new DiskStore(folder);
  at.host.write("/srv/conf", "limit 1\n");
  const runs = [];
  for (const to of [2, 3]) runs.push((await at.apply({ extraVars: [`to=${to}`] })).summary.run);
  const model = JSON.stringify(at.store.read(runs[1]).events);
  for (let number = 1; number <= COPIES; number++) {
    const later = (time) => new Date(Date.parse(time) + number * 1000).toISOString();
    const id = `20260301-110000-${String(number).padStart(5, "0")}`;
    const text = edit(model.replaceAll(runs[1], id).replace(/2026-[\d:.T-]+Z/g, later), number);
    const lines = JSON.parse(text).map((event, index) => encodeLine(event, index + 1));
    mkdirSync(join(folder, id));
    writeFileSync(join(folder, id, "journal.jsonl"), lines.join(""));
    runs.push(id);
  }
  at.clock.advance(7200);
  /** As a new process, which saves the index as it ends. Counts the runs of which it has opened a file. */
  const command = async (work) => {
    at.store = new DiskStore(folder);
    opened.length = 0;
    const result = await work();
    at.store.saveIndex();
    const count = (name) => opened.filter((path) => `${path}`.endsWith(name)).length;
    return { ...result, journals: count("journal.jsonl") };
  };
  const rollback = (run = runs[0], options = {}) => command(() => at.rollback({ run, ...options }));
  return { at, folder, runs, command, rollback };
}

const blamed = ({ stdout }) => /run (\S+) did that/.exec(stdout)?.[1];

test("a rollback names the newest run in its way, and once there is an index reads few journals", async () => {
  const { runs, rollback } = await crowded();
  const [first, second] = [await rollback(), await rollback()];
  expect([first.code, blamed(first), second.code, blamed(second)]).toEqual([3, runs.at(-1), 3, runs.at(-1)]);
  expect(first.journals).toBeGreaterThan(COPIES);
  // The first hundred are read before it is known that there are many.
  expect(second.journals).toBeLessThan(110);
});

test("the one run that changed the file is found among those of other files and hosts", async () => {
  const { runs, rollback } = await crowded((text, number) =>
    number === 7
      ? text
      : text.replaceAll(...(number % 2 ? ["node1", "node9"] : ["/srv/conf", `/srv/${number}`])),
  );
  await rollback();
  const result = await rollback();
  expect([blamed(result), result.journals < 110]).toEqual([runs[8], true]);
});

test("an index that has not seen a rollback, or is damaged, names no wrong run", async () => {
  const { at, folder, runs, rollback } = await crowded((text, number) =>
    number === 7 || number === 9 ? text : text.replaceAll("/srv/conf", "/srv/other"),
  );
  expect(blamed(await rollback())).toBe(runs[10]);
  const file = join(folder, ".index");
  const stale = readFileSync(file, "utf8");
  // As a release that knows no index would write it.
  const undone = { type: "undone", id: 1, outcome: "restored", at: at.clock.now().toISOString() };
  const line = encodeLine(undone, at.store.read(runs[10]).events.length + 1);
  writeFileSync(join(folder, runs[10], "journal.jsonl"), line, { flag: "a" });
  for (const text of [stale, stale.replaceAll("/srv/conf", "/srv/cone"), stale.slice(0, 5000), ""]) {
    writeFileSync(file, text);
    expect(blamed(await rollback())).toBe(runs[8]);
  }
});

test("the cache of an earlier release, which has no footprint, hides no run", async () => {
  const { folder, runs, rollback } = await crowded((text) => text.replaceAll("node1", "node9"));
  const file = join(folder, runs[1], "overview.json");
  const { size, overview } = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ size, overview }));
  expect([blamed(await rollback()), blamed(await rollback())]).toEqual([runs[1], runs[1]]);
});

test("a listing is the same with the index, sees a journal that is damaged since, and drops the index with the runs", async () => {
  const { at, folder, runs, command } = await crowded();
  const list = () => command(() => ({ runs: JSON.stringify([...listRuns(at.store)]) }));
  const [first, second] = [await list(), await list()];
  expect([JSON.parse(second.runs), second.journals < 110]).toEqual([JSON.parse(first.runs), true]);
  writeFileSync(join(folder, runs[5], "journal.jsonl"), "#", { flag: "r+" });
  expect(JSON.parse((await list()).runs).filter(({ ending }) => ending === "damaged")).toMatchObject([
    { run: runs[5] },
  ]);
  await command(() =>
    [...listRuns(at.store)].map(({ run }) => rmSync(join(folder, run), { recursive: true })),
  );
  expect(existsSync(join(folder, ".index"))).toBe(false);
});

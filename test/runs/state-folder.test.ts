import { cpSync, renameSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { DiskStore } from "../../src/journal/history/disk-store.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { gated, note } from "./tasks.ts";

afterEach(() => vi.unstubAllEnvs());

/** Does something to the state folder while the first task runs. */
async function disturbed(disturb, after = [note("after")]) {
  const at = fakeWorkspace().write([gated(), ...after]);
  vi.stubEnv("TMPDIR", at.folder);
  at.store = new DiskStore(join(at.folder, "runs"));
  const running = at.apply();
  await at.logged("begun");
  disturb(at.store.location, at.store.ids()[0]);
  at.open();
  return { at, ...(await running) };
}

const remove = (folder) => rmSync(folder, { recursive: true });
function replaceByCopy(folder) {
  cpSync(folder, `${folder}.copy`, { recursive: true });
  remove(folder);
  renameSync(`${folder}.copy`, folder);
}

test.each([
  ["removed", remove, /rescued/, undefined],
  ["removed after the last change", remove, /rescued/, []],
  ["moved", (folder) => renameSync(folder, `${folder}.old`), /runs\.old$/, undefined],
  ["replaced by a copy", replaceByCopy, /rescued/, undefined],
])(
  "a state folder that is %s stops the run, which can be undone as it says",
  async (_, disturb, place, after) => {
    const { at, code, summary } = await disturbed(disturb, after);
    expect([code, at.log()]).toEqual([1, ["begun", "ended"]]);
    expect(summary.reason).toMatch(/was removed or replaced.*Still in force:\n {2}node1: echo begun[^\n]*$/s);
    const [, folder, run] = /^RUNBOOK_STATE_DIR=(\S+) runbook rollback (\S+)$/.exec(summary.next[0].command);
    expect(folder).toMatch(place);
    at.store = new DiskStore(folder);
    expect([(await at.rollback({ run })).code, at.log()]).toEqual([0, ["begun", "ended", "ungated"]]);
  },
);

test("a journal that another program cuts stops the run", async () => {
  const { at, code, summary } = await disturbed((folder, run) =>
    truncateSync(join(folder, run, "journal.jsonl")),
  );
  expect([code, at.log(), summary.reason]).toEqual([
    1,
    ["begun", "ended"],
    expect.stringContaining("has cut"),
  ]);
});

test("a lack of processes is not blamed on the journal's disk", () => {
  const error = Object.assign(new Error("spawnSync flock EAGAIN"), {
    code: "EAGAIN",
    syscall: "spawnSync flock",
  });
  expect(new DiskStore("/nowhere").unwritable(error).message).toBe("this machine allows no more processes");
});

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ShellKeeper } from "../../../src/host/history/shell-keeper.ts";

const AT = "2026-03-01T10:00:00.000Z";
const idOf = (number) => `20260301-100000-${String(number).padStart(5, "0")}`;
const headOf = (run) => `${run} 000000000100 0123abcd ${AT} 0 0123456789abcdef\n`;

/** The keeper's scripts in a real shell, on a folder of this machine. Only the connection is a stand-in. */
function keeperWith(runs: string[]) {
  const store = realpathSync(mkdtempSync(join(tmpdir(), "runbook-keeper-")));
  onTestFinished(() => rmSync(store, { recursive: true }));
  const head = (run) => join(store, "history", run, "head");
  for (const run of runs) {
    mkdirSync(join(store, "history", run), { recursive: true, mode: 0o700 });
    writeFileSync(head(run), headOf(run));
  }
  const uid = process.getuid();
  const keeper = new ShellKeeper({
    store: async () => store,
    identity: async () => ({ uid }),
    async bounded(_, work) {
      const { status, stdout, stderr } = spawnSync("sh", {
        input: `rb_uid=${uid}; rb_allow() { :; }\n${work.text}`,
      });
      return { code: status, stdout, stderr, cut: [] };
    },
  });
  return { keeper, head, history: join(store, "history") };
}

test.each([
  [
    "cannot be read",
    (path) => {
      rmSync(path);
      mkdirSync(join(path, "in the way"), { recursive: true });
    },
  ],
  ["is damaged", (path) => writeFileSync(path, "\0\0#\n")],
  ["is cut short", (path) => writeFileSync(path, headOf(idOf(2)).slice(0, 30))],
])("a head that %s is named, and hides no other", async (_, spoil) => {
  const { keeper, head } = keeperWith([1, 2, 3].map(idOf));
  spoil(head(idOf(2)));
  const { heads, unreadable, pruned } = await keeper.list();
  expect([[...heads.keys()], [...unreadable], pruned.size]).toEqual([[idOf(1), idOf(3)], [idOf(2)], 0]);
});

test("a run whose first addition was cut short is one that the keeper lacks", async () => {
  const { keeper, head } = keeperWith([1, 2, 3].map(idOf));
  rmSync(head(idOf(1)));
  writeFileSync(head(idOf(2)), "");
  const { heads, unreadable } = await keeper.list();
  expect([[...heads.keys()], unreadable.size]).toEqual([[idOf(3)], 0]);
  const each = await Promise.all([1, 2, 3].map((number) => keeper.head(idOf(number))));
  expect(each).toEqual([undefined, undefined, heads.get(idOf(3))]);
});

test("no pruned run is forgotten, and the listing bounds the ids that it leaves out", async () => {
  const fresh = [1, 2, 3, 4].map(idOf);
  const { keeper, history } = keeperWith(fresh);
  // The first to be pruned has the latest id.
  const earlier = [99_999, ...Array.from({ length: 4998 }, (_, index) => index + 10)].map(idOf);
  writeFileSync(join(history, "pruned"), earlier.map((run) => `${run} 100 ${AT}\n`).join(""));
  expect((await keeper.list()).olderPrunedUpTo).toBeUndefined();
  for (const run of fresh) await keeper.prune([{ run, length: 100, at: AT }]);
  const { pruned, olderPrunedUpTo } = await keeper.list();
  const older = (await keeper.olderPruned()).map(({ run }) => run);
  expect([pruned.size, olderPrunedUpTo]).toEqual([5001, idOf(99_999)]);
  expect([...new Set([...older, ...pruned.keys()])].sort()).toEqual([...earlier, ...fresh].sort());
});

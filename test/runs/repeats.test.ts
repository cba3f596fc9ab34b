import { expect, test } from "vitest";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { needsOpen, note } from "./tasks.ts";

const ONCE = { maxRepeats: { times: 1, seconds: 86_400 } };
const lasting = note("kill", { undo: undefined });
const isRefused = async (at) => (await at.apply(ONCE)).summary.reason?.includes("--max-repeats") ?? false;

test("a run counts until it is rolled back, although part of it has no undo", async () => {
  const at = fakeWorkspace().write([note("one"), lasting]);
  const { run } = (await at.apply(ONCE)).summary;
  expect(await isRefused(at)).toBe(true);
  await at.rollback({ run });
  expect(await isRefused(at)).toBe(false);
});

test("a run that is rolled back in part counts", async () => {
  const at = fakeWorkspace().write(["one", "two"].map((word) => ({ hosts: "all", tasks: [note(word)] })));
  await at.apply();
  await at.rollback({ to: "1" });
  expect([at.log(), await isRefused(at)]).toEqual([["one", "two", "untwo"], true]);
});

test("a run that failed counts only if it could not undo all", async () => {
  const at = fakeWorkspace().write([note("one"), needsOpen]);
  await at.apply();
  at.write([note("one"), lasting, needsOpen]);
  expect([await isRefused(at), await isRefused(at)]).toEqual([false, true]);
});

test("a fix that expired counts", async () => {
  const at = fakeWorkspace().write([note("one")], { temporary: { for: "1m" } });
  await at.apply();
  await at.clock.sleep(120);
  await at.expire();
  expect([at.log(), await isRefused(at)]).toEqual([["one", "unone"], true]);
});

import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Semaphore } from "../../src/base/semaphore.ts";

const items = [...Array(20).keys()];

test.each([1, 3, 20, Infinity])("each starts its jobs in order, %d at a time", async (width) => {
  const started = [];
  let [running, most] = [0, 0];
  await new Semaphore(width).each(items, async (item) => {
    started.push(item);
    most = Math.max(most, ++running);
    await setImmediate();
    running--;
  });
  expect({ started, most, running }).toEqual({ started: items, most: Math.min(width, 20), running: 0 });
});

test("each ends every job before it throws, and throws the error of the first item that failed", async () => {
  const ended = [];
  const all = new Semaphore(3).each(items, async (item) => {
    if (item === 2) throw new Error("sooner");
    await setImmediate();
    if (item === 1) throw new Error("first");
    ended.push(item);
  });
  await expect(all).rejects.toThrow("first");
  expect(ended).toHaveLength(18);
});

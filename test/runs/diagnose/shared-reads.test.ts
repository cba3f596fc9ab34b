import { expect, test } from "vitest";
import { sh } from "../../../src/base/shell.ts";
import { Stopped } from "../../../src/engine/operation.ts";
import { sharing } from "../../../src/host/reader.ts";
import { CheckReads, SharedReads } from "../../../src/runs/diagnose/shared-reads.ts";
import { FakeClock } from "../../engine/fake/clock.ts";

/** Two checks that ask for the same thing. The first one's request is left open. */
function twoChecks() {
  const shared = new SharedReads(new FakeClock());
  const [first, second] = [new CheckReads(shared), new CheckReads(shared)];
  const ask = (reads: CheckReads, run: () => Promise<unknown>) =>
    sharing(reads.readerOf({ host: { target: { name: "a" } }, options: {}, run }, () => {})).run(sh`look`);
  let answer: (text: string) => void;
  void ask(first, () => new Promise((resolve) => (answer = resolve)));
  return { first, second, answer, heard: ask(second, async () => "its own") };
}

test("a check takes the answer to a read that is under way", async () => {
  const { answer, heard } = twoChecks();
  answer("the first one's");
  expect(await heard).toBe("the first one's");
});

test("but not that of a check which was cut short, whose command may have been killed", async () => {
  const { first, answer, heard } = twoChecks();
  first.end();
  answer("half of it");
  expect(await heard).toBe("its own");
});

test("a check that is cut short does not wait for another's read", async () => {
  const { second, heard } = twoChecks();
  second.end();
  await expect(heard).rejects.toThrow(Stopped);
});

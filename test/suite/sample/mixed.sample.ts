// Run by leave-out.test.ts, on a machine that is said to lack root and micromamba. Some of these fail on purpose.
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { startLab } from "../../lab/lab.ts";
import { need } from "../../lab/machine/needs.ts";

test("needs nothing", () => expect(1).toBe(1));
test("asks in its body", () => need("micromamba"));
test("fails, and then asks", () => {
  expect.soft(1).toBe(2);
  need("micromamba");
});

describe("a set-up that asks", () => {
  let lab;
  beforeAll(async () => {
    lab = await startLab();
  });
  afterAll(() => lab.stop());
  describe.concurrent("for a lab", () => test("below it", () => expect(lab).toBeDefined()));
});

describe("a set-up for each test", () => {
  beforeEach(() => need("micromamba"));
  test("that asks", () => expect(1).toBe(2));
});

describe("a set-up that breaks", () => {
  beforeAll(() => Promise.reject(new Error("the download failed")));
  test("is not reached", () => expect(1).toBe(1));
});

describe("a clean-up that asks", () => {
  afterAll(() => need("micromamba"));
  test("hides no failure", () => expect(1).toBe(2));
});

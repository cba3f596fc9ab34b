import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";

test("a test is left out when it or its set-up asks for what the machine lacks, and for nothing else", () => {
  const vitest = join(import.meta.dirname, "../../node_modules/vitest/vitest.mjs");
  const { stdout } = spawnSync(process.execPath, [vitest, "run", "--reporter", "json", "--no-cache"], {
    cwd: join(import.meta.dirname, "sample"),
    env: { PATH: process.env.PATH, RUNBOOK_UNMET_NEEDS: "root,micromamba" },
    encoding: "utf8",
  });
  const [{ assertionResults: tests }] = JSON.parse(stdout).testResults;
  expect(tests.map(({ fullName, status, meta }) => [fullName, status, meta.leftOut])).toEqual([
    ["needs nothing", "passed", undefined],
    ["asks in its body", "skipped", "micromamba"],
    ["fails, and then asks", "failed", undefined],
    ["a set-up that asks for a lab below it", "skipped", "root"],
    ["a set-up for each test that asks", "skipped", "micromamba"],
    ["a set-up that breaks is not reached", "skipped", undefined],
    ["a clean-up that asks hides no failure", "failed", undefined],
  ]);
});

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";

const folder = mkdtempSync(join(tmpdir(), "tally-"));
afterAll(() => rmSync(folder, { recursive: true }));

const file = (status, ...tests) => ({ status, assertionResults: tests.map((status) => ({ status })) });
const good = file("passed", "passed", "passed");

test.each([
  ["a clean run", [good], ["0", "0"], "2 passed, 0 failed"],
  ["failed tests", [good, file("failed", "failed", "passed", "failed")], ["1", "0"], "3 passed, 2 failed"],
  ["a file that did not load", [good, file("failed")], ["1", "0"], "2 passed, 1 failed"],
  ["a skipped test", [file("passed", "passed", "skipped")], ["0", "0"], "1 passed, 1 failed"],
  ["an error outside any test", [good], ["1", "0"], "2 passed, 1 failed"],
  ["failed checks", [good], ["0", "1", "2"], "2 passed, 2 failed"],
  ["no tests", [], ["0", "0"], "0 passed, 1 failed"],
  ["no report", undefined, ["137", "0"], "0 passed, 1 failed"],
])("the last line after %s", (_, testResults, codes, line) => {
  const report = join(folder, "report.json");
  writeFileSync(report, testResults ? JSON.stringify({ testResults }) : "");
  const { status, stdout } = spawnSync(process.execPath, [
    join(import.meta.dirname, "tally.js"),
    report,
    ...codes,
  ]);
  expect(String(stdout)).toBe(`${line}\n`);
  expect(status).toBe(line.endsWith(" 0 failed") ? 0 : 1);
});

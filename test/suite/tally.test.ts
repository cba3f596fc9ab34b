import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { summarise } from "./summary.ts";

const file = (status, ...tests) => ({ status, assertionResults: tests.map((status) => ({ status })) });
const good = file("passed", "passed", "passed");
const leftOut = (name, ...needs) => ({
  name,
  status: "passed",
  assertionResults: needs.map((need) => ({ status: "skipped", meta: { leftOut: need } })),
});

const summaryOf = (files, codes) => summarise(files, codes, ["root", "debian", "micromamba"]).lines;

test.each([
  ["a clean run", [good], ["0", "0"], "2 passed, 0 failed"],
  ["failed tests", [good, file("failed", "failed", "passed", "failed")], ["1", "0"], "3 passed, 2 failed"],
  ["a file that did not load", [good, file("failed")], ["1", "0"], "2 passed, 1 failed"],
  ["a skipped test", [file("passed", "passed", "skipped")], ["0", "0"], "1 passed, 1 failed"],
  ["an error outside any test", [good], ["1", "0"], "2 passed, 1 failed"],
  ["failed checks", [good], ["0", "1", "2"], "2 passed, 2 failed"],
  ["no tests", [], ["0", "0"], "0 passed, 1 failed"],
])("the last line after %s", (_, testResults, codes, line) => {
  expect(summaryOf(testResults, codes)).toEqual([line]);
});

test("what was left out is listed by cause, with the way to get it, above the last line", () => {
  const files = [good, leftOut("a", "root", "root", "micromamba"), leftOut("b", "root")];
  expect(summaryOf(files, ["0", "0"])).toEqual([
    expect.stringContaining("Left out: 3 tests in 2 files, for lack of root"),
    expect.stringContaining("sudo"),
    expect.stringContaining("Left out: 1 test in 1 file, for lack of micromamba"),
    expect.stringContaining("https://"),
    expect.stringContaining("Some tests also need Debian"),
    expect.stringContaining("virtual machine"),
    "",
    "2 passed, 0 failed",
  ]);
});

test("a run in which everything was left out has not passed", () => {
  expect(summaryOf([leftOut("a", "root")], ["0", "0"]).at(-1)).toBe("0 passed, 1 failed");
});

test.each([
  ["a clean report", JSON.stringify({ testResults: [good] }), "0", [0, "2 passed, 0 failed\n"]],
  ["no report", "", "137", [1, "0 passed, 1 failed\n"]],
])("the exit code after %s", (_, text, code, expected) => {
  const folder = mkdtempSync(join(tmpdir(), "tally-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const report = join(folder, "report.json");
  writeFileSync(report, text);
  const script = join(import.meta.dirname, "tally.ts");
  const { status, stdout } = spawnSync(process.execPath, ["--import", "tsx", script, report, code]);
  expect([status, String(stdout)]).toEqual(expected);
});

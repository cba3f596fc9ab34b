// tally.js REPORT VITEST_CODE CHECK_CODE...: prints the suite's last line, and fails if anything failed.
import { readFileSync } from "node:fs";

const [report, vitestCode, ...checkCodes] = process.argv.slice(2);
const files = JSON.parse(readFileSync(report, "utf8") || "{}").testResults ?? [];

let passed = 0;
let failed = 0;
for (const { status, assertionResults: tests } of files) {
  // A test that was skipped, or never reached, has not passed.
  const failures = tests.filter((test) => test.status !== "passed").length;
  passed += tests.length - failures;
  failed += failures || Number(status !== "passed");
}
if (failed === 0 && (vitestCode !== "0" || passed === 0)) failed = 1;
failed += checkCodes.filter((code) => code !== "0").length;

console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;

// tally.ts REPORT VITEST_CODE CHECK_CODE...: prints what was left out and the last line, and fails if anything failed.
import { readFileSync } from "node:fs";
import { unmetNeeds } from "../lab/machine/needs.ts";
import { summarise } from "./summary.ts";

const [report = "", ...codes] = process.argv.slice(2);
const files = JSON.parse(readFileSync(report, "utf8") || "{}").testResults ?? [];
const { lines, failed } = summarise(files, codes, unmetNeeds());
console.log(lines.join("\n"));
process.exitCode = failed === 0 ? 0 : 1;

import type { JsonTestResult } from "vitest/node";
import { NEEDS, type Need } from "../lab/machine/needs.ts";

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const explain = (lead: string, need: Need) => [`${lead} ${NEEDS[need].what}.`, `  ${NEEDS[need].advice}`];

function listLeftOut(leftOut: Map<Need, string[]>, unmet: Need[]): string[] {
  if (leftOut.size === 0) return [];
  const causes = [...leftOut].flatMap(([need, files]) => {
    const tests = `${counted(files.length, "test")} in ${counted(new Set(files).size, "file")}`;
    return explain(`Left out: ${tests}, for lack of`, need);
  });
  // A test is counted under the first need that stopped it, so another may be waiting behind that one.
  const waiting = unmet.filter((need) => !leftOut.has(need));
  return [...causes, ...waiting.flatMap((need) => explain("Some tests also need", need)), ""];
}

/** The end of `npm test`'s output, from vitest's report and the exit codes of vitest and of the other checks. */
export function summarise(files: JsonTestResult[], [vitestCode, ...checkCodes]: string[], unmet: Need[]) {
  let passed = 0;
  let failed = 0;
  /** For each need, the file of every test that was left out for it. */
  const leftOut = new Map<Need, string[]>();
  for (const { name, status, assertionResults: tests } of files) {
    let failures = 0;
    for (const { status, meta } of tests) {
      const need = meta?.leftOut;
      if (need) leftOut.set(need, [...(leftOut.get(need) ?? []), name]);
      else if (status === "passed") passed++;
      // A test that was skipped, or never reached, has not passed.
      else failures++;
    }
    failed += failures || Number(status !== "passed");
  }
  if (failed === 0 && (vitestCode !== "0" || passed === 0)) failed = 1;
  failed += checkCodes.filter((code) => code !== "0").length;

  return { lines: [...listLeftOut(leftOut, unmet), `${passed} passed, ${failed} failed`], failed };
}

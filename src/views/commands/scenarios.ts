import { basename, relative } from "node:path";
import { formatPlace, type Place, type Problem } from "../../base/errors/problem.ts";
import type { CoverageReport, Unreached } from "../../scenario/coverage.ts";
import type { Mismatch } from "../../scenario/model.ts";
import type { SuiteResult } from "../../scenario/suite.ts";
import type { ScenarioResult } from "../../scenario/tester.ts";
import { type Block, codeBlocks, item } from "../layout/blocks.ts";
import { draw } from "../layout/draw.ts";
import { styleFor } from "../layout/style.ts";
import { counted } from "../layout/text.ts";
import { html } from "../report/markup.ts";

export const PROVES =
  "Scenarios test a playbook's logic. They do not show that its commands work on a real host.";

const UNREACHED: Record<Unreached["kind"], string> = {
  task: "never ran",
  guard: "never refused",
  rescue: "begins a rescue that was never entered",
};

/** A file below the working folder, by its path from there. */
export function shortPath(file: string): string {
  const path = relative(process.cwd(), file);
  return file.startsWith("/") && !path.startsWith("..") ? path : file;
}

const lineOf = (place?: Place) => place && formatPlace({ file: shortPath(place.file), line: place.line });
const nameOf = ({ file }: ScenarioResult) => basename(file).replace(/\.ya?ml$/i, "");

function mismatchItem({ message, expected, actual, hint, add }: Mismatch): Block {
  const side = (label: string, one?: Mismatch["expected"]) =>
    one ? [item(label, { note: lineOf(one.place), body: codeBlocks(one.text) })] : [];
  const lines = add
    ? [item(expected ? "If that is right, add under expect:" : "Add:"), ...codeBlocks(add)]
    : [];
  return item(message, {
    body: [...side("expected", expected), ...side("actual", actual), ...lines, ...(hint ? [item(hint)] : [])],
  });
}

const problemItem = ({ message, place, hint }: Problem): Block =>
  item(message, { note: lineOf(place), body: hint ? [item(hint)] : [] });

const failureBlocks = ({ problems, mismatches }: ScenarioResult) => [
  ...problems.map(problemItem),
  ...mismatches.map(mismatchItem),
];

function reached({ totals, unreached }: CoverageReport): string {
  const share = (kind: Unreached["kind"]) => {
    const count = totals[kind] - unreached.filter((one) => one.kind === kind).length;
    return totals[kind] === 0 ? [] : `${count} of ${counted(totals[kind], kind)}`;
  };
  return `reached ${(["task", "guard", "rescue"] as const).flatMap(share).join(", ") || "nothing"}`;
}

export function suiteBlocks({ playbook, scenarios, coverage }: SuiteResult, verbose: boolean): Block[] {
  if (scenarios.length === 0) return [item(`${playbook}: no scenarios, so not tested`, { mark: "warning" })];
  const failed = scenarios.filter(({ passed }) => !passed);
  const shown = (verbose ? scenarios : failed).map((one) =>
    item(nameOf(one), {
      mark: one.passed ? "ok" : "failed",
      note: one.description ?? shortPath(one.file),
      body: failureBlocks(one),
    }),
  );
  // A failing scenario counts as reaching nothing, so the list would be long and of no use.
  const gaps = failed.length > 0 ? [] : (coverage?.unreached ?? []);
  const isNamed = (one: Unreached) =>
    one.kind !== "guard" || !gaps.some(({ kind, place }) => kind === "task" && place === one.place);
  const unreached = gaps
    .filter(isNamed)
    .map(({ kind, name, place }) =>
      item(`"${name}" ${UNREACHED[kind]}`, { mark: "warning", note: lineOf(place) }),
    );
  const all = counted(scenarios.length, "scenario");
  return [
    item(`${playbook}: ${failed.length > 0 ? `${failed.length} of ${all} failed` : `${all} passed`}`, {
      mark: failed.length > 0 ? "failed" : "ok",
      note: coverage && failed.length === 0 ? reached(coverage) : undefined,
      body: [...shown, ...unreached],
    }),
  ];
}

export function totalsOf(suites: SuiteResult[]) {
  const scenarios = suites.flatMap((suite) => suite.scenarios);
  const failed = scenarios.filter(({ passed }) => !passed).length;
  const untested = suites.filter((suite) => suite.scenarios.length === 0).map(({ playbook }) => playbook);
  return { passed: scenarios.length - failed, failed, untested };
}

export function totalBlocks(suites: SuiteResult[]): Block[] {
  const { passed, failed, untested } = totalsOf(suites);
  const note = untested.length > 0 ? `${counted(untested.length, "playbook")} not tested` : undefined;
  const text = `${passed} passed, ${failed} failed.`;
  return [{ kind: "heading", text, note, tone: failed > 0 ? "red" : "green" }, item(PROVES)];
}

/** For `--json`: a line for each scenario, and one for the playbook's coverage. */
export function suiteEvents({ playbook, scenarios, coverage }: SuiteResult): object[] {
  return [
    ...scenarios.map((one) => ({ type: "scenario", playbook, name: nameOf(one), ...one })),
    ...(coverage ? [{ type: "coverage", playbook, ...coverage }] : []),
  ];
}

function testCase(playbook: string, one: ScenarioResult) {
  const [first] = [...one.problems, ...one.mismatches];
  const lines = draw(failureBlocks(one), styleFor({ columns: 120 })).map((line) => html`${line}\n`);
  return html`    <testcase classname="${playbook}" name="${nameOf(one)}" file="${shortPath(one.file)}">${
    first && html`<failure message="${first.message}">${lines}</failure>`
  }</testcase>\n`;
}

export function toJUnit(suites: SuiteResult[]): string {
  const counts = (some: SuiteResult[]) => {
    const { passed, failed, untested } = totalsOf(some);
    return html`tests="${passed + failed + untested.length}" failures="${failed}" skipped="${untested.length}"`;
  };
  const ofSuites = suites.map((suite) => {
    const { playbook, scenarios } = suite;
    const none = html`    <testcase classname="${playbook}" name="no scenarios"><skipped/></testcase>\n`;
    const cases = scenarios.length > 0 ? scenarios.map((one) => testCase(playbook, one)) : none;
    return html`  <testsuite name="${playbook}" ${counts([suite])}>\n${cases}  </testsuite>\n`;
  });
  return html`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${counts(suites)}>\n${ofSuites}</testsuites>\n`
    .source;
}

import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { scenariosIn } from "../../src/scenario/load.ts";
import { Tester } from "../../src/scenario/tester.ts";

const PLAYBOOKS = join(import.meta.dirname, "../../playbooks");
const PLAYBOOK = "haproxy-exhaustion.yaml";
const SCENARIOS = scenariosIn(join(PLAYBOOKS, "haproxy-exhaustion.scenarios"));

// A test may run every scenario, which takes seconds on a busy machine.
vi.setConfig({ testTimeout: 60_000 });

interface Inversion {
  file: string;
  place: string;
  original: string;
  inverted: string;
}

/** One for each `when` and each condition of an `assert`, in the file and in those that it imports. */
function inversionsOf(file: string): Inversion[] {
  const original = readFileSync(join(PLAYBOOKS, file), "utf8");
  const lineCounter = new LineCounter();
  const found: Inversion[] = [];
  visit(parseDocument(original, { lineCounter }), {
    Pair(_, { key, value }) {
      if (/^(import|include)_tasks$/.test(`${key}`))
        found.push(...inversionsOf(join(dirname(file), `${value}`)));
      if (!/^(when|that)$/.test(`${key}`)) return;
      for (const condition of isSeq(value) ? value.items : [value]) {
        if (!isScalar(condition) || !condition.range) throw new Error(`${file} has a ${key} that is no text`);
        const [start, end] = condition.range;
        // The text of a folded scalar includes its last line break.
        const opposite =
          JSON.stringify(`not (${condition.value})`) + (original[end - 1] === "\n" ? "\n" : "");
        const inverted = original.slice(0, start) + opposite + original.slice(end);
        found.push({ file, place: `${file}:${lineCounter.linePos(start).line}`, original, inverted });
      }
    },
  });
  return found;
}

const copy = mkdtempSync(join(tmpdir(), "runbook-inversions-"));
cpSync(join(PLAYBOOKS, PLAYBOOK), join(copy, PLAYBOOK));
cpSync(join(PLAYBOOKS, "tasks"), join(copy, "tasks"), { recursive: true });
afterAll(() => rmSync(copy, { recursive: true }));

/** Stops at the first run that is not as its scenario expects. A copy that does not load gives only problems. */
async function firstMismatch() {
  const tester = new Tester(join(copy, PLAYBOOK));
  const problems = [];
  for (const scenario of SCENARIOS) {
    const result = await tester.test(scenario);
    if (result.mismatches.length > 0) return { mismatch: result.mismatches[0], problems };
    problems.push(...result.problems);
  }
  return { mismatch: undefined, problems };
}

const inversions = inversionsOf(PLAYBOOK);

test("the copy passes as it is, and conditions are found in it and in its imports", async () => {
  expect(await firstMismatch()).toEqual({ mismatch: undefined, problems: [] });
  expect(inversions.map(({ file }) => file)).toEqual(
    expect.arrayContaining([PLAYBOOK, "tasks/kill-kubectl.yaml"]),
  );
});

test.for(inversions)("a scenario fails if $place is inverted", async (inversion, { onTestFinished }) => {
  const path = join(copy, inversion.file);
  onTestFinished(() => writeFileSync(path, inversion.original));
  writeFileSync(path, inversion.inverted);
  const { mismatch, problems } = await firstMismatch();
  expect(mismatch, problems.map(({ message }) => message).join("\n")).toBeDefined();
});

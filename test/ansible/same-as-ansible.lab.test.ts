import { afterAll, beforeAll, expect, test } from "vitest";
import { ALL_TESTS } from "../lab/all-tests.ts";
import type { Lab } from "../lab/lab.ts";
import { type Case, readCases, readRecordings } from "./cases.ts";
import { comparable, currentFiles, outcomeOf, prepare } from "./outcome.ts";
import { Pool } from "./pool.ts";
import { runRunbook } from "./run.ts";
import { startSite } from "./site.ts";

const cases = readCases();
const recordings = new Map(
  [...new Set(cases.map(({ topic }) => topic))].map((topic) => [topic, readRecordings(topic)]),
);
let labs: Lab[] = [];
let pool: Pool<Lab>;

beforeAll(async () => {
  labs = await Promise.all([startSite(), startSite()]);
  pool = new Pool(labs);
});
afterAll(() => Promise.all(labs.map((lab) => lab.stop())));

async function compare(lab: Lab, one: Case) {
  const recorded = recordings.get(one.topic)?.[one.name];
  expect(recorded?.digest, "the recording is stale: npm run record:ansible").toBe(one.digest);
  const before = await prepare(lab, one, one.playbook);
  const { code, events, steps, said } = await runRunbook(lab, one);
  const { registered, ...outcome } = await outcomeOf(lab, one, code, steps);
  expect({ ...outcome, digest: one.digest }, said).toEqual({ ...recorded, registered: undefined });
  expect(registered).toMatchObject(comparable(recorded.registered, one.ignore));

  if (events.some(({ type }) => type === "intent")) {
    const rollback = await lab.runbook(["rollback", "--yes"]);
    expect(rollback.code, rollback.stdout + rollback.stderr).toBe(0);
    expect(await currentFiles(lab, one), "after a rollback").toEqual(before);
  } else {
    expect(outcome.files, "with no change recorded").toEqual(before);
  }
}

test("there are at least 200 cases, and no recording without one", () => {
  expect(cases.length).toBeGreaterThanOrEqual(200);
  const recorded = [...recordings].flatMap(([topic, all]) =>
    Object.keys(all).map((name) => `${topic}/${name}`),
  );
  expect(recorded).toEqual(cases.map(({ topic, name }) => `${topic}/${name}`));
});

for (const one of cases.filter(({ slow }) => ALL_TESTS || !slow))
  test.concurrent(`${one.topic}/${one.name}`, () => pool.use((lab) => compare(lab, one)));

import { afterAll, beforeAll, expect, test } from "vitest";
import { ALL_TESTS } from "../lab/all-tests.ts";
import type { Lab } from "../lab/lab.ts";
import { readCases, readRecordings } from "./cases.ts";
import { compare } from "./compare.ts";
import { needsPackages } from "./package-site.ts";
import { Pool } from "./pool.ts";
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

test("there are at least 200 cases, and no recording without one", () => {
  expect(cases.length).toBeGreaterThanOrEqual(200);
  const recorded = [...recordings].flatMap(([topic, all]) =>
    Object.keys(all).map((name) => `${topic}/${name}`),
  );
  expect(recorded).toEqual(cases.map(({ topic, name }) => `${topic}/${name}`));
});

for (const one of cases.filter((each) => !needsPackages(each) && (ALL_TESTS || !each.slow)))
  test.concurrent(`${one.topic}/${one.name}`, () =>
    pool.use((lab) => compare(lab, one, recordings.get(one.topic)?.[one.name])));

import { afterAll, beforeAll, test } from "vitest";
import { type Sites, startSites } from "./host/sites.ts";
import { SYSTEM_FAMILY } from "./playbook/system-tasks.ts";
import { expectSeedsToPass, seedsOr } from "./seeds.ts";

const seeds = seedsOr(Array.from({ length: 30 }, (_, at) => at + 1));

let started: Sites;

beforeAll(async () => {
  started = await startSites(seeds.length);
});
afterAll(() => started?.stop());

test(
  "a generated playbook of accounts, crontabs and mounts is undone whole, and a killed run of it ends as an unbroken one does",
  { timeout: 240_000 + 30_000 * seeds.length },
  () => expectSeedsToPass({ ...started, family: SYSTEM_FAMILY, seeds }),
);

import { expect, test } from "vitest";
import { BUILT_IN } from "../../src/playbook/paths.ts";
import { Sources } from "../../src/playbook/sources.ts";
import { runScenarios } from "./fixture.ts";

// From the copies inside the package, and not from the checkout's files.
const shipped = new Sources().list(BUILT_IN).filter((name) => name.endsWith(".yaml"));

test.each(shipped)("the scenarios of %s pass, and reach every task, guard and rescue", async (name) => {
  const { passed, shown, scenarios, coverage } = await runScenarios(`${BUILT_IN}/${name}`);
  expect([passed, coverage.unreached], shown).toEqual([true, []]);
  const names = scenarios.map(({ file }) => file.replace(/.*\//, ""));
  expect(names).toEqual(expect.arrayContaining(["healthy.yaml", "incident.yaml"]));
});

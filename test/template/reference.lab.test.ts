import { expect, test } from "vitest";
import { ask, compare } from "./reference/oracle.ts";
import { SUITES } from "./reference/suites.ts";

/** A stated difference: a dict cannot have a float as a key, so it stays text. */
const FLOAT_KEY = `["- 59.9:\\n"]: [{'59.9': None}], reference [{59.9: None}]`;

test.each([
  ["expressions", 3000],
  ["templates", 1500],
  ["regexes", 2000],
  ["yaml", 3000],
])("generated %s give what Python gives, or a clear refusal", async (name, count) => {
  const { reference, cases, ours } = SUITES[name];
  const inputs = cases(count, 1);
  const { same, refused, accepted, different } = compare(inputs, await ask(reference, inputs), ours);
  expect(different).toEqual(name === "yaml" ? [FLOAT_KEY] : []);
  expect(same).toBeGreaterThan(count * 0.8);
  expect(refused.length, refused.join("\n")).toBeLessThan(count * 0.05);
  expect(accepted.length, accepted.join("\n")).toBeLessThan(count * 0.01);
});

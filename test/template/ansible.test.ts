import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "./reference/ansible-rules.ts";
import { compare } from "./reference/oracle.ts";
import { SUITES } from "./reference/suites.ts";

const recording = readFileSync(new URL("reference/ansible.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const answers = recording.map(([answer]) => answer);
const cases = recording.map(([, ...input]) => input);

test("kinds, newlines, backslashes and undefined values follow ansible-core", () => {
  expect(cases.slice(0, RULES.length), "run reference/record.ts").toEqual(RULES);
  expect(compare(RULES, answers, SUITES.ansible.ours)).toMatchObject({
    different: [],
    refused: [],
    accepted: [],
  });
});

test("filters and tests give what ansible-core gave", () => {
  const { same, different, refused, accepted } = compare(cases, answers, SUITES.ansible.ours);
  expect(different).toEqual([]);
  expect(same).toBeGreaterThan(1000);
  expect([...refused, ...accepted].length).toBeLessThan(cases.length * 0.01);
});

test.each(["library", "collections"])("the suite %s gives what Ansible gave", (name) => {
  const lines = readFileSync(new URL(`reference/${name}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n");
  const rows = lines.map((line) => JSON.parse(line));
  const { same, different, refused, accepted } = compare(
    rows.map(([, ...input]) => input),
    rows.map(([answer]) => answer),
    SUITES[name].ours,
  );
  expect(different).toEqual([]);
  expect(same).toBeGreaterThan(rows.length * 0.75);
  expect([...refused, ...accepted].length).toBeLessThan(rows.length * 0.04);
});

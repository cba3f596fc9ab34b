import fc from "fast-check";
import { expect, test } from "vitest";
import { globAround, sieve } from "../../../src/modules/files/common/find-sieve.ts";
import { globRegex } from "../../../src/modules/files/common/glob.ts";
import { firstMatch, pythonRegex, TemplateError } from "../../../src/template/index.ts";

test.each([
  [String.raw`^.*\.log$`, "*.log*"],
  [String.raw`core\.\d+`, "core.*"],
  ["messages-[0-9]{8}.gz", "messages-*gz*"],
  ["logs?(old)?x", "log*"],
  [String.raw`a\x2eb`, "a*"],
  ["old|new", "*"],
  ["(?i)core", "*"],
])("the host keeps only what fits %s, as %s", (regex, glob) => {
  expect(sieve({ file_type: "any", patterns: [regex], excludes: [], use_regex: true, hidden: true })).toEqual(
    ["(", "-name", glob, ")"],
  );
});

test("and never leaves out a name that the expression matches", () => {
  const joined = (parts: string[], maxLength: number) =>
    fc.array(fc.constantFrom(...parts), { maxLength }).map((some) => some.join(""));
  const syntax = [
    ..."aab1.*+?^$|()[]{},-",
    "\\.",
    "\\d",
    "\\b",
    "\\x61",
    "\\*",
    "{0}",
    "{,2}",
    "[ab]",
    "[^]a]",
    "(a)",
  ];
  const names = fc.sample(joined([..."aab1.*]{,-\né"], 4), { numRuns: 400, seed: 1 });
  let matched = 0;
  for (const pattern of fc.sample(joined(syntax, 5), { numRuns: 2000, seed: 1 })) {
    let regex: RegExp;
    try {
      regex = pythonRegex(pattern);
    } catch (error) {
      if (error instanceof TemplateError) continue;
      throw error;
    }
    const glob = globRegex(globAround(pattern));
    const wanted = names.filter((name) => firstMatch(name, regex)?.index === 0);
    expect(
      wanted.filter((name) => !glob.test(name)),
      pattern,
    ).toEqual([]);
    if (globAround(pattern) !== "*") matched += wanted.length;
  }
  expect(matched).toBeGreaterThan(1000);
});

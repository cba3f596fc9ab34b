import fc from "fast-check";
import { expect, test } from "vitest";
import { globSource } from "../../../src/base/text/wildcard.ts";
import { fitsPattern } from "../../../src/modules/haproxy/config/parse.ts";
import { matchesList } from "../../../src/transport/config/syntax.ts";

const fitsGlob = (name, pattern) => new RegExp(`^${globSource(pattern)}$`, "su").test(name);

test("a pattern matches what its plain expression does", () => {
  const pieces = {
    a: "a",
    1: "1",
    ".": "\\.",
    "*": ".*",
    "?": ".",
    "[a1]": "[a1]",
    "[!a]": "[^a]",
    "[*]": "\\*",
  };
  const patterns = fc.array(fc.constantFrom(...Object.keys(pieces), "*"), { maxLength: 6 });
  const names = fc.string({ unit: fc.constantFrom("a", "1", ".", "*"), maxLength: 7 });
  const property = fc.property(patterns, names, (pattern, name) => {
    const plain = new RegExp(`^${pattern.map((piece) => pieces[piece]).join("")}$`);
    expect(fitsGlob(name, pattern.join(""))).toBe(plain.test(name));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test.each([
  ["of files", fitsGlob],
  ["of HAProxy's sections", fitsPattern],
  ["of SSH's hosts", (name, pattern) => matchesList([pattern], name)],
])("a pattern %s with many stars comes to an end", (_, fits) => {
  const pattern = `${"*a".repeat(30)}*b*`;
  expect([fits("a".repeat(200), pattern), fits(`${"a".repeat(200)}bc`, pattern)]).toEqual([false, true]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { TextSet } from "../../../src/base/text/text-set.ts";

const text = (maxLength) => fc.string({ unit: fc.constantFrom("a", "b", "😀"), maxLength });

function searchPlainly(texts, within) {
  const spans = [];
  for (let start = 0; start < within.length; ) {
    const length = Math.max(
      0,
      ...texts.filter((one) => within.startsWith(one, start)).map((one) => one.length),
    );
    if (length > 0) spans.push({ start, end: start + length });
    start += length || 1;
  }
  return spans;
}

test("it finds what a plain search does, after each text that is added", () => {
  const property = fc.property(fc.array(text(5)), text(30), (texts, within) => {
    const set = new TextSet();
    for (const [at, one] of texts.entries()) {
      set.add(one);
      expect(set.findIn(within)).toEqual(searchPlainly(texts.slice(0, at + 1), within));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("it finds the pieces at a text's ends that a plain search does, after each text that is added", () => {
  const longest = (within, fits) =>
    Array.from({ length: within.length + 1 }, (_, length) => length).findLast(
      (length) => length === 0 || fits(length),
    );
  const property = fc.property(fc.array(text(6)), text(10), (texts, within) => {
    const set = new TextSet();
    for (const [at, added] of texts.entries()) {
      set.add(added);
      const all = texts.slice(0, at + 1);
      expect([set.startedAtEnd(within), set.endedAtStart(within)]).toEqual([
        longest(within, (length) => all.some((one) => one.startsWith(within.slice(-length)))),
        longest(within, (length) => all.some((one) => one.endsWith(within.slice(0, length)))),
      ]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

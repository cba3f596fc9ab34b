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

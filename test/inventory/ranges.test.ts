import fc from "fast-check";
import { expect, test } from "vitest";
import { foldHosts } from "../../src/inventory/fold.ts";
import { expandRange, splitOutsideBrackets } from "../../src/inventory/range.ts";

const unfold = (text) => splitOutsideBrackets(text, /,/).flatMap((term) => expandRange(term));

test.each([
  ["ncn-w[008-011]", "ncn-w008 ncn-w009 ncn-w010 ncn-w011"],
  ["ncn-w[008:011]", "ncn-w008 ncn-w009 ncn-w010 ncn-w011"],
  ["ncn-w0[09-10]", "ncn-w009 ncn-w010"],
  ["n[9-10,15]", "n9 n10 n15"],
  ["n[1:7:3],m[1-5/2]", "n1 n4 n7 m1 m3 m5"],
  ["n[:1]", "n0 n1"],
  ["db-[y:B]", "db-y db-z db-A db-B"],
  ["x[1-2]c[0-1]", "x1c0 x1c1 x2c0 x2c1"],
  ["n[9007199254740992-9007199254740993]", "n9007199254740992 n9007199254740993"],
])("%s expands", (range, names) => {
  expect(unfold(range).join(" ")).toBe(names);
});

test.each([
  ["n[3-1]", "runs backwards"],
  ["n[1-003]", "pads its two ends differently"],
  ["n[1:3:0]", "step of 0"],
  ["n[1-", "bracket without its partner"],
  ["n[]", "is not a range"],
  ["n[1-c]", "is not a range"],
  ["n[1-99999999999999999999]", "limit of 100000 hosts"],
  ["a[1-1000]b[1-1000]", "limit of 100000 hosts"],
])("%s is refused", (range, cause) => {
  expect(() => expandRange(range)).toThrow(cause);
});

test.each([
  ["", ""],
  ["ncn-w003 ncn-m001 ncn-w001 ncn-w002 ncn-w007 ncn-w001", "ncn-m001,ncn-w[001-003,007]"],
  ["n8 n9 n10 n08 n09", "n[8-9,08-10]"],
  ["n098 n099 n100", "n[098-100]"],
  ["x1c0 x1c1 x2c0 x2c1 x3c0", "x[1-2]c[0-1],x3c0"],
  ["fd00::1 fd00::2 pit", "fd00::1,fd00::2,pit"],
])("%s folds", (names, folded) => {
  expect(foldHosts(names.split(" ").filter(Boolean))).toBe(folded);
});

const number = fc.tuple(fc.nat(12), fc.nat(3)).map(([value, width]) => String(value).padStart(width, "0"));
const name = fc
  .array(fc.tuple(fc.constantFrom("n", "-c"), number), { minLength: 1, maxLength: 3 })
  .map((parts) => `h${parts.flat().join("")}`);

test("folded names expand to the same names, whatever their order", () => {
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 150, size: "max" }), (names) => {
      expect(unfold(foldHosts(names)).sort()).toEqual(names.toSorted());
      expect(foldHosts(names.toReversed())).toBe(foldHosts(names));
    }),
    { seed: 1 },
  );
});

test("a range of the largest size folds back to itself", () => {
  expect(foldHosts(expandRange("x[001-100]n[000-999]"))).toBe("x[001-100]n[000-999]");
});

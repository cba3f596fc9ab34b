import { expect, test } from "vitest";
import { toValue } from "../../src/base/values/value.ts";
import { flag, integer, options, text } from "../../src/modules/fields.ts";

const { check } = options("", {
  manager: text(""),
  force: flag("").default(false),
  limits: options("", { seconds: integer("").optional() }).optional(),
});

test("options are converted, and take their defaults if left out or null", () => {
  const given = { manager: 7, force: null, limits: { seconds: "30" } };
  expect(check(toValue(given)).value).toEqual({ manager: "7", force: false, limits: { seconds: 30 } });
});

test.each([
  ["site", "must be a mapping, of manager, force, limits"],
  [{ manager: "a", forse: true }, 'must be without "forse"; did you mean "force"?'],
  [{ manager: "a", colour: 1 }, 'must be without "colour"; its options are: manager, force, limits'],
  [{ force: true }, 'must be given "manager"'],
  [{ manager: null }, 'must be given "manager"'],
  [{ manager: ["a"] }, 'must be valid: its "manager" must be text'],
  [
    { manager: "a", limits: { seconds: "soon" } },
    'must be valid: its "limits" must be valid: its "seconds" must be a whole number',
  ],
])("the options %j are refused", (given, message) => {
  expect(check(toValue(given))).toEqual({ problem: message });
});

import { Float, type Value } from "../../base/values/value.ts";
import { collectionTests } from "../collections/index.ts";
import { fail, Missing } from "../error.ts";
import { vaultTests } from "../lookups/vault/builtins.ts";
import { itemOf } from "../python/access.ts";
import { operate } from "../python/arithmetic.ts";
import { COMPARISONS, contains, equal } from "../python/compare.ts";
import { Instance } from "../python/instance.ts";
import { expected, isNumeric, isTrue, members } from "../python/kinds.ts";
import { toText } from "../python/text.ts";
import { ValueSet } from "../python/value-set.ts";
import { type Builtins, builtin, Catalogue, fromPlugin, takingMissing } from "./builtin.ts";
import { pathTests } from "./paths.ts";
import { regexTests } from "./regex.ts";
import { isLower, isUpper } from "./text/methods.ts";
import { webTests } from "./text/web.ts";
import { version } from "./version.ts";

function flag(result: Value, name: string): boolean {
  if (!(result instanceof Map)) return expected("a registered result", result);
  return isTrue(result.get(name) ?? false);
}

function changed(result: Value): boolean {
  const items = result instanceof Map && !result.has("changed") ? result.get("results") : undefined;
  return Array.isArray(items) ? items.some((item) => flag(item, "changed")) : flag(result, "changed");
}

function isSame(value: Value, other: Value): boolean {
  const isSingle = (one: Value) => one === null || typeof one === "boolean";
  return isSingle(value) || isSingle(other)
    ? value === other
    : fail("it compares only with true, false and none", "use ==");
}

function isTruthy(value: Value, convert: Value = false): boolean {
  const isNo = isTrue(convert) && typeof value === "string" && /^\s*(?:n|no|off|0|f|false)\s*$/i.test(value);
  return !isNo && isTrue(value);
}

function isSubset(part: Value, whole: Value): boolean {
  const all = new ValueSet(members(whole));
  return members(part).every((item) => all.has(item));
}

/** The result of a task that was not `async` counts as both started and finished. */
const stage = (name: string) =>
  builtin("", (result) => flag(result, name) || (result instanceof Map && !result.has(name)));

const leaves =
  (rest: number) =>
  (value: Value, divisor: Value = 2) =>
    equal(operate("%", value, divisor), rest);

const SPELLINGS: Builtins = {
  defined: takingMissing(builtin("", (value) => !(value instanceof Missing))),
  undefined: takingMissing(builtin("", (value) => value instanceof Missing)),
  none: builtin("", (value) => value === null),
  mapping: builtin("", (value) => value instanceof Map),
  string: builtin("", (value) => typeof value === "string"),
  number: builtin("", isNumeric),
  boolean: builtin("", (value) => typeof value === "boolean"),
  true: builtin("", (value) => value === true),
  false: builtin("", (value) => value === false),
  integer: builtin("", (value) => typeof value === "number" || typeof value === "bigint"),
  float: builtin("", (value) => value instanceof Float),
  "nan isnan": builtin("", (value) => value instanceof Float && Number.isNaN(value.value)),
  "iterable sequence": builtin(
    "",
    (value) => typeof value === "string" || Array.isArray(value) || value instanceof Map,
  ),
  callable: builtin("", (value) => value instanceof Instance && value.call !== undefined),
  sameas: builtin("other", isSame),
  even: builtin("", leaves(0)),
  odd: builtin("", leaves(1)),
  divisibleby: builtin("num", leaves(0)),
  lower: builtin("", (value) => isLower(toText(value))),
  upper: builtin("", (value) => isUpper(toText(value))),
  truthy: builtin("convert_bool?", isTruthy),
  falsy: builtin("convert_bool?", (value, convert) => !isTruthy(value, convert)),
  any: builtin("", (list) => members(list).some(isTrue)),
  all: builtin("", (list) => members(list).every(isTrue)),
  "subset issubset": builtin("b", isSubset),
  "superset issuperset": builtin("b", (whole, part) => isSubset(part, whole)),
  unreachable: builtin("", (result) => flag(result, "unreachable")),
  reachable: builtin("", (result) => !flag(result, "unreachable")),
  timedout: builtin("", (result) => flag(result, "timedout") && flag(itemOf(result, "timedout"), "period")),
  started: stage("started"),
  finished: stage("finished"),
  "succeeded success successful": builtin("", (result) => !flag(result, "failed")),
  "failed failure": builtin("", (result) => flag(result, "failed")),
  "changed change": builtin("", changed),
  "skipped skip": builtin("", (result) => flag(result, "skipped")),
  "== eq equalto": builtin("other", COMPARISONS["=="]),
  "!= ne": builtin("other", COMPARISONS["!="]),
  "< lt lessthan": builtin("other", COMPARISONS["<"]),
  "<= le": builtin("other", COMPARISONS["<="]),
  "> gt greaterthan": builtin("other", COMPARISONS[">"]),
  ">= ge": builtin("other", COMPARISONS[">="]),
  in: builtin("seq", COMPARISONS.in),
  contains: builtin("value", contains),
  "version version_compare": version,
  ...regexTests,
  ...pathTests,
  ...webTests,
  ...collectionTests,
  ...vaultTests,
};

export const TESTS = new Catalogue(
  "test",
  Object.fromEntries(
    Object.entries(SPELLINGS).flatMap(([names, test]) => names.split(" ").map((name) => [name, test])),
  ),
  {
    "escaped filter test": "leave it out",
  },
  fromPlugin("test"),
);

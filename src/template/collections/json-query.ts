import { compile, type Query } from "jmespath";
import { messageOf } from "../../base/errors/problem.ts";
import { toValue, type Value } from "../../base/values/value.ts";
import { spend } from "../budget.ts";
import { cached } from "../cache.ts";
import { fail } from "../error.ts";
import { builtin } from "../library/builtin.ts";
import { sliceOf } from "../python/access.ts";
import { COMPARISONS, equal } from "../python/compare.ts";
import { asString, isTrue, type Known, read, readMembers } from "../python/kinds.ts";
import { callFunction, isList, typeOf } from "./query-functions.ts";

// The library parses. Its own search works on JavaScript's values, which would lose 1.0, large integers and the
// order of keys, and could not read `hostvars` or an unknown value.

const parseQuery = cached((source): Query => {
  try {
    return compile(source);
  } catch (error) {
    return fail(`the query is not valid JMESPath: ${messageOf(error)}`);
  }
});

const ORDERS = { LT: "<", LTE: "<=", GT: ">", GTE: ">=" } as const;

/** Zero counts as true. */
const counts = (value: Known) => typeOf(value) === "number" || isTrue(value);

function compare(name: (Query & { type: "Comparator" })["name"], left: Known, right: Known): Known {
  if (name === "EQ" || name === "NE")
    return (typeOf(left) === typeOf(right) && equal(left, right)) === (name === "EQ");
  const hasOrder = [left, right].every((side) => /number|string/.test(typeOf(side)));
  return hasOrder ? COMPARISONS[ORDERS[name]](left, right) : null;
}

const project = (items: Known[], query: Query) =>
  items.map((item) => search(query, item)).filter((item) => item !== null);

function search(query: Query, value: Known): Known {
  spend(1);
  switch (query.type) {
    case "Identity":
    case "Current":
      return value;
    case "Literal":
      return read(toValue(query.value));
    case "Field":
      return value instanceof Map ? read(value.get(query.name) ?? null) : null;
    case "Index":
      return isList(value) ? read(value.at(query.value) ?? null) : null;
    case "Slice":
      return isList(value) ? read(sliceOf(value, ...query.children)) : null;
    case "Subexpression":
    case "IndexExpression":
    case "Pipe":
      return search(query.children[1], search(query.children[0], value));
    case "Flatten": {
      const list = search(query.children[0], value);
      return isList(list)
        ? readMembers(list).flatMap((item): Value[] => (isList(item) ? item : [item]))
        : null;
    }
    case "Projection":
    case "FilterProjection": {
      const [from, each, condition] = query.children;
      const list = search(from, value);
      return isList(list)
        ? project(
            readMembers(list).filter((item) => !condition || counts(search(condition, item))),
            each,
          )
        : null;
    }
    case "ValueProjection": {
      const dict = search(query.children[0], value);
      return dict instanceof Map ? project(readMembers([...dict.values()]), query.children[1]) : null;
    }
    case "MultiSelectList":
      return value === null ? null : query.children.map((child) => search(child, value));
    case "MultiSelectHash":
      return value === null
        ? null
        : new Map(query.children.map((child) => [child.name, search(child.value, value)]));
    case "NotExpression":
      return !counts(search(query.children[0], value));
    case "OrExpression":
    case "AndExpression": {
      const left = search(query.children[0], value);
      return counts(left) === (query.type === "OrExpression") ? left : search(query.children[1], value);
    }
    case "Comparator":
      return compare(query.name, search(query.children[0], value), search(query.children[1], value));
    case "Function":
      return callFunction(
        query.name,
        query.children.map((child) =>
          child.type === "ExpressionReference"
            ? (item: Known) => search(child.children[0], item)
            : search(child, value),
        ),
      );
    default:
      return fail("the query is not valid JMESPath");
  }
}

export const jsonQuery = builtin("expr", (data, query) => search(parseQuery(asString(query)), read(data)));

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Float, toJson, toValue, Unread, Unreadable, type Value } from "../../src/base/values/value.ts";
import { evaluate, render, renderVariable, type Scope } from "../../src/template/index.ts";
import { equal } from "../../src/template/python/compare.ts";

function scopeOf(data): Scope {
  const variables = toValue(data);
  return { get: (name) => variables.get(name), names: () => variables.keys(), folders: [] };
}

const COUNT = 20_000;
const many = (make: (at: number) => unknown) => Array.from({ length: COUNT }, (_, at) => make(at));

// Work that is quadratic in this count passes a template's limit of steps, so no clock is needed.
describe("long lists", () => {
  const scope = scopeOf({
    names: many((at) => `pod-${at}`),
    even: many((at) => `pod-${at * 2}`),
    pods: many((at) => ({ name: `pod-${at}`, ports: [at] })),
    floats: many((at) => at + 0.5),
    entries: many((at) => ({ all: { [`pod-${at}`]: at }, [`pod-${at}`]: at })),
  });

  test.each([
    ["(pods + pods) | unique", COUNT],
    ["pods | difference(pods[1:])", 1],
    ["floats | union(floats)", COUNT],
    ["names | select('in', even)", COUNT / 2],
    ["entries | combine", COUNT + 1],
    ["(entries | combine(recursive=true)).all", COUNT],
    ["({'a': names} | combine({'a': even}, list_merge='append_rp')).a", COUNT * 1.5],
    ["pods | sum(attribute='ports', start=[])", COUNT],
  ])("%s", (expression, length) => {
    expect(evaluate(`(${expression}) | length`, scope)).toBe(length);
  });

  test("in, for each item of a loop", () => {
    expect(render("{% for name in names if name in even %}x{% endfor %}", scope)).toHaveLength(COUNT / 2);
  });

  test("in sees what was changed in place after many searches", () => {
    const searches = "{% for name in names[:20] if name in even %}{% endfor %}";
    const change = "{% set _ = even.pop(0) %}{% set _ = even.append('new') %}";
    expect(render(`${searches}${change}{{ ['new' in even, 'pod-0' in even] }}`, scope)).toEqual([
      true,
      false,
    ]);
  });
});

describe("the quick ways agree with the plain ones", () => {
  const scalar = fc.constantFrom<Value>(0, 1, true, false, null, "1", "", "a", new Float(1), new Float(-0));
  const dictOf = (item) =>
    fc.array(fc.tuple(fc.constantFrom("a", "b", 2), item), { maxLength: 3 }).map((all) => new Map(all));
  const small = fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }), dictOf(scalar));
  const value = fc.oneof(small, dictOf(small));

  test("unique", () => {
    fc.assert(
      fc.property(fc.array(value, { maxLength: 40, size: "max" }), (list) => {
        const firsts = list.filter((item, at) => list.findIndex((one) => equal(one, item)) === at);
        expect(evaluate("list | unique", scopeOf({ list }))).toEqual(firsts);
      }),
    );
  });

  test("combine", () => {
    fc.assert(
      fc.property(dictOf(value), dictOf(value), dictOf(value), fc.boolean(), (a, b, c, deep) => {
        const json = (expression) => evaluate(`${expression} | to_json`, scopeOf({ a, b, c, deep }));
        expect(json("[a, b, c] | combine(recursive=deep)")).toBe(
          json("a | combine(b | combine(c, recursive=deep), recursive=deep)"),
        );
      }),
    );
  });

  test("an item with an unknown part is not taken to differ", () => {
    const [known, unknown] = [{ out: "a" }, { out: new Unreadable("unknown", "a task") }];
    for (const expression of ["[known, unknown] | unique", "[unknown, known] | unique"])
      expect(() => evaluate(expression, scopeOf({ known, unknown }))).toThrow(Unread);
  });
});

test("a variable is copied only where it holds a template", () => {
  const table = toValue({ web: { ports: [80] } });
  const rendered = renderVariable(toValue({ table, sum: ["{{ 1 + 1 }}"] }), scopeOf({}));
  expect(toJson(rendered)).toEqual({ table: { web: { ports: [80] } }, sum: [2] });
  expect(rendered.get("table")).toBe(table);
});

import { expect, test } from "vitest";
import { fakeWorkspace } from "../fake/workspace.ts";

const loop = (count: number) => `{{ range(${count}) | list }}`;
const extended = { extended: true };

/** How many entries of maps, and items of lists, a run goes through. Unlike its time, that is the same on any machine. */
async function walked(tasks: object[], inner: object = {}) {
  const at = fakeWorkspace().write(tasks);
  at.writeBeside("outer.yaml", [{ include_tasks: "inner.yaml", loop: loop(2), ...inner }]);
  at.writeBeside("inner.yaml", [{ set_fact: { done: true } }]);
  let count = 0;
  const walks = [
    [Map.prototype, Symbol.iterator],
    [Map.prototype, "keys"],
    [Array.prototype, "flatMap"],
  ].map(([owner, name]) => ({ owner, name, real: owner[name] }));
  for (const { owner, name, real } of walks) {
    owner[name] = function (...given) {
      count += this.size ?? this.length;
      return real.apply(this, given);
    };
  }
  try {
    expect((await at.apply()).code).toBe(0);
  } finally {
    for (const { owner, name, real } of walks) owner[name] = real;
  }
  return count;
}

const nested = (count: number) => [
  { include_tasks: "outer.yaml", loop: loop(count), loop_control: { loop_var: "outer" } },
];
const drawing = (count: number) => [
  { set_fact: { drawn: "{{ 5 | random }}" }, loop: loop(count), loop_control: extended },
];

test.each([
  ["a looped include inside another", nested, {}],
  ["the same under run_once", nested, { run_once: true }],
  ["an extended loop that draws a random value", drawing, {}],
])("%s does four times the work for four times the items", async (_, tasks, inner) => {
  const few = await walked(tasks(40), inner);
  expect((await walked(tasks(160), inner)) / few).toBeLessThan(4.2);
});

test("a registered loop that is too large for its copies of allitems says how to leave them out", async () => {
  const items = "{{ range(300) | map('string') | map('center', 1000) | list }}";
  const task = (more: object) => [
    { set_fact: { done: true }, loop: items, loop_control: { ...extended, ...more }, register: "all" },
  ];
  expect((await fakeWorkspace().write(task({})).apply()).stdout).toContain("extended_allitems to false");
  expect(
    (
      await fakeWorkspace()
        .write(task({ extended_allitems: false }))
        .apply()
    ).code,
  ).toBe(0);
});

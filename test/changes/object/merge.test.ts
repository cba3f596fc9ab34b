import { expect, test } from "vitest";
import { writeJson } from "../../../src/changes/object/json.ts";
import { differences, takeBack } from "../../../src/changes/object/merge.ts";
import { dict } from "../../../src/changes/object/metadata.ts";
import { Dice } from "../../runs/generated/dice.ts";

const fieldsOf = (from, to) => differences(dict(from), dict(to)).map(({ field }) => field);

function undo(before, after, now) {
  const { merged, conflicts } = takeBack(dict(before), dict(after), dict(now));
  return { merged: JSON.parse(writeJson(merged)), conflicts };
}

const NAMES = ["a", "b", "c"];

/** Fields that do not hold each other, by the names that `differences` gives them. */
const FIELDS = [
  ...["replicas", "metadata.finalizers[x]", "metadata.finalizers[y]", "spec.emptyDir"],
  ...NAMES.flatMap((name) => [`metadata.labels.${name}`, `spec.taints[${name}/NoSchedule]`]),
  ...["web", "log"].flatMap((one) =>
    ["image", "args", ...NAMES.map((name) => `env[${name}]`)].map(
      (rest) => `spec.containers[${one}].${rest}`,
    ),
  ),
];

/** An object from a number for each field, of which 0 leaves it out. As the server does, it keeps nothing empty. */
function objectOf(state: Record<string, number>) {
  const list = (keys, fieldOf, item) => {
    const items = keys.flatMap((key) => (state[fieldOf(key)] ? [item(key, state[fieldOf(key)])] : []));
    return items.length > 0 ? items : undefined;
  };
  const labels = list(
    NAMES,
    (key) => `metadata.labels.${key}`,
    (key, value) => [key, `${value}`],
  );
  const containers = ["web", "log"].map((name) => {
    const [image, args] = ["image", "args"].map((key) => state[`spec.containers[${name}].${key}`]);
    const env = list(
      NAMES,
      (key) => `spec.containers[${name}].env[${key}]`,
      (name, value) => ({ name, value }),
    );
    return { name, env, image: image || undefined, args: args ? ["run", `${args}`] : undefined };
  });
  const taints = list(
    NAMES,
    (key) => `spec.taints[${key}/NoSchedule]`,
    (key, value) => ({ key, effect: "NoSchedule", value }),
  );
  const finalizers = list(["x", "y"], (key) => `metadata.finalizers[${key}]`, String);
  const metadata = { name: "it", finalizers, labels: labels && Object.fromEntries(labels) };
  const spec = { containers, taints, emptyDir: state["spec.emptyDir"] ? {} : undefined };
  return JSON.parse(JSON.stringify({ replicas: state.replicas || undefined, metadata, spec }));
}

/** Without the order of items that two people have added, and the lists and maps that they have emptied. */
const unordered = (object) =>
  JSON.parse(JSON.stringify(object), (key, value) => {
    if (/^(env|taints|finalizers|labels)$/.test(key) && Object.keys(value).length === 0) return undefined;
    return /^(env|taints|finalizers)$/.test(key)
      ? value.map((item) => writeJson(dict({ item }))).sort()
      : value;
  });

test("over 500 seeds, an undo takes back our fields, keeps the others', and names those that both changed", () => {
  let conflicting = 0;
  for (let seed = 1; seed <= 500; seed++) {
    const dice = new Dice(seed);
    const edit = (state, share) =>
      Object.fromEntries(
        FIELDS.map((field) => [
          field,
          dice.chance(share) ? dice.between(0, /finalizers|emptyDir/.test(field) ? 1 : 3) : state[field],
        ]),
      );
    const before = edit({}, 1);
    const after = edit(before, 0.3);
    const now = edit(after, 0.3);
    const ours = FIELDS.filter((field) => before[field] !== after[field]);
    const both = ours.filter((field) => now[field] !== after[field] && now[field] !== before[field]);
    const wanted = objectOf({ ...now, ...Object.fromEntries(ours.map((field) => [field, before[field]])) });
    const [was, left, is] = [before, after, now].map(objectOf);
    const named = (fields) => fields.map((field) => field.replace(/\.value$/, "")).sort();
    const { merged, conflicts } = undo(was, left, is);
    expect(
      {
        ...{ fields: named(fieldsOf(was, left)), conflicts: named(conflicts), merged: unordered(merged) },
        ...{ untouched: undo(was, left, left), again: undo(was, left, merged) },
      },
      `seed ${seed}`,
    ).toEqual({
      ...{ fields: ours.sort(), conflicts: both.sort(), merged: unordered(wanted) },
      ...{ untouched: { merged: was, conflicts: [] }, again: { merged, conflicts: [] } },
    });
    conflicting += Number(both.length > 0);
  }
  expect(conflicting).toBeGreaterThan(100);
});

const env = (names: string) => ({ env: [...names].map((name) => ({ name })) });

test.each([
  ["an item comes back after the one that it followed", "abc", "ac", "xacy", "xabcy"],
  ["an order comes back, beside another's new item", "abc", "cba", "cbax", "abcx"],
  ["another's order stays", "abc", "abcd", "cbad", "cba"],
])("%s", (_, before, after, now, merged) => {
  expect(undo(env(before), env(after), env(now))).toEqual({ merged: env(merged), conflicts: [] });
});

test.each([
  ["an order that was changed again", env("abc"), env("bac"), env("bca"), "env"],
  ["a list with a key twice", env("aa"), env("aab"), env("aabc"), "env"],
  [
    "an item of ours that was added to",
    env("a"),
    env("ab"),
    { env: [{ name: "a" }, { name: "b", value: "1" }] },
    "env[b]",
  ],
])("%s is a conflict", (_, before, after, now, field) => {
  expect(undo(before, after, now)).toEqual({ merged: before, conflicts: [field] });
});

test("a new order is a difference", () => {
  expect(fieldsOf(env("ab"), env("ba"))).toEqual(["env"]);
});

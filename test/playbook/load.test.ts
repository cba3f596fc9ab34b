import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { modules } from "../../src/modules/index.ts";
import { procedureOf } from "../../src/playbook/explain/procedure.ts";
import { BLOCK, INCLUDE_ROLE, PLAY, TASK } from "../../src/playbook/grammar/keywords.ts";
import { lint } from "../../src/playbook/lint/lint.ts";
import { HEADER } from "../../src/playbook/load/header.ts";
import { leaves, leavesOf } from "../../src/playbook/walk.ts";
import { brief, casesOf, like, load, refusalsOf } from "./load.ts";

const matching = (text) =>
  like(text.split("\n").filter(Boolean)).map((pattern) => expect.stringMatching(pattern));

/** The named fields as plain data, with null for one that is not set. */
function fieldsOf(object, expected) {
  const plain = (key, value) =>
    key === "module" ? value.name : value instanceof Map ? Object.fromEntries(value) : value;
  const picked = Object.keys(expected ?? {}).map((key) => [key, object[key] ?? null]);
  return JSON.parse(JSON.stringify(Object.fromEntries(picked), plain));
}

test.each(casesOf("refused.yaml"))("refuses: %s", async (_, given) => {
  expect(await refusalsOf(() => load(given))).toEqual(matching(given.errors));
});

test.each(casesOf("loaded.yaml"))("loads: %s", (_, given) => {
  const [play] = load(given).plays;
  const nodes = [...leaves(play.nodes)].filter((node) => given.flushes || !node.implicit);
  expect(nodes.map((node, index) => fieldsOf(node, given.nodes?.[index]))).toEqual(given.nodes ?? []);
  expect(fieldsOf(play, given.play)).toEqual(given.play ?? {});
  expect(play.handlers.map(({ topics }) => topics)).toEqual(given.topics ?? []);
  const ids = [...leavesOf(play)].map(({ id }) => id);
  expect(new Set(ids).size).toBe(ids.length);
});

test.each(casesOf("linted.yaml"))("warns: %s", (_, given) => {
  expect(lint(load(given), given.known).map(brief)).toEqual(matching(given.warnings));
});

describe("an include that is loaded during the run", () => {
  const given = {
    playbook: 'detect: [{ hosts: all, tasks: [include_tasks: "{{ name }}"] }]',
    files: { "a.yaml": "- ping:", "b.yaml": "- ping:", "changes.yaml": "- command: reboot" },
  };
  const includeOf = () => load(given).detect[0].nodes[0];

  test("has ids that do not depend on what was loaded before", () => {
    const [first, second] = [includeOf(), includeOf()];
    expect(first.load("b.yaml").nodes[0].id).not.toBe(first.load("a.yaml").nodes[0].id);
    expect(second.load("a.yaml").nodes[0].id).toBe(first.load("a.yaml").nodes[0].id);
  });

  test("is checked like the rest, and a refusal does not spoil the next", async () => {
    const include = includeOf();
    expect(await refusalsOf(() => include.load("changes.yaml"))).toEqual(
      matching("changes.yaml:1: command could change"),
    );
    expect(await refusalsOf(() => include.load("gone.yaml"))).toEqual(
      matching('1: there is no file "gone.yaml"'),
    );
    expect(include.load("a.yaml").nodes).toHaveLength(1);
  });

  test.each([
    [
      "file",
      { tasks: "- include_tasks: again.yaml", files: { "again.yaml": "- include_tasks: again.yaml" } },
    ],
    [
      "role",
      { tasks: "- include_role: name=r", files: { "roles/r/tasks/main.yml": "- include_role: name=r" } },
    ],
  ])("may lead back to its own %s", (_, recursive) => {
    const [first] = leaves(load(recursive).plays[0].nodes[0].known.nodes);
    const [second] = leaves(first.load(first.target).nodes);
    const [third] = leaves(second.load(second.target).nodes);
    expect([first.known, second.known]).toEqual([undefined, undefined]);
    expect(new Set([first.id, second.id, third.id]).size).toBe(3);
  });
});

describe("limits", () => {
  const chain = (length, copies) => ({
    tasks: "- import_tasks: 0.yaml",
    files: Object.fromEntries(
      Array.from({ length }, (_, n) => [
        `${n}.yaml`,
        (n + 1 < length ? `- import_tasks: ${n + 1}.yaml\n` : "- ping:\n").repeat(copies),
      ]),
    ),
  });

  test("imports that nest too deep", async () => {
    expect(await refusalsOf(() => load(chain(64, 1)))).toEqual([]);
    expect(await refusalsOf(() => load(chain(65, 1)))).toEqual(matching("63.yaml:1: ...limit of 64 levels"));
  });

  test("imports that multiply", async () => {
    expect(await refusalsOf(() => load(chain(6, 30)))).toEqual(matching("...limit of 50,000 tasks"));
  });

  test("problems without end", async () => {
    const refusals = await refusalsOf(() => load({ tasks: "- 1\n".repeat(2000) }));
    expect(refusals.at(-1)).toBe("stopped after 500 problems");
  });
});

describe("anything gives a playbook or a refusal", () => {
  /** Whether it loaded. Any error but a refusal fails the test. */
  const survives = async (given) => {
    const refusals = await refusalsOf(() => {
      const playbook = load(given);
      lint(playbook);
      procedureOf(playbook);
    });
    return refusals.length === 0;
  };

  test("any bytes", async () => {
    const text = fc.uint8Array({ maxLength: 200 }).map((bytes) => Buffer.from(bytes).toString("latin1"));
    await fc.assert(
      fc.asyncProperty(text, async (playbook) => void (await survives({ playbook }))),
      { seed: 1, numRuns: 300 },
    );
  });

  test("a valid playbook with any key set to any value", async () => {
    const key = fc.constantFrom(
      ...[HEADER, PLAY, TASK, BLOCK, INCLUDE_ROLE].flatMap(Object.keys),
      ...modules.map(({ name }) => name),
      ..."meta import_tasks include_tasks import_role include_role import_playbook local_action listen".split(
        " ",
      ),
      ..."module for check type default min choices pattern file constructor __proto__".split(" "),
    );
    const scalar = fc.constantFrom(
      null,
      true,
      0,
      -1,
      1.5,
      "",
      "a",
      "a.yaml",
      "{{ a }}",
      "{{",
      "a=1 'b",
      "..",
      "\0",
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        scalar,
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(key, tie("value"), { maxKeys: 2 }),
      ),
    }));
    const files = { "a.yaml": "- ping:", "roles/a/tasks/main.yml": "- ping:" };
    let loaded = 0;
    const property = fc.asyncProperty(fc.nat(7), key, value, async (index, name, item) => {
      const parts = [
        { command: "a" },
        {},
        { include_tasks: "a.yaml" },
        { role: "a" },
        { name: "h", ping: null },
        {},
      ];
      const play = { hosts: "all", tasks: [parts[0], parts[2]], roles: [parts[3]], handlers: [parts[4]] };
      if (index === 1) play.tasks.push(parts[1]);
      const header = { inputs: { a: parts[5] }, plays: [play] };
      Object.defineProperty([...parts, play, header][index], name, { value: item, enumerable: true });
      if (await survives({ playbook: stringify(header), files })) loaded++;
    });
    await fc.assert(property, { seed: 2, numRuns: 500 });
    expect(loaded).toBeGreaterThan(10);
  });
});

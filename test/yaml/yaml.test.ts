import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { Refusal } from "../../src/base/errors/problem.ts";
import { decodeText } from "../../src/base/text/file.ts";
import { Float, toJson } from "../../src/base/values/value.ts";
import { render } from "../../src/template/index.ts";
import { Places } from "../../src/yaml/places.ts";
import { readSimpleYaml } from "../../src/yaml/simple.ts";
import { parseYaml } from "../../src/yaml/yaml.ts";
import { problemOf } from "../base/problems.ts";

const parse = (text: string) => parseYaml(text, "a.yaml");

test.each([
  ["yes", true],
  ["Off", false],
  ["y", "y"],
  ["0644", 420],
  ["0o644", "0o644"],
  ["1e3", "1e3"],
  ["1.0", new Float(1)],
  ["1:30", 90],
  ["[cat, -, -]", ["cat", "-", "-"]],
  ['"b\nc"#d', "b c"],
  ["2024-01-31", "2024-01-31"],
  ["12345678901234567890", 12345678901234567890n],
  ["!!str 010", "010"],
  ["!!float 2", new Float(2)],
])("reads %s as Ansible does", (text, value) => {
  expect(parse(`a: ${text}`).value).toEqual(new Map([["a", value]]));
});

test("JSON keeps its order, floats and tabs", () => {
  expect([...parse('{\n\t"b": 1e3,\n\t"2": "\\/"\n}').value]).toEqual([
    ["b", new Float(1000)],
    ["2", "/"],
  ]);
});

test("an !unsafe string renders to itself", () => {
  const text = "{{{ .a }} {% b %}\n{#c\n";
  const [written] = parse(`!unsafe [${JSON.stringify(text)}]`).value;
  expect(render(written, { get: () => undefined, names: () => [], folders: [] })).toBe(text);
});

test("a merged key keeps the place where it was written", () => {
  const { value, placeOf } = parse("a: &a\n  x: 10\n  y: 1\nb:\n  <<: *a\n  y: 2\n");
  expect(toJson(value.get("b"))).toEqual({ x: 10, y: 2 });
  expect(placeOf(value.get("b"), "x")).toEqual({
    file: "a.yaml",
    line: 2,
    column: 6,
    length: 2,
    excerpt: "  x: 10",
  });
  expect(placeOf(value.get("b"), "y", "key")).toMatchObject({ line: 6, column: 3, length: 1 });
});

const bomb = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`).join(
  "\n",
);
const tower = Array.from({ length: 70 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}]`).join("\n");

test.each([
  ["a: 1\nb: 2\na: 3", 3, 'the key "a" is given twice'],
  ['{"a": 1,\n"a": 2}', 2, 'the key "a" is given twice'],
  ["a:\n\tb: 1", 2, "tabs"],
  ["a: {{ x }}", 1, 'write "{{ x }}"'],
  ["- a\n- {{ x }}/b", 2, 'write "{{ x }}/b"'],
  ["a: echo b: c", 1, "needs quotes"],
  ['a: "\\d"', 1, "backslash"],
  ['a: "b\nc: 1\nd: "e"', 1, "unclosed quote"],
  ["a: 1\n---\nb: 2", 2, "more than one YAML document"],
  ["a: !vault |\n  00", 1, "encrypt_string"],
  ["a:\n  port:\u00a022", 2, "no-break space"],
  ["a:\u00a0b\nc: 1", 1, "no-break space"],
  ["a:\n\u00a0\u00a0b: 1", 2, "no-break space"],
  ["```yaml\na: 1\n```", 1, "code fence"],
  ["a: *.log", 1, "put it in quotes"],
  ["a: &a [*a]", 1, "no anchor"],
  ["a:\n  <<: 1", 2, "merges only mappings"],
  ["[".repeat(100_000), 1, "limit of 64 levels"],
  [`a0: &a0 x\n${tower}`, 65, "limit of 64 levels"],
  [`a0: &a0 x\n${bomb}`, 8, "limit of 1,000,000 values"],
])("refusal %# has its line and says what to do", (text, line, words) => {
  const { message, hint, place } = problemOf(() => parse(text));
  expect(`${message}; ${hint}`).toContain(words);
  expect(place?.line).toBe(line);
});

/** The value with the start of every key and value, or undefined if it is refused. */
function survey(text: string) {
  try {
    const { value, placeOf } = parse(text);
    const start = (...entry) => [placeOf(...entry).line, placeOf(...entry).column];
    const walk = (node) =>
      node instanceof Map || Array.isArray(node)
        ? [
            start(node),
            ...[...node.entries()].map(([key, item]) => [
              key,
              start(node, key, "key"),
              start(node, key),
              walk(item),
            ]),
          ]
        : node;
    return walk(value);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

test("the quick reader of outlines agrees with the full parser", () => {
  const word = fc.constantFrom(
    "a",
    "b",
    "c",
    "w[1:3]",
    "a b",
    "a:b",
    "a#b",
    "010",
    "no",
    "1.5",
    "",
    "...",
    "- a",
    "it's",
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      word,
      fc.constant(null),
      fc.array(tie("tree"), { maxLength: 3 }),
      fc.dictionary(word, tie("tree"), { maxKeys: 3 }),
    ),
  }));
  const damage = fc.constantFrom(
    "",
    "",
    " ",
    "\n",
    "\n\n",
    " # c",
    "#",
    "- ",
    ":",
    ": ",
    "'",
    "\n  a\n",
    "\n...\n",
    "\n---\n",
  );
  let outlines = 0;
  fc.assert(
    fc.property(tree, fc.boolean(), fc.nat(), damage, (data, indentSeq, at, extra) => {
      const whole = stringify({ top: data }, { indentSeq, nullStr: "" });
      const text = whole.slice(0, at % whole.length) + extra + whole.slice(at % whole.length);
      if (readSimpleYaml(new Places(text, "a.yaml")) === undefined) return;
      outlines++;
      // The quick reader takes only ASCII.
      expect(survey(text)).toEqual(survey(`${text}# é\n`));
    }),
    { seed: 1, numRuns: 4000 },
  );
  expect(outlines).toBeGreaterThan(800);
});

test("any bytes give a value or a refusal", () => {
  const marks = [
    ..."-:?,[]{}#&*!|>'\"%@`\\ \n\ta1",
    ": ",
    "- ",
    "<<: ",
    "&a ",
    "*a",
    "---",
    "!!int ",
    "\n  ",
  ];
  const yamlish = fc
    .array(fc.constantFrom(...marks), { maxLength: 14 })
    .map((parts) => Buffer.from(parts.join("")));
  fc.assert(
    fc.property(fc.oneof(yamlish, yamlish, fc.uint8Array()), (bytes) => {
      try {
        expect(parse(decodeText(Buffer.from(bytes), "a.yaml")).value).not.toBeUndefined();
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        expect(error.problems[0].place?.file).toBe("a.yaml");
      }
    }),
    { seed: 1, numRuns: 4000 },
  );
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toValue } from "../../../src/base/values/value.ts";
import { readArguments } from "../../../src/modules/arguments.ts";
import { parseMode } from "../../../src/modules/files/common/mode.ts";
import { fromBytes, toBytes } from "../../../src/modules/files/common/text.ts";
import { modules } from "../../../src/modules/index.ts";

function call(name, options) {
  const module = modules.find((one) => one.name === name);
  const { args, problems } = readArguments(module, toValue({ path: "/f", ...options }));
  expect(problems).toEqual([]);
  return { module, args };
}

/** The bytes, as Latin-1, that a module plans for a file. */
function edited(name, options, latin1) {
  const { module, args } = call(name, options);
  const before = { path: "/f", type: "file", mode: 0o644, content: Buffer.from(latin1, "latin1") };
  const { changes } = module.plan(args, { before, folders: [], wanted: { identity: { umask: 0o22 } } });
  return (changes[0]?.after.content ?? before.content).toString("latin1");
}

test("any bytes come back from text unchanged", () => {
  const bytes = fc.array(
    fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.string({ unit: "binary" }).map(Buffer.from)),
  );
  const roundTrip = fc.property(bytes.map(Buffer.concat), (saved) => toBytes(fromBytes(saved)).equals(saved));
  fc.assert(roundTrip, { seed: 1, numRuns: 3000 });
});

const edits = [
  ["lineinfile", { regexp: "^pool \\d$", line: "pool 20" }, "pool 20\nend\n"],
  ["lineinfile", { regexp: "^(pool) (\\d)$", line: "\\1 \\g<2>0", backrefs: true }, "pool 10\nend\n"],
  ["lineinfile", { insertbefore: "BOF", line: "top" }, "top\npool 1\nend\n"],
  ["lineinfile", { insertafter: "1$", line: "next" }, "pool 1\nnext\nend\n"],
  ["lineinfile", { line: "pool 1", state: "absent" }, "end\n"],
  [
    "blockinfile",
    { block: "a\nb", marker: "{mark}", insertbefore: "^end$" },
    "pool 1\nBEGIN\na\nb\nEND\nend\n",
  ],
  ["replace", { regexp: "^pool 1$", replace: "pool 2\\nmore" }, "pool 2\nmore\nend\n"],
];

describe.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["no last line end", (text) => text.slice(0, -1)],
  ["a byte order mark", (text) => `\xef\xbb\xbf${text}`],
  ["Latin-1 beside UTF-8", (text) => `${text}caf\xe9 caf\xc3\xa9 \xed\xa0\x80\n`],
])("a file with %s", (_, save) => {
  test.each(edits)("is edited like a clean one by %s %j, once", (name, options, expected) => {
    expect(edited(name, options, save("pool 1\nend\n"))).toBe(save(expected));
    expect(edited(name, options, save(expected))).toBe(save(expected));
  });
});

test("a file in UTF-16 is refused, not mixed with UTF-8", () => {
  expect(() => edited("lineinfile", { line: "x" }, "\xff\xfea\0\n\0")).toThrow("/f is in UTF-16");
});

test("an expression that backtracks without end fails its task", () => {
  expect(() => edited("lineinfile", { regexp: "^(a+)+$", line: "x" }, `${"a".repeat(60)}!`)).toThrow("limit");
});

test("so does one that wait_for searches with", async () => {
  const { module, args } = call("wait_for", { search_regex: "^(a+)+$" });
  const host = { path: async () => ({ type: "file", content: Buffer.from(`${"a".repeat(60)}!`) }) };
  await expect(module.inspect(args, { host })).rejects.toThrow("limit");
});

test("file does not pass over a time that it would not set", async () => {
  const { module, args } = call("file", { modification_time: "now" });
  await expect(module.inspect(args, {})).rejects.toThrow("modification_time: now needs state: touch");
});

test.each([false, true])(
  "template names the line of an error, with lstrip_blocks: %s",
  async (lstrip_blocks) => {
    const module = modules.find((one) => one.name === "template");
    const { args } = readArguments(module, toValue({ src: "a.j2", dest: "/a", lstrip_blocks }));
    const source = () => ({ path: "/a.j2", read: () => Buffer.from("one\n{{ nobody }}\n") });
    const scope = { get: () => undefined, names: () => [], folders: [] };
    await expect(module.inspect(args, { source, scope })).rejects.toThrow('/a.j2:2: "nobody" is undefined');
  },
);

test.each(["", "0999", "rwx", "u=q", "u", 0o10000, -1, true])("%j is no mode", (mode) => {
  expect(parseMode(mode)).toBeUndefined();
});

test("ini_file finds one of 100,000 sections that share a name", () => {
  const others = "[Peer]\nKey = a\n".repeat(100_000);
  const options = {
    section: "Peer",
    option: "Port",
    value: "2",
    section_has_values: [{ option: "Key", value: "b" }],
  };
  const after = edited("ini_file", options, `${others}[Peer]\nKey = b\n[Last]\n`);
  expect(after === `${others}[Peer]\nKey = b\nPort = 2\n[Last]\n`).toBe(true);
});

test("ini_file edits a section with more lines than a call takes arguments", () => {
  const section = `[s]\n${"k=1\n".repeat(150_000)}`;
  const after = edited("ini_file", { section: "s", option: "new", value: "2" }, section);
  expect(after === `${section}new = 2\n`).toBe(true);
});

import { applyPatch, createPatch } from "diff";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { reverseDiff } from "../../src/changes/path/hunks.ts";
import { item } from "../../src/views/layout/blocks.ts";
import { draw } from "../../src/views/layout/draw.ts";
import { foldBlocks } from "../../src/views/layout/fold.ts";
import { styleFor } from "../../src/views/layout/style.ts";
import { renderTable } from "../../src/views/layout/table.ts";
import { wrap } from "../../src/views/layout/text.ts";
import { renderProblems } from "../../src/views/problems.ts";
import { changeItem } from "../../src/views/run/changes.ts";
import { plainCanvas } from "../../src/views/terminal/plain-canvas.ts";
import { narrow } from "./run-events.ts";

afterEach(() => vi.useRealTimers());

test.each([
  [{ isTTY: true }, {}, true],
  [{ isTTY: true }, { NO_COLOR: "1" }, false],
  [{ isTTY: true }, { NO_COLOR: "" }, true],
  [{ isTTY: true }, { TERM: "dumb" }, false],
  [{}, {}, false],
  [{}, { FORCE_COLOR: "1" }, true],
])("colour on %j with %j: %s", (stream, env, coloured) => {
  expect(styleFor(stream, env).red("x")).toBe(coloured ? "\x1b[31mx\x1b[39m" : "x");
});

test("a problem underlines its place, also after a tab and far along a line", () => {
  const problem = (excerpt) => ({
    message: 'service has no option "sate"',
    hint: 'did you mean "state"?',
    place: { file: "fix.yaml", line: 14, column: excerpt.indexOf("sate") + 1, length: 4, excerpt },
  });
  expect(renderProblems([problem("      sate: started")], {})).toMatchInlineSnapshot(`
    "error: service has no option "sate"
      fix.yaml:14:7
      14 |       sate: started
         |       ^^^^ did you mean "state"?
    "
  `);
  for (const excerpt of ["\t\x1b sate: started", `${"x ".repeat(300)}sate: ${"y".repeat(300)}`]) {
    const [, , source, underline] = renderProblems([problem(excerpt)], {}).split("\n");
    expect(underline.indexOf("^^^^")).toBe(source.indexOf("sate"));
    expect(source.length).toBeLessThan(170);
  }
});

test("a table fits its width and loses nothing", () => {
  const command = "kubectl rollout status -n kube-system daemonset.apps/weave-net --watch --timeout 0";
  const lines = renderTable(
    {
      columns: ["pid", "command"],
      rows: [
        [7, "sleep"],
        [12_345, command],
      ],
    },
    narrow,
  );
  expect(lines).toMatchInlineSnapshot(`
    [
      "  pid  command",
      "    7  sleep",
      "12345  kubectl rollout status -n kube-system daemonset.apps/weave-net --watch",
      "       --timeout 0",
    ]
  `);
});

test("wrapping keeps every word, in order", () => {
  const words = fc.array(fc.stringMatching(/^[a-z,]{1,15}$/), { minLength: 1 });
  const holds = fc.property(words, fc.integer({ min: 16, max: 40 }), (own, width) => {
    const lines = wrap(own.join(" "), width);
    expect(lines.join(" ")).toBe(own.join(" "));
    expect(lines.filter((line) => line.length > width)).toEqual([]);
  });
  fc.assert(holds, { seed: 1 });
});

test("the diff shown for an undo takes the new file back to the old", () => {
  const file = fc.array(fc.constantFrom("a\n", "-b\n", "+c\n", "\n", "d")).map((parts) => parts.join(""));
  const holds = fc.property(file, file, (before, after) => {
    fc.pre(before !== after);
    const hunks = createPatch("f", before, after).replace(/^[^@]*/, "");
    expect(applyPatch(after, reverseDiff(hunks))).toBe(before);
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});

test.each([
  [{ type: "absent" }, { type: "file", mode: 0o600 }, true, "new file, content not shown, mode 0600"],
  [
    { type: "file", mode: 0o644, uid: 0 },
    { type: "file", mode: 0o640, uid: 7 },
    false,
    "mode 0644 → 0640, uid 0 → 7",
  ],
  [{ type: "absent" }, { type: "link", target: "/b" }, false, "new link, link to /b"],
  [{ type: "directory" }, { type: "absent" }, false, "removed"],
])("a path that goes from %j to %j", (before, after, written, note) => {
  expect(changeItem({ kind: "path", path: "/a", before, after, written }).note).toBe(note);
});

test("a log tells of a wait when it changes, and now and then, but not during a prompt", async () => {
  vi.useFakeTimers();
  const log = [];
  const canvas = plainCanvas({ write: (text) => log.push(text) });
  let held = 250;
  canvas.showProgress(() => ({ title: "Verify", note: "", body: [item(`${held} held`)] }));
  await vi.advanceTimersByTimeAsync(20_000);
  held = 25;
  await vi.advanceTimersByTimeAsync(35_000);
  held = 0;
  void canvas.suspend(() => new Promise(() => {}));
  await vi.advanceTimersByTimeAsync(60_000);
  expect(log).toEqual(["… Verify\n    250 held\n", "… Verify\n    25 held\n", "… Verify\n"]);
});

test("a long cell that repeats is given once, whole", () => {
  const command = "/usr/bin/kubectl rollout status -n kube-system";
  const table = {
    columns: ["pid", "command"],
    rows: [
      [1, command],
      [2, command],
      [3, `${command} -w`],
    ],
  };
  const [folded] = foldBlocks([{ host: "a", blocks: [{ kind: "table", table }] }], { abridge: "-v" });
  expect(folded.table.rows.map(([, cell]) => cell)).toEqual([command, "(the same)", `${command} -w`]);
});

test("wide characters take two columns in a table and over an underline, and accents none", () => {
  const table = {
    columns: ["name", "state"],
    rows: [
      ["主节点", "up"],
      ["cafe\u0301", "down"],
    ],
  };
  expect(renderTable(table, styleFor({}, {}))).toEqual(["name    state", "主节点  up", "cafe\u0301    down"]);
  const place = { file: "a", line: 1, column: 5, length: 2, excerpt: "名前: 値x" };
  expect(renderProblems([{ message: "bad", place }], {})).toContain("1 | 名前: 値x\n    |       ^^^\n");
  const [first] = draw(
    [{ kind: "code", text: "字".repeat(20) }],
    styleFor({ isTTY: true, columns: 23 }, { NO_COLOR: "1" }),
  );
  expect(first).toBe(`│ ${"字".repeat(10)}`);
});

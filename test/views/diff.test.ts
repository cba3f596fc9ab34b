import fc from "fast-check";
import { expect, test } from "vitest";
import { hunks } from "../../src/changes/path/hunks.ts";
import { codeLines, textOf } from "../../src/views/layout/code-lines.ts";
import { draw } from "../../src/views/layout/draw.ts";
import { foldBlocks } from "../../src/views/layout/fold.ts";
import { styleFor } from "../../src/views/layout/style.ts";
import { toMarkdown } from "../../src/views/report/markdown.ts";
import { buildReport } from "../../src/views/report/model.ts";
import { toPage } from "../../src/views/report/page.ts";
import { changeItem } from "../../src/views/run/changes.ts";
import { edit, narrow, RunEvents } from "./run-events.ts";

const diff = (...lines: string[]) => ({ kind: "code", language: "diff", text: lines.join("\n") }) as const;
const marked = (block) =>
  codeLines(block).map(({ spans }) =>
    spans.map(({ text, changed }) => (changed ? `<${text}>` : text)).join(""),
  );
const abridged = (block) => foldBlocks([{ host: "a", blocks: [block] }], { abridge: "-v" });
const server = (inter: number, limit: number) =>
  `    default-server verify none check-ssl inter ${inter}s downinter 5s rise 2 fall 2 slowstart 60s maxconn ${limit} weight 100`;
const RAISED = diff(`-${server(10, 250)}`, `+${server(5, 2500)}`);

test.each([
  ["each change apart", ["-a <1> b c <2> d", "+a <3> b c <4> d"]],
  ["neighbours as one", ["-keep <old words> here", "+keep <new text> here"]],
  ["within a line with no spaces", ['-{"a":<1>,"to":"<10.0.0.1>:53"}', '+{"a":<2>,"to":"<10.0.0.2>:53"}']],
  ["an insertion", ["-quiet splash", "+quiet <nosmt >splash"]],
  ["several lines", ["-server a <1>", "-server b <1>", "+server a <2>", "+server b <2>"]],
  ["past a new line", ["-limit is <1>", "+# raised", "+limit is <2>"]],
  ["past a removed line", ["-server a max 1", "-server b max <1>", "+server b max <2>"]],
  ["at the end of a file", ["-size <1>", "\\ No newline at end of file", "+size <2>"]],
  ["one wide character", ["-主节点<一>号", "+主节点<二>号"]],
  ["nothing in unrelated lines", ["-nameserver 10.0.0.1", "+options ndots:2"]],
  ["nothing across an unchanged line", ["-size 1", " same", "+size 2"]],
  ["a trailing space", ["-yes", "+yes< >"]],
  ["a hidden value, which may differ", ["-password <‹credential›>", "+password <‹credential›>"]],
  ["no secret that is the same", ["-‹secret token› port <1>", "+‹secret token› port <2>"]],
  ["a whole placeholder", ["-the key is <‹secret old›>", "+the key is <‹secret new›>"]],
])("a diff marks %s", (_, lines) => {
  expect(marked(diff(...lines.map((line) => line.replace(/[<>]/g, ""))))).toEqual(lines);
});

test.each([
  ["-\tname", "+    name", ["-<\\t>name", "+<    >name"]],
  ["-name\r", "+name", ["-name<\\x0d>", "+name"]],
  ["-\tsize 1\r", "+\tsize 2\r", ["-    size <1>", "+    size <2>"]],
  ["-name value", "+name\u00a0value", ["-name< >value", "+name<\\u00a0>value"]],
  ["-\ufeffname", "+name", ["-<\\ufeff>name", "+name"]],
  ["-name: x", "+name: \x1bx", ["-name: x", "+name: <\\x1b>x"]],
])("a change that cannot be seen is spelt out: %j, %j", (before, after, shown) => {
  expect(marked(diff(before, after))).toEqual(shown);
});

test("the marks lose and add no text, and what is not marked is the same in both lines", () => {
  const line = fc
    .array(fc.constantFrom("a", "bb", " ", "=", "1.2", "字", "-"))
    .map((parts) => parts.join(""));
  const holds = fc.property(line, line, (before, after) => {
    const lines = codeLines(diff(`-${before}`, `+${after}`));
    expect(lines.map(({ spans }) => textOf(spans))).toEqual([`-${before}`, `+${after}`]);
    const [old, next] = lines.map(({ spans }) => textOf(spans.filter(({ changed }) => !changed)).slice(1));
    if (old !== before || next !== after) expect(old).toBe(next);
    const rows = draw([diff(`-${before}`, `+${after}`)], { ...narrow, width: 22 });
    const text = rows.flatMap((row) => (/^[│┆]/.test(row) ? row.slice(2) : [])).join("");
    expect(text).toBe(`-${before}+${after}`);
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});

test("without colour, carets follow a long line over its rows, and a short line has none", () => {
  expect(draw([RAISED, diff("-pool 10", "+pool 200"), diff("-名前", "+名前 ")], narrow)).toEqual([
    "│ -    default-server verify none check-ssl inter 10s downinter 5s rise 2 fall ",
    "                                                  ^^^",
    "┆ 2 slowstart 60s maxconn 250 weight 100",
    "                          ^^^",
    "│ +    default-server verify none check-ssl inter 5s downinter 5s rise 2 fall 2 ",
    "                                                  ^^",
    "┆ slowstart 60s maxconn 2500 weight 100",
    "                        ^^^^",
    "│ -pool 10",
    "│ +pool 200",
    "│ -名前",
    "│ +名前 ",
    "       ^",
  ]);
});

test("with colour, the words are inverted and there are no carets", () => {
  const drawn = draw([RAISED], styleFor({ isTTY: true, columns: 80 }, {})).join("\n");
  const inverted = drawn.split("\x1b[7m").map((part) => part.split("\x1b[27m")[0]);
  expect(inverted.slice(1)).toEqual(["10s", "250", "5s", "2500"]);
  expect(drawn).not.toContain("^");
});

test("Markdown has carets, and the page has marks", () => {
  const [, , , old, carets] = toMarkdown("t", [RAISED]).split("\n");
  expect(carets[0]).toBe("?");
  expect([...old].filter((_, column) => carets[column] === "^").join("")).toBe("10s250");
  const { events } = new RunEvents().task("Fix", ["a"], () => ({ changes: [edit("/a", RAISED.text)] }));
  const page = toPage(buildReport(events), { verbose: false });
  expect(page.match(/(?<=<mark>).*?(?=<\/mark>)/g)).toEqual(["10s", "250", "5s", "2500"]);
});

test("an abridged diff keeps the changed words of a very long line, and all of a new one", () => {
  const line = (limit: number) => `${"a=1, ".repeat(2000)}limit=${limit}, ${"b=2, ".repeat(2000)}`;
  const [, after, , added] = marked(abridged(diff(`-${line(1)}`, `+${line(2)}`, " same", `+${line(3)}`))[0]);
  expect(after).toMatch(
    /^\+.{40}‹9926 unchanged characters›.{34}limit=<2>.{40}‹9922 unchanged characters›.{40}$/,
  );
  expect(added).toBe(`+${line(3)}`);
});

test("an abridged diff marks a line whose replacement is not shown", () => {
  const side = (sign: string, limit: number) =>
    Array.from({ length: 50 }, (_, n) => `${sign}server s${n} max ${limit}`);
  const [code, rest] = abridged(diff(...side("-", 100), ...side("+", 200)));
  expect(marked(code)).toEqual(
    side("-", 100)
      .slice(0, 40)
      .map((line) => line.replace("100", "<100>")),
  );
  expect(rest.text).toBe("60 more lines");
});

test("a line of 1 MB and 10,000 changed lines are marked, and past the bound from the first change to the last", () => {
  const words = Array.from({ length: 150_000 }, (_, n) => `w${n}`);
  const changes = (other: string[]) =>
    codeLines(diff(`-${words.join(" ")}`, `+${other.join(" ")}`))[1].spans.filter(({ changed }) => changed);
  expect(changes(words.with(5, "x").with(140_000, "y")).map(({ text }) => text)).toEqual(["x", "y"]);
  const everywhere = changes(words.map((word, n) => (n % 10 === 5 ? "x" : word)));
  expect(everywhere.map(({ text }) => [text.slice(0, 4), text.slice(-9)])).toEqual([["x w6", "w149994 x"]]);

  const side = (sign: string, limit: number) =>
    words.slice(0, 10_000).map((word) => `${sign}${word} max=${limit}`);
  const lines = marked(diff(side("-", 1).join("\n"), side("+", 2).join("\n")));
  expect(lines.filter((line) => /^.w\d+ max=<\d>$/.test(line))).toHaveLength(20_000);
});

test("the count of a diff that was cut short does not pass for the whole", () => {
  const note = (before: string, after: string) =>
    changeItem(edit("/a", hunks(Buffer.from(before), Buffer.from(after)))).note;
  expect(note("a".repeat(70_000), "b")).toBe("too large a change to show");
  expect(note("", "a\n".repeat(2001))).toBe("too large a change to show");
  expect(note("a\n", `b\n${"c".repeat(70_000)}`)).toBe("at least +1 -1");
});

test("a word that is wider than the screen leaves no row half empty", () => {
  expect(draw([diff(`+key ${"x".repeat(30)}`)], { ...narrow, width: 22 })).toEqual([
    `│ +key ${"x".repeat(15)}`,
    `┆ ${"x".repeat(15)}`,
  ]);
});

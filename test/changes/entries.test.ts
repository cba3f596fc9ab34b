import { expect, test } from "vitest";
import { type Entries, recordEntries, sumOfEntries, withOldEntries } from "../../src/changes/path/entries.ts";

const bytes = (text: string) => Buffer.from(text, "latin1");
const mount: Entries = { by: "second word", names: ["/a"] };

test.each<[string, Entries, string, string, string]>([
  ["a new line goes", mount, "x /b\n", "x /b\nx /a\nx /c\n", "x /b\nx /c\n"],
  ["a removed line comes back in its place", mount, "1\nx /a\n2\n", "0\n1\n2\n3", "0\n1\nx /a\n2\n3\n"],
  ["it does so if its neighbour has gone", mount, "1\n2\nx /a\n3\n", "1\n3\n", "1\nx /a\n3\n"],
  ["a comment is no entry", mount, "", "#x /a\nx /a\n", "#x /a\n"],
  ["CRLF and Latin-1 stay", mount, "x /a\r\n", "y /a\r\n# caf\xe9\r\n", "x /a\r\n# caf\xe9\r\n"],
  [
    "a heading takes the next line",
    { by: "heading", names: ["# a"] },
    "",
    "# a\njob\n# ab\nother\n",
    "# ab\nother\n",
  ],
  [
    "a variable is known by its whole name",
    { by: "assignment", names: ["A"] },
    "A=1\n",
    "A=2\nAB=3\n",
    "A=1\nAB=3\n",
  ],
])("%s", (_, entries, old, now, merged) => {
  expect(withOldEntries(entries, bytes(old), bytes(now)).toString("latin1")).toBe(merged);
});

test("the checksum is of the entries alone", () => {
  const recorded = recordEntries(mount, bytes("x /b"), bytes("x /b\nx /a\n"));
  expect(sumOfEntries(mount, bytes("x /a\nx /c\n"))).toBe(recorded?.sum);
  expect(sumOfEntries(mount, bytes("x /b\ny /a\n"))).not.toBe(recorded?.sum);
});

test("an edit that changes other lines too can only be undone whole", () => {
  expect(recordEntries(mount, bytes("x /b\n"), bytes("x /a\n"))).toBeUndefined();
});

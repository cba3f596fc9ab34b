import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { renderShell, TemplateError } from "../../src/template/index.ts";
import { type Grammar, generate } from "./reference/grammars.ts";

const LINES: Grammar = {
  before: [
    [
      "",
      ': "it\'s"; ',
      "# it's\n",
      ": a#'b'; ",
      ": \\'; ",
      ": <<E\nit's\nE\n",
      ": <<-'E'\n\t\"\n\tE\n",
      ': `: "\'"`; ',
      ": ${a:-b} $((1+2)); ",
      ": $'\\''; ",
      ": \\\n# '\n",
    ],
  ],
  word: [
    ["'a@b'", '"a@b"', "\"'@'\"", '"$ @"', '"$@"', '"\\@"', "\\'@\\'", "'a'\"@\""],
    [
      '"$(printf %s «word»)"',
      '"`printf %s «word»`"',
      '"${u:-«word»}"',
      '"$(case a in a) printf %s «word»;; esac)"',
    ],
  ],
  line: [["printf %s «word»", "printf %s «word»", "printf %s «word»", "cat <<E\n'@'\nE", ": # '@'"]],
  piece: [
    [
      "'",
      '"',
      "\\",
      "$",
      "|",
      " ",
      "$(echo RAN)",
      "(echo RAN)",
      "`echo RAN`",
      ";echo RAN;",
      "\necho RAN\n",
      "\nE\n",
      ")",
    ],
  ],
};

function rendered(line: string, value: string): string | undefined {
  try {
    return renderShell(line.replace("@", "{{ x }}"), { get: () => value, names: () => [], folders: [] });
  } catch (error) {
    if (error instanceof TemplateError) return undefined;
    throw error;
  }
}

test.each(["dash", "bash"])("%s takes a value that is let through as plain text", (shell) => {
  const passed = generate(LINES, "«before»«line»\0«piece»«piece»", 1500, 1).flatMap((one) => {
    const [line, value] = one.split("\0");
    const code = /[^ ]/.test(value) && rendered(line, value);
    return code ? { code, value, plain: line.replace("@", "%%") } : [];
  });
  expect(passed.length).toBeGreaterThan(60);
  const args = passed.flatMap(({ code, plain }) => [code, plain]);
  const script = 'for line; do (eval "$line") 2>/dev/null; printf "\\0"; done';
  const outputs = spawnSync(shell, ["-c", script, shell, ...args], { encoding: "utf8" }).stdout.split("\0");
  // A substitution drops the newlines at its end.
  const trimmed = (text: string) => text.replace(/\n+$/, "");
  for (const [at, { code, value }] of passed.entries())
    expect(trimmed(outputs[2 * at]), code).toBe(trimmed(outputs[2 * at + 1].replace("%%", () => value)));
});

test.each([
  ["grep -E '(@)'", "a|b", true],
  ["echo '@'", '$(id) "\\\n', true],
  ['grep "@"', "it's \\d$|(a);", true],
  ["echo '@'", "it's", false],
  ['echo "@"', "$HOME", false],
  ['echo "$@"', "(id)", false],
  ["cat <<E\n'@'\nE", "$(id)", false],
])("%j with %j passes: %s", (line, value, passes) => {
  expect(rendered(line, value) !== undefined).toBe(passes);
});

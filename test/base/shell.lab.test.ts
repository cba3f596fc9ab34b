import fc from "fast-check";
import { expect, test } from "vitest";
import { quote, sh } from "../../src/base/shell.ts";
import { renderShell } from "../../src/template/index.ts";
import { tools } from "../lab/tools.ts";

const ascii = Array.from({ length: 127 }, (_, at) => String.fromCharCode(at + 1));
const unit = fc.constantFrom(...ascii, ..."'\"\\$`é😀", "$(echo a)", "{a,b}", "~root", "a=~");
const words = [...ascii, ...fc.sample(fc.string({ unit }), { seed: 1, numRuns: 2000 })];

const SPELLINGS = {
  sh: (word: string) => sh`printf '%s\\0' ${word}`.text,
  "| quote": (word: string) =>
    renderShell("printf '%s\\0' {{ word | quote }}", { get: () => word, names: () => [], folders: [] }),
};

test.each([[["dash"]], [["bash"]], [["busybox", "sh"]]])(
  "%s gets each word as it was given",
  async (shell) => {
    for (const spell of Object.values(SPELLINGS)) {
      const { stdout, stderr } = await (await tools()).run(shell, { input: words.map(spell).join("\n") });
      expect(stderr).toBe("");
      expect(stdout.split("\0").slice(0, -1)).toEqual(words);
    }
  },
);

test("a NUL byte is refused, since a shell would drop it", () => {
  expect(() => quote("a\0b")).toThrow("NUL");
});

import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { sh } from "../../src/base/shell.ts";
import { buildProgram } from "../../src/cli/program.ts";
import { text } from "../../src/modules/fields.ts";
import { defineModule } from "../../src/modules/module.ts";

import { blocksOf, commandsOf, PAGES, ROOT, textOf } from "./pages.ts";

const program = await buildProgram();
const flagsOf = (command) =>
  command.options
    .filter(({ hidden }) => !hidden)
    .flatMap(({ short, long }) => [short, long])
    .filter(Boolean);
const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const prose = textOf(page).replace(/```.*?```|`[^`\n]*`/gs, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("every command in the manual exists, with the flags that it is given", () => {
  const lines = PAGES.flatMap(commandsOf).flatMap(
    ({ line }) => /^runbook (.*?)(?: -- | [#|>]|$)/.exec(line)?.[1] ?? [],
  );
  const wrong = lines.filter((line) => {
    const words = line.replace(/"[^"]*"|'[^']*'/g, "text").split(/\s+/);
    const top = program.commands.find((one) => one.name() === words[0]);
    const command = top?.commands.find((one) => one.name() === words[1]) ?? top;
    return (
      !command || words.some((word) => /^-./.test(word) && !["--help", ...flagsOf(command)].includes(word))
    );
  });
  expect(lines.length).toBeGreaterThan(30);
  expect(wrong).toEqual([]);
});

test("the manual names every command and every flag of apply", () => {
  const apply = program.commands.find((one) => one.name() === "apply");
  const names = [...program.commands.map((one) => `\`${one.name()}`), ...flagsOf(apply)];
  expect(names.filter((name) => !textOf("docs/commands.md").includes(name))).toEqual([]);
});

test("the index links to every page", () => {
  const pages = PAGES.filter((page) => !page.endsWith("README.md")).map((page) => relative("docs", page));
  expect(pages.filter((page) => !textOf("docs/README.md").includes(`](${page})`))).toEqual([]);
});

test("every --help has an example", () => {
  const all = [program, ...program.commands, ...program.commands.flatMap(({ commands }) => commands)];
  const without = all.filter((command) => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return !/Examples?:\n/.test(help);
  });
  expect(without.map((command) => command.name())).toEqual([]);
});

test("the journal line on the storage page passes its check", () => {
  const [line] = blocksOf("docs/development/storage.md", "json");
  const { crc, ...event } = JSON.parse(line);
  expect(crc32(JSON.stringify(event)).toString(16)).toBe(crc);
});

test("the manual's example of a module plans a change only where one is needed", async () => {
  const [source] = blocksOf("docs/development/adding-a-module.md", "ts");
  const module = new Function("defineModule", "text", "sh", source.replace(/export const \w+ =/, "return"))(
    defineModule,
    text,
    sh,
  );
  const now = await module.inspect({}, { host: { run: async () => ({ stdout: Buffer.from("old\n") }) } });
  expect(module.plan({ name: "old" }, now).changes).toEqual([]);
  expect(module.plan({ name: "new" }, now).changes).toMatchObject([
    { from: "old", to: "new", restore: { text: "hostname old" } },
  ]);
});

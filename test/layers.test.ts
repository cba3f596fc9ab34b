import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";

const SOURCE = join(import.meta.dirname, "../src");
const BELOW_ENGINE = ["playbook", "modules", "journal", "host", "transport", "inventory", "template"];

/** What each layer may import, besides itself and `base`. */
const ALLOWED = {
  cli: ["views", "schedule", "engine", ...BELOW_ENGINE],
  // From transport, only the type of the questions that it asks.
  views: ["journal", "inventory", "transport"],
  schedule: ["transport"],
  engine: BELOW_ENGINE,
  playbook: ["modules", "template"],
  modules: ["host", "template"],
  host: ["transport"],
  journal: [],
  transport: [],
  inventory: [],
  template: [],
  base: [],
};

const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" }).filter((file) =>
  /\/.*\.ts$/.test(file),
);
const textOf = (file) => readFileSync(join(SOURCE, file), "utf8");
const importsOf = (file) =>
  [...textOf(file).matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, path]) =>
    relative(SOURCE, join(SOURCE, dirname(file), path)),
  );

test("imports run one way", () => {
  const all = files.flatMap((file) => importsOf(file).map((imported) => [file, imported]));
  const upward = all.filter((pair) => {
    const [from, to] = pair.map((path) => path.split("/")[0]);
    return ![from, "base", ...ALLOWED[from]].includes(to);
  });
  expect(all.length).toBeGreaterThan(files.length);
  expect(upward).toEqual([]);
});

test("the engine knows no module by name, and no terminal", () => {
  const knowing = files
    .filter((file) => file.startsWith("engine/"))
    .filter((file) => /modules\/\w+\/|haproxy|process\.std|console\./i.test(textOf(file)));
  expect(knowing).toEqual([]);
});

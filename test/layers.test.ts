import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";

const SOURCE = join(import.meta.dirname, "../src");
const BELOW_ENGINE = [
  "playbook",
  "modules",
  "journal",
  "changes",
  "host",
  "transport",
  "inventory",
  "template",
];

/** What each layer may import, besides itself, `base` and `yaml`. */
const ALLOWED = {
  cli: ["views", "scenario", "schedule", "runs", "engine", ...BELOW_ENGINE],
  // From transport, playbook and scenario, only the types of what it shows.
  views: ["journal", "changes", "inventory", "transport", "playbook", "scenario"],
  scenario: ["runs", "engine", ...BELOW_ENGINE],
  schedule: ["host", "transport"],
  runs: ["engine", ...BELOW_ENGINE],
  engine: BELOW_ENGINE,
  playbook: ["modules", "template"],
  modules: ["changes", "host", "template"],
  journal: ["changes"],
  changes: ["host"],
  host: ["transport"],
  transport: [],
  inventory: [],
  template: [],
  yaml: [],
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
const matching = (folders: RegExp, code: RegExp) =>
  files.filter((file) => folders.test(file) && code.test(textOf(file)));

test("imports run one way", () => {
  const all = files.flatMap((file) => importsOf(file).map((imported) => [file, imported]));
  const upward = all.filter((pair) => {
    const [from, to] = pair.map((path) => path.split("/")[0]);
    return ![from, "base", ...(from === "base" ? [] : ["yaml"]), ...ALLOWED[from]].includes(to);
  });
  expect(all.length).toBeGreaterThan(files.length);
  expect(upward).toEqual([]);
});

test("no imports run in a circle, not even of types, but those of the playbook's nested grammar", () => {
  const imports = new Map(files.map((file) => [file, importsOf(file)]));
  const isInCircle = (start) => {
    const reached = new Set(imports.get(start));
    for (const file of reached) for (const next of imports.get(file) ?? []) reached.add(next);
    return reached.has(start);
  };
  const circular = files.filter(isInCircle);
  expect(circular).toContain("playbook/load/nodes.ts");
  expect(circular.filter((file) => !file.startsWith("playbook/load/"))).toEqual([]);
});

test("the engine knows no module by name, and neither it nor runs/ knows a terminal", () => {
  expect(matching(/^engine\//, /modules\/(?!system\/facts\/)\w+\/|haproxy/i)).toEqual([]);
  expect(matching(/^(engine|runs)\//, /process\.(std|argv|exit|on)|console\./)).toEqual([]);
});

test("the engine is given its store and its clock", () => {
  expect(matching(/^(engine|runs)\//, /node:fs|DiskStore|Date\.now|new Date\(\)|performance\.now/)).toEqual(
    [],
  );
});

test("only changes/ asks which kind a change is", () => {
  const asks = /kind [=!]== "(path|setting|command|object)"|case "(path|setting|command)"/;
  expect(matching(/^(?!changes\/)/, asks)).toEqual([]);
});

test("only runs/ chooses an executor, and the engine does not ask whether a run is dry", () => {
  expect(matching(/./, /new (Real|DryRun)Executor|new Run\(/)).toEqual(["runs/runner.ts"]);
  expect(matching(/^engine\//, /\.dryRun/)).toEqual([]);
});

test("a folder's listing fits on a screen", () => {
  const folders = [...new Set(files.map(dirname))];
  expect(folders.filter((folder) => readdirSync(join(SOURCE, folder)).length > 20)).toEqual([]);
});

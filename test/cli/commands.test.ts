import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { refusalsOf } from "../playbook/load.ts";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "runbook-commands-")));
afterAll(() => rmSync(folder, { recursive: true }));

mkdirSync(join(folder, "playbooks"));
for (const [name, text] of Object.entries({
  "playbooks/broken.yaml": "- hosts: all\n  tasks:\n    - ping:\n      whn: a\n",
  "playbooks/greet.yaml":
    "title: Greets\ninputs: { times: { type: int } }\nplays: [{ hosts: all, tasks: [debug: var=rack] }]",
  "site.yaml": "all: { hosts: { web1: { rack: 3 } } }",
})) {
  writeFileSync(join(folder, name), text);
}

async function runbook(...args) {
  let output = "";
  vi.stubEnv("FORCE_COLOR", "0");
  vi.spyOn(process, "cwd").mockReturnValue(folder);
  vi.spyOn(process.stdout, "write").mockImplementation((text) => {
    output += text;
    return true;
  });
  try {
    await (await buildProgram((name) => name === args[0])).parseAsync(args, { from: "user" });
    return { output, code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    vi.restoreAllMocks();
  }
}

test("lint goes through every playbook, and exits 1 for an error", async () => {
  const { output, code } = await runbook("lint");
  expect(output).toMatch(
    /broken\.yaml:4:7.*did you mean "when"\?.*nothing sets "rack".*: 1 error, 1 warning\.\n$/s,
  );
  expect(code).toBe(1);
});

test("lint exits 0 for a warning, and knows the names of the inventory and of -e", async () => {
  const clean = { output: expect.stringMatching(/^1 playbook checked: no problems\.\n$/m), code: 0 };
  expect(await runbook("lint", "greet")).toEqual({
    output: expect.stringContaining("0 errors, 1 warning"),
    code: 0,
  });
  expect(await runbook("lint", "greet", "-i", join(folder, "site.yaml"))).toEqual(clean);
  expect(await runbook("lint", "greet", "-e", "rack=1")).toEqual(clean);
});

test("lint checks the inputs that it is given", async () => {
  const { output, code } = await runbook("lint", "greet", "--json", "-e", "rack=1 times=many");
  expect([JSON.parse(output).message, code]).toEqual([
    'the input "times" must be a whole number, not "many"',
    1,
  ]);
});

test("list shows the built-in playbooks and the site's, a broken one too", async () => {
  const { output } = await runbook("list");
  expect(output).toMatch(/^broken +Does not load: see runbook lint broken/m);
  expect(output).toMatch(/^greet +Greets \(\/.*\/playbooks\/greet\.yaml\)$/m);
  expect(output).toMatch(/^haproxy-exhaustion +\S.*HAProxy/m);
});

test("explain takes a playbook or a module, and suggests either", async () => {
  expect((await runbook("explain", "greet")).output).toMatch(/^times +int +required/m);
  expect((await runbook("explain", "ansible.builtin.lineinfile")).output).toMatch(/^path +text +required/m);
  expect(await refusalsOf(() => runbook("explain", "linenfile"))).toEqual([
    expect.stringContaining('"lineinfile"?'),
  ]);
  expect(await refusalsOf(() => runbook("explain", "gret"))).toEqual([expect.stringContaining('"greet"?')]);
});

test("test exits 1 for a scenario that fails, and writes JSON and JUnit XML", async () => {
  mkdirSync(join(folder, "playbooks/greet.scenarios"));
  for (const [name, exit] of Object.entries({ right: 0, wrong: 1 })) {
    const text = `{ hosts: [a], inputs: { times: 1 }, expect: { exit: ${exit} } }`;
    writeFileSync(join(folder, `playbooks/greet.scenarios/${name}.yaml`), text);
  }
  const report = join(folder, "report.xml");
  const { output, code } = await runbook("test", "greet", "--json", "--junit", report);
  const lines = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([code, lines.map(({ type }) => type)]).toEqual([1, ["scenario", "scenario", "coverage", "summary"]]);
  expect(lines.at(-1)).toMatchObject({ passed: 1, failed: 1 });
  expect(readFileSync(report, "utf8")).toContain('<failure message="the run has another exit code">');

  const one = await runbook("test", "playbooks/greet.scenarios/right.yaml");
  expect([one.code, one.output]).toEqual([0, expect.stringMatching(/1 passed, 0 failed.*do not show/s)]);
  await expect(runbook("test", "broken")).rejects.toThrow("broken has no scenarios");
});

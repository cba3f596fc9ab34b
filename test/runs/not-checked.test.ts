import { join } from "node:path";
import { expect, test } from "vitest";
import { loadPlaybook } from "../../src/playbook/load/load.ts";
import { Sources } from "../../src/playbook/sources.ts";
import { Survey } from "../../src/runs/diagnose/survey.ts";
import { gapBlocks } from "../../src/views/diagnosis/gaps.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";

const GAP = "The queue could not be read.";
const gap = { not_checked: GAP };
const playbook = (...tasks: object[]) => ({
  detect: [{ hosts: "all", tasks }],
  plays: [{ hosts: "all", tasks: [{ copy: { dest: "/srv/fixed", content: "yes" } }] }],
});

test.each([
  ["with no finding", [gap], `Nothing was found, but not everything could be checked: ${GAP}`],
  ["after a fix", [gap, { finding: "stuck" }], `No task failed, but not everything could be checked: ${GAP}`],
  ["in a loop", [{ not_checked: "{{ item }}", loop: ["a", "b"] }], "checked: a (and 1 more)"],
  ["under no_log", [{ ...gap, no_log: true }], expect.not.stringContaining(GAP)],
])("a run that could not look at something exits 1 %s, and offers no resume", async (name, tasks, reason) => {
  const at = fakeWorkspace();
  const { code, events } = await at.write(playbook(...tasks)).apply();
  const summary = events.at(-1);
  expect(code).toBe(1);
  expect(summary.reason).toEqual(typeof reason === "string" ? expect.stringContaining(reason) : reason);
  expect(JSON.stringify(summary.next)).not.toContain("resume");
  expect(summary.hosts.changed.length).toBe(name === "after a fix" ? 1 : 0);
});

test("a diagnosis does not rule the incident out, and does not call the host unreachable", async () => {
  const at = fakeWorkspace();
  at.writeBeside("check.yaml", playbook(gap));
  const sources = new Sources();
  const candidate = {
    playbook: loadPlaybook(join(at.folder, "check.yaml"), sources),
    sources,
    given: new Map(),
  };
  const runner = { ...at, forks: 5, passwords: {}, transport: { connect: (to) => at.host.connect(to) } };
  const survey = await Survey.of(runner, [candidate], { inventory: [`${at.host.name},`], deadline: 60 });
  const { verdict, gaps } = await survey.during(undefined, () => survey.check(candidate));
  expect([verdict, gapBlocks(gaps)]).toMatchObject(["unchecked", [{ text: GAP, hosts: at.host.name }]]);
});

test("a later run does not call such a run unfinished", async () => {
  const at = fakeWorkspace();
  const first = await at.write(playbook(gap, { finding: "stuck" })).apply();
  expect(first.events.at(-1)).toMatchObject({ ending: "failed", onlyUnchecked: true });
  expect(JSON.stringify((await at.apply()).events)).not.toContain("is unfinished");
});

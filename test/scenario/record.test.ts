import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { recordScenario } from "../../src/scenario/record/record.ts";
import { type FakeWorkspace, fakeWorkspace } from "../engine/fake/workspace.ts";
import { runScenarios } from "./fixture.ts";

async function record(at: FakeWorkspace) {
  const { file, withheld } = await recordScenario(at.file, at.store, at.store.ids()[0]);
  return { text: readFileSync(file, "utf8"), withheld, ...(await runScenarios(at.file)) };
}

const playbook = (limit: number) => `inputs:
  token: { secret: true }
detect:
  - hosts: all
    tasks:
      - { name: Count, probe: cat /srv/count, register: count }
      - { name: Report, finding: "{{ count.stdout }} are stuck", when: count.stdout | int > ${limit} }
plays:
  - hosts: affected
    tasks:
      - { name: Write, copy: { dest: "/srv/{{ item }}", content: "x" }, loop: [old, new] }
      - { name: Send, shell: "echo {{ token | quote }} >>/srv/log", undo: "echo back >>/srv/log" }
      - { name: Check, probe: cat /srv/open }
`;

async function incident() {
  const at = fakeWorkspace(3).write(playbook(3));
  for (const [index, host] of at.hosts.entries()) {
    host.write("/srv/count", `${index * 5}\n`);
    host.write("/srv/old", "x");
  }
  at.open(at.hosts[1]);
  expect((await at.apply({ extraVars: ["token=hunter2-of-the-site"] })).code).toBe(1);
  return at;
}

test("a recorded run passes, has no secret, and fails once the playbook would act otherwise", async () => {
  const at = await incident();
  const { text, passed, shown } = await record(at);
  expect(passed, text + shown).toBe(true);
  expect(text).not.toContain("hunter2");
  expect(text).toMatch(/rolled_back:.*task: Send.*command: echo back.*task: Write/s);
  at.write(playbook(7));
  expect((await runScenarios(at.file)).shown).toContain("a finding is missing");
  await expect(record(at)).rejects.toThrow("is there already");
});

test("a run that was resumed is recorded as if it had gone straight through", async () => {
  const at = await incident();
  at.open(at.hosts[2]);
  expect((await at.resume({ extraVars: ["token=hunter2-of-the-site"] })).code).toBe(0);
  await at.rollback({ extraVars: ["token=hunter2-of-the-site"] });
  const { text, passed, shown } = await record(at);
  expect(passed, text + shown).toBe(true);
  expect(text).toMatch(/exit: 0.*failed: \[\]\s+rolled_back: \[\]/s);
});

test("fields are left out only where the playbook does not read them", async () => {
  const at = fakeWorkspace().write([
    { name: "Look", slurp: { src: "/srv/a" }, register: "a" },
    { name: "Look again", slurp: { src: "/srv/a" }, register: "b" },
    { assert: { that: ["a.content != ''", "b['enc' ~ 'oding'] == 'base64'"] } },
  ]);
  at.host.write("/srv/a", "text");
  await at.apply();
  const { text, passed, shown } = await record(at);
  expect([passed, text.match(/encoding/g)?.length], text + shown).toEqual([true, 1]);
});

test("a hidden result is not recorded, and the scenario does not pass without it", async () => {
  const at = fakeWorkspace().write([
    { name: "Read", probe: "cat /srv/key", register: "key", no_log: true },
    { name: "Use", assert: { that: "key.stdout != ''" } },
  ]);
  at.host.write("/srv/key", "hunter2-of-the-site");
  await at.apply();
  const { text, withheld, passed } = await record(at);
  expect([text.includes("hunter2"), withheld, passed]).toEqual([false, ["Read"], false]);
});

test("a run that adds a host, draws a number and finds a host down for its facts is recorded", async () => {
  const at = fakeWorkspace(2);
  const [up, down] = at.hosts;
  const draw = { name: "Draw", shell: "echo {{ 1000000000 | random }} {{ ansible_system }}", undo: "true" };
  at.write(
    JSON.stringify([
      { hosts: up.name, tasks: [{ add_host: { name: down.name, groups: "new" } }] },
      { hosts: `${up.name},new`, tasks: [draw] },
    ]),
  );
  down.reachable = false;
  expect((await at.apply()).code).toBe(1);
  const { text, passed, shown } = await record(at);
  expect(passed, text + shown).toBe(true);
  expect(text).toMatch(/facts:.*unreachable: true.*changed:.*Draw/s);
});

import { join } from "node:path";
import { expect, test } from "vitest";
import { loadPlaybook } from "../../../src/playbook/load/load.ts";
import { Sources } from "../../../src/playbook/sources.ts";
import { Survey } from "../../../src/runs/diagnose/survey.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";

const kubeconfig = (name: string) => `current-context: c
contexts: [{ name: c, context: { cluster: k } }]
clusters: [{ name: k, cluster: { server: "https://${name}" } }]`;

/** A module that shares its read. */
const look = { kubeconfig_server: { path: "/srv/config" }, register: "seen" };
const tell = { finding: "{{ seen.host }}" };

/** Each check is a list of tasks. The host's file names `old` until `change` is called. */
async function siteWith(checks: object[][], deadline = 60) {
  const at = fakeWorkspace();
  at.host.write("/srv/config", kubeconfig("old"));
  const files = checks.map((tasks, number) => {
    at.writeBeside(`check${number}.yaml`, { detect: [{ hosts: "all", tasks }] });
    return join(at.folder, `check${number}.yaml`);
  });
  const candidates = files.map((file) => {
    const sources = new Sources();
    return { playbook: loadPlaybook(file, sources), sources, given: new Map() };
  });
  const counts = { reads: 0, shells: 0 };
  at.host.onRequest = (text) => {
    if (text.includes("rb_look /srv/config")) counts.reads++;
    if (text.includes("{ rb_begin; rb_hello")) counts.shells++;
  };
  const runner = {
    ...at,
    forks: 5,
    passwords: {},
    transport: { connect: (target) => at.host.connect(target) },
  };
  const survey = await Survey.of(runner, candidates, { inventory: [`${at.host.name},`], deadline });
  const check = async (number: number) => {
    const { verdict, findings } = await survey.check(candidates[number]);
    return findings.map(({ text }) => text).join() || verdict;
  };
  return {
    ...{ at, counts, check },
    all: () => survey.during(undefined, () => Promise.all(checks.map((_, number) => check(number)))),
    change: () => at.host.write("/srv/config", kubeconfig("new")),
  };
}

test("checks that read the same thing read it once, on one shell", async () => {
  const { all, counts } = await siteWith([
    [look, tell],
    [look, tell],
    [look, tell],
  ]);
  expect([await all(), counts]).toEqual([["old", "old", "old"], { reads: 1, shells: 1 }]);
});

test.each([
  ["at once", "old", [look]],
  ["a second time", "new", [look, look]],
  ["until it changes", "new", [{ ...look, until: "seen.host == 'new'", retries: 1, delay: 0 }]],
  ["after a pause", "new", [{ pause: { seconds: 1 } }, look]],
  ["after a command", "new", [{ probe: "sleep 1" }, look]],
  ["after a lookup's command", "new", [{ set_fact: { said: "{{ lookup('pipe', 'true') }}" } }, look]],
  ["as another user", "new", [{ ...look, become: true, become_user: "other" }]],
  ["in another environment", "new", [{ ...look, environment: { A: "b" } }]],
])("a check that reads %s what another has read sees the %s value", async (_, wanted, tasks) => {
  const { check, change } = await siteWith([
    [look, tell],
    [...tasks, tell],
  ]);
  expect(await check(0)).toBe("old");
  change();
  expect(await check(1)).toBe(wanted);
});

test("an answer is not handed on for long", async () => {
  const { at, check, change } = await siteWith([
    [look, tell],
    [look, tell],
  ]);
  await check(0);
  change();
  await at.clock.sleep(6, new AbortController().signal);
  expect(await check(1)).toBe("new");
});

test("a read that fails rules nothing out for any check", async () => {
  const { at, all } = await siteWith([[look], [look]]);
  at.host.stop();
  expect(await all()).toEqual(["unchecked", "unchecked"]);
});

test("a command that waits holds up no other check", async () => {
  const waits = { probe: "until [ -e /srv/open ]; do sleep 0.1; done" };
  const { at, check } = await siteWith([[waits], [look, tell]]);
  const waiting = check(0);
  await new Promise((resolve) => (at.host.onRequest = (text) => text.includes("/srv/open") && resolve(0)));
  expect(await check(1)).toBe("old");
  at.open();
  expect(await waiting).toBe("ruled-out");
});

import { afterEach, expect, test } from "vitest";
import { encrypt } from "../../src/base/vault/format.ts";
import { Keyring, useKeyring } from "../../src/base/vault/keyring.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { testOf } from "./fixture.ts";

// Wrong playbooks and scenarios that must not pass, each beside the right one.

afterEach(() => useKeyring(new Keyring()));

const DROP = { name: "Drop", command: "drop {{ item | default('all') }}", undo: "add" };
const answers = [{ task: "Drop" }];
const expecting = (more: object) => ({ answers, expect: { exit: 0, ...more } });
const verdicts = ({ scenarios }) => scenarios.map(({ passed }) => passed);

test("a change that is made twice must be listed twice", async () => {
  const result = await testOf([DROP, DROP], {
    a: expecting({ changed: ["Drop"] }),
    b: expecting({ changed: ["Drop", "Drop"] }),
  });
  expect(verdicts(result)).toEqual([false, true]);
  expect(result.shown).toContain("made a change on a,b more often than it is listed");
});

test.each([
  [{}, {}, false],
  [{ serial: 1 }, {}, true],
  [{}, { throttle: 1 }, true],
])("at_once tells whether the hosts take turns: %j %j", async (play, task, passes) => {
  const playbook = JSON.stringify([{ hosts: "all", ...play, tasks: [{ ...DROP, ...task }] }]);
  const { passed } = await testOf(playbook, { a: expecting({ changed: [{ task: "Drop", at_once: 1 }] }) });
  expect(passed).toBe(passes);
});

test.each([
  [{ answers: [{ task: "Drop", result: { code: 1 } }] }, 'result has no "code"'],
  [{ answers: [{ task: "Drop", result: { stdout: ["a", "b"] } }] }, '"stdout" must be text'],
  [{ answers: [{ task: "Drop", attempts: [{ rc: 0 }, { rc: 1 }] }] }, "only 1 of these 2 attempts"],
  [{ facts: { c: { os_family: "Suse" } } }, '"c" matches no host'],
])("what would have no effect fails the scenario: %j", async (more, message) => {
  expect((await testOf([DROP], { a: { ...expecting({}), ...more } })).shown).toContain(message);
});

test("an answer can be for one item of an include's loop", async () => {
  const at = fakeWorkspace();
  at.writeBeside("drop.yaml", JSON.stringify([DROP]));
  const scenario = {
    answers: [...answers, { task: "Drop", item: "second", result: { rc: 1 } }],
    expect: { exit: 1, failed: [{ task: "Drop", command: "drop second" }] },
  };
  const tasks = [{ include_tasks: "drop.yaml", loop: ["first", "second"] }];
  const { passed, shown } = await testOf(tasks, { scenario }, at);
  expect(passed, shown).toBe(true);
});

test("a host that the run added is known after a rollback, and a job has an id", async () => {
  const job = { ...DROP, async: 60, poll: 0, register: "job" };
  const playbook = JSON.stringify([
    { hosts: "a", tasks: [{ add_host: { name: "new" } }] },
    { hosts: "new", tasks: [job, { debug: { msg: "{{ job.ansible_job_id }}" } }] },
  ]);
  const afterwards = [
    { command: "rollback", expect: { exit: 0, rolled_back: [{ task: "Drop", hosts: "new" }] } },
  ];
  const { passed, shown } = await testOf(playbook, { a: { ...expecting({}), afterwards } });
  expect(passed, shown).toBe(true);
});

function vaulted(scenarios: Record<string, unknown>, hasPassword: boolean) {
  const at = fakeWorkspace();
  at.writeBeside("secrets.yaml", encrypt(Buffer.from("item: hunter2-of-the-site"), Buffer.from("pw")));
  at.writeBeside("password", "pw");
  useKeyring(new Keyring(hasPassword ? [{ path: `${at.folder}/password` }] : []));
  return testOf(
    JSON.stringify([{ hosts: "all", vars_files: ["secrets.yaml"], tasks: [DROP] }]),
    scenarios,
    at,
  );
}

test("a file that stays locked counts as empty only if the scenario says so", async () => {
  const result = await vaulted(
    { a: { ...expecting({}), flags: { skip_locked: true } }, b: expecting({}) },
    false,
  );
  expect(verdicts(result)).toEqual([true, false]);
  expect(result.shown).toContain("there is no password for it");
});

test("a misspelt failure of a module is not a success", async () => {
  const scenario = { answers: [{ task: "Ask", result: { faild: true } }], expect: { exit: 0 } };
  const { passed, shown } = await testOf([{ name: "Ask", uri: { url: "http://a/" } }], { a: scenario });
  expect([passed, shown]).toEqual([false, expect.stringContaining('did you mean "failed"?')]);
});

test("no failure shows what Vault holds", async () => {
  const differing = (more: object) => expecting({ ran: [{ task: "Drop", ...more }] });
  const scenarios = {
    a: { expect: { exit: 0 } },
    b: differing({ command: "x" }),
    c: differing({ args: { cmd: "x" } }),
  };
  const result = await vaulted(scenarios, true);
  expect(result.shown).toMatch(/has no answer.*another command.*other arguments/s);
  expect(JSON.stringify(result)).not.toContain("hunter2");
});

test("a name with its template left in fits no task, so it cannot stand under not_ran", async () => {
  const name = "Say {{ inventory_hostname }}";
  const { shown } = await testOf([{ name, debug: {} }], { a: { expect: { exit: 0, not_ran: [name] } } });
  expect(shown).toContain("write the name as a run shows it");
});

test.each([
  [{}, { status: 200 }, true],
  [{}, { status: 500 }, false],
  [{}, { status: "503", failed: false }, false],
  [{ method: "POST" }, { status: 500 }, false],
  [{ status_code: [200, 404] }, { status: 404 }, true],
  [{ status_code: 201 }, { status: 200 }, false],
  [{}, { json: {} }, true],
])("a uri task with %j is judged by the status that it is given: %j", async (args, result, passes) => {
  const task = {
    name: "Ask",
    uri: { url: "http://127.0.0.1/", ...args },
    ...(args.method && { irreversible: true }),
  };
  const tested = await testOf([task], { a: { answers: [{ task: "Ask", result }], expect: { exit: 0 } } });
  expect([tested.passed, tested.shown.includes(`Status code was ${result.status}`)]).toEqual([
    passes,
    !passes,
  ]);
});

test("an exit code fails any task whose answer does not say otherwise", async () => {
  const answering = (result: object) => ({ answers: [{ task: "Wait", result }], expect: { exit: 0 } });
  const result = await testOf([{ name: "Wait", async_status: { jid: "j1" } }], {
    a: answering({ rc: 0 }),
    b: answering({ rc: 2 }),
    c: answering({ rc: 2, failed: false }),
  });
  expect(verdicts(result)).toEqual([true, false, true]);
});

test("a missing input is asked for in the scenario, which has no -e", async () => {
  const playbook = JSON.stringify({ inputs: { ticket: {} }, plays: [{ hosts: "all", tasks: [DROP] }] });
  expect((await testOf(playbook, { a: expecting({}) })).shown).toContain("give it in the scenario");
});

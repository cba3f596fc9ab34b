import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toJUnit } from "../../src/views/commands/scenarios.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { testOf } from "./fixture.ts";

const QUEUE = `inputs:
  most: { type: int, default: 3 }
detect:
  - hosts: all
    tasks:
      - { name: Count, probe: queuectl waiting, register: waiting }
      - { name: Report, finding: "{{ waiting.stdout }} jobs are stuck", when: waiting.stdout | int > most }
plays:
  - name: Fix
    hosts: affected
    serial: 1
    tasks:
      - { name: Edit, copy: { dest: /etc/queue, content: "most={{ most }}" }, notify: Reload }
      - { name: Pause, command: "queuectl pause {{ inventory_hostname }}", undo: queuectl go }
      - meta: flush_handlers
      - { name: Wait, probe: queuectl waiting, register: now, until: now.stdout == '0', retries: 5, delay: 3600 }
    handlers:
      - { name: Reload, service: { name: queue, state: reloaded } }
`;
const answers = [
  { task: "Count", result: { stdout: "9\n" } },
  { task: ["Edit", "Pause", "Reload"] },
  { task: "Wait", attempts: [{ stdout: 4 }, { stdout: 0 }] },
];
const queue = (expect: object, more: object[] = [], rest = {}) =>
  testOf(QUEUE, { one: { answers: [...answers, ...more], expect: { exit: 0, ...expect }, ...rest } });

test("a scenario that says what happens passes, and waits for nothing", async () => {
  const { shown, passed } = await queue({
    findings: [{ hosts: "a,b", says: "9 jobs" }],
    ran: [
      "Count",
      { task: "Edit", hosts: "a", args: { content: "most=3" } },
      { task: "Wait", hosts: "a", attempts: 2 },
      { task: "Edit", hosts: "b" },
      { task: "Pause", hosts: "b", command: "queuectl pause b" },
      { task: "Wait", hosts: "b" },
    ].toSpliced(2, 0, { task: "Pause", hosts: "a" }),
    changed: ["Edit", "Pause", "Reload"],
    rolled_back: [],
  });
  expect(passed, shown).toBe(true);
});

test.each([
  [{ exit: 1 }, "another exit code"],
  [{ findings: [] }, "a finding that is not expected"],
  [{ findings: [{ hosts: "a" }] }, "a finding that is not expected"],
  [{ findings: ["8 jobs"] }, "a finding is missing"],
  [{ ran: ["Pause", "Edit"] }, '"Edit" ran, but not at this place'],
  [{ ran: ["Count", "Count"] }, '"Count" ran, but not at this place'],
  [{ ran: [{ task: "Pause", hosts: "a" }] }, '"Pause" ran on b'],
  [
    {
      ran: [
        { task: "Pause", hosts: "b" },
        { task: "Pause", hosts: "a" },
      ],
    },
    "not at this place",
  ],
  [{ ran: [{ task: "Pause", command: "queuectl pause a" }] }, '"Pause" has another command on b'],
  [{ ran: [{ task: "Edit", command: "x" }] }, "no command"],
  [{ ran: [{ task: "Edit", args: { content: "most=4" } }] }, "has other arguments"],
  [{ ran: [{ task: "Wait", attempts: 1 }] }, "another number of times"],
  [{ ran: [{ task: "Report", says: "fine" }] }, "says something else"],
  [{ not_ran: ["Reload"] }, '"Reload" ran on a,b'],
  [{ not_ran: ["Relaod"] }, 'did you mean "Reload"?'],
  [{ not_ran: [{ task: "Reload", hosts: "c" }] }, '"c" matches no host'],
  [{ not_ran: [{ task: "Reload", play: "Fox" }] }, 'no play "Fox"'],
  [{ changed: ["Edit", "Pause"] }, '"Reload" made a change'],
  [{ failed: ["Wait"] }, '"Wait" did not fail'],
  [{ rolled_back: ["Edit"] }, '"Edit" was not rolled back'],
  [{ changed: null }, "for none, write []"],
  [{ rna: [] }, 'did you mean "ran"?'],
])("the expectation %j fails", async (wrong, message) => {
  const { shown, passed } = await queue(wrong);
  expect([passed, shown]).toEqual([false, expect.stringContaining(message)]);
});

test("a failure shows the expected beside the actual, with the lines of both files", async () => {
  const { shown } = await queue({ ran: [{ task: "Pause", hosts: "all", command: "queuectl stop" }] });
  expect(shown).toMatch(
    /expected +\S*fix\.scenarios\/one\.yaml:\d+\n +│ queuectl stop\n +actual +\S*fix\.yaml:14\n +│ queuectl pause a/,
  );
});

test("a failed play is rolled back in the engine's order, with the reload last", async () => {
  const stuck = [{ task: "Wait", hosts: "a", replace: true, result: { stdout: "7" } }];
  const failed = [{ task: "Wait", hosts: "a", attempts: 6, says: "gave up" }];
  const rolled_back = [{ task: "Pause", hosts: "a", command: "queuectl go" }, "Edit", "Reload"];
  const { shown, passed } = await queue(
    { exit: 1, failed, rolled_back, not_ran: [{ task: "Edit", hosts: "b" }] },
    stuck,
  );
  expect(passed, shown).toBe(true);
  expect((await queue({ exit: 1 }, stuck)).shown).toContain('"Wait" failed on a');
  const conflict = await queue({ exit: 3, failed }, [...stuck, { task: "Edit", undo: "conflict" }]);
  expect(conflict.passed, conflict.shown).toBe(true);
});

test("a task that reads a field which its answer lacks cannot pass for a guard that refuses", async () => {
  const tasks = [
    { name: "Look", stat: { path: "/x" }, register: "x" },
    { name: "Guard", assert: { that: "x.stat.exists", fail_msg: "It is gone" } },
  ];
  const expected = { exit: 1, failed: [{ task: "Guard", says: "It is gone" }] };
  const { shown } = await testOf(tasks, { one: { answers: [{ task: "Look" }], expect: expected } });
  expect(shown).toContain("says something else");
});

test("a task with no answer fails the scenario, even under ignore_errors, and the lines to add mend it", async () => {
  const tasks = [{ name: "Ask: twice", probe: "date", ignore_errors: true }];
  const { scenarios } = await testOf(tasks, { one: { expect: { exit: 0 } } });
  const [{ message, add }] = scenarios[0].mismatches;
  expect(message).toBe('"Ask: twice" has no answer on a,b');
  expect((await testOf(tasks, { one: `hosts: [a, b]\n${add}\nexpect: { exit: 0 }` })).passed).toBe(true);
});

test("an answer that nothing asks for fails, unless it is inherited", async () => {
  const healthy = { answers: [{ task: "Count", result: { stdout: "0" } }], expect: { exit: 0, changed: [] } };
  const { scenarios, shown } = await testOf(QUEUE, {
    a: { answers, expect: { exit: 0 } },
    b: { extends: "a.yaml", ...healthy },
    c: { ...healthy, answers: [...healthy.answers, { task: "Edit" }] },
    d: { extends: "d.yaml", ...healthy },
  });
  expect(scenarios.map(({ passed }) => passed)).toEqual([true, true, false, false]);
  expect(shown).toMatch(/"Edit" never asked for this answer.*would extend itself/s);
});

test.each([
  "{{ lookup('pipe', 'touch FILE') }}",
  "{{ lookup('ansible.builtin.lines', 'touch FILE', errors='ignore') }}",
  "{{ lookup('password', 'FILE') }}",
  "{{ lookup('url', 'http://127.0.0.1:1/') }}",
  "{{ lookup('env', 'HOME') }}",
])("%s is never run, in a task or at load", async (template) => {
  const at = fakeWorkspace();
  const file = join(at.folder, "ran");
  const text = template.replace("FILE", file);
  for (const task of [
    { debug: { msg: text } },
    { import_tasks: text },
    { name: text, debug: {} },
    { meta: "noop", when: text },
  ]) {
    const { shown } = await testOf([task], { one: { expect: { exit: 0 } } }, at);
    expect([shown, existsSync(file)]).toEqual([expect.stringContaining("lookup has no answer"), false]);
  }
});

test("facts and lookups come from the scenario, and a fact that it lacks is asked for", async () => {
  const tasks = [
    { name: "Say", debug: { msg: "{{ ansible_os_family | default('x') }} {{ lookup('pipe', 'id') }}" } },
  ];
  const ran = [
    { task: "Say", hosts: "a", says: "Suse root" },
    { task: "Say", hosts: "b", says: "Debian root" },
  ];
  const given = { lookups: { pipe: { id: "root" } }, expect: { exit: 0, ran } };
  const facts = { all: { os_family: "Suse" }, b: { os_family: "Debian" } };
  const { scenarios, shown } = await testOf(tasks, { a: { ...given, facts }, b: given });
  expect(
    scenarios.map(({ passed }) => passed),
    shown,
  ).toEqual([true, false]);
  expect(shown).toContain('the fact "os_family" of a has no value');
});

test("answers are chosen by item and by delegate, and braces in them stay text", async () => {
  const tasks = [
    {
      name: "Ask",
      probe: "id",
      delegate_to: "{{ item.on }}",
      loop: [
        { on: "a", n: 1 },
        { on: "b", n: 2 },
      ],
      register: "r",
      run_once: true,
    },
    { name: "Say", debug: { msg: "{{ r.results | map(attribute='stdout') | join(' ') }}" } },
  ];
  const given = [
    { task: "Ask", item: { n: 1 }, result: { stdout: "{{ one }}" } },
    { task: "Ask", delegate: "b", result: { stdout: "two" } },
  ];
  const { passed, shown } = await testOf(tasks, {
    one: { answers: given, expect: { exit: 0, ran: [{ task: "Say", says: "{{ one }} two" }] } },
  });
  expect(passed, shown).toBe(true);
});

test("a temporary fix is expired by its check, and a run can be rolled back", async () => {
  const check = [{ name: "Check", probe: "queuectl calm" }];
  const playbook = [
    {
      hosts: "all",
      temporary: { for: "24h", check },
      tasks: [{ name: "Raise", command: "up", undo: "down" }],
    },
  ];
  const undone = { exit: 0, rolled_back: [{ task: "Raise", hosts: "all", command: "down" }] };
  const afterwards = [
    {
      command: "expire",
      answers: [{ task: "Check", result: { rc: 1 } }],
      expect: { exit: 3, failed: ["Check"], rolled_back: [] },
    },
    { command: "expire", answers: [{ task: "Check", result: { rc: 0 } }], expect: undone },
    { command: "rollback", expect: { exit: 0, rolled_back: [] } },
  ];
  const applied = { answers: [{ task: "Raise" }], expect: { exit: 0 } };
  const { passed, shown } = await testOf(playbook, {
    a: { ...applied, afterwards },
    b: { ...applied, afterwards: [{ command: "rollback", expect: undone }] },
  });
  expect(passed, shown).toBe(true);
});

test("coverage names the tasks, guards and rescues that no passing scenario reached", async () => {
  const tasks = [
    { block: [{ name: "Guard", assert: { that: "true" } }], rescue: [{ name: "Mend", debug: {} }] },
    { name: "End", meta: "end_host", when: "false" },
    { name: "Rare", debug: {}, when: "rare is defined" },
  ];
  const { coverage, shown } = await testOf(tasks, { one: { expect: { exit: 0 } } });
  expect(coverage.unreached.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    "rescue Mend",
    "guard Guard",
    "task Mend",
    "task End",
    "task Rare",
  ]);
  expect(shown).toContain("reached 1 of 4 tasks, 0 of 1 guard, 0 of 1 rescue");
});

test("a file as Windows saves it passes, and a report for CI has a host's text as text", async () => {
  const tasks = [{ name: "Ask", probe: "id" }];
  const text = (stderr: string) =>
    `\ufeffhosts: [a]\r\nanswers:\r\n  - task: Ask\r\n    result: { ${stderr} }\r\nexpect: { exit: 0 }`;
  const result = await testOf(tasks, { a: text(""), b: text('rc: 1, stderr: "</failure>\\e[2J&"') });
  const xml = toJUnit([result]);
  expect(xml).toContain('<testsuites tests="2" failures="1" skipped="0">');
  expect([xml.match(/<\/failure>/g).length, xml.includes("\x1b")]).toEqual([1, false]);
});

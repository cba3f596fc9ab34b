import { describe, expect, test } from "vitest";
import { Secrets } from "../../../src/base/secrets.ts";
import { maskEvent } from "../../../src/engine/secrecy/masking.ts";
import { TaskSecrecy } from "../../../src/engine/secrecy/task-secrecy.ts";
import { fails, needsOpen, note } from "../../runs/tasks.ts";
import { scriptedOperator } from "../fake/operator.ts";
import { fakeWorkspace } from "../fake/workspace.ts";
import { ANY_SPELLING, SECRET } from "./secret.ts";

const LOUD = { verbosity: 3, diff: true };

/** All that the commands showed, in any view, and stored. */
const exposed = (at, ...results) =>
  results.map(({ stdout, stderr, events }) => stdout + stderr + JSON.stringify(events)).join() + at.stored();

describe("a no_log value", () => {
  test("is read again on a resume, and an undo line that uses it stays on the host", async () => {
    const at = fakeWorkspace().write(
      [
        { probe: "cat /srv/password", register: "old", no_log: true },
        { set_fact: { copied: "{{ old.stdout }}" } },
        {
          shell: "cat /srv/password",
          register: "made",
          no_log: true,
          undo: "echo undo {{ copied | quote }} >> /srv/log",
        },
        needsOpen,
        {
          shell: "echo {{ copied | quote }} {{ made.stdout | quote }} | tee -a /srv/log",
          irreversible: true,
        },
        { copy: { dest: "/srv/password", content: "new" }, no_log: true },
      ],
      { on_failure: "keep" },
    );
    at.host.write("/srv/password", SECRET);
    const shown = [await at.apply(LOUD)];
    at.open();
    shown.push(await at.resume(LOUD), await at.rollback(LOUD));
    expect(shown.map(({ code }) => code)).toEqual([1, 0, 0]);
    expect(at.log()).toEqual([`${SECRET} ${SECRET}`, `undo ${SECRET}`]);
    expect(exposed(at, ...shown)).not.toMatch(ANY_SPELLING);
  });

  test.each(["ansible_kernel", "ansible_facts.kernel", "hostvars.node1.ansible_kernel"])(
    "that is a fact is hidden as %s, also once other facts have been set",
    async (name) => {
      const show = { debug: { msg: `it is {{ ${name} }}` } };
      const tasks = (no_log) => [
        { setup: { filter: "ansible_kernel" }, no_log },
        { setup: { filter: "ansible_system" } },
        show,
      ];
      for (const hides of [false, true]) {
        const { code, events } = await fakeWorkspace().write(tasks(hides), { gather_facts: false }).apply();
        const { displays } = events.findLast(({ type }) => type === "task-finished");
        expect([code, displays[0].text.startsWith("it is")]).toEqual([0, !hides]);
      }
    },
  );

  test("that cannot be read again keeps a resume from going on", async () => {
    const at = fakeWorkspace().write(
      [
        { probe: "cat /srv/token", register: "token", no_log: true },
        needsOpen,
        { copy: { dest: "/srv/copy", content: "{{ token.stdout }}" } },
      ],
      { on_failure: "keep" },
    );
    at.host.write("/srv/token", "sesame");
    await at.apply();
    at.host.files.remove("/srv/token");
    at.open();
    const { code, stdout } = await at.resume();
    expect([code, at.host.files.list("/srv")]).toEqual([1, ["open"]]);
    expect(stdout).toContain("could not be read again");
  });

  test("stays out of names, a rescue and a setting's undo", async () => {
    const at = fakeWorkspace().write([
      { probe: "cat /srv/token", register: "token", no_log: true },
      {
        block: [{ probe: "cat /srv/token; false", no_log: true }],
        rescue: [{ debug: { var: "ansible_failed_result" } }],
      },
      { service: { name: "x", state: "started" }, environment: { TOKEN: "{{ token.stdout }}" } },
      { ...fails, name: "Use {{ token.stdout }}" },
    ]);
    at.host.write("/srv/token", "sesame-4711");
    const unit = { started: false };
    at.host.answers.push(
      [
        "systemctl show",
        (_, { out }) => out("LoadState=loaded\nActiveState=inactive\nUnitFileState=enabled\n"),
      ],
      ["systemctl is-active", (_, { out }) => out(unit.started ? "started\n" : "stopped\n")],
      [/systemctl +(start|stop) /, ([, verb]) => void Object.assign(unit, { started: verb === "start" })],
    );
    const shown = await at.apply({ verbosity: 1 });
    expect(shown.statuses).toEqual(["ok", "failed", "ok", "changed", "failed"]);
    expect(exposed(at, shown)).not.toContain("sesame");
  });
});

test("a secret that is a number or a key stays out of the journal", async () => {
  const tasks = [{ set_fact: { a: "{{ pin }}" } }, { set_fact: { b: "{{ {pin | string: 1} }}" } }];
  const at = fakeWorkspace().write({
    inputs: { pin: { type: "int", secret: true } },
    plays: [{ hosts: "all", tasks }],
  });
  expect((await at.apply({ extraVars: ["pin=9876543219"] })).code).toBe(0);
  expect(at.stored()).not.toContain("9876543219");
});

test("a key in a kubeconfig is kept out without being marked", async () => {
  const key = "TFMwdExTMUNSVWRKVGlCU1UwRWdVRkpKVmtGVVJTQkxSVmt0";
  const at = fakeWorkspace().write([
    { lineinfile: { path: "/srv/admin.conf", regexp: "^server", line: "server: https://new" } },
    { probe: "cat /srv/admin.conf", register: "printed" },
    { slurp: { src: "/srv/admin.conf" }, register: "slurped" },
    { debug: { msg: "{{ slurped.content | b64decode }} {{ printed.stdout }}" } },
  ]);
  at.host.write("/srv/admin.conf", `server: https://old\nclient-key-data: ${key}\n`);
  const shown = await at.apply(LOUD);
  const encoded = at.host.files.read("/srv/admin.conf").toString("base64");
  expect(shown.code).toBe(0);
  for (const spelling of [key, encoded]) expect(exposed(at, shown)).not.toContain(spelling);
});

test("the inventory's passwords are not copied, or shown", async () => {
  const at = fakeWorkspace().write([
    { debug: { var: "hostvars[inventory_hostname]" } },
    { shell: "true", undo: "true" },
  ]);
  at.writeBeside("hosts.yaml", { all: { hosts: { node1: { ansible_become_password: SECRET } } } });
  const shown = await at.apply({ ...LOUD, inventory: [`${at.folder}/hosts.yaml`] });
  expect([shown.code, shown.stdout]).toEqual([0, expect.stringContaining("ansible_become_password")]);
  expect(exposed(at, shown)).not.toMatch(ANY_SPELLING);
});

test.each([
  [true, 4],
  [false, 0],
])(
  "diff: %s shows a file's lines in %i of a dry run, a run, a conflict and the journal",
  async (diff, count) => {
    const at = fakeWorkspace().write([
      { copy: { dest: "/srv/conf", content: "{{ 'ses' ~ 'ame' }}\n" }, diff },
    ]);
    const shown = [await at.apply({ ...LOUD, dryRun: true }), await at.apply(LOUD)];
    expect(at.host.read("/srv/conf")).toBe("sesame\n");
    at.host.files.append("/srv/conf", "theirs\n");
    shown.push(await at.rollback(LOUD));
    const places = [...shown.map(({ stdout, events }) => stdout + JSON.stringify(events)), at.stored()];
    expect(places.filter((text) => text.includes("sesame"))).toHaveLength(count);
  },
);

/** One event of each type, from a run. */
async function everyEvent() {
  const at = fakeWorkspace().write([
    { hosts: "all", temporary: { for: "1h" }, tasks: [note("{{ ansible_system }}")] },
    { hosts: "all", tasks: [note("two"), { ...fails, retries: 1 }] },
  ]);
  const { events, summary } = await at.apply({ operator: scriptedOperator("all", "rollback") });
  const all = [...events];
  // Keeping a fix a second time gives a notice.
  for (const _ of [1, 2]) all.push(...(await at.keep(summary.run)).events);
  return new Map(all.map((event) => [event.type, event]));
}

describe("a field that is added to an event", () => {
  test("is masked, however deep its secret lies", async () => {
    const secrets = new Secrets();
    secrets.add("token", "sesame");
    const events = await everyEvent();
    expect(events.size).toBe(19);
    for (const event of events.values()) {
      expect(maskEvent({ ...event, added: { deep: ["a sesame"] } }, secrets).added, event.type).toEqual({
        deep: ["a ‹secret token›"],
      });
    }
  });

  test.each([
    ["waiting", "waiting"],
    ["intent", "intent"],
    ["finished", "task-finished"],
  ])("is left out of a hidden task's %s", async (method, type) => {
    const event = { ...(await everyEvent()).get(type), added: "sesame" };
    const passed = (setUp) => {
      const reads = {};
      const secrecy = new TaskSecrecy(new Secrets(), reads);
      setUp(secrecy, reads);
      return secrecy[method](event, false).added;
    };
    const open = (secrecy) => secrecy.setNoLog(false);
    expect(passed(open)).toBe("sesame");
    expect({
      beforeNoLogIsKnown: passed(() => {}),
      underNoLog: passed((secrecy) => secrecy.setNoLog(true)),
      afterAHiddenValue: passed(
        (secrecy, reads) => open(secrecy) ?? Object.assign(reads, { hidden: "token" }),
      ),
      withASecretResult: passed((secrecy) => open(secrecy) ?? secrecy.noteSecretResult()),
    }).toEqual({});
  });
});

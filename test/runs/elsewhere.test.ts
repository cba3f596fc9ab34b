import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { script } from "../../src/modules/commands/script.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { gated, needsOpen, note } from "./tasks.ts";

const machine = vi.hoisted(() => ({ elsewhere: false }));
vi.mock("../../src/runs/saved-run.ts", async (original) => {
  const real = await original<typeof import("../../src/runs/saved-run.ts")>();
  return {
    ...real,
    savedPlaybook: (store, run, variables) => real.savedPlaybook(store, run, variables, machine),
  };
});

const KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nsesame\n-----END OPENSSH PRIVATE KEY-----\n";
const BINARY = Buffer.from(Array.from({ length: 256 }, (_, byte) => 255 - byte));
const send = (src, more = {}) => ({ copy: { src, dest: "/srv/sent" }, ...more });
const put = (content, dest = "/srv/sent") => ({ copy: { content, dest } });

function workspace(tasks, files = {}, { hosts = 1, header = {}, play = {} } = {}) {
  machine.elsewhere = false;
  const at = fakeWorkspace(hosts).write({ ...header, plays: [{ hosts: "all", ...play, tasks }] });
  for (const [name, content] of Object.entries(files)) {
    at.writeBeside(name, Buffer.isBuffer(content) ? "" : content);
    if (Buffer.isBuffer(content)) writeFileSync(join(at.folder, name), content);
  }
  return at;
}

/** Kills the run in its `gated` task. */
async function kill(at, options = {}) {
  const running = at.apply(options);
  for (const host of at.hosts) await at.logged("begun", host);
  running.kill();
  await running;
  for (const host of at.hosts) at.open(host);
  await Promise.all(at.hosts.flatMap(({ shells }) => [...shells].map(({ idle }) => idle)));
}

function loseMachine(at) {
  rmSync(at.folder, { recursive: true });
  mkdirSync(at.folder);
  machine.elsewhere = true;
}

async function takenOver(at, options = {}) {
  await kill(at, options);
  loseMachine(at);
  return at;
}

const filesCopy = (at) => at.store.readCopy(at.store.ids()[0], "files").files;

/** All that is stored, with the copied files decoded. */
const stored = (at) =>
  [
    at.stored(),
    ...Object.values(filesCopy(at)).map(({ content = "" }) => Buffer.from(content, "base64")),
  ].join("\n");

/** It stops with the reason, before the task's change and with nothing rolled back. */
async function expectStop(at, reason, options = {}) {
  const { code, stdout, statuses } = await at.resume(options);
  expect(stdout.replace(/\s+/g, " ")).toMatch(reason);
  expect([code, at.log(), at.host.read("/srv/sent")]).toEqual([1, ["begun", "ended"], undefined]);
  expect(statuses).not.toContain("failed");
}

describe("a run that another machine takes over", () => {
  const FILES = {
    "files/blob": BINARY,
    "files/tree/a": "a",
    "files/tree/deep/b": "b",
    "files/node1.conf": "first",
    "files/node2.conf": "second",
    "files/one": "1",
    "files/two": "2",
    "files/blue": "chosen by an input",
    "files/step.sh": "#!/bin/sh\necho step >> /srv/log\n",
    "files/motd": "welcome",
    "files/banner": "hello",
    "files/unnamed": "no task names this",
    "templates/crlf.j2": "{{ inventory_hostname }} {{ lookup('file', 'motd') }}\r\n",
    "vars/blue.yaml": { shade: "navy" },
    "blue-tasks.yaml": [{ copy: { src: "{{ part }}", dest: "/srv/late-{{ part }}" } }],
    "files/late": "from a late include",
    "roles/blue/tasks/main.yml": [{ template: { src: "role.j2", dest: "/srv/role" } }],
    "roles/blue/defaults/main.yml": { depth: 3 },
    "roles/blue/templates/role.j2": "{{ depth }}\n",
  };
  const TASKS = [
    { ...gated(), register: "gate" },
    { copy: { src: "blob", dest: "/srv/blob", mode: "preserve" } },
    { copy: { src: "tree", dest: "/srv/" } },
    { copy: { src: "{{ inventory_hostname }}.conf", dest: "/srv/own" } },
    { copy: { src: "{{ item }}", dest: "/srv/{{ item }}" }, loop: ["one", "two", "{{ colour }}"] },
    { template: { src: "crlf.j2", dest: "/srv/rendered" } },
    { include_vars: "{{ colour }}.yaml" },
    put(
      "{{ gate.rc }} {{ shade }} {{ banner }} {{ lookup('file', 'none', errors='ignore') }}",
      "/srv/values",
    ),
    { include_tasks: "{{ colour }}-tasks.yaml", loop: ["late"], loop_control: { loop_var: "part" } },
    { include_role: { name: "{{ colour }}" } },
  ];
  function full() {
    const header = { inputs: { colour: { default: "blue" } } };
    const at = workspace(TASKS, FILES, {
      hosts: 2,
      header,
      play: { vars: { banner: "{{ lookup('file', 'banner') }}" } },
    });
    chmodSync(join(at.folder, "files/blob"), 0o751);
    mkdirSync(join(at.folder, "files/tree/empty"));
    return at;
  }
  const outcome = (at) => at.hosts.map((host) => host.snapshot("/srv"));

  test.each(["are gone", "are another's"])("ends as an unbroken one if its files %s", async (how) => {
    const unbroken = full();
    for (const host of unbroken.hosts) unbroken.open(host);
    expect((await unbroken.apply()).code).toBe(0);
    const at = await takenOver(full());
    if (how === "are another's")
      for (const name of [...Object.keys(FILES), "files/tree/c", "none"]) at.writeBeside(name, "other");
    const { code, stdout, stderr } = await at.resume();
    expect(code, stdout + stderr).toBe(0);
    expect(outcome(at)).toEqual(outcome(unbroken));
    expect(at.host.files.read("/srv/blob")).toEqual(BINARY);
    expect(stored(at)).not.toContain("no task names this");
  });

  test("has a script whose arguments were not known", async () => {
    const tasks = [
      gated({ register: "gate" }),
      { script: "step.sh {{ gate.rc }}", changed_when: false, check_mode: true },
    ];
    const at = await takenOver(workspace(tasks, FILES));
    expect((await at.resume()).code).toBe(0);
    expect(Object.keys(filesCopy(at))).toEqual([join(at.folder, "files/step.sh")]);
  });

  const named = { probe: "echo one", register: "named" };

  test("has a file that was named only as the run went on", async () => {
    const tasks = [
      named,
      send("{{ named.stdout }}", { check_mode: true }),
      gated(),
      send("{{ named.stdout }}"),
    ];
    const at = await takenOver(workspace(tasks, FILES));
    expect([(await at.resume()).code, at.host.read("/srv/sent")]).toEqual([0, "1"]);
  });

  test.each([
    ["copy", send("{{ named.stdout }}", { ignore_errors: true })],
    ["a lookup", put("{{ lookup('file', named.stdout, errors='ignore') | default('none', true) }}")],
    ["include_vars", { include_vars: "{{ named.stdout }}" }],
    ["include_tasks", { include_tasks: "{{ named.stdout }}" }],
    ["include_role", { include_role: { name: "{{ named.stdout }}" } }],
  ])("stops where %s needs a file that it lacks, and can be rolled back", async (_, task) => {
    const at = await takenOver(workspace([gated(), named, task], FILES));
    for (const name of ["one", "roles/one/tasks/main.yml"]) at.writeBeside(name, [note("other")]);
    await expectStop(at, /Stopped: .*one.* the run's copy of its files.*machine that started the run/);
    expect([(await at.rollback()).code, at.log().at(-1)]).toEqual([0, "ungated"]);
  });

  test("does not take a farther file for one that was never looked for", async () => {
    const at = workspace(
      [send("./one", { when: false }), gated(), named, { import_role: { name: "near" } }],
      {
        one: "far",
        "roles/near/files/one": "near",
        "roles/near/tasks/main.yml": [send("{{ named.stdout }}")],
      },
    );
    await expectStop(await takenOver(at), /near\/files\/one .*is not in the run's copy/);
  });

  test("finds a role and a file in the first machine's folders", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const at = workspace([gated(), { import_role: { name: "shared" } }], {
      "home/own": "mine",
      "library/shared/tasks/main.yml": [send("~/own")],
    });
    vi.stubEnv("HOME", join(at.folder, "home")).stubEnv("ANSIBLE_ROLES_PATH", join(at.folder, "library"));
    await takenOver(at);
    vi.unstubAllEnvs();
    expect([(await at.resume()).code, at.host.read("/srv/sent")]).toEqual([0, "mine"]);
  });

  test("stops at a pipe lookup until its folder is there", async () => {
    const at = workspace([gated(), { import_tasks: "sub/t.yaml" }], {
      "sub/t.yaml": [put("{{ lookup('pipe', 'echo hi') }}")],
    });
    await expectStop(await takenOver(at), /a pipe lookup runs in .*sub, which this machine lacks/);
    mkdirSync(join(at.folder, "sub"));
    expect([(await at.resume()).code, at.host.read("/srv/sent")]).toEqual([0, "hi"]);
  });

  test("needs the very file that did not fit", async () => {
    const large = "x".repeat(LIMITS.copiedBytes + 1);
    const at = await takenOver(workspace([gated(), send("large", { check_mode: true })], { large }));
    expect(Object.values(filesCopy(at))).toMatchObject([{ leftOut: "size", checksum: expect.any(String) }]);
    await expectStop(at.writeBeside("large", "other"), /large did not fit in the 8 MiB.* differs/);
    expect((await at.writeBeside("large", large).resume()).code).toBe(0);
  });

  test("sends a file as a task on the first machine left it", async () => {
    const local = { ...note("local"), delegate_to: "localhost" };
    const at = workspace([local, gated(), send("made")], { made: "stale" });
    at.controller.onRequest = () => void at.writeBeside("made", "fresh");
    await takenOver(at);
    at.controller.onRequest = undefined;
    expect([(await at.resume()).code, at.host.read("/srv/sent")]).toEqual([0, "fresh"]);
  });

  test("stops at a file if it has no copy of any, as a run of the first release", async () => {
    const at = await takenOver(workspace([gated(), send("one")], FILES));
    for (const { copies } of at.store.runs.values()) delete copies.files;
    await expectStop(at.writeBeside("one", "1"), /one is not in the run's copy/);
    machine.elsewhere = false;
    expect([(await at.resume()).code, at.host.read("/srv/sent")]).toEqual([0, "1"]);
  });
});

test("on its own machine, a resume sends a file as it is now", async () => {
  const at = workspace([gated(), send("one")], { one: "1" });
  await kill(at);
  expect([(await at.writeBeside("one", "mended").resume()).code, at.host.read("/srv/sent")]).toEqual([
    0,
    "mended",
  ]);
});

test("looking for files runs no command, and takes no folder whose name is in doubt", async () => {
  const tasks = [send("{{ lookup('pipe', 'touch ran') }}"), send("files/{{ extra | default('') }}")];
  const at = workspace([{ block: tasks, when: false }, note("one")], { "files/other": "other" });
  expect([(await at.apply()).code, filesCopy(at)]).toEqual([0, {}]);
  expect(() => readFileSync(join(at.folder, "ran"))).toThrow("ENOENT");
});

describe("a secret is in no copy", () => {
  const render = (src, more = {}) => ({ template: { src, dest: "/srv/sent" }, ...more });
  const header = { inputs: { word: { secret: true } } };
  const options = { extraVars: ["word=open-barley"] };

  test.each([
    ["a private key", send("f"), KEY],
    ["a secret input", send("f"), "say open-barley\n"],
    ["a credential", send("f"), "db_password = sesame\n"],
    ["a credential in a template", render("f"), "db_password = sesame\n"],
    ["what no_log sends", send("f", { no_log: true }), "sesame\n"],
    ["what no_log renders", render("f", { no_log: true }), "sesame\n"],
    ["what no_log looks up", { ...put("{{ lookup('file', 'f') }}"), no_log: true }, "sesame\n"],
    [
      "what a password is looked up in",
      { ...put("{{ db_password }}"), vars: { db_password: "{{ lookup('file', 'f') }}" } },
      "sesame",
    ],
    ["what fills a credential in", put("token: {{ lookup('file', 'f') }}"), "sesame"],
  ])("%s, in a file", async (_, task, content) => {
    const at = await takenOver(workspace([gated(), task], { f: content }, { header }), options);
    await expectStop(at, /\/f may hold a secret, so the run did not copy it\. Put/, options);
    await expectStop(at.writeBeside("f", "other"), /this machine's file of that name differs/, options);
    expect((await at.writeBeside("f", content).resume(options)).code).toBe(0);
    expect(stored(at)).not.toMatch(/sesame|barley/);
  });

  test("a template or script that only says where a password is found is copied", async () => {
    const files = {
      t: "url user=a password={{ 1 }}\n",
      s: '#!/bin/sh\nTOKEN=$(cat /run/t)\nx --password "$pw"\n',
    };
    const at = await takenOver(workspace([gated(), render("t"), send("s")], files));
    expect((await at.resume()).code).toBe(0);
  });

  test("a script's credential is not in what is shown and recorded of it", () => {
    const content = Buffer.from("#!/bin/sh\necho shown\nDB_PASSWORD=sesame\n");
    const [change] = script.plan({ cmd: "s.sh" }, { content, words: [] }).changes;
    expect(change.evidence.text).toBe("#!/bin/sh\necho shown\nDB_PASSWORD=‹credential›\n");
  });

  const SECRETS = [
    ["db_password", "sesame", "db_password"],
    ["db", { user: "bob", logins: [{ api_token: "sesame" }] }, "db.logins[0].api_token"],
    ["identity", KEY, "identity.splitlines()[1]"],
  ];
  const use = (expression) => put(`{{ ${expression} | default('none') }}`);
  const given = (name, value) => ({ extraVars: [JSON.stringify({ [name]: value })] });

  describe.each(SECRETS)("%s", (name, value, expression) => {
    const inventory = { all: { hosts: { node1: null }, vars: { [name]: value } } };

    test.each(["the inventory", "-e", "vars", "a file of vars"])(
      "from %s has to be given again",
      async (place) => {
        const tasks = [
          gated(),
          ...(place === "a file of vars" ? [{ include_vars: "more.yaml" }] : []),
          use(expression),
        ];
        const play = place === "vars" ? { vars: { [name]: value } } : {};
        const at = workspace(tasks, { "hosts.yaml": inventory, "more.yaml": { [name]: value } }, { play });
        const flags = {
          "the inventory": { inventory: [join(at.folder, "hosts.yaml")] },
          "-e": given(name, value),
        };
        await takenOver(at, flags[place]);
        expect(stored(at)).not.toContain("sesame");
        await expectStop(at, new RegExp(`Stopped: .*"${name}".* with -e @FILE`));
        expect([(await at.resume(given(name, value))).code, at.host.read("/srv/sent")]).toEqual([
          0,
          "sesame",
        ]);
        // A line that is cut out of a key is not known for a secret.
        if (name !== "identity") expect(stored(at)).not.toContain("sesame");
      },
    );

    test("is read again from the inventory", async () => {
      const at = workspace([gated(), use(expression)], { "hosts.yaml": inventory });
      await kill(at, { inventory: [join(at.folder, "hosts.yaml")] });
      expect([(await at.resume()).code, at.host.read("/srv/sent")]).toEqual([0, "sesame"]);
    });
  });

  test("nor is what a credential is made from, or a comment", async () => {
    const at = workspace(
      [gated(), use("vault_db")],
      { hosts: "node1 vault_db=sesame\n" },
      { play: { vars: { db_password: "{{ vault_db }}" } } },
    );
    at.writeBeside("fix.yaml", `# password: sesame\n${readFileSync(at.file)}`);
    await takenOver(at, { inventory: [join(at.folder, "hosts")] });
    expect(stored(at)).not.toContain("sesame");
    await expectStop(at, /"vault_db" holds a secret/);
  });

  test("a task does not take a default for a login's password that is gone", async () => {
    const at = workspace([gated(), use("ansible_password")], { hosts: "node1 ansible_password=sesame\n" });
    await expectStop(
      await takenOver(at, { inventory: [join(at.folder, "hosts")] }),
      /"ansible_password" holds a secret/,
    );
  });

  test("an input that is named as a credential does not fall back on its default", async () => {
    const at = workspace(
      [gated(), use("api_token")],
      {},
      { header: { inputs: { api_token: { default: "" } } } },
    );
    await takenOver(at, given("api_token", "sesame"));
    expect(await at.resume()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"api_token" is missing'),
    });
    expect([(await at.resume(given("api_token", "sesame"))).code, at.host.read("/srv/sent")]).toEqual([
      0,
      "sesame",
    ]);
    expect(stored(at)).not.toContain("sesame");
  });

  test("a playbook of this machine's does not give a password or a secret default", async () => {
    const header = { inputs: { word: { default: "sesame", secret: true } } };
    const play = { vars: { ansible_become_password: "barley" }, on_failure: "keep" };
    const at = workspace([note("one"), needsOpen, note("{{ word }}")], {}, { header, play });
    await at.apply();
    at.open();
    machine.elsewhere = true;
    expect((await at.resume()).stderr).toContain('"word" is missing');
    expect((await at.resume({ extraVars: ["word=sesame"] })).stdout).toContain('"ansible_become_password"');
    expect([(await at.rollback()).code, at.log()]).toEqual([0, ["one", "unone"]]);
  });
});

import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { concealValue } from "../../src/engine/secrecy/decrypted.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { needsOpen, note } from "../runs/tasks.ts";
import { fixture, give, pathOf } from "./fixtures.ts";

const put = (content, dest = "/srv/sent") => ({ copy: { content, dest } });
const send = (name, more = {}) => ({ copy: { src: name, dest: "/srv/sent", ...more } });
const KEEP = { onFailure: "keep" };

/** `files` are fixtures, by the name that they get beside the playbook. */
function workspace(tasks, files = {}, play = {}) {
  give("password");
  const at = fakeWorkspace().write(tasks, play);
  for (const [name, source] of Object.entries(files)) at.writeBeside(name, fixture(source));
  return at;
}
const withInline = (tasks) => workspace(tasks, { "v.yaml": "inline.yaml" }, { vars_files: ["v.yaml"] });

function expectNoSecret(at, ...results) {
  const stored = at.stored();
  const inBase64 = [...stored.matchAll(/"content":"([^"]*)"/g)].map(([, text]) =>
    Buffer.from(text, "base64"),
  );
  const shown = results.map(({ stdout, stderr, events }) => [stdout, stderr, JSON.stringify(events)]);
  expect([stored, inBase64, shown].join()).not.toMatch(/swordfish|open sesame/i);
}

/** The host gets `expected`, nobody sees it, and a rollback with no password takes it back. */
async function expectSent(at, expected, options = {}) {
  at.host.write("/srv/sent", "old\n");
  const applied = await at.apply({ diff: true, verbosity: 1, ...options });
  expect(applied.code, applied.stdout + applied.stderr).toBe(0);
  expect(at.host.read("/srv/sent")).toBe(expected);
  give();
  const undone = await at.rollback({ diff: true });
  expect(undone.code, undone.stdout + undone.stderr).toBe(0);
  expect(at.host.read("/srv/sent")).toBe("old\n");
  expectNoSecret(at, applied, undone);
}

describe("a source", () => {
  const cat = { probe: "cat /srv/sent", register: "sent" };
  test.each([
    [send("a"), "conf.vault", "[db]\nuser=ann\nphrase=swordfish-2\n"],
    [{ template: { src: "a", dest: "/srv/sent" } }, "template.vault", "host=node1 swordfish-3\n"],
    [put("{{ lookup('file', 'a') }}"), "line.vault", "token=swordfish-1"],
    [put("{{ lookup('unvault', 'a') }}"), "conf.vault", "[db]\nuser=ann\nphrase=swordfish-2\n"],
    [put("{{ lookup('template', 'a') }}"), "template.vault", "host=node1 swordfish-3\n"],
    [put("{{ lookup('csvfile', 'token', file='a', delimiter='=') }}"), "line.vault", "swordfish-1"],
    [put("{{ lookup('ini', 'token', file='a', type='properties') }}"), "line.vault", "swordfish-1"],
    [put("{{ lookup('file', 'a').split('=')[1] }}"), "line.vault", "swordfish-1"],
    [send("a", { decrypt: false }), "line.vault", fixture("line.vault")],
  ])("%j", (task, file, expected) => expectSent(workspace([task], { a: file }), expected));

  test("in a folder", async () => {
    const at = workspace([{ copy: { src: "tree/", dest: "/srv" } }], { "tree/sent": "conf.vault" });
    await expectSent(at, "[db]\nuser=ann\nphrase=swordfish-2\n");
  });

  test("stays masked where a later task reads it back", () =>
    expectSent(
      workspace([send("a"), cat, { debug: { var: "sent" } }], { a: "line.vault" }),
      "token=swordfish-1\n",
    ));

  test.each([
    [send("a")],
    [{ template: { src: "a", dest: "/srv/sent" } }],
    [{ script: "a" }],
    [put("{{ lookup('file', 'a') }}")],
  ])("with no password, %j fails and sends nothing", async (task) => {
    const at = workspace([task], { a: "line.vault" });
    give();
    const { code, stdout } = await at.apply();
    expect([code, at.host.read("/srv/sent")]).toEqual([1, undefined]);
    expect(stdout).toMatch(/there is no password for it[\s\S]*--vault-password-file/);
  });
});

test("JSON or YAML hides its task, as a module may show its values apart", () => {
  expect(concealValue('{"data": {"phrase": "swordfish"}}\n').hidesTask).toBe(true);
  expect(concealValue('data:\n  phrase: "swordfish"\n').hidesTask).toBe(true);
  expect(concealValue("{SSHA}swordfish").hidesTask).toBe(false);
});

describe("a file of variables", () => {
  const use = put("{{ word }} {{ where }} {{ login.phrase }} {{ pin + 1 }} {{ flag is true }}");
  const EXPECTED = "swordfish-5 on node1 swordfish-6 4712 True";
  test.each([
    ["v.yaml", [use], { vars_files: ["v.yaml"] }],
    ["v.yaml", [{ include_vars: "v.yaml", register: "included" }, use], {}],
    ["node1.yaml", [use], { vars_files: ["{{ inventory_hostname }}.yaml"] }],
    ["vars/all/v.yaml", [{ include_vars: { dir: "all" } }, use], {}],
    ["roles/r/vars/main.yml", [use], { roles: ["r"] }],
    ["roles/r/defaults/main.yml", [use], { roles: ["r"] }],
    ["group_vars/all/vault.yml", [use], {}],
    ["host_vars/node1", [use], {}],
  ])("%s, %#", (name, tasks, play) =>
    expectSent(workspace(tasks, { [name]: "variables.vault" }, play), EXPECTED),
  );

  test("-e @file", () =>
    expectSent(workspace([use]), EXPECTED, { extraVars: [`@${pathOf("variables.vault")}`] }));

  test("an inventory", () =>
    expectSent(workspace([put("{{ own }} {{ shared }}")]), "swordfish-8 swordfish-9", {
      inventory: [pathOf("inventory.vault")],
    }));

  test("gives a secret input, and no other", async () => {
    const extraVars = [`@${pathOf("variables.vault")}`];
    const of = (secret) =>
      workspace({ inputs: { word: { secret } }, plays: [{ hosts: "all", tasks: [use] }] });
    await expectSent(of(true), EXPECTED, { extraVars });
    expect((await of(false).apply({ extraVars })).stderr).toContain('the input "word" is no secret');
  });

  test("an error in it is not quoted", async () => {
    const at = workspace([use], { "v.yaml": "broken.vault" }, { vars_files: ["v.yaml"] });
    const applied = await at.apply();
    expect(applied.stderr).toMatch(/not valid, once decrypted\s+\S*v.yaml:\d/);
    expectNoSecret(at, applied);
  });

  test("with no password, nothing begins", async () => {
    const at = workspace([note("a")], { "group_vars/all": "variables.vault" });
    give();
    const { code, stderr } = await at.apply();
    expect([code, at.host.logins]).toEqual([2, []]);
    expect(stderr).toContain("group_vars/all is encrypted with Ansible Vault");
  });

  test("a short value hides the task that uses it, and garbles nothing else", async () => {
    const tasks = [
      { debug: { msg: "pin {{ pin }}" } },
      { debug: { msg: "yes, 4711 is True" }, when: "flag" },
    ];
    const at = workspace(tasks, { "v.yaml": "variables.vault" }, { vars_files: ["v.yaml"] });
    const { finished } = await at.apply();
    expect(finished.map(({ displays }) => displays[0].text)).toEqual(["‹hidden›", "yes, 4711 is True"]);
  });

  test("a login's password hides no task, and a rollback says that it lacks it", async () => {
    const at = workspace([note("a")], { "group_vars/all": "login.vault" });
    expect((await at.apply()).stdout).toContain("echo a");
    give();
    expect((await at.rollback()).stdout).toContain("The login's password is encrypted");
    expectNoSecret(at);
  });
});

test.each(["import_tasks", "include_tasks"])("the tasks of an encrypted file are hidden: %s", async (how) => {
  const at = workspace([{ [how]: "t.yaml" }], { "t.yaml": "tasks.vault" });
  const applied = await at.apply();
  give();
  expectNoSecret(at, applied, await at.rollback());
  expect(at.log()).toEqual(["swordfish-7", "unswordfish-7"]);
});

describe("an inline value", () => {
  test("is text, is not rendered, and needs its password only if it is read", () =>
    expectSent(
      withInline([put("{{ db_password }} {{ braces }} {{ one is string }}")]),
      "swordfish-11 swordfish {{ 1 + 1 }} True",
    ));

  const indented = (name, spaces) =>
    new RegExp(`^${name}: (!vault \\|\\n(?: .*\\n)+)`, "m")
      .exec(fixture("inline.yaml"))[1]
      .replace(/^ +/gm, " ".repeat(spaces));

  test("may be an argument", () => {
    const at = workspace([put("")]);
    at.writeBeside(
      "fix.yaml",
      `- hosts: all\n  tasks:\n  - copy:\n      dest: /srv/sent\n      content: ${indented("db_password", 8)}`,
    );
    return expectSent(at, "swordfish-11");
  });

  test("may be a role's parameter", () => {
    const at = workspace([put("")]).writeBeside("roles/r/tasks/main.yml", [put("{{ given }}")]);
    at.writeBeside(
      "fix.yaml",
      `- hosts: all\n  roles:\n  - role: r\n    given: ${indented("db_password", 8)}`,
    );
    return expectSent(at, "swordfish-11");
  });

  test.each([
    ["- hosts: all\n  tasks:\n  - ping:\n    become_user: ", "put it in a variable"],
    ["plays: [hosts: all]\ninputs:\n  word:\n    default: ", "only in a variable"],
  ])("is refused elsewhere: %#", async (start, words) => {
    const at = workspace([put("")]).writeBeside("fix.yaml", start + indented("db_password", 8));
    const { code, stderr } = await at.apply();
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
    expect(stderr).toContain("fix.yaml:4");
  });

  test("that stays locked fails only what reads it, even in a mapping", async () => {
    const tasks = [
      put("{{ user.name }}"),
      put("{{ user.phrase }}"),
      put("{{ user }}"),
      put("{{ user | to_json }}"),
    ];
    const at = workspace(tasks.map((task) => ({ ...task, ignore_errors: true })));
    at.writeBeside("group_vars/all", `user:\n  name: ann\n  phrase: ${indented("other", 4)}`);
    expect((await at.apply()).statuses).toEqual(["changed", "failed", "failed", "failed"]);
    expect(at.host.read("/srv/sent")).toBe("ann");
  });

  test("the filters and the tests answer as Ansible's", async () => {
    const that = [
      "db_password is vault_encrypted",
      "other is vault_encrypted",
      "'abc' | vault('pw') is not vault_encrypted",
      "'abc' | vault('pw') | unvault('pw') == 'abc'",
      "other | unvault('production password') == 'swordfish-' ~ 12",
      `'${pathOf("line.vault")}' is vaulted_file and '${pathOf("password")}' is not vaulted_file`,
    ];
    const { statuses } = await withInline([
      { assert: { that } },
      put("{{ other | unvault('wrong') }}"),
    ]).apply();
    expect(statuses).toEqual(["ok", "failed"]);
  });

  test("in a path and a command is masked, and the undo still has it", async () => {
    const shell = {
      shell: "echo {{ db_password }} >> /srv/log",
      undo: "echo un{{ db_password }} >> /srv/log",
    };
    const at = withInline([put("x", "/srv/{{ db_password }}"), shell]);
    const applied = await at.apply();
    expect(at.host.read("/srv/swordfish-11")).toBe("x");
    give();
    expectNoSecret(at, applied, await at.rollback());
    expect([at.host.read("/srv/swordfish-11"), at.log()]).toEqual([
      undefined,
      ["swordfish-11", "unswordfish-11"],
    ]);
  });
});

describe("a resume", () => {
  test("needs the password again, asks for it at a terminal, and goes on masking", async () => {
    const at = withInline([put("{{ db_password }}"), needsOpen, { probe: "cat /srv/sent" }, note("a")]);
    const applied = await at.apply(KEEP);
    at.open();
    give();
    expect((await at.resume()).stderr).toMatch(
      /used a Vault password, and it is needed again[\s\S]*--vault-password-file/,
    );
    give("production");
    expect((await at.resume()).stderr).toContain("none that was given is that one");
    expect(at.log()).toEqual([]);
    give();
    const resumed = await at.resume({ verbosity: 1, ask: async () => "open sesame" });
    expect([resumed.code, at.log()]).toEqual([0, ["a"]]);
    expectNoSecret(at, applied, resumed);
  });

  test("stops, and rolls nothing back, at a value whose password the run had not used yet", async () => {
    const at = withInline([note("a"), needsOpen, { ...put("{{ db_password }}"), ignore_errors: true }]);
    await at.apply(KEEP);
    at.open();
    give();
    const stopped = await at.resume();
    expect([stopped.code, at.log()]).toEqual([1, ["a"]]);
    expect(stopped.summary.reason).toContain("--vault-password-file");
    give("password");
    expect([(await at.resume()).code, at.host.read("/srv/sent")]).toEqual([0, "swordfish-11"]);
  });

  test("on another machine has all from the run's ciphertext", async () => {
    const files = {
      "v.yaml": "inline.yaml",
      "group_vars/all": "variables.vault",
      "files/server.key": "conf.vault",
      "t.yaml": "tasks.vault",
    };
    const tasks = [
      note("a"),
      needsOpen,
      put("{{ db_password }} {{ word }}", "/srv/both"),
      send("server.key"),
      { include_tasks: "t.yaml" },
    ];
    const at = workspace(tasks, files, { hosts: "nodes", vars_files: ["v.yaml"] }).withKeepers("keeper");
    const applied = await at.apply(KEEP);
    expectNoSecret(at, applied);
    for (const name of [...Object.keys(files), "fix.yaml"]) rmSync(join(at.folder, name));
    at.changeMachine();
    at.open();
    give("password");
    const resumed = await at.resume();
    expect(resumed.code, resumed.stdout + resumed.stderr).toBe(0);
    expect([at.host.read("/srv/both"), at.host.read("/srv/sent"), at.log()]).toEqual([
      "swordfish-11 swordfish-5",
      "[db]\nuser=ann\nphrase=swordfish-2\n",
      ["a", "swordfish-7"],
    ]);
    expectNoSecret(at, resumed);
  });
});

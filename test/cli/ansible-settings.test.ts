import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { fixture, pathOf } from "../vault/fixtures.ts";

/** Gives a way to run commands in a new folder with these files. */
function folderWith(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "runbook-settings-")));
  const checkout = process.cwd();
  for (const [name, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: text.startsWith("#!") ? 0o700 : 0o600 });
  }
  process.chdir(folder);
  vi.stubEnv("FORCE_COLOR", "0");
  onTestFinished(() => {
    process.chdir(checkout);
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  return async (line: string) => {
    const args = line.split(" ");
    let output = "";
    for (const stream of [process.stdout, process.stderr])
      vi.spyOn(stream, "write").mockImplementation((text) => {
        output += text;
        return true;
      });
    try {
      await (await buildProgram((name) => name === args[0])).parseAsync(args, { from: "user" });
      return { output: output.replaceAll(folder, "HERE"), code: process.exitCode ?? 0 };
    } finally {
      process.exitCode = undefined;
      vi.restoreAllMocks();
    }
  };
}

const ENCRYPTED = {
  "site.yaml": `- hosts: all
  vars_files: [whole.yaml, inline.yaml]
  tasks:
    - template: { src: t.j2, dest: "/srv/{{ word }}" }
    - import_tasks: tasks.yaml
`,
  "whole.yaml": fixture("variables.vault"),
  "inline.yaml": fixture("inline.yaml"),
  "t.j2": fixture("template.vault"),
  "tasks.yaml": fixture("tasks.vault"),
  "group_vars/all": fixture("login.vault"),
};
const unread = (output) =>
  output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ message }) => message.startsWith("not checked"))
    .map(({ message, place }) => /HERE\/(\S+)/.exec(message)?.[1] ?? `${place.file}:${place.line}`);

test("lint says what it could not decrypt, and checks the rest", async () => {
  const runbook = folderWith({ ...ENCRYPTED, "wrong.yaml": `${ENCRYPTED["site.yaml"]}      whn: a\n` });
  const without = await runbook("lint --json -i web1, site.yaml");
  expect(without.code).toBe(0);
  expect(unread(without.output)).toEqual(
    expect.arrayContaining(["whole.yaml", "t.j2", "tasks.yaml", "group_vars/all", "HERE/inline.yaml:1"]),
  );
  expect(without.output).not.toContain("nothing sets");
  expect((await runbook("lint -i web1, wrong.yaml")).code).toBe(1);
  const ids = `--vault-password-file ${pathOf("password")} --vault-id production@${pathOf("production")}`;
  expect(await runbook(`lint --json -i web1, ${ids} site.yaml`)).toEqual({ code: 0, output: "" });
});

test("lint runs no script that an ansible.cfg names", async () => {
  const script = "#!/bin/sh\ntouch ran\necho open sesame\n";
  const config =
    "[defaults]\nvault_password_file = script\ninventory = script\nbecome_password_file = script";
  const runbook = folderWith({ ...ENCRYPTED, script, "ansible.cfg": config });
  expect((await runbook("lint site.yaml")).output).toMatch(/script\s+is\s+not\s+run/);
  expect(existsSync("ran")).toBe(false);
});

test("lint refuses a setting for a plain playbook, and for no other", async () => {
  const runbook = folderWith({
    "ansible.cfg": "[defaults]\nhash_behaviour = merge",
    "plain.yaml": "# A comment\n---\n- hosts: all\n",
    "header.yaml": "---\nplays:\n- hosts: all\n",
  });
  expect(await runbook("lint plain.yaml")).toEqual({
    code: 1,
    output: expect.stringContaining("ansible.cfg:2"),
  });
  expect((await runbook("lint header.yaml haproxy-exhaustion")).code).toBe(0);
});

test("hosts takes from an ansible.cfg only the password, and only for ciphertext", async () => {
  const config = `[defaults]\ninventory = other\nvault_password_file = ${pathOf("password")}`;
  const runbook = folderWith({
    "ansible.cfg": config,
    other: "web9",
    "inventory/hosts.yaml": fixture("inventory.vault"),
  });
  expect((await runbook("hosts")).output).toBe("node1\n");
  writeFileSync("ansible.cfg", "not a setting");
  expect((await runbook("hosts -i web1,")).output).toBe("web1\n");
});

const SCHEDULE = "schedule add --print --cron --every 1h site.yaml";

test("a schedule gets the file, the variables and the passwords' paths", async () => {
  const config = "[defaults]\ninventory = hosts\nvault_identity_list = dev@password";
  const runbook = folderWith({
    ...ENCRYPTED,
    "ansible.cfg": config,
    hosts: "web1",
    password: fixture("password"),
  });
  vi.stubEnv("ANSIBLE_PRIVATE_KEY_FILE", "key").stubEnv("ANSIBLE_REMOTE_USER", "ann");
  const { output } = await runbook(SCHEDULE);
  for (const part of [
    "ANSIBLE_CONFIG=HERE/ansible.cfg",
    "ANSIBLE_PRIVATE_KEY_FILE=HERE/key",
    "ANSIBLE_REMOTE_USER=ann",
    "--inventory HERE/hosts --vault-id dev@HERE/password",
  ])
    expect(output).toContain(part);
  expect(output).not.toContain("sesame");
  vi.stubEnv("ANSIBLE_BECOME_PASS", "swordfish");
  await expect(runbook(SCHEDULE)).rejects.toThrow("every user can read");
});

test("a schedule with ciphertext and no password gets a warning, and one whose file is gone fails", async () => {
  const runbook = folderWith({
    "site.yaml": "- hosts: all\n  tasks: [copy: src=a dest=/a]",
    a: fixture("line.vault"),
  });
  expect((await runbook(`${SCHEDULE} -i web1,`)).output).toContain("the schedule has no Vault password");
  vi.stubEnv("ANSIBLE_CONFIG", "gone.cfg").stubEnv("RUNBOOK_STATE_DIR", "state");
  await expect(runbook("apply site.yaml -i web1, --schedule site --rehearse")).rejects.toThrow("gone.cfg");
});

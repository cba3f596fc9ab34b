import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { heedsCheckMode } from "../../src/modules/ansible/check-mode.ts";
import { listPlaybooks } from "../../src/playbook/catalogue.ts";
import { lint } from "../../src/playbook/lint/lint.ts";
import { supportOf } from "../../src/playbook/lint/support.ts";
import { finderFor } from "../../src/playbook/load/ansible/modules.ts";
import { loadPlaybook } from "../../src/playbook/load/load.ts";
import { Sources } from "../../src/playbook/sources.ts";
import { leavesOf } from "../../src/playbook/walk.ts";
import { supportReport } from "../../src/views/commands/support.ts";
import { playbookText, refusalsOf } from "./load.ts";

// Loading only reads Ansible's files, so a stand-in with its layout does here. test/ansible/by-ansible has the real one.

const folder = mkdtempSync(join(tmpdir(), "runbook-ansible-load-"));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const documented = (text: string) => `DOCUMENTATION = r'''\n${text}\n'''\n`;
cpSync(join(import.meta.dirname, "../ansible/by-ansible/play"), join(folder, "play"), { recursive: true });
for (const [name, text] of Object.entries({
  "ansible-playbook": `#!/bin/sh\ntouch "$0.ran"; echo "  ansible python module location = ${folder}/python/ansible"`,
  broken: "#!/bin/sh\necho No module named ansible >&2; exit 1",
  "python/ansible/modules/iptables.py": documented("options: { chain: {} }"),
  "python/ansible/modules/set_stats.py": "",
  "python/ansible/modules/dnf.py": documented("options: { name: {}, list: {} }"),
  "python/ansible/modules/package.py": documented("options: { name: {}, state: {} }"),
  "python/ansible/modules/apt_repository.py": documented("options: { repo: {} }"),
  "python/ansible_collections/ansible/windows/plugins/modules/win_shell.py": "",
  "python/ansible_collections/acme/packaged/roles/wall/tasks/main.yml": "- iptables:",
  "python/ansible/modules/file.py": documented(
    "extends_documentation_fragment: files\noptions: { path: { aliases: [dest] }, state: { choices: [file, odd] } }",
  ),
  "python/ansible/plugins/doc_fragments/files.py": documented("options: { sparkle: {}, access_time: {} }"),
  "python/ansible/config/ansible_builtin_runtime.yml":
    "plugin_routing: { modules: { synchronize: { redirect: ansible.posix.synchronize } } }",
  "python/ansible_collections/ansible/posix/plugins/modules/synchronize.py": "",
  "site/ansible.cfg": "[defaults]\r\nlibrary = modules\r\n",
  "site/modules/deep/configured.sh": "",
  "own/library/ping.py": "",
  "same/lookup_plugins/env.py": "",
  "same/filter_plugins/text.py": [
    "class FilterModule:",
    "    def filters(self):",
    "        return dict(",
    "            whisper=lambda text: text.lower(),",
    "            basename=self.basename)",
    "    def basename(self, path):",
    "        return {'first': path}",
  ].join("\r\n"),
})) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text, { mode: 0o755 });
}

function load(tasks: string, { program = `${folder}/ansible-playbook`, beside = "play" } = {}) {
  vi.stubEnv("RUNBOOK_ANSIBLE", program);
  vi.stubEnv("ANSIBLE_CONFIG", join(folder, "site"));
  const file = join(folder, beside, "site.yaml");
  writeFileSync(file, playbookText({ playbook: undefined, tasks }));
  return loadPlaybook(file, new Sources());
}

const supportIn = (playbook) => supportOf(playbook, playbook.plugins);

test("no built-in playbook needs Ansible, or starts it", () => {
  vi.stubEnv("RUNBOOK_ANSIBLE", `${folder}/ansible-playbook`);
  const all = listPlaybooks().map(({ file }) => supportIn(loadPlaybook(file, new Sources())));
  expect(all.length).toBeGreaterThan(15);
  expect(all.flatMap(({ ansible, plugins }) => [...ansible, ...plugins])).toEqual([]);
  expect(existsSync(`${folder}/ansible-playbook.ran`)).toBe(false);
  load("- iptables:");
  expect(existsSync(`${folder}/ansible-playbook.ran`)).toBe(true);
});

test.each([
  ["- iptables: chain=INPUT", "ansible.builtin.iptables", "none"],
  ["- local_action: ansible.legacy.tally line=a\n  undo: rm /srv/log", "tally", "given"],
  ["- twice:\n  changed_when: false", "twice", "not-needed"],
  ["- import_role: { name: helper }", "unchecked", "none"],
  ["- configured:", "configured", "none"],
  ["- synchronize:", "ansible.posix.synchronize", "none"],
  ["- acme.tools.old_info:", "acme.tools.new_info", "not-needed"],
  ["- block: [new_info: {}]\n  collections: [acme.tools]", "acme.tools.new_info", "not-needed"],
  ["- file: { dest: /a, sparkle: yes }", "ansible.builtin.file", "none"],
  ["- file: { path: /a, access_time: '202001010101.00' }", "ansible.builtin.file", "none"],
  ["- dnf: { name: [vim, '@tools'] }", "ansible.builtin.dnf", "none"],
  ["- package: list=vim", "ansible.builtin.package", "none"],
  ["- apt_repository: repo=ppa:acme/tools", "ansible.builtin.apt_repository", "none"],
  ["- ansible.windows.win_shell: dir a=b", "ansible.windows.win_shell", "none"],
  ["- import_role: { name: acme.packaged.wall }", "ansible.builtin.iptables", "none"],
  ["- file: { path: /a, state: odd }", "ansible.builtin.file", "none"],
])("goes to Ansible: %s", (tasks, module, undo) => {
  expect(supportIn(load(tasks)).ansible).toMatchObject([{ module, undo }]);
});

test.each([
  ["- taly:", /no module "taly" \(did you mean "tally"\?/],
  ["- acme.tools.nw_info:", /did you mean "acme.tools.new_info"\?/],
  ["- acme.tools.gone_info:", /no module "acme.tools.gone_info"/],
  ["- acme.toys.thing:", /Ansible has no collection acme.toys/],
  ["- new_info:", /no module "new_info"/],
  ["- unchecked:", /no module "unchecked"/],
  ["- package: lst=vim", /"lst" is not one that is supported/],
  ["- import_role: { name: acme.packaged.well }", /there is no role/],
  ["- set_stats:", /"set_stats"/],
  ["- tally:\n  whn: a", /did you mean "when"\?/],
  ["- tally:\n  iptables:", /two modules/],
  ["- tally:\n  undo: reload", /cannot be run again by a rollback/],
  ["- tally:\n  guard: true", /tally could change a host/],
  ["- block: [synchronize: {}]\n  delegate_to: web2", /synchronize cannot be delegated/],
  ["- file: { path: /a, sparkel: yes }", /file has no option "sparkel"/],
  ["- file: { path: /a, access_time: nov }", /"access_time" must be/],
  ["- file: { path: /a, state: od }", /"state" must be one of/],
  ["- debug: { msg: '{{ 1 | shuot }}' }", /the filter "shuot" is not supported/],
])("is refused though there is an Ansible: %s", async (tasks, message) => {
  expect(await refusalsOf(() => load(tasks))).toEqual([expect.stringMatching(message)]);
});

test("without an Ansible that starts, all that needs one is refused", async () => {
  const tasks = "- tally:\n- file: { path: /a, sparkle: yes }\n- debug: { msg: '{{ 1 | shout }}' }";
  load(tasks);
  expect(await refusalsOf(() => load(tasks, { program: "none" }))).toHaveLength(3);
  const [first] = await refusalsOf(() => load(tasks, { program: `${folder}/broken` }));
  expect(first).toMatch(/Ansible may have it, but .*No module named ansible/);
});

test("a module of the playbook's own wins over a built-in one, as in Ansible", async () => {
  const tasks = "- ping:\n- ansible.builtin.ping:";
  expect(supportIn(load(tasks, { beside: "own" }))).toMatchObject({
    native: { tasks: 1 },
    ansible: [{ module: "ping" }],
  });
  expect(await refusalsOf(() => load(tasks, { beside: "own", program: "none" }))).toEqual([
    expect.stringContaining('the playbook has a module "ping" of its own'),
  ]);
});

test("a filter may be a lambda, and lint warns of a plugin that a built-in one hides", () => {
  const playbook = load("- debug: { msg: '{{ 1 | whisper }}' }", { beside: "same" });
  expect(playbook.plugins).toEqual(["filter whisper"]);
  expect(lint(playbook).map(({ message }) => message)).toEqual([
    expect.stringMatching(/^the built-in filter basename is used, .*text.py$/),
    expect.stringMatching(/^the built-in lookup env is used, .*env.py$/),
  ]);
});

test.each([
  ["modules", "tally", true],
  ["modules", "iptables", true],
  ["modules", "in_shell", false],
  ["action", "twice", false],
])("a preview may run %s/%s in check mode: %s", (kind, name, heeds) => {
  const sources = new Sources();
  sources.pluginOwners.add(join(folder, "play"));
  vi.stubEnv("RUNBOOK_ANSIBLE", `${folder}/ansible-playbook`);
  const plugin = finderFor(sources).find(kind, name);
  expect(plugin).toBeDefined();
  expect(heedsCheckMode(kind === "action" ? { action: plugin } : { module: plugin })).toBe(heeds);
});

test("module_defaults under a short name reach the module that it leads to", () => {
  const [play] = load(
    "- new_info:\n  collections: [acme.tools]\n  module_defaults: { new_info: { depth: 2 } }",
  ).plays;
  expect([...leavesOf(play)].find(({ kind }) => kind === "task").args).toEqual(new Map([["depth", 2]]));
});

test("lint counts the tasks, names what needs Ansible, and runs no plugin", () => {
  const playbook = load(`- ping:
- copy: { dest: /a, content: "{{ 'a' | shout }}" }
- command: reboot
  irreversible: true
- tally: { lien: a }
- file: { path: /a, sparkle: yes }
- import_tasks: "{{ 'more.yml' | shout }}"`);
  expect(supportReport([supportIn(playbook)]).replaceAll(`${folder}/play/`, "")).toBe(
    `Native: 3 tasks (1 can be undone, 1 cannot, 1 read-only).
Need Ansible: 2 tasks, the filter shout.
  site.yaml:7:7: tally (cannot be undone)
  site.yaml:8:7: ansible.builtin.file (cannot be undone)
`,
  );
  expect(lint(playbook).map(({ message }) => message)).toEqual([
    'tally documents no option "lien"',
    'this file is run by Ansible, since the built-in one does not take this "sparkle"',
    expect.stringContaining("what this names is not checked"),
  ]);
});

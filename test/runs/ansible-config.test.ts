import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { findAnsibleConfig } from "../../src/base/ansible-config.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { fixture, give } from "../vault/fixtures.ts";
import { fails, needsOpen, note } from "./tasks.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const startIn = (folder) => vi.spyOn(process, "cwd").mockReturnValue(folder);
const put = (content, more = {}) => ({ copy: { content, dest: "/srv/sent" }, ...more });

function workspace(config, tasks = [note("a")], play = {}, hosts = 1) {
  give();
  const at = fakeWorkspace(hosts).write(tasks, play).writeBeside("ansible.cfg", config);
  startIn(at.folder);
  return at;
}

async function routeOf(at, options = {}) {
  const { events, stdout, stderr } = await at.apply(options);
  const route = events.find(({ type }) => type === "intent")?.route;
  expect(route, stdout + stderr).toBeDefined();
  await at.rollback();
  return route;
}

const LOGIN = `[defaults]
remote_user = ann ; not root
remote_port: 2222
private_key_file = keys/id
HOST_KEY_CHECKING = False
[privilege_escalation]
become = true
become_user = "nobody"
[ssh_connection]
ssh_args = -o A=1
   -o B=2
ssh_common_args = -J bastion
`;
const OF_LOGIN = {
  user: "ann",
  port: 2222,
  become: "nobody",
  sshArgs: "-o A=1\n-o B=2 -o StrictHostKeyChecking=no -J bastion",
};

test("the file is found as Ansible finds it", () => {
  const { folder } = workspace("").writeBeside("home/.ansible.cfg", "").writeBeside("named/ansible.cfg", "");
  vi.stubEnv("HOME", join(folder, "home"));
  const found = (environment) => findAnsibleConfig(environment, folder);
  expect(found({ ANSIBLE_CONFIG: "named" }).file).toBe(join(folder, "named/ansible.cfg"));
  expect(found({ ANSIBLE_CONFIG: "gone.cfg" })).toEqual({
    file: join(folder, "ansible.cfg"),
    passedOver: [expect.stringContaining("gone.cfg, which cannot be read")],
  });
  chmodSync(folder, 0o777);
  expect(found({})).toEqual({
    file: join(folder, "home/.ansible.cfg"),
    passedOver: [expect.stringContaining("anybody may write")],
  });
});

test.each([LOGIN, `\ufeff${LOGIN.trimEnd().replaceAll("\n", "\r\n")}`])(
  "it says how to log in, and the run names it: %#",
  async (text) => {
    const at = workspace(text);
    expect(await routeOf(at)).toMatchObject({ ...OF_LOGIN, privateKey: join(at.folder, "keys/id") });
    vi.stubEnv("ANSIBLE_FORKS", "3");
    expect((await at.apply({ dryRun: true })).notices[0].text).toBe(
      `Settings are taken from ${at.folder}/ansible.cfg, $ANSIBLE_FORKS.`,
    );
  },
);

test("a variable of the host wins over a keyword, a flag, the environment and the file, in that order", async () => {
  const at = workspace(LOGIN);
  vi.stubEnv("ANSIBLE_REMOTE_USER", "bea");
  expect((await routeOf(at)).user).toBe("bea");
  expect((await routeOf(at, { user: "cy" })).user).toBe("cy");
  at.write([note("a")], { remote_user: "di", become: false });
  const route = await routeOf(at, { user: "cy" });
  expect([route.user, route.become]).toEqual(["di", undefined]);
  const variables = {
    ansible_user: "ed",
    ansible_port: 22,
    ansible_ssh_args: "",
    ansible_host_key_checking: true,
  };
  at.writeBeside("host_vars/node1", variables);
  expect(await routeOf(at)).toMatchObject({ user: "ed", port: 22, sshArgs: "-J bastion" });
});

test("of a variable's two names, the one with ssh or sudo wins", async () => {
  const at = workspace(LOGIN).writeBeside("host_vars/node1", {
    ansible_user: "ed",
    ansible_ssh_user: "flo",
    ansible_port: 22,
    ansible_ssh_port: 23,
    ansible_become_user: "gus",
    ansible_sudo_user: "hal",
  });
  expect(await routeOf(at)).toMatchObject({ user: "flo", port: 23, become: "hal" });
});

test.each([
  ["ssh_args = -o User=ivy -o 'Port 24'", { user: "ivy", port: 24 }],
  ["ssh_args = -l ivy -p24", { user: "ivy", port: 24 }],
  ["ssh_common_args = -o User=ivy -o Port=24", { user: "ed", port: 22 }],
])("only ssh_args comes before the host's user and port: %s", async (line, route) => {
  const at = workspace(`[ssh_connection]\n${line}`);
  at.writeBeside("host_vars/node1", { ansible_user: "ed", ansible_port: 22 });
  expect(await routeOf(at)).toMatchObject(route);
});

test.each([
  ["ansible_become_flags", "-i", true],
  ["ansible_become_exe", "sudo su -", true],
  ["ansible_sudo_chdir", "/srv", true],
  ["ansible_shell_executable", "/bin/zsh", false],
  ["ansible_ssh_executable", "tsh", false],
])("%s: %s fails the task, as its setting is refused", async (name, value, needsSudo) => {
  const at = workspace("").writeBeside("host_vars/node1", { [name]: value });
  const { code, stdout } = await at.apply({ become: true });
  expect([code, at.logs()]).toEqual([1, [[]]]);
  expect(stdout).toContain(`${name} is set to "${value}"`);
  expect((await at.apply()).code).toBe(needsSudo ? 0 : 1);
});

test.each(["ansible_private_key", "ansible_ssh_private_key"])(
  "%s fails the task, and is not shown",
  async (name) => {
    const at = workspace("").writeBeside("host_vars/node1", { [name]: "the key itself" });
    const { code, stdout } = await at.apply();
    expect([code, at.logs()]).toEqual([1, [[]]]);
    expect(stdout).toContain(`${name} is set, which is not supported`);
    expect(stdout).not.toContain("the key itself");
  },
);

test("a host's timeout and PKCS#11 provider win over the settings", async () => {
  const at = workspace("[defaults]\ntimeout = 42\n[ssh_connection]\npkcs11_provider = /a.so");
  at.writeBeside("host_vars/node1", { ansible_ssh_timeout: 7, ansible_ssh_pkcs11_provider: "/b.so" });
  expect((await routeOf(at)).sshArgs).toMatch(/^-o '?PKCS11Provider=\/b.so'?$/);
  expect(new Set(at.host.logins.map(({ connectSeconds }) => connectSeconds))).toEqual(new Set([7]));
  const { code, stdout } = await at.writeBeside("host_vars/node1", { ansible_ssh_timeout: "soon" }).apply();
  expect([code, stdout]).toEqual([1, expect.stringContaining("ansible_ssh_timeout must be a number")]);
});

test.each([
  ["sudo", true, 0],
  ["su", true, 1],
  ["su", false, 0],
])("a template that gives become_method %s, with become %s", async (method, become, code) => {
  const at = workspace("", [note("a", { become, become_method: "{{ method }}", vars: { method } })]);
  const run = await at.apply();
  expect([run.code, at.logs()]).toEqual([code, [code ? [] : ["a"]]]);
  expect(run.stdout.includes('become_method "su" is not supported')).toBe(code === 1);
});

test("ignore_errors on an include does not reach its tasks", async () => {
  const at = workspace("", [{ include_tasks: "more.yml", ignore_errors: true }, note("after")]);
  expect([(await at.writeBeside("more.yml", [fails]).apply()).code, at.logs()]).toEqual([1, [[]]]);
});

test("a playbook with a header is neither stopped nor redirected", async () => {
  for (const config of [
    LOGIN,
    "[defaults]\nhash_behaviour = merge\nvault_password_file = gone",
    "not a setting",
  ]) {
    const at = workspace(config, { plays: [{ hosts: "all", tasks: [note("a")] }] });
    expect(await routeOf(at)).toEqual({ name: "node1", address: "node1", local: false });
  }
});

test.each([
  ["[defaults]\nnocows = 1\nhash_behaviour = merge", 3, 'hash_behaviour is set to "merge"'],
  ["[privilege_escalation]\nbecome_method = su", 2, "the only become method is sudo"],
  ["[sudo_become_plugin]\nflags = -i", 2, "no flags of yours"],
  ["[defaults]\nstrategy = free", 2, "hosts go in step"],
  ["[privilege_escalation]\nbecome = true # always", 2, "must be true or false"],
  ["[tags]\nskip = reboot # for now", 2, "starts with ;"],
  ["[defaults]\nremote_port = 70000", 2, "from 1 to 65535"],
  ["[defaults]\ngathering = never", 2, "must be one of"],
  ["[defaults]\nforks = 1\nforks = 2", 3, "set twice"],
  ["forks = 1", 1, "in no section"],
  ["[defaults]\nvault_password_file = gone", 2, "there is no such file"],
  ["[defaults]\nbecome_password_file = gone", 2, "there is no such file"],
  ["[defaults]\ninventory = gone", 2, "gone, which is not there"],
])("%j is refused", async (config, line, words) => {
  const at = workspace(config);
  const { code, stderr } = await at.apply(config.includes("inventory") ? { inventory: undefined } : {});
  expect([code, at.host.logins]).toEqual([2, []]);
  expect(stderr).toContain(`ansible.cfg:${line}`);
  expect(stderr).toContain(words);
});

test("the inventory and the roles are found from the file's folder", async () => {
  const config =
    "[defaults]\ninventory = hosts, gone\nroles_path = library\ninventory_ignore_extensions = .old";
  const at = workspace(config, [note("a")], { roles: ["r"] }, 2)
    .writeBeside("hosts/now", "node2\n")
    .writeBeside("hosts/before.old", "node1\n")
    .writeBeside("library/r/tasks/main.yml", [note("role")]);
  startIn("/");
  vi.stubEnv("ANSIBLE_CONFIG", join(at.folder, "ansible.cfg"));
  const { notices, events } = await at.apply({ inventory: undefined });
  expect(at.logs()).toEqual([[], ["role", "a"]]);
  expect(notices[1].text).toMatch(/ansible.cfg:2: inventory names .*gone, which is not there/);
  expect(events[0].siteFlags).toBe(`-i ${at.folder}/hosts`);
});

test("its tags add to those that are typed", async () => {
  const tasks = [
    note("a", { tags: "a" }),
    note("b", { tags: "b" }),
    note("c"),
    note("d", { tags: ["a", "d"] }),
  ];
  const at = workspace("[tags]\nrun = a\nskip = d", tasks);
  await at.apply({ tags: ["b"] });
  expect(at.log()).toEqual(["a", "b"]);
});

test("any_errors_fatal is each play's default", async () => {
  const tasks = [{ ...fails, when: "inventory_hostname == 'node1'" }, note("a")];
  const at = workspace("[defaults]\nany_errors_fatal = yes", tasks, {}, 2);
  await at.apply();
  expect(at.logs()).toEqual([[], []]);
  await at.write(tasks, { any_errors_fatal: false }).apply();
  expect(at.logs()).toEqual([[], ["a"]]);
});

test("force_handlers is each play's default", async () => {
  const at = workspace("[defaults]\nforce_handlers = true", [note("a", { notify: "h" }), fails], {
    handlers: [note("h")],
  });
  await at.apply({ onFailure: "keep" });
  expect(at.log()).toEqual(["a", "h"]);
});

test("host_pattern_mismatch can make a missing group an error", async () => {
  const at = workspace("[inventory]\nhost_pattern_mismatch = error", [note("a")], {
    hosts: "all:!cfs_image",
  });
  expect((await at.apply()).stderr).toContain("host_pattern_mismatch");
  expect((await at.writeBeside("ansible.cfg", "").apply()).code).toBe(0);
});

test.each(["gathering = explicit", "inject_facts_as_vars = false"])(
  "with %s, a fact is no variable",
  async (line) => {
    const at = workspace(`[defaults]\n${line}`, [put("{{ ansible_hostname | default('none') }}")]);
    await at.apply();
    expect(at.host.read("/srv/sent")).toBe("none");
  },
);

test("no_log, task_timeout and ansible_managed reach the tasks", async () => {
  const config = "[defaults]\nno_log = true\ntask_timeout = 700\nansible_managed = Hands off";
  const at = workspace(config, [{ template: { src: "t", dest: "/srv/sent" } }]).writeBeside(
    "t",
    "{{ ansible_managed }}",
  );
  const { events } = await at.apply();
  expect(at.host.read("/srv/sent")).toBe("Hands off");
  expect(events.find(({ type }) => type === "intent").seconds).toBe(700);
  expect(JSON.stringify(events)).not.toContain("Hands off");
});

test("forks and timeout hold unless they are typed", async () => {
  const tasks = [{ shell: "echo a >> /srv/log", undo: "true" }];
  const order = async (typed) => {
    const at = workspace("[defaults]\nforks = 1\ntimeout = 42", tasks, {}, 2);
    const { events } = await at.apply({ typed });
    const types = events.map(({ type }) => type).filter((type) => /^(intent|applied)$/.test(type));
    return [types[1], at.host.logins[0].connectSeconds];
  };
  expect(await order(undefined)).toEqual(["applied", 42]);
  expect(await order({ forks: true, timeout: true })).toEqual(["intent", undefined]);
});

test("a resume from another folder has the run's settings, and the passwords that its file names", async () => {
  const files =
    "[defaults]\nvault_password_file = vault\nconnection_password_file = ssh\nroles_path = library";
  const tasks = [needsOpen, { include_role: { name: "{{ 'r' }}" } }];
  const at = workspace(LOGIN.replace("[defaults]", files), tasks)
    .writeBeside("library/r/tasks/main.yml", [put("{{ word }}")])
    .writeBeside("group_vars/all", fixture("variables.vault"))
    .writeBeside("vault", "open sesame\n")
    .writeBeside("ssh", "swordfish-ssh\n")
    .writeBeside("other/ansible.cfg", "[defaults]\nremote_user = bea\nstrategy = free");
  await at.apply({ onFailure: "keep" });
  at.writeBeside("ansible.cfg", files).open();
  startIn(join(at.folder, "other"));
  give();
  const { code, events, stdout, stderr } = await at.resume();
  expect([code, at.host.read("/srv/sent")], stdout + stderr).toEqual([0, "swordfish-5"]);
  expect(events.find(({ type }) => type === "intent").route).toMatchObject(OF_LOGIN);
  give();
  expect((await at.rollback()).code).toBe(0);
  expect(new Set(at.host.logins.map(({ password }) => password))).toEqual(new Set(["swordfish-ssh"]));
  expect(at.stored()).not.toMatch(/swordfish|sesame/);
});

test("another machine, which lacks the file, goes the same way and works as the same user", async () => {
  const at = workspace(LOGIN, [note("a"), needsOpen, note("b")], { hosts: "nodes" }).withKeepers("keeper");
  await at.apply({ onFailure: "keep" });
  rmSync(join(at.folder, "ansible.cfg"));
  at.changeMachine();
  at.open();
  const { code, events, stdout, stderr } = await at.resume();
  expect([code, at.log()], stdout + stderr).toEqual([0, ["a", "b"]]);
  expect(events.find(({ type }) => type === "intent").route).toMatchObject(OF_LOGIN);
  expect((await at.rollback()).code).toBe(0);
  expect(at.host.logins.every(({ port, user }) => port === 2222 && user === "ann")).toBe(true);
});

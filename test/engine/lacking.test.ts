import { expect, test } from "vitest";
import { needsOpen } from "../runs/tasks.ts";
import { fakeWorkspace } from "./fake/workspace.ts";

const save = (content: string) => ({ copy: { dest: "/srv/saved", content } });
const groupsOf = ({ events }) =>
  events.filter(({ type }) => type === "gathered").map(({ group = "common" }) => group);

test.each([
  ["ansible_hostname", ["common"]],
  ["ansible_pkg_mgr ~ ansible_facts.fips ~ ansible_hostname", ["system", "common"]],
  ["ansible_eth9 is defined", ["common"]],
  ["ansible_become_user is defined", []],
])("%s gathers only the groups %j", async (expression, groups) => {
  const run = await fakeWorkspace()
    .write([save(`{{ ${expression} }}`)])
    .apply();
  expect([run.code, groupsOf(run)]).toEqual([0, groups]);
});

test("a resume has each group as the run gathered it", async () => {
  const at = fakeWorkspace().write([
    { debug: { msg: "{{ ansible_fips }} {{ ansible_hostname }}" } },
    needsOpen,
    save("{{ ansible_fips }} {{ ansible_system }}"),
  ]);
  expect((await at.apply()).code).toBe(1);
  at.open();
  const resumed = await at.resume();
  expect([resumed.code, groupsOf(resumed), at.host.read("/srv/saved")]).toEqual([0, [], "False Linux"]);
});

test.each([
  ["ansible_lvm | default('none')", 'the fact "lvm", but runbook does not gather it'],
  ["'lvm' in ansible_facts", 'the fact "lvm"'],
  ["ansible_python is defined", "the host has no Python 3"],
  ["ansible_date_time.tz_dst is defined", 'Ansible gives "tz_dst"'],
  ["made.results[0].invocation is defined", 'Ansible gives "invocation"'],
  ["made.results[0].get('size', 0)", 'Ansible gives "size"'],
  ["made.results | selectattr('size', 'defined') | list", 'Ansible gives "size"'],
])("what only Ansible has is an error, and not undefined: %s", async (expression, message) => {
  const folders = { file: { path: "{{ item }}", state: "directory" }, loop: ["/srv/new"], register: "made" };
  const { code, events } = await fakeWorkspace()
    .write([folders, save(`{{ ${expression} }}`)])
    .apply();
  expect([code, events.find(({ status }) => status === "failed")?.message]).toEqual([
    1,
    expect.stringContaining(message),
  ]);
});

test("a result that lacks a field can still be shown whole", async () => {
  const at = fakeWorkspace().write([
    { file: { path: "/srv/new", state: "directory" }, register: "made" },
    save("{{ made | to_json }}"),
  ]);
  expect((await at.apply()).code).toBe(0);
  expect(JSON.parse(at.host.read("/srv/saved"))).toMatchObject({ state: "directory", mode: "0755" });
});

test("a label that would have to be set fails the task where SELinux is on, before any change", async () => {
  const at = fakeWorkspace().write([{ copy: { dest: "/srv/saved", content: "x", setype: "etc_t" } }]);
  for (const folder of ["/sys", "/sys/fs", "/sys/fs/selinux"]) at.host.files.makeFolder(folder);
  at.host.write("/sys/fs/selinux/enforce", "1");
  at.host.answers.unshift([/^exec stat -c %C/, () => 1]);
  const { code, events } = await at.apply();
  expect([code, at.host.read("/srv/saved")]).toEqual([1, undefined]);
  expect(events.find(({ status }) => status === "failed").message).toContain("sets no SELinux label");
});

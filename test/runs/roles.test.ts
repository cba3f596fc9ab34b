import { afterEach, expect, test, vi } from "vitest";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { needsOpen, note } from "./tasks.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const say = (expression: string) => ({ shell: `echo {{ (${expression}) | quote }} >> /srv/log` });

function workspace(config: string, tasks, play = {}) {
  const at = fakeWorkspace().write(tasks, play).writeBeside("ansible.cfg", `[defaults]\n${config}`);
  vi.spyOn(process, "cwd").mockReturnValue(at.folder);
  return at;
}

test.each([
  ["", ["listed", "listed", "listed", "none"]],
  ["private_role_vars = true", ["listed", "none", "none", "none"]],
  ["private_role_vars = false", ["listed", "listed", "listed", "included"]],
])("who sees a role's variables under %j", async (config, seen) => {
  const tasks = [say("a | default('none')"), { include_role: { name: "c" } }, say("c | default('none')")];
  const at = workspace(config, tasks, { roles: ["a", "b"] })
    .writeBeside("roles/a/defaults/main.yml", { a: "listed" })
    .writeBeside("roles/a/tasks/main.yml", [say("a")])
    .writeBeside("roles/b/tasks/main.yml", [say("a | default('none')")])
    .writeBeside("roles/c/vars/main.yml", { c: "included" });
  await at.apply();
  expect(at.logs()).toEqual([seen]);
});

test("a role is the parent of what it includes, and not of its dependencies", async () => {
  const parents = [say("ansible_parent_role_names | default(['none']) | join(',')")];
  const at = workspace("", [{ include_role: { name: "a" } }])
    .writeBeside("roles/a/meta/main.yml", { dependencies: ["b"] })
    .writeBeside("roles/b/tasks/main.yml", [...parents, { include_role: { name: "c" } }])
    .writeBeside("roles/c/tasks/main.yml", parents);
  await at.apply();
  expect(at.logs()).toEqual([["none", "b"]]);
});

const ACME = "shared/ansible_collections/acme/tools";

function withCollection(tasks, play) {
  return workspace("collections_path = shared", tasks, play)
    .writeBeside("roles/web/tasks/main.yml", [note("local")])
    .writeBeside(`${ACME}/roles/web/tasks/main.yml`, [{ include_role: { name: "common" } }])
    .writeBeside(`${ACME}/roles/web/handlers/main.yml`, [note("restart")])
    .writeBeside(`${ACME}/roles/common/tasks/main.yml`, [
      {
        ...say(
          "[role_name, ansible_role_name, ansible_collection_name, ansible_parent_role_names[0]] | join(',')",
        ),
        notify: "acme.tools.web : restart",
        tags: "{{ ansible_parent_role_names[0] | replace(ansible_collection_name, '') }}",
      },
    ]);
}

test.each([{ roles: ["acme.tools.web"] }, { roles: ["web"], collections: ["acme.tools"] }])(
  "a collection's role runs, and is resumed on another machine: %j",
  async (play) => {
    const at = withCollection([needsOpen], { ...play, hosts: "nodes" }).withKeepers("keeper");
    expect((await at.apply({ onFailure: "keep" })).code).toBe(1);
    at.host.write("/srv/open", "");
    at.changeMachine();
    const { code, stderr } = await at.resume();
    expect([code, stderr]).toEqual([0, ""]);
    expect(at.logs()).toEqual([["common,acme.tools.common,acme.tools,acme.tools.web", "restart"]]);
  },
);

test("a collection's own module is not taken for the built-in one", async () => {
  vi.stubEnv("RUNBOOK_ANSIBLE", "none");
  const at = withCollection([needsOpen], { roles: ["acme.tools.web"] });
  const { code, stderr } = await at.writeBeside(`${ACME}/plugins/modules/shell.py`, "").apply();
  expect(code).toBe(2);
  expect(stderr).toContain('a module "shell" of its own');
});

test("a loop may give its lookup's full name", async () => {
  const at = workspace("", [
    { ...say("item"), "with_community.general.flattened": [["a", ["b"]]] },
    { ...say("item.key"), "with_ansible.builtin.dict": { c: 1 } },
  ]);
  await at.apply();
  expect(at.logs()).toEqual([["a", "b", "c"]]);
});

test.each([
  [[], 0],
  [["flush"], 2],
  [["{{ 'flush' }}"], 1],
])("a handler that flushes handlers is an error only if it is notified: %j", async (notify, code) => {
  const at = workspace("", [note("a", { notify })], {
    handlers: [{ name: "flush", meta: "flush_handlers" }],
  });
  expect((await at.apply()).code).toBe(code);
});

import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findPlaybook, listPlaybooks, unreadPlaybookFolders } from "../../src/playbook/catalogue.ts";
import { loadPlaybook } from "../../src/playbook/load/load.ts";
import { Sources } from "../../src/playbook/sources.ts";
import { scenariosIn } from "../../src/scenario/load.ts";
import { load, refusalsOf } from "./load.ts";

let folder = "";
beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "runbook-sources-")));
  vi.spyOn(process, "cwd").mockReturnValue(folder);
});
afterEach(() => {
  vi.restoreAllMocks();
  rmSync(folder, { recursive: true, force: true });
});

function save(files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

test("a snapshot gives the same playbook after files are edited, added or removed", () => {
  save({
    "site.yaml": "- { hosts: all, vars_files: [v.yaml], roles: [web], tasks: [include_tasks: a.yaml] }",
    "v.yaml": "x: 1",
    "a.yaml": "- command: one",
    "roles/web/tasks/main.yaml": "- command: two",
    "roles/web/defaults/main/a.yml": "d: 1",
  });
  const plays = (sources) =>
    JSON.stringify(loadPlaybook("site.yaml", sources).plays, (key, value) =>
      key === "module" ? value.name : value instanceof Map ? [...value] : value,
    );
  const sources = new Sources();
  const original = plays(sources);
  const snapshot = JSON.parse(JSON.stringify(sources.snapshot()));

  save({
    "a.yaml": "- command: edited",
    "vars/v.yaml": "x: nearer",
    "roles/web/tasks/main.yml": "- command: preferred",
    "roles/web/vars/main.yml": "added: 1",
    "roles/web/defaults/main/b.yml": "added: 1",
  });
  expect(plays(new Sources())).not.toBe(original);
  expect(plays(new Sources(snapshot))).toBe(original);
  save({ "roles/web/vars/main/a.yml": "added: 1" });
  expect(plays(new Sources(snapshot))).toBe(original);
  rmSync(folder, { recursive: true });
  expect(plays(new Sources(snapshot))).toBe(original);
});

test("a template file is checked at load, and comes back byte for byte", async () => {
  const crlf = Buffer.from("caf\xe9 {{ a }}\r\n", "latin1");
  const tasks = ["plain", "crlf"].map((name) => `template: { src: ${name}.j2, dest: /a }`);
  save({
    "site.yaml": `- { hosts: all, tasks: [${tasks}] }`,
    "templates/plain.j2": "{{ b }}\n",
    "crlf.j2": crlf,
  });
  const sources = new Sources();
  expect(loadPlaybook("site.yaml", sources).usage.mentioned).toEqual(new Set(["a", "b"]));

  save({ "templates/plain.j2": "{{ b | nosuch }}" });
  const resumed = new Sources(sources.snapshot());
  expect(resumed.bytes(join(folder, "templates/plain.j2")).toString()).toBe("{{ b }}\n");
  expect(resumed.bytes(join(folder, "crlf.j2"))).toEqual(crlf);
  expect(await refusalsOf(() => loadPlaybook("site.yaml", new Sources()))).toEqual([
    expect.stringMatching(/plain\.j2.*nosuch/),
  ]);
});

test("a playbook past the size limit is refused", async () => {
  save({ "site.yaml": `- hosts: all\n#${"-".repeat(2 * 1024 * 1024)}` });
  expect(await refusalsOf(() => loadPlaybook("site.yaml", new Sources()))).toEqual([
    expect.stringContaining("limit of 2 MiB"),
  ]);
});

test("a name is looked up in ./playbooks, then among the built-in ones", () => {
  save({
    "playbooks/kubectl-cleanup.yml": "",
    "playbooks/tasks/shared.yaml": "",
    "fix.yaml": "",
    "haproxy-exhaustion": "",
  });
  expect(findPlaybook("kubectl-cleanup")).toBe(join(folder, "playbooks/kubectl-cleanup.yml"));
  expect(findPlaybook("haproxy-exhaustion")).toBe("built-in:/haproxy-exhaustion.yaml");
  expect(findPlaybook("./haproxy-exhaustion")).toBe(join(folder, "haproxy-exhaustion"));
  expect(findPlaybook("fix.yaml")).toBe(join(folder, "fix.yaml"));
  const names = listPlaybooks().map(({ name }) => name);
  expect(names.filter((name) => /^(kubectl-cleanup|tasks|shared)$/.test(name))).toEqual(["kubectl-cleanup"]);
});

test.each([
  ["haproxy-exhuastion", "haproxy-exhaustion"],
  ["kubectl-cl", "kubectl-cleanup"],
  ["fixes/disk.yml", "fixes/disk.yaml"],
])("%s is no playbook, and %s is suggested", async (typed, meant) => {
  save({ "fixes/disk.yaml": "" });
  expect(await refusalsOf(() => findPlaybook(typed))).toEqual([
    `there is no playbook "${typed}" (did you mean "${meant}"?)`,
  ]);
});

/** Root may read any folder, but not a link to itself. */
function makeUnreadable(name: string): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(path, path);
  return `cannot read the folder ${path}: its links go in a circle`;
}

test.each(["tasks", "handlers", "vars/main", "meta"])(
  "a role whose %s cannot be read is refused",
  async (part) => {
    save({ "site.yaml": "- { hosts: all, roles: [web] }", "roles/web/defaults/main.yml": "port: 80" });
    const message = makeUnreadable(`roles/web/${part}`);
    expect(await refusalsOf(() => loadPlaybook("site.yaml", new Sources()))).toEqual([
      expect.stringContaining(message),
    ]);
  },
);

test("a folder of playbooks or scenarios that cannot be read is not taken for an empty one", () => {
  expect(unreadPlaybookFolders()).toEqual([]);
  const message = makeUnreadable("playbooks");
  expect(unreadPlaybookFolders()).toMatchObject([{ message }]);
  expect(() => findPlaybook("ours")).toThrow(message);
  expect(() => findPlaybook("etcd-nospace")).toThrow(message);
  save({ "fix.yaml": "" });
  expect(findPlaybook("fix.yaml")).toBe(join(folder, "fix.yaml"));
  expect(() => scenariosIn(join(folder, "playbooks"))).toThrow(message);
});

test("a role's own modules are listed once, however many roles follow it", async () => {
  const roles = Array.from({ length: 20 }, (_, at) => `r${at}`);
  const files = Object.fromEntries(roles.map((role) => [`roles/${role}/tasks/main.yml`, "- ping:"]));
  const list = vi.spyOn(Sources.prototype, "list");
  await load({ playbook: `- hosts: all\n  roles: [${roles}]`, files });
  const listed = list.mock.calls.filter(([path]) => path.endsWith("/r0/library"));
  list.mockRestore();
  expect(listed).toHaveLength(1);
});

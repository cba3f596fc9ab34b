import { describe, expect, test } from "vitest";
import gather from "../../../src/modules/system/facts/scripts/sections.sh?raw";
import { needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const ENVIRONMENT =
  'POOL=200 DB_PASSWORD=hunter2 "API_TOKEN=hunter3 hunter4" DSN=pg://bob:hunter5@db PW_PASS=hunt';
const UNIT = `Id=queue.service
LoadState=loaded
ActiveState=active
Environment=${ENVIRONMENT}
ExecStart={ path=/bin/queue ; argv[]=/bin/queue --token hunter6 --password=hunter7 ; ignore_errors=no }
Description=/bin/queue --api-key hunter8
`;

function site(tasks) {
  const at = fakeWorkspace().write(tasks, { on_failure: "keep" });
  const variables = btoa(
    "HOME=/root\0PGPASSWORD=hunter2\0DB_PASS=hunt\0http_proxy=http://bob:hunter5@proxy\0",
  );
  at.host.answers.unshift(
    [/^exec systemctl show/, (_, { out }) => out(UNIT)],
    [/systemctl +restart -- queue.service$/, () => 0],
    [gather, (_, { out }) => out(`\0environment\n${variables}\n`)],
  );
  return at;
}
const save = (content) => ({ copy: { dest: "/srv/saved", content } });

describe("the credentials in a unit's status", () => {
  const restart = { service: { name: "queue", state: "restarted" } };

  test.each([restart, { ...restart, register: "unit" }, { systemd: { name: "queue" }, register: "unit" }])(
    "are not recorded by %j",
    async (task) => {
      const at = site([task]);
      expect((await at.apply()).code).toBe(0);
      expect(at.stored()).not.toContain("hunt");
    },
  );

  test("are not shown, though the rest is", async () => {
    const at = site([{ ...restart, register: "unit" }, { debug: { var: "unit.status" } }]);
    const { stdout } = await at.apply();
    expect(stdout).toMatch(/ActiveState.*active.*POOL=200/s);
    expect(stdout + at.stored()).not.toContain("hunt");
  });

  test("are there for a playbook to use, after a resume too", async () => {
    const at = site([{ ...restart, register: "unit" }, needsOpen, save("{{ unit.status.Environment }}")]);
    expect((await at.apply()).code).toBe(1);
    at.open();
    const { code, stdout } = await at.resume({ diff: true });
    expect([code, at.host.read("/srv/saved")]).toEqual([0, ENVIRONMENT]);
    expect(stdout + at.stored()).not.toContain("hunt");
  });
});

describe("the credentials in a login's environment", () => {
  const readHome = { debug: { var: "ansible_env.HOME" } };
  const savePassword = save("{{ ansible_env.PGPASSWORD }}");

  test.each([
    ["setup", [{ setup: {} }, note("one")]],
    ["an expression, before a change", [readHome, note("one")]],
    ["an expression, with no change", [readHome]],
  ])("are not recorded, and are there after a resume, when gathered by %s", async (_, tasks) => {
    const at = site([...tasks, needsOpen, savePassword]);
    expect((await at.apply()).code).toBe(1);
    at.open();
    expect([(await at.resume()).code, at.host.read("/srv/saved")]).toEqual([0, "hunter2"]);
    expect(at.stored()).not.toContain("hunt");
  });

  test("are not read again from a host that the run has changed, though the rest is recalled", async () => {
    const at = site([note("one"), readHome, needsOpen, save("{{ ansible_env.HOME }}"), savePassword]);
    await at.apply();
    at.open();
    const { code, stdout } = await at.resume();
    expect([code, at.host.read("/srv/saved")]).toEqual([1, "/root"]);
    expect(stdout).toMatch(/PGPASSWORD.*is not stored/);
  });
});

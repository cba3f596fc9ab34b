import { describe, expect, test } from "vitest";
import { needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

describe("a value that other hosts took from one that was then rolled back", () => {
  const read = { name: "read", probe: "cat /srv/leader", register: "leader" };
  const once = { ...read, run_once: true };
  const save = (from = "leader") => ({ copy: { dest: "/srv/saved", content: `{{ ${from}.stdout }}` } });
  const saved = (at) => at.hosts.map((host) => host.read("/srv/saved"));

  /** The first host fails, and reads `next` by the time of the resume. */
  async function resumed(tasks, next = "new", keywords = {}) {
    const at = fakeWorkspace(2).write([...tasks, needsOpen], keywords);
    for (const host of at.hosts) host.write("/srv/leader", "old");
    at.open(at.hosts[1]);
    expect((await at.apply()).code).toBe(1);
    at.open();
    at.host.write("/srv/leader", next);
    return { at, ...(await at.resume()) };
  }

  test.each([{}, { no_log: true }])("is kept for its resume, under run_once with %o", async (more) => {
    const { at, code } = await resumed([{ ...once, ...more }, save()]);
    expect([code, saved(at)]).toEqual([0, ["old", "old"]]);
  });

  test("is read again if no host that stays has used it", async () => {
    const { at, code } = await resumed([once, save()], "new", { on_failure: "rollback_all" });
    expect([code, saved(at)]).toEqual([0, ["new", "new"]]);
  });

  const readAgain = [
    ["after a change that went back", [note("one"), once, save()]],
    ["through hostvars", [read, save("hostvars.node1.leader")]],
  ];
  test.each(readAgain)("makes the resume exit 3 once, if it was read %s and differs", async (_, tasks) => {
    const { at, code, stdout } = await resumed(tasks);
    expect([code, saved(at)]).toEqual([3, ["new", "old"]]);
    expect(stdout).toMatch(/"read" gave another value on node1 this time. What was changed for node2/);
    expect((await at.resume()).code).toBe(0);
  });

  test.each(readAgain)("is not spoken of if it was read %s and is the same", async (_, tasks) => {
    expect(await resumed(tasks, "old")).toMatchObject({ code: 0, notices: [] });
  });

  test("is not spoken of if each host used its own", async () => {
    expect(await resumed([note("one"), read, save()])).toMatchObject({ code: 0, notices: [] });
  });
});

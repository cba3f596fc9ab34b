import { describe, expect, test, vi } from "vitest";
import { TaskFailure } from "../../../src/base/errors/task-failure.ts";
import { settingKind } from "../../../src/changes/setting/kind.ts";
import { needsOpen, note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

describe("a resume on a host that has restarted", () => {
  const put = (dest) => ({ copy: { dest, content: "x" } });
  const folder = (state) => ({ file: { path: "/srv/folder", state } });

  /** `lose` does what the restart would. */
  async function restarted(tasks, lose = (_host) => {}) {
    const at = fakeWorkspace().write([...tasks, needsOpen, note("work")], { on_failure: "keep" });
    at.host.write("/proc/sys/vm/swappiness", "60\n");
    expect((await at.apply()).code).toBe(1);
    at.host.reboot();
    lose(at.host);
    at.open();
    return at;
  }

  test.each([
    ["/srv/flag", put("/srv/flag"), (host) => host.files.remove("/srv/flag")],
    [
      "vm.swappiness",
      { sysctl: { name: "vm.swappiness", value: "1" } },
      (host) => host.write("/proc/sys/vm/swappiness", "60\n"),
    ],
  ])("stops once, before any task, if that took back %s", async (subject, task, lose) => {
    const at = await restarted([task], lose);
    const { code, notices } = await at.resume();
    const text = expect.stringContaining(`${subject} is again as the run found it`);
    expect([code, notices, at.log()]).toMatchObject([3, [{ text }], []]);
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["work"]]);
  });

  test.each([
    ["its changes are still there", [put("/srv/flag")]],
    ["the run took them back itself", [folder("directory"), put("/srv/folder/file"), folder("absent")]],
  ])("goes on if %s", async (_, tasks) => {
    const at = await restarted(tasks);
    expect(await at.resume()).toMatchObject({ code: 0, notices: [] });
  });
});

describe("a resume after somebody has taken a change back", () => {
  async function resumed(tasks) {
    const flag = { copy: { dest: "/srv/flag", content: "x" } };
    const at = fakeWorkspace().write([flag, ...tasks], { on_failure: "keep" });
    expect((await at.apply()).code).toBe(1);
    at.host.files.remove("/srv/flag");
    at.open();
    return { at, ...(await at.resume()) };
  }

  test("stops once, before any task", async () => {
    const { at, code, notices } = await resumed([needsOpen, note("work")]);
    const text = expect.stringMatching(/^On .*, \/srv\/flag is again as the run found it\.$/);
    expect([code, notices, at.log()]).toMatchObject([3, [{ text }], []]);
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["work"]]);
  });

  test("stops once if a change cannot be read, and still reads the others", async () => {
    const tasks = [
      { sysctl: { name: "vm.swappiness", value: "1" } },
      { copy: { dest: "/srv/flag", content: "x" } },
    ];
    const at = fakeWorkspace().write([...tasks, needsOpen, note("work")], { on_failure: "keep" });
    at.host.write("/proc/sys/vm/swappiness", "60\n");
    expect((await at.apply()).code).toBe(1);
    at.host.files.remove("/srv/flag");
    at.open();
    const failing = vi.spyOn(settingKind, "compare").mockRejectedValue(new TaskFailure("it hangs"));
    const { code, notices } = await at.resume().finally(() => failing.mockRestore());
    expect([code, notices.map(({ text }) => text), at.log()]).toEqual([
      3,
      [
        expect.stringContaining("vm.swappiness could not be read back: it hangs"),
        expect.stringContaining("/srv/flag is again"),
      ],
      [],
    ]);
  });

  test("warns and goes on, if a later command of the run's may have done it", async () => {
    const { code, notices } = await resumed([note("tidy"), needsOpen]);
    expect([code, notices]).toMatchObject([
      0,
      [{ text: expect.stringContaining("perhaps through a later task") }],
    ]);
  });
});

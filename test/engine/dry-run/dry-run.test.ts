import { describe, expect, test } from "vitest";
import { note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const dryRun = true;

describe("a dry run", () => {
  test("calls no task ok, and no plan sure, on a value from before a planned change", async () => {
    const copy = (dest) => ({ copy: { dest, content: "{{ key.stdout }}" } });
    const read = { probe: "cat /srv/key", register: "key" };
    const at = fakeWorkspace().write([note("rotate"), read, copy("/srv/key"), copy("/srv/new")]);
    at.host.write("/srv/key", "old");
    expect((await at.apply({ dryRun })).finished.slice(2)).toMatchObject([
      { status: "unknown", message: "depends on rotate" },
      { status: "changed", displays: [{ text: expect.stringContaining('before "rotate"') }] },
    ]);
  });

  test("still fails on what is known to be wrong", async () => {
    const at = fakeWorkspace().write([
      { copy: { dest: "/srv/a", content: "a" } },
      { lineinfile: { path: "/srv/missing", line: "x" } },
    ]);
    expect(await at.apply({ dryRun })).toMatchObject({ code: 1, statuses: ["changed", "failed"] });
  });

  test("says which of the listed commands it has really run", async () => {
    const at = fakeWorkspace().write([
      note("ran", { undo: undefined, check_mode: false }),
      note("planned", { check_mode: false }),
    ]);
    const { summary, stdout } = await at.apply({ dryRun });
    expect(at.log()).toEqual(["ran"]);
    expect(summary.reallyRan).toEqual([expect.stringContaining("ran")]);
    expect(stdout).not.toContain("nothing was changed");
    expect(stdout.match(/really ran/g)).toHaveLength(1);
  });

  test("takes no lock, stores nothing, and does not pause in a loop", async () => {
    const at = fakeWorkspace().write([note("{{ item }}", { loop: [1, 2], loop_control: { pause: 9 } })]);
    at.host.holdLock();
    expect(await at.apply({ dryRun })).toMatchObject({ code: 0, statuses: ["changed"] });
    expect([at.log(), at.stored(), at.clock.sleeps]).toEqual([[], "", []]);
  });
});

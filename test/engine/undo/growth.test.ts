import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { pathKind } from "../../../src/changes/path/kind.ts";
import { DiskStore } from "../../../src/journal/history/disk-store.ts";
import { needsOpen } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

/** How often each command looks at a change, in a run that makes files and removes them, and removes as many others. */
async function looksAt(count: number) {
  const loop = `{{ range(${count}) | list }}`;
  const tasks = [
    { copy: { dest: "/srv/new{{ item }}", content: "x" }, loop },
    { file: { path: "/srv/old{{ item }}", state: "absent" }, loop },
    { file: { path: "/srv/new{{ item }}", state: "absent" }, loop },
  ];
  const at = fakeWorkspace().write([
    { hosts: "all", tasks },
    { hosts: "all", tasks: [needsOpen] },
  ]);
  at.store = new DiskStore(join(at.folder, "runs"));
  for (let item = 0; item < count; item++) at.host.write(`/srv/old${item}`, "x");
  await at.apply();
  at.open();
  const traits = vi.spyOn(pathKind, "traits");
  const looks = [];
  for (const command of [() => at.resume(), () => at.rollback({ dryRun: true }), () => at.rollback()]) {
    traits.mockClear();
    expect((await command()).code).toBe(0);
    looks.push(traits.mock.calls.length);
  }
  traits.mockRestore();
  expect(at.host.files.list("/srv")).toHaveLength(count + 1);
  return looks;
}

test("a resume and a rollback of four times the changes look at changes four times as often", async () => {
  const [few, many] = [await looksAt(15), await looksAt(60)];
  for (const [command, looks] of many.entries()) expect(looks / few[command]).toBeLessThan(4.2);
});

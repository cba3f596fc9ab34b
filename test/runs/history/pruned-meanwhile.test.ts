import { join } from "node:path";
import { expect, test } from "vitest";
import { DiskStore } from "../../../src/journal/history/disk-store.ts";
import { listRuns } from "../../../src/journal/history/store.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";
import { note } from "../tasks.ts";

test("a run that is pruned while the runs are listed is not called damaged", async () => {
  const at = fakeWorkspace().write([note("one")]);
  at.store = new DiskStore(join(at.folder, "runs"));
  const older = (await at.apply()).summary.run;
  await at.apply();
  const runs = listRuns(at.store);
  runs.next();
  new DiskStore(at.store.location).discard(older);
  expect([...runs]).toEqual([]);
});

test.each([
  ["pruned", true],
  ["lost", false],
])("a run that a keeper has %s since its listing leaves the history complete: %s", async (_, isPruned) => {
  const at = fakeWorkspace()
    .withKeepers("m1")
    .write([note("one")], { hosts: "nodes" });
  const { run } = (await at.apply()).summary;
  at.changeMachine();
  const { m1 } = at.keepers;
  const { code } = await at.command({}, async ({ history }) => {
    await history.askNamedSite();
    if (isPruned) m1.pruned.set(run, m1.runs.get(run).head);
    m1.runs.delete(run);
    await history.fetchAll();
    return { exitCode: Number(history.isIncomplete) };
  });
  expect(code).toBe(isPruned ? 0 : 1);
});

test("a pruned run that another command has in use is not sent to the keepers again", async () => {
  const at = fakeWorkspace()
    .withKeepers("m1")
    .write([note("one")], { hosts: "nodes" });
  const { run } = (await at.apply()).summary;
  const machine = at.changeMachine();
  at.clock.advance(60);
  await at.prune();
  at.changeMachine(machine);
  const opened = machine.open(run);
  await at.fetch();
  opened.close();
  expect([machine.has(run), at.keepers.m1.runs.has(run)]).toEqual([true, false]);
});

test("the keepers hear of a pruned run whose hosts another prune has cleared first", async () => {
  const at = fakeWorkspace()
    .withKeepers("m1")
    .write([note("one")], { hosts: "nodes" });
  const { run } = (await at.apply()).summary;
  const retire = at.store.retire.bind(at.store);
  at.store.retire = (overview) => {
    const isRetired = retire(overview);
    at.store.shrink({ run, routes: [] });
    return isRetired;
  };
  at.clock.advance(60);
  await at.prune();
  expect([...at.keepers.m1.pruned.keys()]).toEqual([run]);
});

import { expect, test } from "vitest";
import { scriptedOperator } from "../engine/fake/operator.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { note } from "../runs/tasks.ts";

const write = (name: string) => ({ copy: { dest: `/srv/${name}`, content: `${name}\n` } });

test("a resume does not say of a play that has run that it had nothing to do", async () => {
  const plays = [[note("a")], [note("b", { when: false })], [note("c")]].map((tasks, index) => ({
    name: `Play ${index}`,
    hosts: "all",
    tasks,
  }));
  const at = fakeWorkspace().write({ plays });
  await at.apply({ operator: scriptedOperator("yes", "stop") });
  expect((await at.resume()).stdout).toMatch(/Play 0.*\n- nothing left to do\n+Play 1.*\n- nothing to do\n/);
});

test("a rollback's dry run shows the diffs, and its prompt lists the changes as it will undo them", async () => {
  const at = fakeWorkspace().write([write("first"), write("second")]);
  await at.apply();
  expect((await at.rollback({ dryRun: true })).stdout).toMatch(/-second\n.*-first\n/s);
  const operator = scriptedOperator("stop");
  await at.rollback({ operator });
  expect(operator.asked[0].hosts[0].changes.map(({ path }) => path)).toEqual(["/srv/second", "/srv/first"]);
});

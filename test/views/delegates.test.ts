import { expect, test } from "vitest";
import { scriptedOperator } from "../engine/fake/operator.ts";
import { fakeWorkspace } from "../engine/fake/workspace.ts";
import { note } from "../runs/tasks.ts";
import { RunEvents, workers } from "./run-events.ts";

test("a delegated task names the host on which it ran, in a dry run too", async () => {
  const at = fakeWorkspace(2).write([note("a", { delegate_to: "node2" }), note("b")], { hosts: "node1" });
  expect((await at.apply({ dryRun: true })).stdout).toContain("would change node1, delegated to node2\n");
  const { stdout } = await at.apply();
  expect(stdout).toContain("changed node1, delegated to node2\n");
  expect(stdout).toContain("changed node1\n");
});

test("a yes for one delegate is no yes for the next", async () => {
  const each = note("a", { loop: ["node2", "node3"], delegate_to: "{{ item }}" });
  const at = fakeWorkspace(3).write([each], { hosts: "node1" });
  const operator = scriptedOperator("yes", "skip");
  await at.apply({ operator });
  expect(operator.asked.map(({ hosts }) => hosts[0].delegate)).toEqual(["node2", "node3"]);
});

test("what was counted on a delegate is not said to be on each host", () => {
  const counted = () => ({ delegates: ["lb"], displays: [{ text: "2 processes" }] });
  expect(new RunEvents().task("Count", workers(3), counted).printed()).toContain(
    "ok on ncn-w[001-003], delegated to lb\n    2 processes  for each of 3 hosts",
  );
});

import { describe, expect, test } from "vitest";
import { modules } from "../../../src/modules/index.ts";
import { Dice } from "./dice.ts";
import { CLUSTER_FAMILY } from "./playbook/cluster-tasks.ts";
import { generatePlaybook, HOST_FAMILY, LEFT_OUT, tasksIn } from "./playbook/generate.ts";
import { PACKAGE_FAMILY } from "./playbook/package-tasks.ts";
import { SYSTEM_FAMILY } from "./playbook/system-tasks.ts";

const families = Object.entries({
  host: HOST_FAMILY,
  system: SYSTEM_FAMILY,
  cluster: CLUSTER_FAMILY,
  "package manager": PACKAGE_FAMILY,
}).map(([name, family]) => ({
  ...{ name, family },
  playbooks: Array.from({ length: 1000 }, (_, index) => generatePlaybook(new Dice(index + 1), family)),
}));
const plays = families.flatMap(({ playbooks }) => playbooks).flatMap((playbook) => playbook.plays);
const tasks = tasksIn(plays.flatMap((play) => play.tasks));

test("every module that changes something has a task writer, or a reason why not", () => {
  const unwritten = modules
    .filter(({ effect }) => effect !== "none" && effect !== "reads")
    .map(({ name }) => name)
    .filter((name) => !tasks.some((task) => name in task));
  expect(unwritten.sort(), "add a writer in test/runs/generated/playbook").toEqual(
    Object.keys(LEFT_OUT).sort(),
  );
});

describe.each(families)("for a $name", ({ family, playbooks }) => {
  test.each(["block", "rescue", "always", "loop", "notify", "no_log", "ignore_errors", "meta", "undo"])(
    "at least one playbook in fifty has %s",
    (keyword) => {
      const having = playbooks.filter((playbook) => JSON.stringify(playbook).includes(`"${keyword}":`));
      expect(having.length).toBeGreaterThanOrEqual(playbooks.length / 50);
    },
  );

  test("a seed always gives the same playbook, and other seeds give others", () => {
    expect(generatePlaybook(new Dice(1), family)).toEqual(playbooks[0]);
    expect(new Set(playbooks.map((playbook) => JSON.stringify(playbook))).size).toBeGreaterThan(990);
  });
});

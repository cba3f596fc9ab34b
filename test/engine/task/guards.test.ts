import { expect, test } from "vitest";
import { needsOpen, note } from "../../runs/tasks.ts";
import { scriptedOperator } from "../fake/operator.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

const LOOK = { probe: "echo look >> /srv/log", guard: true };
const STILL_SAFE = {
  guard: true,
  block: [
    { probe: "cat /srv/state", register: "state" },
    {
      name: "Check the state",
      assert: { that: "state.stdout == 'safe'", fail_msg: "It is {{ state.stdout }}" },
    },
  ],
};

function guarded(...tasks) {
  const at = fakeWorkspace().write([STILL_SAFE, ...tasks], { on_failure: "keep" });
  at.host.write("/srv/state", "safe");
  const become = (state, answer) => () => {
    at.host.write("/srv/state", state);
    return answer;
  };
  return { at, become };
}

test("with no question and no resume, a guard runs once", async () => {
  const at = fakeWorkspace().write([LOOK, note("one")]);
  expect([(await at.apply()).code, at.log()]).toEqual([0, ["look", "one"]]);
});

test("after a yes it runs again, but only for the first change that is made", async () => {
  const at = fakeWorkspace().write([LOOK, note("skipped"), note("one"), note("two")]);
  await at.apply({ operator: scriptedOperator("skip", "yes", "yes") });
  expect(at.log()).toEqual(["look", "look", "one", "two"]);
});

test("what has changed during the prompt stops the change", async () => {
  const { at, become } = guarded(note("one"));
  const { code, stdout } = await at.apply({ operator: scriptedOperator(become("busy", "yes"), "keep") });
  expect([code, at.log()]).toEqual([1, []]);
  expect(stdout).toContain('its guard "Check the state" no longer passes: It is busy');
});

test("a resume does not act on a guard that it only recalls", async () => {
  const { at, become } = guarded(note("one"));
  await at.apply({ operator: scriptedOperator(become("busy", "stop")) });
  expect([(await at.resume()).code, at.log()]).toEqual([1, []]);
  at.host.write("/srv/state", "safe");
  expect([(await at.resume()).code, at.log()]).toEqual([0, ["one"]]);
});

test("a guard whose change has been made does not hold a resume up", async () => {
  const { at } = guarded(note("one"), needsOpen, note("two"));
  expect((await at.apply()).code).toBe(1);
  at.host.write("/srv/state", "busy");
  at.open();
  expect([(await at.resume()).code, at.log()]).toEqual([0, ["one", "two"]]);
});

test("later tasks keep the values that the journal has", async () => {
  const at = fakeWorkspace().write([
    { probe: "cat /srv/state", register: "state", guard: true },
    note("one"),
    note("two", { shell: "echo {{ state.stdout }} >> /srv/log" }),
  ]);
  at.host.write("/srv/state", "first");
  const change = () => {
    at.host.write("/srv/state", "second");
    return "all";
  };
  await at.apply({ operator: scriptedOperator(change) });
  expect(at.log()).toEqual(["one", "first"]);
});

test("a guard that could change a host is refused", async () => {
  const { code, stderr } = await fakeWorkspace()
    .write([{ guard: true, block: [note("one")] }])
    .apply();
  expect([code, stderr]).toEqual([2, expect.stringContaining("a guard may only read")]);
});

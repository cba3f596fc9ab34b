import { describe, expect, test } from "vitest";
import { note } from "../../runs/tasks.ts";
import { fakeWorkspace } from "../fake/workspace.ts";

test("a wait keeps to its task's timeout, and a kept block says where it would go on", async () => {
  const wait = { wait_for: { path: "/srv/never", timeout: 600 }, timeout: 1 };
  const at = fakeWorkspace().write([{ block: [wait], always: [note("tidy")] }], { on_failure: "keep" });
  const { stdout } = await at.apply();
  expect(stdout).toContain("time limit of 1s");
  expect(stdout).toContain("A resume goes on inside its block");
});

describe("a command that is ended at a time limit", () => {
  const endless = { shell: "sleep 4000", irreversible: true, register: "result" };

  test.each([false, "result.rc | default(0) > 1"])(
    "fails at the usual one, though failed_when is %s",
    async (when) => {
      const at = fakeWorkspace().write([{ ...endless, failed_when: when }]);
      const { code, statuses, stdout } = await at.apply();
      expect({ code, statuses }).toEqual({ code: 1, statuses: ["failed"] });
      expect(stdout).toContain("give the task a timeout");
    },
  );

  test("is judged by failed_when at the task's own", async () => {
    const at = fakeWorkspace().write([{ ...endless, timeout: 600, failed_when: false }]);
    expect((await at.apply()).code).toBe(0);
  });
});

test("a loop over delegates keeps the answers of those that it reaches", async () => {
  const each = { loop: ["node1", "node2"], delegate_to: "{{ item }}", run_once: true };
  const at = fakeWorkspace(2).write([
    { probe: "echo up", ...each, ignore_unreachable: true, register: "asked" },
    { assert: { that: ["asked.results[0].unreachable", "asked.results[1].stdout == 'up'"] } },
  ]);
  at.host.stop();
  expect((await at.apply()).statuses).toEqual(["unreachable", "ok", "ok"]);
});

describe("in a loop, an item that is ignored does not hide one that is not", () => {
  test("a failure, before its host is lost", async () => {
    const loop = { probe: "{{ item }}", loop: ["false", "true"], loop_control: { pause: 1 } };
    const at = fakeWorkspace().write([{ ...loop, ignore_unreachable: true }]);
    at.clock.sleep = async () => at.host.stop();
    expect(await at.apply()).toMatchObject({ code: 1, statuses: ["failed"] });
  });

  test("a delegate that is down, beside a failure", async () => {
    const loop = { probe: "false", loop: ["node1", "localhost"], delegate_to: "{{ item }}" };
    const at = fakeWorkspace().write([{ ...loop, ignore_errors: true }]);
    at.controller.stop();
    expect(await at.apply()).toMatchObject({ code: 1, statuses: ["unreachable"] });
  });
});

const counting = { probe: "echo x >> /srv/log; wc -l < /srv/log", register: "count" };

describe("until", () => {
  test("that never holds fails with the last values", async () => {
    const at = fakeWorkspace().write([{ ...counting, until: "count.stdout == '0'", retries: 2, delay: 0 }]);
    const { code, finished } = await at.apply();
    expect([code, finished[0].message, finished[0].output.stdout]).toEqual([
      1,
      expect.stringContaining("count.stdout == '0'"),
      "3",
    ]);
  });

  test("with consecutive starts counting again after a miss", async () => {
    const at = fakeWorkspace().write([
      { ...counting, until: "count.stdout != '2'", consecutive: 3, retries: 9, delay: 0 },
    ]);
    expect((await at.apply()).finished[0].output.stdout).toBe("5");
  });

  test("waits five seconds between four tries, and not after the last", async () => {
    const at = fakeWorkspace().write([{ ...counting, until: "false" }]);
    await at.apply();
    expect([at.log().length, at.clock.sleeps]).toEqual([4, [5, 5, 5]]);
  });
});

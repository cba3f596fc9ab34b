import { afterAll, beforeAll, expect, test } from "vitest";
import { type Lab, startLab } from "../../lab/lab.ts";
import { playOn } from "./site.ts";

// The rest is in by-ansible.slow.test.ts.

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ hosts: ["web1"], operator: { packages: { conda: ["ansible-core=2.20"] } } });
});
afterAll(() => lab?.stop());

test("a task that Ansible runs is previewed, runs once though runbook is killed, and is undone", async () => {
  const [host] = lab.hosts;
  const { start, run, apply, log, logged } = await playOn(lab, host, [
    {
      tally: { line: "{{ '{{ 1 + 1 }}' }}", gate: "/srv/open" },
      register: "it",
      undo: "echo undone >>/srv/log",
    },
    { debug: { var: "it.line" } },
  ]);
  const preview = await run(...apply, "--dry-run");
  expect(preview.finished[0].planned).toMatchObject([{ diff: expect.stringContaining("+{{ 1 + 1 }}") }]);
  expect(await log()).toEqual([]);

  const running = start(...apply, "--yes");
  await logged("{{ 1 + 1 }}");
  running.kill("SIGKILL");
  await running.done;
  await host.write("/srv/open", "");
  expect(await run("resume", "--yes")).toMatchObject({
    code: 0,
    statuses: ["changed", "ok"],
    shown: [expect.stringContaining("{{ 1 + 1 }}")],
  });
  expect(await run("rollback", "--yes")).toMatchObject({ code: 0 });
  expect(await log()).toEqual(["{{ 1 + 1 }}", "undone"]);
});

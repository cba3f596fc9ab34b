import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startLab } from "../lab/lab.ts";
import { workspacesOf } from "../runs/recovery/workspace.ts";
import { gated, hostNames, needsOpen, note } from "../runs/tasks.ts";

let lab;
let workspace;
beforeAll(async () => {
  lab = await startLab({ hosts: hostNames(5) });
  workspace = workspacesOf(lab);
});
afterAll(() => lab?.stop());

const job = (task) => ({ async: 300, poll: 0, register: "job", ...task });
const status = {
  async_status: { jid: "{{ job.ansible_job_id }}" },
  register: "now",
  until: "now.finished",
  retries: 30,
  delay: 1,
};
const logOf = async ({ host }) => (await host.sh("cat /srv/log")).split("\n");

describe.concurrent("a job of poll: 0", () => {
  test("that still runs is no success and is not undone, and a resume does not start it again", async () => {
    const at = await workspace().write([job(gated())]);
    expect((await at.events("apply")).summary).toMatchObject({
      exitCode: 3,
      reason: expect.stringContaining("still running"),
    });
    await at.host.sh("flock -n /run/lock/runbook.lock touch /srv/open");
    expect((await at.events("resume")).summary.exitCode).toBe(0);
    expect(await logOf(at)).toEqual(["begun", "ended"]);
  });

  test("keeps its undo from running until it has ended", async () => {
    const at = await workspace().write([job(gated()), needsOpen]);
    const failed = await at.events("apply");
    expect([failed.summary.exitCode, await logOf(at)]).toEqual([3, ["begun"]]);
    await at.host.sh(
      "touch /srv/open; until [ -n \"$(find /var/lib /root -path '*/job-*/end')\" ]; do sleep 0.1; done",
    );
    expect((await at.events("rollback")).summary.exitCode).toBe(0);
    expect(await logOf(at)).toEqual(["begun", "ended", "ungated"]);
  });

  test("that fails unseen fails the run, and undo_if spares its undo", async () => {
    const at = await workspace().write([
      note("first"),
      job(note("it", { shell: "exit 4", undo_if: "succeeded" })),
    ]);
    expect((await at.events("apply")).summary).toMatchObject({
      exitCode: 1,
      reason: expect.stringContaining("exited with 4"),
    });
    await at.events("rollback");
    expect(await logOf(at)).toEqual(["first", "unfirst"]);
  });

  test("is killed at its time limit, which async_status reports", async () => {
    const at = await workspace().write([job({ shell: "sleep 4077", async: 1, irreversible: true }), status]);
    expect((await at.events("apply")).finished.at(-1)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("time limit"),
    });
    expect(await at.host.sh("pgrep -c -f '^sleep 4077' || true")).toBe("0");
  });

  test("is only listed by a dry run", async () => {
    const at = await workspace().write([job(note("it")), status]);
    const { finished } = await at.events("apply", "--dry-run");
    expect(finished.map(({ status }) => status)).toEqual(["changed", "unknown"]);
    expect(await at.host.sh("cat /srv/log 2>/dev/null || true")).toBe("");
  });
});

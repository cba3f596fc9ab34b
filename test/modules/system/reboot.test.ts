import { describe, expect, test } from "vitest";
import { IS_GOING_DOWN } from "../../../src/changes/reboot/new-boot.ts";
import { scriptedOperator } from "../../engine/fake/operator.ts";
import { Ended } from "../../engine/fake/process.ts";
import { fakeWorkspace } from "../../engine/fake/workspace.ts";
import { needsOpen, note, setLimit } from "../../runs/tasks.ts";

const REBOOT = { name: "restart", reboot: { reboot_timeout: 60 }, register: "r" };
const rebootWith = (args) => ({ ...REBOOT, reboot: { ...REBOOT.reboot, ...args } });
const KEEP = { on_failure: "keep" };
const AGAIN = { rebootAgain: true };

/**
 * A host's `shutdown` logs "reboot" and exits with `code`. The host goes down `after` seconds later, or under
 * the command for 0, and is back after `down` more. `at.pass(seconds)` lets time go by between commands.
 */
function site(tasks, { hosts = 1, after = 3, down = 20, code = 0, pending = false, ...keywords } = {}) {
  const at = fakeWorkspace(hosts).write(tasks, { hosts: "node*", ...keywords });
  const [timers, asked] = [new Set(), []];
  const later = (seconds, action) => timers.add({ due: at.clock.now().getTime() + seconds * 1000, action });
  const advance = at.clock.advance.bind(at.clock);
  at.clock.advance = (seconds) => {
    advance(seconds);
    for (const timer of timers)
      if (timer.due <= at.clock.now().getTime() && timers.delete(timer)) timer.action();
  };
  for (const host of [...at.hosts, at.controller]) {
    const goDown = () => {
      host.reboot();
      host.stop();
      later(down, () => host.start());
    };
    const shutdown = ([line], { err }, { user }) => {
      asked.push({ host: host.name, user, line });
      host.files.append("/srv/log", "reboot\n");
      if (code !== 0) err("Access denied\n");
      else if (after > 0) later(after, goDown);
      else {
        goDown();
        throw new Ended(137, "restarted");
      }
      return code;
    };
    host.write("/sbin/shutdown", "");
    host.write("/srv/conf", "limit 1\n");
    host.answers.push([/\/sbin\/shutdown.*/, shutdown], [IS_GOING_DOWN.text, () => (pending ? 0 : 1)]);
  }
  return Object.assign(at, { asked, pass: at.clock.advance });
}

describe("reboot", () => {
  test.each([0, 3])(
    "waits for the new boot and locks it, if the host goes down after %d s",
    async (after) => {
      const check = { assert: { that: ["r.rebooted", "r.changed", "r.elapsed >= 20", "r.elapsed < 40"] } };
      const at = site([REBOOT, check, { probe: "hostname" }], { after });
      const seen = [];
      at.host.onRequest = (text) => text.includes("whoami") && seen.push([at.host.boot, at.host.locks.size]);
      const { code, stdout, notices } = await at.apply();
      expect([code, at.log(), seen, notices], stdout).toEqual([0, ["reboot"], [["node1-boot-2", 1]], []]);
    },
  );

  test.each([
    [{}, "/sbin/shutdown -r now 'Reboot initiated by runbook'"],
    [{ pre_reboot_delay: 150, msg: "-c; $x" }, "/sbin/shutdown -r +2 ' -c; $x'"],
    [{ reboot_command: "shutdown -r +0", msg: "unused" }, "/sbin/shutdown -r +0"],
  ])("with %j runs %s", async (args, line) => {
    const at = site([{ ...rebootWith(args), become: true, become_user: "admin" }]);
    expect([(await at.apply()).code, at.asked]).toEqual([0, [{ host: "node1", user: "admin", line }]]);
  });

  test("is shown in a dry run and at the prompt, and made by neither", async () => {
    const at = site([REBOOT, { wait_for_connection: { delay: 30 } }]);
    const dry = await at.apply({ dryRun: true });
    expect([dry.code, at.clock.sleeps]).toEqual([0, []]);
    expect(dry.stdout).toMatch(/shutdown -r now/);
    const operator = scriptedOperator("stop");
    await at.apply({ operator });
    expect([JSON.stringify(operator.asked), at.log()]).toEqual([
      expect.stringContaining('"kind":"reboot"'),
      [],
    ]);
  });

  test.each([
    ["has no program", rebootWith({ search_paths: ["/opt"] }), "there is no shutdown in /opt"],
    ["is delegated to localhost", { ...REBOOT, delegate_to: "localhost" }, "with a local connection"],
    ["has a local connection", { ...REBOOT, connection: "local" }, "with a local connection"],
  ])("fails if it %s", async (_, task, message) => {
    const at = site([task]);
    const { code, finished } = await at.apply();
    expect([code, finished[0].message, at.asked]).toEqual([1, expect.stringContaining(message), []]);
  });

  test("fails at once if the command is refused", async () => {
    const at = site([REBOOT], { code: 1 });
    const { code, finished } = await at.apply();
    expect([code, finished[0].message]).toEqual([1, "the reboot command exited with 1: Access denied"]);
    expect(at.clock.sleeps).toEqual([]);
  });

  test("fails if the host never goes down, and the play is rolled back", async () => {
    const at = site([note("one"), REBOOT, note("two")], { after: 1e6 });
    const { code, stdout } = await at.apply();
    expect([code, at.log()]).toEqual([1, ["one", "reboot", "unone"]]);
    expect(stdout).toContain("it has not rebooted");
  });

  test.each(["keep", "rollback"])("that comes too late is not made again after a %s", async (on_failure) => {
    const at = site([REBOOT, note("two")], { after: 100, on_failure });
    expect((await at.apply()).code).toBe(on_failure === "keep" ? 3 : 1);
    at.pass(100);
    at.pass(20);
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["reboot", "two"]]);
  });

  test.each(["keep", "rollback"])(
    "that had no effect needs a word to be sent again (%s)",
    async (on_failure) => {
      const at = site([REBOOT], { after: 1e6, on_failure });
      const { stdout } = await at.apply();
      expect([stdout.includes("Asked for, and not seen yet"), /in doubt/i.test(stdout)]).toEqual([
        true,
        false,
      ]);
      for (const options of [{}, { assume: "not-done" }]) {
        const { code, summary } = await at.resume(options);
        expect([code, at.log()]).toEqual([3, ["reboot"]]);
        expect(summary.next.map(({ command }) => command)).toContain(
          `runbook resume ${summary.run} --reboot-again`,
        );
      }
      await at.resume(AGAIN);
      expect(at.log()).toEqual(["reboot", "reboot"]);
      // The word was for that one resume, and a reboot by hand still counts.
      expect([(await at.resume()).code, at.log()]).toEqual([3, ["reboot", "reboot"]]);
      at.host.reboot();
      expect([(await at.resume()).code, at.log()]).toEqual([0, ["reboot", "reboot"]]);
    },
  );

  test("that had no effect is asked about on a retry, even after a yes to all", async () => {
    const at = site([REBOOT], { after: 1e6 });
    const operator = scriptedOperator("all", "retry", "stop");
    await at.apply({ operator });
    expect([operator.asked.at(-1).title, at.log()]).toEqual(["restart, a second time", ["reboot"]]);
  });

  test.each([
    ["is not ready", { test_command: "test -e /srv/open" }, 3],
    ["has not gone down", {}, 1e6],
  ])("is not repeated by retries while the host %s", async (_, args, after) => {
    const at = site([{ ...rebootWith(args), until: "r is success", retries: 2 }], { after, ...KEEP });
    expect([(await at.apply()).statuses, at.log()]).toEqual([["failed"], ["reboot"]]);
    at.open();
    at.host.reboot();
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["reboot"]]);
  });

  test("is made for each item of a loop", async () => {
    const at = site([{ ...REBOOT, loop: [1, 2], retries: 1 }]);
    expect([(await at.apply()).code, at.log()]).toEqual([0, ["reboot", "reboot"]]);
  });

  test("in an always section is not made again by a plain resume", async () => {
    const at = site([{ block: [needsOpen], always: [REBOOT] }], KEEP);
    await at.apply();
    at.open();
    expect([(await at.resume()).code, at.log()]).toEqual([3, ["reboot"]]);
  });

  test("that systemd still has pending is not asked for again", async () => {
    const at = site([REBOOT], { after: 1e6, pending: true });
    expect((await at.apply()).stdout).toContain("its shutdown is still pending");
    for (const options of [{}, AGAIN])
      expect([(await at.resume(options)).code, at.log()]).toEqual([expect.toSatisfy(Boolean), ["reboot"]]);
  });

  test("stops a serial play at a host that does not come back, and a resume goes on once it has", async () => {
    const at = site([REBOOT, note("two")], { hosts: 2, serial: 1, down: 1e6 });
    const first = await at.apply();
    expect([first.statuses, at.logs()]).toEqual([["unreachable"], [["reboot"], []]]);
    expect(first.stdout).toContain("it has not come back within 1m");
    expect([(await at.resume()).code, at.logs()]).toEqual([first.code, [["reboot"], []]]);
    at.host.start();
    await at.resume();
    expect(at.logs()).toEqual([["reboot", "two"], ["reboot"]]);
  });

  test("is not made again when test_command has failed", async () => {
    const task = rebootWith({ test_command: "test -e /srv/open" });
    for (const keywords of [KEEP, {}]) {
      const at = site([task, note("two")], keywords);
      expect((await at.apply()).stdout).toContain("it has rebooted, but is not ready after 1m");
      at.open();
      expect([(await at.resume()).code, at.log()]).toEqual([0, ["reboot", "two"]]);
    }
  });

  test("is not made again when a later task has failed", async () => {
    const at = site([REBOOT, needsOpen], KEEP);
    await at.apply();
    at.open();
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["reboot"]]);
  });

  test("does not go on if another run has the new boot", async () => {
    const at = site([REBOOT, note("two")]);
    let release;
    at.host.onRequest = () => {
      if (at.host.boot.endsWith("2")) release ??= at.host.holdLock();
    };
    expect([(await at.apply()).statuses, at.log()]).toEqual([["unreachable"], ["reboot"]]);
    release();
    expect([(await at.resume()).code, at.log()]).toEqual([0, ["reboot", "two"]]);
  });

  test("that two hosts delegate to one reboots that one, once", async () => {
    const at = site([REBOOT], { hosts: 3 });
    at.write([{ ...REBOOT, delegate_to: "node3" }], { hosts: "node1,node2" });
    expect([(await at.apply()).code, at.logs()]).toEqual([0, [[], [], ["reboot"]]]);
  });

  test("is named by a rollback that restores a file which the boot may have read", async () => {
    const at = site([setLimit(2), REBOOT]);
    await at.apply();
    expect((await at.rollback({ dryRun: true })).stdout).toContain("rebooted the host while");
    const { code, stdout } = await at.rollback();
    expect([code, at.host.read("/srv/conf"), at.log()], stdout).toEqual([3, "limit 1\n", ["reboot"]]);
    expect(stdout.replace(/\s+/g, " ")).toContain("it still has what was undone: reboot it again");
  });

  test.each([
    ["a task", [setLimit(2), REBOOT]],
    ["a handler", [{ ...setLimit(2), notify: "restart" }, { meta: "flush_handlers" }]],
    ["a task that runs once", [setLimit(2), { ...REBOOT, run_once: true }]],
  ])("by %s needs a word when its play starts over", async (_, tasks) => {
    const at = site([...tasks, needsOpen], { handlers: [REBOOT] });
    expect((await at.apply()).stdout).toContain('runs "restart" a second time');
    at.open();
    for (const _ of [1, 2]) expect([(await at.resume()).code, at.log()]).toEqual([3, ["reboot"]]);
    expect([(await at.resume(AGAIN)).code, at.log()]).toEqual([0, ["reboot", "reboot"]]);
  });

  test.each([
    ["yes", ["reboot", "reboot"]],
    ["skip", ["reboot"]],
  ])("of a play that starts over has a question of its own: %s", async (answer, log) => {
    const at = site([setLimit(2), REBOOT, needsOpen]);
    await at.apply();
    at.open();
    const operator = scriptedOperator("all", answer);
    expect([(await at.resume({ operator })).code, operator.asked.length, at.log()]).toEqual([0, 2, log]);
  });

  test.each([
    [[], "no other machine can go on"],
    [["m1", "m2"], "The run is kept on m[1-2]"],
  ])("of the runner's machine says first how to go on, with the keepers %j", async (keepers, text) => {
    const at = site([REBOOT]);
    if (keepers.length > 0) at.withKeepers(...keepers);
    at.controller.boot = at.host.boot;
    let stored = "";
    at.host.onRequest = (request) => {
      if (request.includes("rb_command runbook-end")) stored = at.stored();
    };
    const { summary } = await at.apply();
    expect(stored).toContain(text);
    expect(stored).toContain(`runbook resume ${summary.run}`);
  });
});

describe.each([
  ["here", 0],
  ["elsewhere", 3],
])("killed at every request of a reboot, and taken up %s (down after %d s)", (where, after) => {
  async function sweep(check) {
    for (let nth = 1; ; nth++) {
      const at = site([note("one"), REBOOT, note("two")], { after }).withKeepers("m1", "m2");
      let requests = 0;
      const running = at.apply();
      const all = [at.host, ...Object.values(at.keepers)];
      for (const one of all) one.onRequest = () => ++requests === nth && running.kill();
      if ((await running).code !== "killed") return expect(nth).toBeGreaterThan(20);
      for (const one of all) one.onRequest = undefined;
      for (const run of at.store.runs.values()) run.journal = run.journal.subarray(0, run.synced);
      await Promise.all([...at.host.shells].map(({ idle }) => idle));
      if (where === "elsewhere") at.changeMachine();
      await at.fetch();
      const [run] = at.store.ids();
      if (run) await check(at, { run }, `request ${nth}`);
      else expect(at.log()).toEqual([]);
    }
  }

  test("a resume reboots once", () =>
    sweep(async (at, options, nth) => {
      const { code, stdout, stderr } = await at.resume(options);
      expect([code, at.log(), at.host.boot], `${nth}\n${stdout}${stderr}`).toEqual([
        0,
        ["one", "reboot", "two"],
        "node1-boot-2",
      ]);
    }));

  test("a rollback waits for the host, and undoes the rest", () =>
    sweep(async (at, options, nth) => {
      const { stdout, stderr } = await at.rollback(options);
      const ends = ["", "one unone", "one reboot unone", "one reboot two untwo unone"];
      expect(ends, `${nth}\n${stdout}${stderr}`).toContain(at.log().join(" "));
      expect(at.host.boot, nth).toBe(`node1-boot-${1 + at.asked.length}`);
    }));
});

describe("wait_for_connection", () => {
  const WAIT = { wait_for_connection: { timeout: 30, sleep: 5, delay: 2 } };

  test("waits for a host that is down when the run begins", async () => {
    const at = site([WAIT, note("one")]);
    at.host.stop();
    at.clock.advance = (seconds) => {
      at.pass(seconds);
      if (at.clock.sleeps.length === 3) at.host.start();
    };
    expect([(await at.apply()).code, at.clock.sleeps, at.log()]).toEqual([0, [2, 5, 5], ["one"]]);
  });

  test("fails when the time runs out", async () => {
    const at = site([WAIT]);
    at.host.stop();
    const { statuses, finished } = await at.apply();
    expect([statuses, finished[0].message]).toEqual([
      ["failed"],
      "no connection within 30s: the fake host is down",
    ]);
  });
});

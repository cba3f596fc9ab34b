import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startLab } from "../../lab/lab.ts";
import { until } from "../../lab/machine/process.ts";
import { keys } from "../../lab/terminal.ts";
import { gated, hostNames, note } from "../tasks.ts";
import { Workspace, workspacesOf } from "./workspace.ts";

let lab;
let workspace;
beforeAll(async () => {
  lab = await startLab({ hosts: hostNames(26) });
  workspace = workspacesOf(lab);
});
afterAll(() => lab?.stop());

const isFree = async (host) => (await host.run("flock -n /run/lock/runbook.lock true")).code === 0;

/** Starts a run, and gives it once its gated command has begun. */
async function begun(at, tasks = [gated(), note("after")], keywords = {}) {
  const runner = (await at.write(tasks, keywords)).start("apply");
  await at.logged("begun");
  return runner;
}

describe.concurrent("locks", () => {
  test("a runner that falls silent frees its host, and takes it again when it wakes", async () => {
    const at = workspace();
    const runner = await begun(at);
    runner.kill("SIGSTOP");
    await at.open();
    await until(() => isFree(at.host), "the lock to free itself", { timeout: 90_000 });
    runner.kill("SIGCONT");
    expect((await runner.done).code).toBe(0);
    expect(await at.log()).toEqual(["begun", "ended", "after"]);
  });

  test("a task that outlasts the heartbeats keeps its shell and its lock", async () => {
    const at = await workspace().write([
      { probe: "echo $PPID; sleep 33; flock -n /run/lock/runbook.lock true || echo held" },
      note("after"),
    ]);
    const { code, finished, events } = await at.events("apply");
    expect([code, finished[0].output.stdout.split("\n")[1]]).toEqual([0, "held"]);
    expect(events.filter(({ type }) => type === "notice")).toEqual([]);
  });

  test("a second run exits 4, names the holder, and changes no host", async () => {
    const both = workspace(2);
    const first = new Workspace(lab, [both.host]);
    const runner = await begun(first);
    const { code, stdout } = await (await both.write([note("second")])).run("apply");
    expect(code).toBe(4);
    expect(stdout.replace(/\s+/g, " ")).toMatch(
      /held by root on operator, with runbook apply of fix, run \S+, since \d{4}-/,
    );
    expect(await both.log(both.hosts[1])).toEqual([]);

    expect((await both.run("apply", "--dry-run")).code, "a dry run takes no lock").toBe(0);
    const resumed = await first.run("resume");
    expect([resumed.code, resumed.stderr]).toEqual([4, expect.stringContaining("another runbook process")]);
    await first.open();
    expect((await runner.done).code).toBe(0);
    expect((await both.run("apply")).code).toBe(0);
  });

  test("a run at a prompt is explained to a second run, and to exec, which still runs", async () => {
    const both = workspace(2);
    const first = await new Workspace(lab, [both.host]).write([gated()]);
    Object.assign(first.env, { RUNBOOK_OPERATOR: "ann" });
    const terminal = first.terminal("apply", "--reason", "INC-7 \x1b[2J$(id)\n'now'");
    await terminal.waitFor("stop");
    const exec = (...flags) =>
      lab.runbook(["exec", "-i", `${both.hosts.map(({ name }) => name)},`, ...flags, "all", "echo ran"]);
    const [second, folded, streamed] = await Promise.all([
      (await both.write([note("second")])).run("apply"),
      exec(),
      exec("--stream"),
    ]);
    const [, said, pid, tty] =
      /(\S+: held by ann on .* \(process (\d+), terminal (pts\/\d+)\)\. .*)/.exec(second.stdout) ?? [];
    expect(said).toMatch(/ at a prompt since \d{4}-.* UTC\. Reason: "INC-7 \\x1b\[2J\$\(id\) 'now'"\.$/);
    expect(await lab.operator.sh(`readlink /proc/${pid}/fd/0`)).toBe(`/dev/${tty}`);
    expect([folded.code, folded.stderr, streamed.stderr]).toEqual([0, `! ${said}\n`, `! ${said}\n`]);
    expect(streamed.stdout.trim().split("\n").sort()).toEqual(
      both.hosts.map(({ name }) => `${name}: ran`).sort(),
    );

    terminal.type(`y${keys.enter}`);
    await first.logged("begun");
    expect((await exec()).stderr).toMatch(/pts\/\d+\)\. Reason: /);
    await first.open();
    await terminal.exited;
    expect((await exec()).stderr).toBe("");
  });

  test("two names for one machine do not lock each other out", async () => {
    const { host } = workspace();
    const at = await new Workspace(lab, [host, { name: host.address }]).write([
      { lineinfile: { path: "/srv/log", line: "{{ inventory_hostname }}", create: true } },
    ]);
    expect((await at.run("apply")).code).toBe(0);
    expect((await at.log()).sort()).toEqual([host.address, host.name]);
    expect((await at.run("rollback")).code).toBe(0);
    expect(await at.log()).toEqual([]);
  });

  test("after kill -9 the task keeps the lock, and a resume waits for it and goes on with its result", async () => {
    const at = workspace();
    const runner = await begun(at, [
      gated({ register: "gate" }),
      note("{{ gate.stdout }}", { name: "use it" }),
    ]);
    runner.kill("SIGKILL");
    await runner.done;
    expect((await (await new Workspace(lab, at.hosts).write([note("other")])).run("apply")).code).toBe(4);
    await lab.operator.sh(`rm ${at.file}`);
    const resumed = at.start("resume", "--json");
    await resumed.waitFor("task-started");
    await at.open();
    expect((await resumed.done).code).toBe(0);
    expect(await at.log()).toEqual(["begun", "ended", "result"]);
    expect(await isFree(at.host)).toBe(true);
  });
});

describe.concurrent("signals", () => {
  test.each(["SIGINT", "SIGTERM", "SIGHUP"])(
    "%s lets the running task end, and starts no other",
    async (signal) => {
      const at = workspace();
      const runner = await begun(at);
      runner.kill(signal);
      await runner.waitFor("Stopping");
      await at.open();
      const { code, stdout } = await runner.done;
      expect([code, await at.log()]).toEqual([130, ["begun", "ended"]]);
      expect(stdout).toMatch(/runbook resume .*runbook rollback /s);
      expect((await at.run("resume")).code).toBe(0);
      expect(await at.log()).toEqual(["begun", "ended", "after"]);
    },
  );

  test("a second Ctrl-C ends the task's process group on the host", async () => {
    const at = await workspace().write([
      { shell: "trap '' TERM; sleep 302 & echo begun >> /srv/log; wait", irreversible: true },
    ]);
    const terminal = at.terminal("apply", "--yes");
    await at.logged("begun");
    terminal.type(keys.ctrlC);
    await terminal.waitFor("Ctrl-C again");
    terminal.type(keys.ctrlC);
    expect(await terminal.exited).toBe(130);
    expect((await at.host.run("pgrep -x sleep -a | grep 302")).stdout).toBe("");
  });

  test.each(["a closed pipe", "a hung-up terminal"])("%s leaves a run that can be resumed", async (fault) => {
    const at = await workspace().write([gated(), note("after"), { pause: { seconds: 1 } }, note("last")]);
    const terminal = fault.includes("terminal") && at.terminal("apply", "--yes");
    const piped =
      terminal ||
      lab.operator.run(`runbook ${at.argumentsOf("apply", ["--yes"]).join(" ")} | true`, { env: at.env });
    if (terminal) await at.logged("begun").then(() => terminal.hangUp());
    await at.open();
    await (terminal ? terminal.exited : piped);
    await until(async () => (await at.stored()).includes('"type":"summary"'), "the run to end");
    expect(await at.stored()).toContain('"ending":"interrupted"');
    expect((await at.run("resume")).code).toBe(0);
    expect(await at.log()).toEqual(["begun", "ended", "after", "last"]);
  });
});

describe.concurrent("doubt", () => {
  async function rebootedUnder(task) {
    const at = workspace();
    const runner = await begun(at, [task, note("after")]);
    await at.host.reboot();
    await at.open();
    return { at, ...(await runner.done) };
  }

  test.each([
    ["done", ["begun", "after"]],
    ["not-done", ["begun", "begun", "ended", "after"]],
  ])("a command that a reboot cut short exits 3 until it is assumed %s", async (assumed, log) => {
    const { at, code, stdout } = await rebootedUnder(gated());
    expect([code, stdout]).toEqual([3, expect.stringContaining("--assume not-done")]);
    expect((await at.run("resume")).code).toBe(3);
    expect((await at.run("rollback", "--dry-run")).stdout).toContain("doubt");
    expect(await at.log()).toEqual(["begun"]);
    expect((await at.run("resume", "--assume", assumed)).code).toBe(0);
    expect(await at.log()).toEqual(log);
  });

  test("on a terminal it is asked about", async () => {
    const { at } = await rebootedUnder(gated());
    const terminal = at.terminal("resume");
    await terminal.waitFor("Was it done?");
    terminal.type(`d${keys.enter}`);
    await terminal.waitFor("Go ahead?");
    terminal.type(`y${keys.enter}`);
    expect([await terminal.exited, await at.log()]).toEqual([0, ["begun", "after"]]);
  });
});

describe.concurrent("the journal's disk", () => {
  test("if it is full at the start, no host is touched", async () => {
    const at = await workspace().write([note("first")]);
    await lab.operator.mountSmallDisk(at.env.RUNBOOK_STATE_DIR, "8k");
    const { code, stderr } = await at.run("apply");
    expect([code, await at.log()]).toEqual([1, []]);
    expect(stderr).toMatch(new RegExp(`${at.env.RUNBOOK_STATE_DIR}.*no space left.*RUNBOOK_STATE_DIR`, "s"));
  });

  test("if it fills later, nothing more is changed, and the run goes on once there is room", async () => {
    const at = workspace();
    const runs = at.env.RUNBOOK_STATE_DIR;
    await lab.operator.mountSmallDisk(runs, "128k");
    const runner = await begun(at, [gated(), { debug: { msg: "{{ 'x' * 5000 }}" } }, note("after")]);
    await lab.operator.run(`cat /dev/zero > ${runs}/filler`);
    await at.open();
    const { code, stdout } = await runner.done;
    expect([code, await at.log()]).toEqual([1, ["begun", "ended"]]);
    expect(stdout).toContain("RUNBOOK_STATE_DIR");
    await lab.operator.sh(`rm ${runs}/filler`);
    expect((await at.run("resume")).code).toBe(0);
    expect(await at.log()).toEqual(["begun", "ended", "after"]);
  });
});

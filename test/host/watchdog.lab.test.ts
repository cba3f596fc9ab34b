import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sh, shellCode } from "../../src/base/shell.ts";
import { takeLock } from "../../src/host/lock.ts";
import { startSession } from "../../src/host/session.ts";
import { shellOverProcess } from "../../src/transport/process.ts";
import { startLab } from "../lab/lab.ts";
import { until } from "../lab/machine/process.ts";
import { useShell } from "../runs/recovery/site.ts";

const SHELLS = ["dash", "bash", "busybox"];
const OLD_BASH = {
  name: "bash44",
  packages: { conda: ["bash=4.4", "coreutils=8.31", "util-linux=2.36"], inPlace: true },
};
const CLAIM = { run: "r1", holder: "the test" };
const PATIENT = { seconds: 60 };

describe.concurrent.each([...SHELLS, OLD_BASH.name])("under %s", (name) => {
  // A lab for each shell, so that only the old bash needs conda-forge.
  let lab;
  beforeAll(async () => {
    const old = name === OLD_BASH.name;
    lab = await startLab({ hosts: [old ? OLD_BASH : name] });
    await useShell(lab.host(name), old ? "bash" : name);
    if (old) expect(await lab.host(name).sh("echo $BASH_VERSION")).toMatch(/^4\.4/);
  });
  afterAll(() => lab?.stop());

  const it = test.sequential;
  const machine = () => lab.host(name);
  let ids = 0;

  /** A shell whose processes can be told from all others by a variable that they inherit. */
  async function open({ locked = true, user = undefined } = {}) {
    const mark = `MARK=${++ids}`;
    const session = await startSession(shellOverProcess(machine().spawn(["env", mark, "/bin/sh"], { user })));
    if (locked) await takeLock(session, CLAIM);
    const ask = (code) => session.shell.request(code, PATIENT);
    const processes = async () =>
      (await machine().run(`grep -lzx ${mark} /proc/[0-9]*/environ`)).stdout.match(/\d+/g) ?? [];
    const gone = () => until(async () => (await processes()).length === 0, "the shell's processes to end");
    const change = (id, seconds, script) =>
      ask(sh`rb_change ${id} ${session.boot} rb_command end ${seconds} /bin/sh ${script}`);
    const watchdog = async () => `${(await ask(sh`printf %s "$rb_watchdog"`)).stdout}`;
    const close = async () => {
      session.shell.close();
      await gone();
    };
    return { ...session, ask, change, watchdog, processes, gone, close };
  }

  const WAYS = {
    script: (at, seconds, script) => at.ask(sh`rb_run ${seconds} /bin/sh ${script}`),
    program: (at, seconds, script) =>
      at.ask(sh`rb_exec ${seconds} ${sh`exec "$rb_setsid" sh -c ${script}`.text}`),
    change: (at, seconds, script) => at.change(`c${++ids}`, seconds, script),
  };
  const uptime = async (at) => Number.parseFloat(`${(await at.ask(sh`cat /proc/uptime`)).stdout}`);
  const exists = (path) => until(async () => (await machine().run(`test -e ${path}`)).code === 0, path);

  it.each(Object.keys(WAYS))(
    "a %s gets one TERM, not before its limit, and KILL no sooner than 2 s later",
    async (way) => {
      const at = await open();
      const began = await uptime(at);
      const reply = await WAYS[way](at, 1, "trap 'cat /proc/uptime' TERM; while :; do sleep 9 & wait; done");
      const terms = `${reply.stdout}`.match(/^[\d.]+/gm);
      expect([reply.status, reply.code, terms.length]).toEqual(["late", 124, 1]);
      expect(terms[0] - began).toBeGreaterThanOrEqual(1);
      expect((await uptime(at)) - began).toBeGreaterThanOrEqual(3);
      await at.close();
    },
  );

  it("a task that answers TERM by exiting with 0 is late, and the next one has its own limit", async () => {
    const at = await open();
    const [late, next] = await Promise.all([
      WAYS.script(at, 1, "trap 'exit 0' TERM; sleep 300 & wait"),
      WAYS.program(at, 60, "sleep 2.5; echo whole"),
    ]);
    expect([late.status, late.code, next.status, `${next.stdout}`]).toEqual([
      "late",
      124,
      "ended",
      "whole\n",
    ]);
    await at.close();
  });

  it("the deadline of a program that has ended hits no group that has its PID by then", async () => {
    const at = await open({ locked: false });
    const other = Number(await machine().sh("setsid -f sh -c 'echo $$; exec sleep 300 >&- 2>&-'"));
    await at.ask(sh`rb_new_deadline 1 && rb_end_child_at_deadline ${other}; sleep 1.5`);
    expect((await machine().run(`grep -q sleeping /proc/${other}/status && kill ${other}`)).code).toBe(0);
    await at.close();
  });

  it.each(["script", "program"])("what a %s leaves in the background outlives its limit", async (way) => {
    const at = await open({ locked: false });
    const { status, stdout } = await WAYS[way](at, 2, "sleep 300 >/dev/null 2>&1 & echo $!");
    const after = await at.ask(
      shellCode(`sleep 2.5; grep -c sleeping /proc/${Number(stdout)}/status; kill ${stdout}`),
    );
    expect([status, `${after.stdout}`]).toEqual(["strays", "1\n"]);
    await at.close();
  });

  it.each(["a dropped link", "KILL", "HUP"])(
    "after %s, a change is ended at its limit, and its receipt says so",
    async (fault) => {
      const at = await open();
      const id = `c${++ids}`;
      const lost = at.change(id, 2, `echo begun; touch /tmp/${id}; sleep 300`).catch(() => {});
      await exists(`/tmp/${id}`);
      if (fault !== "a dropped link") await machine().sh(`kill -${fault} ${at.pid}`);
      at.shell.close();
      await lost;
      const next = await open();
      const { status, code, stdout } = await next.ask(sh`rb_settle ${id} ${next.boot}`);
      expect([status, code, `${stdout}`]).toEqual(["late", 124, "begun\n\nend\n"]);
      await Promise.all([at.gone(), next.close()]);
    },
  );

  it("a change goes on to its end after its shell is killed", async () => {
    const at = await open();
    const id = `c${++ids}`;
    const lost = at.change(id, 300, `kill -KILL ${at.pid}; sleep 0.5; exit 7`).catch(() => {});
    await lost;
    const next = await open();
    expect(await next.ask(sh`rb_settle ${id} ${next.boot}`)).toMatchObject({ status: "ended", code: 7 });
    await Promise.all([at.gone(), next.close()]);
  });

  it("a read is ended at its limit after its shell is killed", async () => {
    const at = await open({ locked: false });
    await expect(WAYS.program(at, 2, `sleep 0.5; kill -KILL ${at.pid}; sleep 300`)).rejects.toThrow();
    await at.gone();
  });

  it("a task that cannot be killed is reported as late", async () => {
    // Another user's process stands in for one that hangs on a dead mount.
    await machine().sh("useradd -m ann; cp /usr/bin/setpriv /srv/setpriv; chmod 4755 /srv/setpriv");
    const unkillable = "echo $$; exec /srv/setpriv --reuid 0 sleep 300";
    const tries = Object.values(WAYS).map(async (run) => {
      const at = await open({ user: "ann" });
      const { status, stdout } = await run(at, 1, unkillable);
      await machine().sh(`kill ${Number.parseInt(`${stdout}`, 10)}`);
      await at.close();
      return status;
    });
    expect(await Promise.all(tries)).toEqual(["late", "late", "late"]);
    await machine().sh("rm /srv/setpriv");
  });

  it("a shell keeps one watchdog for all its tasks, and replaces one that was killed", async () => {
    const at = await open({ locked: false });
    const greeter = await at.watchdog();
    await at.ask(sh`rb_tell_watchdog stop`);
    await until(async () => !(await at.processes()).includes(greeter), "the first watchdog to end");
    const before = (await at.processes()).length;
    await takeLock(at, CLAIM);
    const first = await at.watchdog();
    for (const run of Object.values(WAYS)) await run(at, 60, "true");
    expect(await at.watchdog()).toBe(first);
    await until(async () => (await at.processes()).length === before + 2, "one watchdog and its sleep");
    await machine().sh(`kill -KILL ${first}`);
    await until(async () => !(await at.processes()).includes(first), "the watchdog to end");
    expect((await WAYS.program(at, 1, "sleep 300")).status).toBe("late");
    await at.close();
  });

  it("a watchdog is found again however soon after its start it is needed", async () => {
    const at = await open({ locked: false });
    const round = "rb_start_watchdog; w=$rb_watchdog; for n in 1 2 3 4 5 6 7 8; do rb_start_watchdog; done";
    const stop = '[ "$w" = "$rb_watchdog" ] && echo same; rb_tell_watchdog stop; exec 7<&-';
    const replies = await Promise.all(
      Array.from({ length: 50 }, () => at.ask(shellCode(`${round}; ${stop}`))),
    );
    expect(replies.map(({ stdout }) => `${stdout}`).join("")).toBe("same\n".repeat(50));
    await at.ask(sh`rb_start_watchdog`);
    await at.close();
  });

  it("a shell with the lock outlasts its idle limit in a request, and is ended when idle", async () => {
    const at = await open({ locked: false });
    const [, , busy] = await Promise.all([
      takeLock(at, CLAIM),
      at.ask(sh`rb_idle_limit=1`),
      at.ask(sh`sleep 1.5; echo alive`),
    ]);
    expect(`${busy.stdout}`).toBe("alive\n");
    await at.gone();
    expect((await machine().run("flock -n /run/lock/runbook.lock true")).code).toBe(0);
  });

  it.each(["script", "change"])("a %s inherits no descriptor of ours, and no ignored signal", async (way) => {
    const at = await open();
    const { stdout } = await WAYS[way](at, 60, "grep SigIgn /proc/self/status; exec ls /proc/self/fd");
    const descriptors = await machine().sh("ls /proc/self/fd");
    expect(`${stdout}`.replace(/\n(\nend\n)?$/, "")).toBe(`SigIgn:\t${"0".repeat(16)}\n${descriptors}`);
    await at.close();
  });

  it("a read needs no disk that can be written", async () => {
    const readOnly =
      "for m in / /tmp /run /dev/shm; do mount -o remount,bind,ro $m; done 2>/dev/null; exec /bin/sh";
    const { shell } = await startSession(
      shellOverProcess(machine().spawn(["unshare", "-m", "sh", "-c", readOnly])),
    );
    const script =
      "for d in /tmp /var/tmp /run /dev/shm; do touch $d/x 2>/dev/null && echo $d; done; sleep 300";
    const { status, stdout } = await shell.request(sh`rb_run 1 /bin/sh ${script}`, PATIENT);
    expect([status, `${stdout}`]).toEqual(["late", ""]);
    shell.close();
  });
});

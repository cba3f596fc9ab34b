import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sh } from "../../src/base/shell.ts";
import { commandKind } from "../../src/changes/command/kind.ts";
import { pathKind } from "../../src/changes/path/kind.ts";
import { Host } from "../../src/host/host.ts";
import { runOnce } from "../../src/host/receipt.ts";
import { startSession } from "../../src/host/session.ts";
import { HostUser } from "../../src/host/user.ts";
import { shellOverProcess } from "../../src/transport/process.ts";
import { hang } from "../lab/hung-mount.ts";
import { startLab } from "../lab/lab.ts";
import { until } from "../lab/machine/process.ts";
import { useShell } from "../runs/recovery/site.ts";

const SHELLS = ["dash", "bash", "busybox"];
let lab;
beforeAll(async () => {
  lab = await startLab({ hosts: [...SHELLS, "web"] });
  for (const shell of SHELLS) await useShell(lab.host(shell), shell);
});
afterAll(() => lab?.stop());

/** The kernel counts a user's processes over all the labs on the machine, so each try has its own. */
function asNewUser() {
  const id = 100_000 + Math.floor(Math.random() * 1e9);
  return ["env", "-C", "/", "setpriv", `--reuid=${id}`, `--regid=${id}`, "--clear-groups"];
}

const messageOf = (promise) => promise.then(JSON.stringify, (error) => error.message);

test.concurrent("a play that meets a hung mount is rolled back, and leaves the host free", async () => {
  const web = lab.host("web");
  await web.mountSmallDisk("/mnt/hung", "64k");
  await lab.operator.write(
    "/root/hung.yaml",
    `- hosts: all
  tasks:
    - copy: { dest: /srv/before, content: x }
    - { file: { path: /mnt/hung/f, state: absent }, timeout: 1 }`,
  );
  await web.sh("mkdir -p /srv");
  const wake = await hang(web, "/mnt/hung");
  const { code, stdout } = await lab.runbook(["apply", "hung.yaml", "-i", "web,", "--yes"]);
  expect([code, stdout]).toEqual([1, expect.stringContaining("/mnt/hung/f did not answer in 1s")]);
  expect(await web.sh("ls -A /srv; flock -n /run/lock/runbook.lock echo free")).toBe("free");
  await wake();
});

test.concurrent("the runner's own lack of open files is named", async () => {
  await lab.operator.write("/root/many", "h[1:12] ansible_connection=local\n");
  const limited = (files) =>
    lab.operator.run(`prlimit --nofile=${files} runbook exec -i /root/many all true 2>&1`);
  for (const { code, stdout } of await Promise.all([limited(22), limited(48)]))
    expect([code, stdout]).toEqual([1, expect.stringContaining("this machine allows no more open files")]);
});

test.concurrent.each(SHELLS)("under %s, a hung folder in PATH or a hung home is named", async (name) => {
  const machine = lab.host(name);
  await machine.mountSmallDisk("/mnt/far", "64k");
  const wake = await hang(machine, "/mnt/far");
  const tries = ["PATH=/usr/bin:/mnt/far/bin", "HOME=/mnt/far/ann"].map((variable) =>
    messageOf(startSession(shellOverProcess(machine.spawn([...asNewUser(), "env", variable, "/bin/sh"])))),
  );
  expect(await Promise.all(tries)).toEqual([
    "/mnt/far/bin, which is in PATH, did not answer in 10s",
    "the home folder /mnt/far/ann did not answer in 10s",
  ]);
  await wake();
});

describe.concurrent.each(SHELLS)("under %s", (name) => {
  const it = test.sequential;
  const machine = () => lab.host(name);
  let ids = 0;

  /** A run of its own on the host. `before` are the words that start its shell. */
  function connect({ before = [], seconds = 60, run = `r${++ids}` } = {}) {
    const warnings = [];
    const shell = async () => shellOverProcess(machine().spawn([...before, "/bin/sh"]));
    const transport = { connect: async () => ({ shell, close() {} }) };
    const host = new Host({ name }, transport, { onWarning: (text) => warnings.push(text) });
    const as = new HostUser(host, { seconds });
    const receipt = async () => ({ run, id: ++ids, boot: await as.boot() });
    return {
      ...{ run, host, as, warnings, receipt },
      lock: () => host.lock({ run, holder: run }),
      command: async (text, by = as) => runOnce(by, await receipt(), { text }),
      async plan(path, after) {
        const before = await as.path(path, { content: true });
        return pathKind.describe({ kind: "path", before, after }, { user: as });
      },
    };
  }
  const isFree = async () => (await machine().run("flock -n /run/lock/runbook.lock true")).code === 0;
  const disk = async (folder) => {
    await machine().mountSmallDisk(folder, "1m");
    return folder;
  };

  it("an edit that is stuck frees the lock, is never called not done, and does no more when it wakes", async () => {
    const at = connect({ seconds: 1 });
    await machine().write(`${await disk("/mnt/edit")}/f`, "old");
    await at.lock();
    const [proposal, receipt] = [
      await at.plan("/mnt/edit/f", { type: "file", content: Buffer.from("new") }),
      await at.receipt(),
    ];
    const wake = await hang(machine(), "/mnt/edit");
    await expect(pathKind.apply(at.as, receipt, proposal)).rejects.toThrow(
      "/mnt/edit/f did not answer in 1s, so how the change ended is not known yet",
    );
    const settle = (as) => pathKind.settle(as, receipt, proposal.change);
    await expect(settle(at.as)).rejects.toThrow(/stuck in process \d+/);

    // A killed shell unlocks nothing itself.
    await machine().sh(`kill -KILL ${await at.as.use(async ({ pid }) => pid)}`);
    await until(isFree, "the lock to be free");
    const next = connect();
    await next.lock();
    expect(next.warnings).toEqual([
      expect.stringContaining(`Change ${receipt.id} of run ${at.run} is stuck`),
    ]);
    await next.host.close();

    await wake();
    await expect(settle(new HostUser(at.host))).rejects.toThrow("while this run had lost its lock");
    await at.host.close();
    const resumed = connect({ run: at.run });
    await resumed.lock();
    expect(await settle(resumed.as)).toEqual({ outcome: "not-done" });
    expect(await machine().sh("ls -A /mnt/edit; cat /mnt/edit/f")).toBe("f\nold");
    await resumed.host.close();
  });

  it("a command whose shell was killed holds the lock until it ends", async () => {
    const at = connect();
    await at.lock();
    const pid = await at.as.use(async ({ pid }) => pid);
    const lost = at.command(`kill -KILL ${pid}; : >/tmp/begun; until [ -e /tmp/go ]; do sleep 0.1; done`);
    void lost.catch(() => {});
    await until(async () => (await machine().run("test -e /tmp/begun")).code === 0, "the command");
    await at.host.close();
    expect(await isFree()).toBe(false);
    await machine().sh(": >/tmp/go");
    await until(isFree, "the lock to be free");
  });

  it("with its watchdog killed, a command, a read and an edit are still ended at their limit", async () => {
    const [command, read, edit] = [1, 2, 3].map(() => connect({ seconds: 1, run: "unwatched" }));
    await machine().write(`${await disk("/mnt/unwatched")}/f`, "old");
    const watchdogs = [];
    for (const at of [command, read, edit]) {
      await at.lock();
      const { stdout } = await at.as.use(({ shell }) => shell.request(sh`echo "$rb_watchdog"`, at.as));
      watchdogs.push(Number(stdout));
    }
    const proposal = await edit.plan("/mnt/unwatched/f", { type: "file", content: Buffer.from("new") });
    const receipt = await edit.receipt();
    const wake = await hang(machine(), "/mnt/unwatched");
    // A watchdog that is stopped is not replaced before the task, as one that is dead would be.
    await machine().sh(`kill -STOP ${watchdogs[2]}`);
    const [changed, ...said] = await Promise.all([
      command.command(`kill -KILL ${watchdogs[0]}; trap '' TERM; sleep 301`),
      messageOf(read.as.run(sh`kill -KILL ${watchdogs[1]}; sleep 301`)),
      messageOf(pathKind.apply(edit.as, receipt, proposal)),
    ]);
    expect([changed.late, ...said]).toEqual([
      true,
      "it ran past its time limit of 1s, and was ended",
      "/mnt/unwatched/f did not answer in 1s, so how the change ended is not known yet",
    ]);
    expect((await machine().run("pgrep -xf 'sleep 301'")).stdout).toBe("");
    await machine().sh(`kill -KILL ${watchdogs[2]}`);
    await expect(pathKind.settle(edit.as, receipt, proposal.change)).rejects.toThrow(/stuck in process \d+/);
    await wake();
    await Promise.all([command, read, edit].map(({ host }) => host.close()));
    await until(isFree, "the lock to be free");
  });

  it("a hung state folder is named, and later commands keep their receipts in memory", async () => {
    const at = connect({ seconds: 1 });
    await at.lock();
    const wake = await hang(machine(), await disk("/var/lib/runbook"));
    expect(await at.command("echo >>/tmp/ran")).toEqual({
      outcome: "not-done",
      message: "the state folder /var/lib/runbook did not answer in 1s",
    });
    expect(`${(await at.command("echo ran", new HostUser(at.host))).output.stdout}`).toBe("ran\n");
    await at.host.close();
    expect(await isFree()).toBe(true);
    await wake();
    expect((await machine().run("test -e /tmp/ran")).code).toBe(1);
  });

  it("a command gives its output and code however little room the disk has, or has left", async () => {
    const at = connect();
    await at.lock();
    await machine().sh("mkdir -p /var/lib/runbook /run/runbook");
    const fill = "cat /dev/zero >/var/lib/runbook/filler 2>/dev/null";
    const remount = (options) => `mount -t tmpfs -o ${options} small /var/lib/runbook`;
    const cases = [
      ...[0, 1, 2, 3, 4].map((free) => [
        `${remount("size=64k")}; ${fill}; truncate -s -${free * 4}K /var/lib/runbook/filler`,
      ]),
      ...[1, 2, 3, 4, 5].map((inodes) => [remount(`nr_inodes=${inodes}`)]),
      [remount("size=64k"), fill],
      [remount("size=64k"), "mount -o remount,ro /var/lib/runbook"],
      [`${remount("size=1m")}; mount -t tmpfs -o size=8k small /run/runbook`],
    ];
    for (const [before, during = ":"] of cases) {
      expect((await machine().run(before)).code).toBe(0);
      const receipt = await at.receipt();
      const text = `echo first; ${during}; printf %20000s x; echo oh >&2; exit 7`;
      for (const ask of [() => runOnce(at.as, receipt, { text }), () => commandKind.settle(at.as, receipt)]) {
        const { code, stdout, stderr, cut } = (await ask()).output ?? {};
        expect([code, stdout?.length, `${stderr}`, cut], `${before}; ${during}`).toEqual([
          7,
          20_006,
          "oh\n",
          [],
        ]);
      }
    }
    await machine().sh("umount /run/runbook");
    await at.host.close();
  });

  /** Locks, probes, runs a command and edits. Each must work, or name the shortage and leave no trace. */
  async function sweep(before, shortage) {
    const at = connect({ before });
    const [ran, edited] = [`/tmp/ran-${at.run}`, `/tmp/edited-${at.run}`];
    const steps = {
      lock: () => at.lock(),
      probe: async () =>
        expect(`${(await at.as.run(sh`x=$(echo a | cat | cat); echo "$x"`)).stdout}`).toBe("a\n"),
      async command() {
        const { output, message } = await at.command(`echo ran | tee -a ${ran}`);
        if (!output) throw new Error(message);
        expect([output.code, `${output.stdout}`, output.cut]).toEqual([0, "ran\n", []]);
      },
      async edit() {
        const proposal = await at.plan(edited, { type: "file", content: Buffer.from("edited\n") });
        const { outcome, message } = await pathKind.apply(at.as, await at.receipt(), proposal);
        if (outcome !== "done") throw new Error(message);
      },
    };
    const worked = [];
    for (const [step, take] of Object.entries(steps))
      await take().then(
        () => worked.push(step),
        ({ message }) => expect(message, `${step} under ${before}`).toMatch(shortage),
      );
    await at.host.close();
    const traces = (worked.includes("command") ? "ran\n" : "") + (worked.includes("edit") ? "edited\n" : "");
    expect((await machine().run(`cat ${ran} ${edited}`)).stdout, `${before}`).toBe(traces);
    return worked.length;
  }

  it("too few processes are named", async () => {
    const worked = [];
    for (const limit of [1, 4, 12, 16, 20, 24, 28, 36]) {
      const before = [...asNewUser(), "prlimit", `--nproc=${limit}`];
      worked.push(await sweep(before, /^the host is out of processes: this user has/));
    }
    expect([worked[0], worked.at(-1)]).toEqual([0, 4]);
  });

  it("too few open files are named", async () => {
    const worked = [];
    for (const limit of [5, 10, 12, 31, 32])
      worked.push(await sweep(["prlimit", `--nofile=${limit}`], /^the host is out of open files/));
    expect(worked).toEqual([0, 0, 0, 0, 4]);
  });

  // bash tries a fork again for 15 seconds.
  if (name !== "bash")
    it("a limit that no counter shows is found by a trial, and leaves nothing in doubt", async () => {
      const found = new Set();
      for (const room of [1, 3, 6, 20]) {
        const at = connect({ before: asNewUser() });
        await at.lock();
        await at.as.use(({ shell }) =>
          shell.request(
            sh`set -- $(ps -U "$rb_uid" -o pid=); prlimit --pid $$ --nproc=$(($# - 2 + ${room}))`,
            at.as,
          ),
        );
        const said = await messageOf(
          at.command(`echo ran >/tmp/${at.run}`).then(({ outcome, message }) => message ?? outcome),
        );
        const ran = (await machine().run(`cat /tmp/${at.run}`)).stdout;
        expect(said).toMatch(ran ? "done" : "the host is out of processes");
        found.add(ran);
        await at.host.close();
        await until(isFree, "the lock to be free");
      }
      expect(found.size).toBe(2);
    });

  it("a cgroup's limit is named, also if only the task itself reached it", async () => {
    // Plain files stand in for the pids controller, which the lab's cgroups do not have.
    const counters = await disk("/sys/fs/cgroup");
    const set = (current) =>
      machine().sh(
        `cd ${counters}; echo 100 >pids.max; echo ${current} >pids.current; echo max 0 >pids.events`,
      );
    await set(10);
    const at = connect();
    await at.lock();
    await expect(at.as.run(sh`echo max 1 >${counters}/pids.events`)).rejects.toThrow(
      "cgroup reached its pids.max",
    );
    await set(99);
    const full = "the host is out of processes: the shell's cgroup has 99 of the 100 that pids.max allows";
    await expect(at.as.path("/etc/passwd")).rejects.toThrow(full);
    expect(await at.command("true")).toEqual({ outcome: "not-done", message: full });
    await at.host.close();
  });
});

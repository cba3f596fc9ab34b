import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkout, keys, type Lab, startLab, until } from "./lab.ts";

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ hosts: ["plain", { name: "ncn-m001", systemd: true }] });
});
afterAll(() => lab?.stop());

const ssh = (host: string, options = "") =>
  lab.operator.run(`ssh -o BatchMode=yes ${options} ${host} hostname`);

describe.each(["plain", "ncn-m001"])("the host %s", (name) => {
  test("sees neither the machine's files nor its devices, and has no way out", async () => {
    const host = lab.host(name);
    expect((await host.run(`test -e ${checkout} || command -v node`)).code).not.toBe(0);
    expect(await host.sh("find /dev -path /dev/pts -prune -o -type b,c -printf '%f\\n' | sort | xargs")).toBe(
      "full null random tty urandom zero",
    );
    expect(await host.sh("ip route | cut -d' ' -f1; ip -6 route")).toBe("10.252.0.0/16");
    for (const path of ["/sys", "/proc/sys"]) {
      expect(await host.sh(`findmnt -no VFS-OPTIONS ${path}`)).toMatch(/^ro,/);
    }
  });

  test("has no process that could reboot the machine, load a module, set the clock or reach a device", async () => {
    const bits = { module: 16n, rawio: 17n, boot: 22n, time: 25n, mknod: 27n };
    const sets = (await lab.host(name).sh("grep -h CapBnd /proc/1/status /proc/self/status | cut -f2")).split(
      "\n",
    );
    expect(sets).toHaveLength(2);
    for (const set of sets) {
      expect(Object.entries(bits).filter(([, bit]) => (BigInt(`0x${set}`) >> bit) & 1n)).toEqual([]);
    }
  });

  test("keeps its disk over a reboot, and loses its processes and /run", async () => {
    const host = lab.host(name);
    await host.sh("touch /etc/kept /run/lost /dev/shm/lost");
    const sleeper = host.start(["sh", "-c", "echo started; exec sleep 600"]);
    await sleeper.waitFor("started");
    await host.reboot();
    expect((await sleeper.done).code).toBe(137);
    expect((await host.run("ls /etc/kept /run/lost /dev/shm/lost")).stdout).toBe("/etc/kept\n");
    expect((await ssh(name)).stdout).toBe(`${name}\n`);
  });

  test("shows a write in its snapshot, but not a login or a file put back", async () => {
    const host = lab.host(name);
    const before = await host.snapshot();
    await ssh(name);
    await host.sh("cp /etc/shells /tmp/old; echo x >/etc/shells; cat /tmp/old >/etc/shells; rm /tmp/old");
    expect(await host.snapshot()).toEqual(before);
    await host.sh("touch /run/lock/a /dev/shm/b /usr/c; rm /etc/shells; chmod 600 /etc/profile");
    const changed = Object.keys(await host.snapshot()).filter((path) => !(path in before));
    expect(changed.sort()).toEqual(["/dev/shm/b", "/etc/profile", "/etc/shells", "/run/lock/a", "/usr/c"]);
  });
});

test("the operator sees the checkout read-only", async () => {
  expect(await lab.operator.sh(`findmnt -no VFS-OPTIONS -T ${checkout}`)).toMatch(/^ro,/);
  expect((await lab.runbook(["--help"])).stdout).toContain("runbook");
});

test("the lab's processes are under its memory cap", async () => {
  const { cgroup, memoryCgroup } = lab.keeper;
  const cap = memoryCgroup ? `${memoryCgroup}/memory.limit_in_bytes` : `${cgroup}/memory.max`;
  expect(Number(readFileSync(cap, "utf8"))).toBeLessThanOrEqual((4096 + 3 * 32) * 2 ** 20);
  const cat = lab.operator.start(["sh", "-c", "echo started; exec cat"]);
  await cat.waitFor("started");
  const membership = readFileSync(`/proc/${cat.child.pid}/cgroup`, "utf8");
  expect(membership).toMatch(memoryCgroup ? /memory:.*runbook-lab/ : /^0::.*runbook-lab/m);
  cat.kill();
  expect((await cat.done).code).toBe(143);
});

test("a cut link is silent until it is restored", async () => {
  await lab.host("plain").cutLink();
  expect((await ssh("plain", "-o ConnectTimeout=1")).stderr).toMatch(/timed out|No route/);
  await lab.host("plain").restoreLink();
  await until(async () => (await ssh("plain")).code === 0, "the link");
});

test("a small disk fills", async () => {
  await lab.host("plain").mountSmallDisk("/srv/small", "16k");
  await expect(lab.host("plain").write("/srv/small/big", "x".repeat(20_000))).rejects.toThrow(
    "No space left",
  );
});

test("a terminal has its size, takes keys and gives the exit code", async () => {
  const script = "stty size; read name; echo hello $name; exec cat";
  const terminal = lab.operator.terminal(["sh", "-c", script], { columns: 50, rows: 10 });
  await terminal.waitFor("10 50");
  terminal.type(`lab${keys.enter}`);
  await terminal.waitFor("hello lab");
  terminal.type(keys.ctrlC);
  expect(await terminal.exited).toBe(130);
  expect(terminal.screen()).toBe("10 50\nlab\nhello lab\n^C");
});

test("a second lab has the same addresses and its own hosts", async () => {
  const other = await startLab({ hosts: ["twin"] });
  try {
    expect(await other.operator.sh("ssh 10.252.1.21 hostname")).toBe("twin");
    expect(await lab.operator.sh("ssh 10.252.1.21 hostname")).toBe("plain");
  } finally {
    await other.stop();
  }
});

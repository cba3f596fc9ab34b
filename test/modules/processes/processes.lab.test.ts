import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { keys, type Lab, type LabHost, startLab, until } from "../../lab/lab.ts";
import { isAlive, startInBackground } from "../../playbooks/haproxy-exhaustion/fixture.ts";
import { runTask, writeTask } from "../one-task.ts";

// Copies of dash under other names: `NAME -c SCRIPT WORDS...` has any arguments, and waits on a pipe.
let lab: Lab;
let host: LabHost;
beforeAll(async () => {
  lab = await startLab({ hosts: ["node"] });
  host = lab.host("node");
  await host.sh(`mkfifo -m 666 /tmp/never; useradd ann
    for name in leaky leaky-too 'a) R (b' a-program-with-a-long-name a-program-with-another; do
      cp /bin/dash "/usr/local/bin/$name"
    done`);
});
afterEach(() => host.run("pkill -KILL -f 'read _ [<]'"));
afterAll(() => lab?.stop());

const WAIT = "read _ </tmp/never";
async function start(program: string, words = "", before = ""): Promise<number> {
  const pid = await startInBackground(host, `${program} -c '${before}${WAIT}' ${words}`);
  await until(
    async () => /pipe|partner|fifo/.test(await host.read(`/proc/${pid}/wchan`)),
    `${program} to wait`,
  );
  return pid;
}
const pidsOf = ({ result }: { result: { processes: { pid: number }[] } }) =>
  result.processes.map(({ pid }) => pid);

test("only the program itself matches, with its words in a row", async () => {
  const wanted = await start("leaky", "-n x rollout status y");
  await start("leaky", "rollout restart status");
  await start("leaky", "'rollout status'");
  await start("leaky", "exec pod -- leaky rollout status");
  await start("leaky-too", "rollout status");
  await start("dash", `leaky rollout status "$(printf '\\n1/cmdline:leaky')"`);
  const found = await runTask(lab, host, {
    processes: { program: "leaky", arguments: ["rollout", "status"] },
  });
  expect(pidsOf(found)).toEqual([wanted]);
});

test.each(["a) R (b", "a-program-with-a-long-name"])(
  "a program named %j is found and killed",
  async (program) => {
    const [wanted, other] = [await start(`'${program}'`), await start("a-program-with-another")];
    expect((await runTask(lab, host, { kill: { program } })).result.signalled).toEqual([wanted]);
    expect([await isAlive(host, wanted), await isAlive(host, other)]).toEqual([false, true]);
  },
);

test("a colleague's process is listed first, with user and terminal, and without its token", async () => {
  await start("leaky");
  const colleague = host.terminal(
    [
      "leaky",
      "-c",
      `echo up; ${WAIT}`,
      "pg://ann:hunter2@db",
      "PGPASSWORD=hunter2",
      "--token",
      "hunter2",
      "--password=hunter2",
    ],
    { user: "ann", cwd: "/" },
  );
  await colleague.waitFor("up");
  const { shown } = await runTask(lab, host, { kill: { program: "leaky" } }, { flags: ["--dry-run"] });
  expect(shown).toMatch(/command\n.* ann +pts\/\d+ .*--token \*\*\* --password=\*\*\*\n.* root +- /);
  expect((await runTask(lab, host, { kill: { program: "leaky", user: "ann" } })).result.count).toBe(1);
  expect(await host.sh("pgrep -cx leaky")).toBe("1");
  expect(await lab.operator.sh("find ~/.local/state/runbook -type f -exec cat {} +")).not.toContain(
    "hunter2",
  );
});

test("nothing to kill is ok", async () => {
  expect((await runTask(lab, host, { kill: { program: "leaky" } })).result).toMatchObject({
    changed: false,
    count: 0,
  });
});

test("TERM comes first, also for a stopped process, and KILL only for one that ignores it", async () => {
  const [stopped, deaf] = [await start("leaky"), await start("leaky", "", 'trap "" TERM; ')];
  await host.sh(`kill -STOP ${stopped}`);
  const { result } = await runTask(lab, host, { kill: { program: "leaky", grace: 0.5 } });
  expect(result).toMatchObject({ count: 2, forced: [deaf], survivors: [] });
  expect((await host.run("pgrep -x leaky")).stdout).toBe("");
});

test("a wrapper that does not end is reported, and not killed", async () => {
  const wrapper = await startInBackground(host, `dash -c '"$@"; ${WAIT}' wrap leaky -c '${WAIT}'`);
  await until(async () => (await host.run("pgrep -x leaky")).code === 0, "the wrapped program");
  expect((await runTask(lab, host, { kill: { program: "leaky" } })).result.wrappers_left).toEqual([wrapper]);
  expect(await isAlive(host, wrapper)).toBe(true);
});

test("a process that cannot be killed fails the task", async () => {
  const pid = await start("leaky");
  const task = { kill: { program: "leaky", grace: 0 }, become: true, become_user: "ann" };
  const { shown } = await runTask(lab, host, task, { exitCode: 1 });
  expect(shown).toContain(`PID ${pid} `);
  expect(shown).toContain("none was killed; it needs -b");
  expect(shown).not.toContain("may be made in part");

  const own = await startInBackground(host, `setpriv --reuid ann leaky -c '${WAIT}'`);
  await until(async () => (await host.run("pgrep -u ann -x leaky")).code === 0, "ann's own process");
  expect((await runTask(lab, host, task, { exitCode: 1 })).shown).toContain(`PID ${pid} outlived KILL`);
  expect(await isAlive(host, own)).toBe(false);
});

test("a PID that passes to another process while the prompt waits is not signalled", async () => {
  const listed = await start("leaky");
  const terminal = lab.runbookInTerminal(await writeTask(lab, host, { kill: { program: "leaky" } }));
  await terminal.waitFor("Go ahead?");
  await host.sh(`kill ${listed}`);
  await until(async () => (await host.run(`test -e /proc/${listed}`)).code === 1, "the PID to be free");
  const reuse = `mount -t proc proc /mnt; echo ${listed - 1} >/mnt/sys/kernel/ns_last_pid; dash -c '${WAIT}' >/dev/null 2>&1 & echo $!; umount /mnt`;
  expect(Number(await host.sh(reuse))).toBe(listed);
  terminal.type(`a${keys.enter}`);
  expect(await terminal.exited, terminal.text()).toBe(0);
  expect(await isAlive(host, listed)).toBe(true);
});

test("PID 1 and the sshd that the run came through are spared", async () => {
  for (const program of ["catatonit", "sshd"]) {
    const { result } = await runTask(lab, host, { kill: { program } });
    expect(result).toMatchObject({ changed: false, spared: expect.arrayContaining([expect.any(Number)]) });
  }
});

test("over SSH to its own machine, the runner and its ancestors are spared", async () => {
  const other = await startInBackground(lab.operator, "node -e 'setInterval(() => {}, 1000)'");
  const program = await lab.operator.sh(`node -p 'fs.readFileSync("/proc/self/comm", "utf8").trim()'`);
  const parent = [
    "node",
    "-e",
    "process.exit(child_process.spawnSync(process.argv[1], process.argv.slice(2), { stdio: 'inherit' }).status)",
  ];
  const { result } = await runTask(lab, lab.operator, { kill: { program } }, { through: parent });
  expect(result.signalled).toEqual([other]);
  expect(result.spared).toHaveLength(2);
});

test("800 processes are listed and killed with a few forks", async () => {
  await host.sh(`for _ in $(seq 800); do leaky -c '${WAIT}' >/dev/null 2>&1 & done`);
  await until(async () => (await host.sh("pgrep -cx leaky")) === "800", "all to start");
  const nextPid = async () => Number(await host.sh("echo $$"));
  const before = await nextPid();
  expect((await runTask(lab, host, { kill: { program: "leaky", max: 800 } })).result.count).toBe(800);
  expect((await nextPid()) - before).toBeLessThan(200);
  expect((await host.run("pgrep -x leaky")).stdout).toBe("");
});

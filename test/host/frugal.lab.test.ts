import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sh } from "../../src/base/shell.ts";
import { commandKind } from "../../src/changes/command/kind.ts";
import { Host } from "../../src/host/host.ts";
import { runOnce } from "../../src/host/receipt.ts";
import { HostUser } from "../../src/host/user.ts";
import { shellOverProcess } from "../../src/transport/process.ts";
import { hang } from "../lab/hung-mount.ts";
import { startLab, until } from "../lab/lab.ts";
import { useShell } from "../runs/recovery/site.ts";

const SHELLS = ["dash", "bash", "busybox"];
const LEAKED = 30;
let lab;
beforeAll(async () => {
  lab = await startLab({ hosts: SHELLS });
  const tasks =
    "[{ kill: { program: leaky, grace: 0.3 }, register: k }, shell: 'echo {{ k.forced | length }} >/dev/stdout']";
  await Promise.all([
    lab.operator.write("/root/kill.yaml", `[{ hosts: all, tasks: ${tasks} }]`),
    ...SHELLS.map((shell) => useShell(lab.host(shell), shell)),
  ]);
});
afterAll(() => lab?.stop());

/** The kernel counts a user's processes over all the labs on the machine, so each test has its own. */
const newId = () => 100_000 + Math.floor(Math.random() * 1e9);
const as = (id) => ["env", "-C", "/", "setpriv", `--reuid=${id}`, `--regid=${id}`, "--clear-groups"];

describe.concurrent.each(SHELLS)("under %s, with room for one process", (name) => {
  const machine = () => lab.host(name);

  test.sequential("kill ends the leak over SSH, and the next task has the room", async () => {
    const id = newId();
    // Beside the leak, the user has sshd's process and the shell.
    await machine().write("/srv/limited", `#!/bin/dash\nexec prlimit --nproc=${LEAKED + 3} /bin/sh "$@"\n`);
    await machine().sh(`chmod 755 /srv/limited; cp /usr/bin/sleep /srv/leaky; mkdir -p /home/ann
      echo 'ann:*:${id}:${id}::/home/ann:/srv/limited' >>/etc/passwd; cp -r /root/.ssh /home/ann; chown -R ${id} /home/ann
      for n in $(seq ${LEAKED}); do
        [ $n != ${LEAKED} ] || trap '' TERM
        ${as(id).join(" ")} setsid -f /srv/leaky 300 >/dev/null 2>&1
      done`);
    const left = async () => Number((await machine().run("pgrep -cx leaky")).stdout);
    await until(async () => (await left()) === LEAKED, "the leak");
    const site = ["-i", `${name},`, "-u", "ann"];
    expect((await lab.runbook(["exec", ...site, "all", "true"])).stdout).toContain(
      `this user has ${LEAKED + 2} of the ${LEAKED + 3}`,
    );
    await until(async () => Number(await machine().sh(`pgrep -cU ${id}`)) === LEAKED, "the login to end");

    const { code, stdout } = await lab.runbook(["apply", "kill.yaml", ...site, "--yes", "-v"]);
    expect([code, await left()], stdout).toEqual([0, 0]);
    expect(stdout).toContain(`kill ${LEAKED} processes`);
    expect(stdout).toContain("echo 1 >");
  });

  test.sequential("a change is made once, keeps its limit, and a shell gets its pipes later", async () => {
    const id = newId();
    const filler = machine().start([
      ...as(id),
      "dash",
      "-c",
      "for _ in $(seq 39); do sleep 300 & done; echo up; read _; trap '' TERM; pkill -P $$; wait",
    ]);
    await filler.waitFor("up");
    const shell = async () =>
      shellOverProcess(machine().spawn([...as(id), "prlimit", "--nproc=42", "/bin/sh"]));
    const host = new Host({ name }, { connect: async () => ({ shell, close() {} }) });
    const user = new HostUser(host, { seconds: 1 });
    const slow = { script: sh`sleep 300`, words: ["sleep", "300"], frugal: true };
    await expect(user.run(slow)).rejects.toThrow("time limit of 1s");
    await until(async () => (await machine().sh(`pgrep -cU ${id}`)) === "40", "that read's shell to end");
    await host.lock({ run: "r1", holder: "the test" });
    expect((await machine().run("flock -n /run/lock/runbook.lock true")).code).toBe(1);
    const [once, late] = [1, 2].map((change) =>
      user.boot().then((boot) => ({ run: "r1", id: change, boot })),
    );

    const script = { text: "echo ran >>/tmp/ran; echo out; echo err >&2; exit 7" };
    expect((await runOnce(user, await once, script)).message).toContain("this user has 41 of the 42");
    const [first, second] = [
      await runOnce(user, await once, script, true),
      await runOnce(user, await once, script, true),
    ];
    for (const { output } of [first, second, await commandKind.settle(user, await once)])
      expect([output.code, `${output.stdout}`, `${output.stderr}`.slice(0, 4)]).toEqual([
        7,
        "out\n",
        "err\n",
      ]);
    expect(await machine().sh("cat /tmp/ran")).toBe("ran");
    expect((await runOnce(user, await late, { text: "while :; do sleep 0.1; done" }, true)).late).toBe(true);

    await machine().mountSmallDisk("/var/tmp", "64k");
    const wake = await hang(machine(), "/var/tmp");
    expect((await runOnce(user, { ...(await late), id: 3 }, script, true)).message).toContain(
      "did not answer in 1s",
    );
    await wake();

    filler.child.stdin.end();
    await filler.done;
    expect(`${(await user.run(sh`echo piped >/dev/stdout`)).stdout}`).toBe("piped\n");
    await host.close();
  });
});

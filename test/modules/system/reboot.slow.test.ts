import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { startLab } from "../../lab/lab.ts";
import { note, playbookOf } from "../../runs/tasks.ts";

// Each host's own systemd shuts it down, and the test boots it again.

const SITES = { own: ["m1", "m2", "m3"], keeper: ["m1", "m2"], killed: ["m1", "w1"], silent: ["m1", "w1"] };
const TASKS = [note("one"), { reboot: { reboot_timeout: 120, connect_timeout: 5 } }, note("two")];
const APPLY = ["apply", "/srv/fix.yaml", "--yes"];
let lab;

beforeAll(async () => {
  const shutdown = '#!/bin/bash\necho reboot >> /srv/log\nexec -a shutdown systemctl "$@"\n';
  lab = await startLab({
    hosts: Object.entries(SITES).flatMap(([site, roles]) =>
      roles.map((role) => ({ name: `${site}-${role}`, systemd: true, node: role !== "w1" })),
    ),
    files: { "/usr/local/sbin/shutdown": { content: shutdown, mode: 0o755 } },
  });
});
afterAll(() => lab?.stop());

async function siteOf(site, target, keywords = {}) {
  const hosts = SITES[site].map((role) => lab.host(`${site}-${role}`));
  const groupOf = ({ name }) => `[${name.endsWith("w1") ? "workers" : "masters"}]\n${name}\n`;
  for (const host of hosts) await host.write("/etc/runbook/inventory", hosts.map(groupOf).join(""));
  await hosts[0].write(
    "/srv/fix.yaml",
    stringify(playbookOf(TASKS, { hosts: `${site}-${target}`, ...keywords })),
  );
  return hosts;
}

const start = (on, args) =>
  on.start(["runbook", ...args], { env: { RUNBOOK_KEEPER_TIMEOUT: "10s" }, input: "" });

async function expectOnce(running, host) {
  const { code, stdout, stderr } = await running.done;
  expect([code, await host.read("/srv/log")], stdout + stderr).toEqual([0, "one\nreboot\ntwo\n"]);
}

describe.concurrent("reboot", () => {
  test("of the machine that drives the run says how to go on, and another master does", async () => {
    const [m1, m2] = await siteOf("own", "m1");
    // Detached, since systemd stops every process as it shuts down, and the one that enters a host stays stopped.
    const first = m1.start(["sh", "-c", `RUNBOOK_KEEPER_TIMEOUT=10s setsid -f runbook ${APPLY.join(" ")}`], {
      input: "",
    });
    await m1.awaitShutdown();
    const said = first.stdout.replace(/\s+/g, " ");
    const [, run] = /kept on own-m\[2-3\].*runbook resume (\S+)/.exec(said) ?? [];
    expect(run, said).toBeDefined();
    const resumed = start(m2, ["resume", run, "--yes"]);
    await Promise.race([resumed.waitFor("come back", 90_000), resumed.done]);
    await m1.boot();
    await expectOnce(resumed, m1);
  });

  test("of a keeper leaves it with the whole journal", async () => {
    const [m1, m2] = await siteOf("keeper", "m2");
    const running = start(m1, APPLY);
    await m2.awaitShutdown();
    await m2.boot();
    await expectOnce(running, m2);
    expect(await m2.sh("cat /var/lib/runbook/history/*/journal.jsonl")).toContain('"summary"');
  });

  test("through sudo is resumed after kill -9", async () => {
    const [m1, w1] = await siteOf("killed", "w1", { remote_user: "alice", become: true });
    await w1.sh(`useradd -m -p '*' alice; cp -r /root/.ssh /home/alice; chown -R alice /home/alice
      echo 'alice ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/alice`);
    const first = start(m1, APPLY);
    await w1.awaitShutdown();
    first.kill("SIGKILL");
    await first.done;
    await w1.boot();
    await expectOnce(start(m1, ["resume", "--yes"]), w1);
  });

  test("goes on when the old boot's connection is never closed", async () => {
    const [m1, w1] = await siteOf("silent", "w1");
    await w1.write("/usr/local/sbin/shutdown", "#!/bin/sh\necho reboot >> /srv/log\nsleep 600\n", 0o755);
    const running = start(m1, APPLY);
    await running.waitFor("go down", 90_000);
    await w1.cutLink();
    await w1.reboot();
    await expectOnce(running, w1);
  });
});

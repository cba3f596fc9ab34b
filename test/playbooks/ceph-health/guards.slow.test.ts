import { afterAll, beforeAll, expect, test } from "vitest";
import { CephCluster, FSID } from "../../lab/incidents/ceph-health/cluster.ts";
import { keys, until } from "../../lab/lab.ts";
import { operatorAt } from "../operator.ts";

// The tests share one cluster, and each mends what it broke.
let cluster: CephCluster;
beforeAll(async () => {
  cluster = await CephCluster.start();
});
afterAll(() => cluster?.lab.stop());

const { runbook } = operatorAt(() => cluster.lab);
const APPLY = ["apply", "ceph-health", "-e", "watch=1"];
const apply = (code: number, ...flags: string[]) => runbook([...APPLY, "--yes", ...flags], code);
const inTerminal = (...flags: string[]) =>
  cluster.lab.runbookInTerminal([...APPLY, ...flags], { columns: 200 });

/** Changes if any daemon is started or stopped. */
const runs = () =>
  Promise.all(cluster.nodes.map((node) => node.sh("pgrep -l '^ceph-(mon|mgr|osd|mds)$' || true")));
const hasNoout = async () => /^flags .*noout/m.test(await cluster.ceph("osd dump"));

/** Says yes at the open prompt, and expects this refusal, with no daemon touched. */
async function expectRefusal(terminal: ReturnType<typeof inTerminal>, words: string) {
  const before = await runs();
  terminal.type(`y${keys.enter}`);
  await terminal.waitFor(words);
  terminal.hangUp();
  await terminal.exited;
  expect(await runs()).toEqual(before);
}

test("a resume gives noout back, though the run was killed before it knew that it had set it", async () => {
  const [first] = cluster.nodes;
  const slowCeph = `#!/bin/sh
/usr/bin/ceph "$@" || exit
[ "$*" != "osd set noout" ] || { touch /run/held; while [ -e /run/held ]; do sleep 0.2; done; }`;
  await first.write("/usr/local/bin/ceph", slowCeph, 0o755);
  const run = cluster.lab.startRunbook([...APPLY, "--yes", "-e", "restart=osd.2"]);
  await until(async () => (await first.run("test -e /run/held")).code === 0, "noout", { timeout: 120_000 });
  run.kill("SIGKILL");
  await run.done;
  await first.sh("rm /run/held /usr/local/bin/ceph");
  expect(await hasNoout()).toBe(true);
  expect(await runbook(["resume", "--yes"])).toMatch(/systemctl restart ceph-osd@2.*set → unset/s);
  expect(await hasNoout()).toBe(false);
  await cluster.awaitHealth();
});

test("keeps the last manager, and starts the other while a host is cut off", async () => {
  const active = `mgr.${JSON.parse(await cluster.ceph("mgr stat")).active_name}`;
  const standby = active === "mgr.ncn-s003" ? "mgr.ncn-s001.qxwzrt" : "mgr.ncn-s003";
  const terminal = inTerminal("-e", `restart=${active}`);
  await terminal.waitFor(/systemctl restart .*Go ahead/s);
  await cluster.kill(standby);
  await cluster.ceph(`mgr fail ${standby.slice(4)}`);
  await expectRefusal(terminal, "no other manager is up");

  await cluster.lab.host("ncn-s002").cutLink();
  try {
    await cluster.awaitStatus("1/3 mons down", "1 osds down");
    const shown = await apply(1);
    expect(shown).toContain(`start ${cluster.unitOf(standby)}`);
    expect(shown).toContain("osd.1 on ncn-s002 is down");
  } finally {
    await cluster.lab.host("ncn-s002").restoreLink();
  }
  expect(await runbook(["resume", "--yes"], 1)).toContain("Ceph was judged while this host was away");
  await cluster.awaitStatus("3 up", /pgs: +5 active\+clean\n/);
});

test("asks again after the prompt, and leaves alone what was stopped on purpose", async () => {
  const terminal = inTerminal("-e", "restart=osd.0");
  await terminal.waitFor(/unset → set.*Go ahead/s);
  terminal.type(`y${keys.enter}`);
  await terminal.waitFor(/systemctl restart \S+@osd\.0.*Go ahead/s);
  await cluster.lab.host("ncn-s002").sh(`systemctl -q disable --now ceph-${FSID}.target`);
  await cluster.kill("mds.ncn-s003");
  await cluster.systemctl("mask", "mds.ncn-s003");
  await cluster.awaitStatus("1 osds down", "undersized");
  await expectRefusal(terminal, "Ceph no longer says that it may stop");
  expect(await hasNoout()).toBe(true);
  await runbook(["rollback", "--yes"]);
  expect(await hasNoout()).toBe(false);

  const before = await runs();
  const shown = await apply(1, "--force", "-e", "restart=osd.1,mds.ncn-s003");
  expect(shown).toContain("osd.1 on ncn-s002 is stopped. It is left alone: its host is in maintenance");
  expect(shown).toContain("It is left alone: its unit is masked");
  expect(await apply(1, "-e", "restart=osd.0", "-e", "settle=0")).toContain("unsafe to stop osd(s)");
  expect(await runs()).toEqual(before);

  await cluster.systemctl("unmask", "mds.ncn-s003");
  await cluster.lab.host("ncn-s002").sh(`systemctl -q enable ceph-${FSID}.target`);
  for (const daemon of ["mds.ncn-s003", "mon.ncn-s002", "osd.1", "mds.cephfs.ncn-s002.kyayma"])
    await cluster.revive(daemon);
  await cluster.awaitHealth();
});

// It is last, since the OSD is gone for good.
test("stops at a daemon that dies again, and never starts one that is destroyed", async () => {
  await cluster.hostOf("osd.1").sh(`rm /var/lib/ceph/${FSID}/osd.1/magic`);
  await Promise.all(["osd.1", "mds.ncn-s003"].map((daemon) => cluster.kill(daemon)));
  const before = await runs();
  const shown = await apply(1, "-e", "watch=5");
  expect(shown).toContain("osd.1 died again");
  expect(shown).toContain("unable to open OSD superblock");
  expect(await runs()).toEqual(before);
  expect(await runbook(["resume", "--yes"], 1)).not.toContain("systemctl start ceph-mds");

  const terminal = inTerminal();
  await terminal.waitFor(/systemctl start \S+@osd\.1.*Go ahead/s);
  await cluster.ceph("osd down 1");
  await cluster.ceph("osd destroy 1 --yes-i-really-mean-it");
  await expectRefusal(terminal, "osd.1 was left alone: it is destroyed");
  const dry = await apply(0, "--dry-run", "-e", "restart=osd.1");
  expect(dry).toContain("start ceph-mds@ncn-s003");
  expect(dry).not.toContain(cluster.unitOf("osd.1"));
});

import { afterAll, beforeAll, expect, test } from "vitest";
import { CephCluster } from "../../lab/incidents/ceph-health/cluster.ts";
import { operatorAt } from "../operator.ts";

// The tests share one cluster, and each mends what it broke.
let cluster: CephCluster;
beforeAll(async () => {
  cluster = await CephCluster.start({ hosts: ["ncn-s004"] });
});
afterAll(() => cluster?.lab.stop());

const { runbook, diagnose } = operatorAt(() => cluster.lab);
const APPLY = ["apply", "ceph-health", "-e", "watch=1"];
const apply = (code: number, ...flags: string[]) => runbook([...APPLY, "--yes", ...flags], code);

/** Changes if any daemon is started or stopped. */
const runs = () =>
  Promise.all(cluster.nodes.map((node) => node.sh("pgrep -l '^ceph-(mon|mgr|osd|mds)$' || true")));
const hasNoout = async () => /^flags .*noout/m.test(await cluster.ceph("osd dump"));

test("leaves a healthy cluster alone, and a host with no Ceph is no fault", async () => {
  const files = async () =>
    (await Promise.all(cluster.nodes.map((node) => node.snapshot()))).map((snapshot) =>
      Object.entries(snapshot).filter(([path]) => !/\/store\.db\/|\/runbook/.test(path)),
    );
  const before = [await runs(), await files()];
  expect(await apply(0)).toContain("Nothing to fix");
  expect(await apply(0, "--limit", "ncn-s004")).toContain("no Ceph daemon");
  expect([await runs(), await files()]).toEqual(before);
});

test("brings back the quorum while ceph hangs, and then the rest", async () => {
  await cluster.kill("mds.ncn-s003", "ABRT");
  await cluster.ceph("osd set noscrub");
  await Promise.all(["mon.ncn-s001", "mon.ncn-s003", "mgr.ncn-s003"].map((daemon) => cluster.kill(daemon)));
  const short = ["-e", "ceph_timeout=12"];
  const before = await runs();
  const [verdicts, dry] = await Promise.all([diagnose(short), apply(0, "--dry-run", ...short)]);
  expect(verdicts.confirmed).toEqual(["ceph-health"]);
  for (const daemon of ["mon.ncn-s001", "mon.ncn-s003"])
    expect(dry).toContain(`start ${cluster.unitOf(daemon)}`);
  expect(await runs()).toEqual(before);

  const shown = await apply(0, ...short);
  expect(shown).toMatch(
    /start \S+@mon\.ncn-s001.*start ceph-mon@ncn-s003.*start ceph-mgr@ncn-s003.*start ceph-mds@ncn-s003/s,
  );
  expect(shown).toContain("Not fixed here: OSDMAP_FLAGS: noscrub flag(s) set");
  const reports = await cluster.nodes[0].sh("cat /var/log/ceph/crash-reports/*.json");
  expect(reports).toMatch(/"backtrace".*"entity_name": "mds.ncn-s003"/s);
  expect((await cluster.ceph("health")).trim()).toBe("HEALTH_WARN noscrub flag(s) set");
  await cluster.ceph("osd unset noscrub");
}, 480_000);

test("restarts an OSD that hangs, on a host with a read-only key, and gives noout back", async () => {
  const host = cluster.hostOf("osd.2");
  await host.sh(`cd /etc/ceph; mv ceph.client.admin.keyring admin; cp all.keyring ceph.client.ro.keyring`);
  await cluster.systemctl("kill -s STOP", "osd.2");
  await cluster.ceph("osd down 2");
  const shown = await apply(0, "-e", "patience=0");
  expect(shown).toMatch(/unset → set.*systemctl restart ceph-osd@2.*set → unset/s);
  expect(await hasNoout()).toBe(false);
  await host.sh("cd /etc/ceph; mv admin ceph.client.admin.keyring");
  await cluster.awaitHealth();
});

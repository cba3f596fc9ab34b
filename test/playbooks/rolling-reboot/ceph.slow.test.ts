import { afterAll, beforeAll, expect, test } from "vitest";
import { CephCluster } from "../../lab/incidents/ceph-health/cluster.ts";
import { bootAgain, shutdownFiles } from "../../lab/incidents/nodes/machines.ts";
import { runbook } from "../apiserver-commands.ts";

let ceph: CephCluster;
/** Whether noout was set, each time that a host was down. */
const whileOff: boolean[] = [];
const hasNoout = async () => /^flags .*noout/m.test(await ceph.ceph("osd dump"));
const apply = (exitCode: number) =>
  runbook(ceph.lab, ["apply", "rolling-reboot", "--yes", "-l", "ncn-s002", "-e", "settle=2m"], exitCode);

beforeAll(async () => {
  const inventory = { "/etc/runbook/inventory": "[storage]\nncn-s001\nncn-s002\nncn-s003\n" };
  ceph = await CephCluster.start({ files: { ...shutdownFiles, ...inventory } });
  bootAgain(ceph.lab, async () => whileOff.push(await hasNoout()));
});
afterAll(() => ceph?.lab.stop());

test("noout is set only while the host is down", async () => {
  expect(await apply(0)).toContain("Skipped, as the site has none: Kubernetes, etcd, Patroni");
  expect([whileOff, await hasNoout()]).toEqual([[true], false]);
});

test("a noout that was there stays", async () => {
  await ceph.ceph("osd set noout");
  await apply(0);
  expect([whileOff, await hasNoout()]).toEqual([[true, true], true]);
});

test("it refuses while another host's OSD is down", async () => {
  await ceph.systemctl("stop", "osd.2");
  await ceph.awaitStatus("1 osds down");
  expect(await apply(1)).toMatch(/Ceph is not healthy: .*1 osds down/);
  expect(whileOff).toHaveLength(2);
});

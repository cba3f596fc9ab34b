import { afterAll, beforeAll, expect, test } from "vitest";
import { KubeadmSite } from "../../lab/incidents/certs-expired/site.ts";
import { keys, type Lab, type LabHost } from "../../lab/lab.ts";
import { adminConf } from "../../lab/site/kubernetes.ts";
import { inventoryPath } from "../../lab/site/site.ts";
import { runTask } from "../../modules/one-task.ts";
import { operatorAt } from "../operator.ts";
import { filesOf, KEY } from "./fixture.ts";

const LONG = 900_000;

let kubeadm: KubeadmSite;
let lab: Lab;
const { runbook, diagnose } = operatorAt(() => lab);
const apply = (...flags: string[]) =>
  runbook(["apply", "certs-expired", "-i", inventoryPath, "--yes", ...flags]);

const PROGRAMS = "etcd|kube-apiserver|kube-controller|kube-scheduler";
const pidsOn = async (host: LabHost) => (await host.sh(`pgrep -x '${PROGRAMS}'`)).trim().split("\n");
const pids = () => Promise.all(kubeadm.site.masters.map(pidsOn));

beforeAll(async () => {
  kubeadm = await KubeadmSite.start();
  lab = kubeadm.site.lab;
}, LONG);
afterAll(() => lab?.stop());

test("a healthy site is left alone", async () => {
  const before = [await filesOf(lab.hosts), await pids()];
  expect(await apply()).toContain("Nothing to fix");
  expect([await filesOf(lab.hosts), await pids()]).toEqual(before);
});

test("a server that works is not restarted if that could take the cluster down", async () => {
  const [first, second] = kubeadm.site.masters;
  const { withPods } = kubeadm;
  const refused = async (host: LabHost, args: object) =>
    (await runTask(lab, host, { control_plane_restart: args }, { exitCode: 1 })).shown;
  await first.sh("touch /etc/kubernetes/pki/etcd/server.crt /etc/kubernetes/pki/apiserver.crt");
  await withPods.sh("systemctl stop kubelet; touch /etc/kubernetes/pki/apiserver.crt");
  await second.sh("systemctl stop etcd");
  try {
    const before = await pids();
    expect(await refused(first, { name: "etcd" })).toContain("unless all the others serve: ncn-m002");
    expect(await refused(first, { name: "kube-apiserver", others: ["ncn-w001:6443"] })).toContain(
      "none serves at",
    );
    expect(await refused(withPods, { name: "kube-apiserver" })).toContain("the kubelet does not run");
    expect(await pids()).toEqual(before);
  } finally {
    await Promise.all([second.sh("systemctl start etcd"), withPods.sh("systemctl start kubelet")]);
  }
});

test("a unit that is stopped while the question waits is not called restarted", async () => {
  const [first] = kubeadm.site.masters;
  await first.sh("touch /etc/kubernetes/scheduler.conf");
  const tasks = [{ control_plane_restart: { name: "kube-scheduler" } }];
  await lab.operator.write("/tmp/restart.yaml", JSON.stringify([{ hosts: first.name, tasks }]));
  const args = ["apply", "/tmp/restart.yaml", "-i", inventoryPath, "--on-failure", "keep"];
  const terminal = lab.runbookInTerminal(args, { columns: 200 });
  await terminal.waitFor("[q]", 120_000);
  // It exits with 1 on TERM, and a unit that has failed is restarted.
  await first.sh("systemctl stop kube-scheduler; systemctl reset-failed kube-scheduler");
  terminal.type("y\r");
  await terminal.waitFor("has been stopped meanwhile", 120_000);
  terminal.type(keys.ctrlC);
  expect(await terminal.exited).not.toBe(0);
  await first.sh("systemctl start kube-scheduler");
});

let expired: Record<string, string>;

test("with all expired and no quorum, diagnose confirms this alone", { timeout: LONG }, async () => {
  await kubeadm.expire();
  expired = await filesOf(lab.hosts);
  expect((await diagnose(["-i", inventoryPath])).confirmed).toEqual(["certs-expired"]);
});

test("the fix brings units, static pods, copies and Secrets up to date", { timeout: LONG }, async () => {
  const { site } = kubeadm;
  const before = await pids();
  const shown = await apply();
  expect(shown).toContain("restart the static pod kube-apiserver");
  expect(shown).toContain("Secret kube-system/kube-etcdbackup-etcd");
  expect(shown + (await lab.operator.sh("find /root/.local/state -type f -exec cat {} +"))).not.toMatch(KEY);

  const after = await pids();
  expect(after.map(({ length }) => length)).toEqual([3, 2, 4]);
  expect(after.flatMap((ofHost, at) => ofHost.filter((pid) => before[at].includes(pid)))).toEqual([]);
  // A second pod shows that both controllers and the kubelet work with their new certificates.
  const [worker] = site.workers;
  const vmagent = ["get", "-n", "sysmgmt-health", "deployment/vmagent-vms-0", "-o"];
  const rolled = await site.kubectl(
    [...vmagent, "jsonpath={.status.observedGeneration} {.status.readyReplicas}"],
    { on: worker },
  );
  expect(rolled.stdout, rolled.stderr).toBe("2 1");
  await worker.sh(`export KUBECONFIG=${adminConf}
lasts() { kubectl get secret -n "$1" "$2" -o json | jq -r ".data[\\"$3\\"]" | base64 -d | openssl x509 -checkend 30000000; }
lasts kube-system kube-etcdbackup-etcd tls.crt
lasts sysmgmt-health etcd-client-cert etcd-client`);
  expect(await apply()).toContain("Nothing to fix");
});

test("a rollback restores every file", { timeout: LONG }, async () => {
  expect(await filesOf(lab.hosts)).not.toEqual(expired);
  await runbook(["rollback", "--yes"]);
  expect(await filesOf(lab.hosts)).toEqual(expired);
});

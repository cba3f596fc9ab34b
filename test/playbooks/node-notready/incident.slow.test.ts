import { afterAll, beforeAll, expect, test } from "vitest";
import { componentConf } from "../../lab/cluster/control-plane.ts";
import { NodeLab } from "../../lab/incidents/nodes/cluster.ts";
import type { LabHost } from "../../lab/lab.ts";
import { commandsFor } from "../node-commands.ts";

let site: NodeLab;
/** The first loses its kubelet, and the second's containerd hangs. The inventory gives each the other's name. */
let first: LabHost;
let second: LabHost;
const [ON_FIRST, ON_SECOND] = [
  ["-l", "ncn-w002"],
  ["-l", "ncn-w001"],
];
const ANY_NUMBER = ["-e", "max_down=100", "-e", "steady=1"];
const { say, apply, leavesAlone, leavesNoTrace, confirmed } = commandsFor("node-notready", () => site);
const startOf = (host: LabHost, unit: string) => host.sh(`systemctl show --value -p InvocationID ${unit}`);
const refusal = (...flags: string[]) => leavesAlone([first, second], () => apply(1, ...flags));

beforeAll(async () => {
  site = await NodeLab.start({ nodes: 3 });
  [first, second] = site.cluster.nodes;
  const swapped = { [first.name]: second.name, [second.name]: first.name };
  await site.nameHosts(({ name, xname, address }) => `${swapped[name] ?? xname} ansible_host=${address}`);
});
afterAll(() => site?.cluster.lab.stop());

test("a healthy cluster is left alone, also under --force", async () => {
  expect(await leavesNoTrace([first, second], () => apply(0))).toContain("Nothing to fix");
  await leavesAlone([first, second], () => apply(0, "--force"));
});

test("with most nodes down, none is restarted, whatever --limit says", async () => {
  await first.sh("systemctl stop kubelet");
  await second.sh("systemctl stop kubelet; kill -STOP $(systemctl show --value -p MainPID containerd)");
  for (const node of [first, second]) await site.awaitReady(node, false);
  expect(await refusal("--force", ...ON_FIRST)).toContain("2 of 3 nodes are not Ready");
});

test("a node that is cordoned or tainted is left alone", async () => {
  await site.kubectl("cordon ncn-w002");
  await site.kubectl("taint node ncn-w001 repair=disk:NoSchedule");
  const said = await leavesAlone([first, second], () => apply(0, "--force"));
  expect(said).toContain("ncn-w001 is not Ready, and is left alone, as it has the taint repair");
  expect(said).toContain("ncn-w002 is not Ready, and is left alone, as it has a cordon");
  await site.kubectl("taint node ncn-w001 repair-");
});

test("a full disk, an expired certificate and a lost address are named, and nothing is restarted", async () => {
  await first.mountSmallDisk("/var/log", "64k");
  await first.sh(`cd /tmp; cp ${componentConf} sound; head -c 1M /dev/zero >/var/log/filler || :
    openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout key -subj /CN=old -out request
    openssl x509 -req -in request -key key -days -1 -out old.crt
    sed -i "s|client-certificate-data: .*|client-certificate: /tmp/old.crt|; s|server: .*|server: https://10.252.1.2:6442|" ${componentConf}`);
  const said = await refusal("--force", ...ON_FIRST);
  expect(said).toMatch(/\/var\/log is out of space.* expired at .*10\.252\.1\.2:6442 takes no connection/);
  await first.sh(`rm /var/log/filler; cp /tmp/sound ${componentConf}`);
});

test("a host with the node's address and another machine ID is not restarted", async () => {
  await first.sh(`cp /etc/machine-id /tmp/id; echo ${"a".repeat(32)} >/etc/machine-id`);
  expect(await refusal()).toContain("ncn-w002 is like the node ncn-w001");
  await first.sh("cat /tmp/id >/etc/machine-id");
});

test("a masked kubelet is not started", async () => {
  await first.sh("cd /etc/systemd/system; mv kubelet.service /tmp; systemctl mask kubelet");
  expect(await refusal("--force")).toContain("Somebody has masked kubelet");
  await first.sh(
    "systemctl unmask kubelet; mv /tmp/kubelet.service /etc/systemd/system; systemctl daemon-reload",
  );
});

test("a stopped kubelet is confirmed and restarted, on the right host, and a rollback leaves it running", async () => {
  expect(await confirmed()).toEqual(["node-notready"]);
  const dry = await leavesAlone([first, second], () => apply(0, "--dry-run"));
  expect(dry).toContain("systemctl restart kubelet");
  const others = () => Promise.all([startOf(first, "containerd"), startOf(second, "kubelet")]);
  const before = await others();
  await apply(0, ...ANY_NUMBER);
  expect(await site.kubectl("get node ncn-w001 --no-headers")).toMatch(/ Ready /);
  expect(await others()).toEqual(before);
  expect((await second.run("systemctl is-active kubelet")).stdout).toBe("inactive\n");
  await say(["rollback", "--yes"], 0);
  await first.sh("systemctl is-active kubelet");
});

test("a containerd whose containers would end with it is not restarted", async () => {
  await site.kubectl("uncordon ncn-w002");
  const dropIn = "/etc/systemd/system/containerd.service.d/kill.conf";
  await second.write(dropIn, "[Service]\nKillMode=mixed\n");
  await second.sh("systemctl daemon-reload");
  const runtime = await startOf(second, "containerd");
  expect(await apply(1, ...ON_SECOND, "-e", "settle=1")).toContain("would take its containers with it");
  expect(await startOf(second, "containerd")).toBe(runtime);
  await second.sh(`rm ${dropIn}; systemctl daemon-reload`);
});

test("nor is one that is masked, or that is not the node's runtime", async () => {
  const runtime = await startOf(second, "containerd");
  const setRuntime = (containerRuntimeVersion: string) =>
    site.kubectl(
      `patch node ncn-w002 --subresource status -p ${JSON.stringify({ status: { nodeInfo: { containerRuntimeVersion } } })}`,
    );
  await setRuntime("cri-o://1.34.0");
  expect(await apply(1, ...ON_SECOND, "-e", "settle=1")).toContain("containerd is left alone");
  await setRuntime("containerd://1.7.0");

  await second.sh("cd /etc/systemd/system; mv containerd.service /tmp; systemctl mask containerd");
  expect(await apply(1, ...ON_SECOND, "-e", "settle=1")).toContain("containerd is left alone");
  await second.sh(
    "systemctl unmask containerd; mv /tmp/containerd.service /etc/systemd/system; systemctl daemon-reload",
  );
  expect(await startOf(second, "containerd")).toBe(runtime);
});

test("a containerd that hangs is restarted once a new kubelet has not helped", async () => {
  const said = await apply(0, ...ANY_NUMBER, ...ON_SECOND, "-e", "settle=40");
  expect(said).toMatch(/Restart kubelet.*Wait for the node.*Restart containerd/);
  expect(await site.kubectl("get node ncn-w002 --no-headers")).toMatch(/ Ready /);
});

test("a Ready node whose kubelet the API server cannot reach fails the run, and keeps its containerd", async () => {
  await first.sh("systemctl stop kubelet; echo 'address: 127.0.0.1' >>/var/lib/kubelet/config.yaml");
  await site.awaitReady(first, false);
  const runtime = await startOf(first, "containerd");
  const said = await apply(1, ...ON_FIRST, "-e", "settle=20");
  expect(said).toMatch(/The node is Ready, so containerd is left alone.* reach its kubelet/);
  expect(await startOf(first, "containerd")).toBe(runtime);
});

test("with the API down, nothing is restarted", async () => {
  await site.cluster.master.sh("systemctl stop kube-apiserver");
  await first.sh("systemctl stop kubelet");
  expect(await apply(1, "--force")).toContain("No master can list the nodes, so mend the API first");
  expect((await first.run("systemctl is-active kubelet")).stdout).toBe("inactive\n");
});

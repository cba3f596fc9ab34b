import { afterAll, beforeAll, expect, test } from "vitest";
import { attachBmc, BMC_PASSWORD, bmcHost, setPower } from "../../lab/incidents/nodes/bmc.ts";
import { NodeLab } from "../../lab/incidents/nodes/cluster.ts";
import type { LabHost } from "../../lab/lab.ts";
import { commandsFor } from "../node-commands.ts";

let site: NodeLab;
let node: LabHost;
let bmc: LabHost;
const BMC = ["-e", `bmc_password=${BMC_PASSWORD}`];
const WORD = ["-e", "powered_off=ncn-w002"];
const TAINT = "taint node ncn-w002 node.kubernetes.io/out-of-service";
const { say, apply, leavesAlone, leavesNoTrace, quitAtPrompt, confirmed } = commandsFor(
  "pods-terminating",
  () => site,
);
const refusal = (...flags: string[]) => leavesAlone([], () => apply(1, ...flags));
const byXname = ({ xname, address }: LabHost) => `${xname} ansible_host=${address}`;
const uidOf = (pod: string) => site.kubectl(`get pod ${pod} --ignore-not-found -o jsonpath={.metadata.uid}`);

/** Leaves one more pod Terminating on the dead node. */
async function strand(name: string, finalizers: string[] = []): Promise<void> {
  const spec = { nodeName: node.name, containers: [{ name, image: site.cluster.image }] };
  await site.kubectl("create -f -", { apiVersion: "v1", kind: "Pod", metadata: { name, finalizers }, spec });
  await site.kubectl(`delete pod ${name} --wait=false`);
}

beforeAll(async () => {
  // CSM's version, which does not act on the out-of-service taint by itself.
  site = await NodeLab.start({
    version: "1.24",
    hosts: [bmcHost("bmc")],
    packages: { debian: ["ipmitool"] },
  });
  const { lab, nodes } = site.cluster;
  [node, bmc] = [nodes[1], lab.host("bmc")];
  await attachBmc(lab, bmc, node);
  await site.nameHosts(byXname);
  await Promise.all(["db", "queue"].map((name) => site.run("StatefulSet", name, node)));
});
afterAll(() => site?.cluster.lab.stop());

test("a healthy cluster is left alone, whatever is said", async () => {
  await leavesNoTrace(site.cluster.nodes, () => apply(0, "--force", ...WORD));
});

test("a node whose kubelet still reports keeps its pods, though the inventory lacks it", async () => {
  await node.sh("systemctl stop containerd");
  for (const pod of ["db-0", "queue-0"]) await site.awaitTerminating(pod);
  await site.nameHosts((host) => (host === node ? "" : byXname(host)));
  expect(await refusal("--force", ...WORD)).toContain("not off: its kubelet still reports");
});

test("a node that answers keeps its pods, whatever is said", async () => {
  await site.nameHosts(byXname);
  await node.sh("systemctl stop kubelet");
  await site.await(`get node ${node.name} -o jsonpath={.spec.taints}`, (taints) =>
    /unreachable/.test(taints),
  );
  expect(await refusal("--force", ...WORD)).toContain(`not off: it answers as ${node.xname}`);
});

test("a node that is only cut off keeps its pods", async () => {
  await node.cutLink();
  expect(await refusal("--force", "-T", "3")).toContain("may only be cut off");
  expect(await refusal("-T", "3", ...BMC, ...WORD)).toContain("its BMC says that it has power");
});

test("a BMC that refuses the password proves nothing, and --limit frees no other node", async () => {
  await node.stop();
  await setPower(bmc, false);
  expect(await refusal("-e", "bmc_password=not-the-one")).toContain("Its BMC gave no answer");
  expect(await refusal(...WORD, "-l", "masters")).toContain("which --limit does not name");
});

test("diagnose confirms it, and a dry run lists the pods", async () => {
  expect(await confirmed()).toEqual(["pods-terminating"]);
  expect(await leavesAlone([], () => apply(0, "--dry-run", ...WORD))).toMatch(/Pod default\/db-0/);
});

test("a resume wants the proof again, and spares a new pod of the same name", async () => {
  const old = await uidOf("queue-0");
  await site.kubectl(`${TAINT}:NoExecute`);
  await quitAtPrompt();
  await site.kubectl(`${TAINT}-`);
  expect(await leavesAlone([], () => say(["resume", "--yes"], 1))).toContain("may only be cut off");

  await site.kubectl(`${TAINT}:NoExecute`);
  await site.kubectl("delete pod db-0 --force --grace-period=0");
  await site.await("get pod db-0 -o jsonpath={.spec.nodeName}", (name) => name === "ncn-w001");
  const replacement = await uidOf("db-0");
  await say(["resume", "--yes"], 0);
  expect(await uidOf("db-0")).toBe(replacement);
  expect(await uidOf("queue-0")).not.toBe(old);
  expect(await site.kubectl("get pod queue-0 -o wide --no-headers")).toMatch(/1\/1 +Running .* ncn-w001/);
  await site.kubectl(`${TAINT}-`);
});

test("the BMC's word frees a pod, and its password is not shown", async () => {
  await strand("one");
  const said = await apply(0, "-v", ...BMC);
  expect(said).toContain("ncn-w002 is off: its BMC says so");
  expect(said).not.toContain(BMC_PASSWORD);
  expect(await uidOf("one")).toBe("");
});

test("so does a person's, but a finalizer is named and fails the run", async () => {
  await strand("two");
  await strand("held", ["example.com/keep"]);
  const said = await apply(1, ...WORD, "-e", "finalizer_wait=2");
  expect(said).toContain("Still Terminating: default/held (finalizer example.com/keep)");
  expect(await uidOf("two")).toBe("");
  expect(await refusal(...WORD)).toContain("Only finalizers hold default/held");
});

test("once no pod is stuck, the dead node fails no check", async () => {
  await site.kubectl('patch pod held --type=merge -p {"metadata":{"finalizers":null}}');
  expect(await apply(0)).toContain("Nothing to fix");
});

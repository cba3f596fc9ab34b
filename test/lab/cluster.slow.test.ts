import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type LabCluster, startCluster } from "./cluster/start.ts";
import { until } from "./lab.ts";

let cluster: LabCluster;

/** The machine's own values of what kubelet and the pods' network want set, and its mounts. */
const machineState = () =>
  `sys/vm/overcommit_memory sys/vm/panic_on_oom sys/kernel/panic sys/kernel/panic_on_oops
    sys/kernel/keys/root_maxkeys sys/kernel/keys/root_maxbytes sys/net/ipv4/ip_forward self/mounts`
    .split(/\s+/)
    .map((path) => readFileSync(`/proc/${path}`, "utf8"));
const machineAtFirst = machineState();

/** The names of the machine's processes that are in this cgroup or below it. */
const processesIn = (cgroup: string) =>
  readdirSync("/proc").flatMap((pid) => {
    try {
      const inside = readFileSync(`/proc/${pid}/cgroup`, "utf8").includes(`/${basename(cgroup)}/`);
      return inside ? [readFileSync(`/proc/${pid}/comm`, "utf8").trim()] : [];
    } catch {
      return [];
    }
  });

async function kubectl(words: string, ...items: object[]): Promise<string> {
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  const { code, stdout, stderr } = await cluster.kubectl(words.split(" "), { input });
  expect(code, `kubectl ${words}: ${stderr}`).toBe(0);
  return stdout.trim();
}

const inPod = (pod: string, script: string) => cluster.kubectl(["exec", pod, "--", "sh", "-c", script]);
const rolledOut = (name: string) => kubectl(`rollout status ${name} --timeout=60s`);
const podsOf = async (app: string, field: string) =>
  (await kubectl(`get pods -l app=${app} -o jsonpath={.items[*].${field}}`)).split(" ").sort();

const settings = (colour: string) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "settings" },
  data: { colour },
});

function workload(kind: string, name: string, spec: object = {}) {
  const labels = { app: name };
  const script = "cat /settings/colour; echo; trap 'exit 0' TERM; httpd -f -h /settings & wait";
  const container = {
    name,
    image: cluster.image,
    command: ["sh", "-c", script],
    volumeMounts: [
      { name: "settings", mountPath: "/settings" },
      { name: "kernel", mountPath: "/kernel" },
    ],
    readinessProbe: { httpGet: { path: "/colour", port: 80 }, periodSeconds: 1, failureThreshold: 30 },
  };
  const volumes = [
    { name: "settings", configMap: { name: "settings" } },
    { name: "kernel", hostPath: { path: "/proc/sys/net" } },
  ];
  const pod = { containers: [container], volumes };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod }, ...spec },
  };
}

describe.each(["1.34", "1.24"] as const)("Kubernetes %s", (version) => {
  test("without pods, every host reaches an API server on which nothing runs", async () => {
    cluster = await startCluster({ version, nodes: 1, hosts: ["extra"], files: { "/etc/mark": "here" } });
    try {
      for (const on of [cluster.lab.operator, cluster.master, ...cluster.nodes]) {
        const versions = JSON.parse((await cluster.kubectl(["version", "-o", "json"], { on })).stdout);
        const wanted = { gitVersion: expect.stringContaining(`v${version}.`) };
        expect(versions).toMatchObject({ clientVersion: wanted, serverVersion: wanted });
      }
      expect(await cluster.lab.host("extra").read("/etc/mark")).toBe("here");
      expect(await kubectl("get nodes -o name")).toBe("node/ncn-w001");
      await kubectl(`run idle --image=${cluster.image}`);
      expect(await kubectl("get pod idle -o jsonpath={.status.phase}")).toBe("Pending");
    } finally {
      await cluster.lab.stop();
    }
  });

  describe("with pods", () => {
    beforeAll(async () => {
      cluster = await startCluster({ version, pods: true });
      await kubectl(
        "apply -f -",
        settings("red"),
        workload("Deployment", "web"),
        workload("DaemonSet", "agent"),
        workload("StatefulSet", "db", { replicas: 2, serviceName: "db" }),
      );
      for (const name of ["deployment/web", "daemonset/agent", "statefulset/db"]) await rolledOut(name);
    });
    afterAll(() => cluster?.lab.stop());

    test("runs each kind of workload, on kubelets of that version", async () => {
      expect(await podsOf("agent", "spec.nodeName")).toEqual(["ncn-w001", "ncn-w002"]);
      expect(await podsOf("db", "metadata.name")).toEqual(["db-0", "db-1"]);
      expect(await kubectl("logs deployment/web")).toBe("red");
      expect(await inPod("db-0", "hostname; exit 3")).toMatchObject({ code: 3, stdout: "db-0\n" });
      expect(await kubectl("get node ncn-w001 -o jsonpath={.status.nodeInfo.kubeletVersion}")).toContain(
        `v${version}.`,
      );
    });

    test("a pod reaches the pods of both nodes", async () => {
      for (const address of await podsOf("agent", "status.podIP")) {
        expect((await inPod("db-0", `wget -qO- http://${address}/colour`)).stdout).toBe("red");
      }
    });

    test("a changed ConfigMap reaches running pods and those of a rollout", async () => {
      await kubectl("apply -f -", settings("blue"));
      await until(async () => (await inPod("db-0", "cat /settings/colour")).stdout === "blue", "the volume");
      await kubectl(`set image deployment/web web=${cluster.otherImage}`);
      await rolledOut("deployment/web");
      await until(async () => (await podsOf("web", "metadata.name")).length === 1, "the old pod to go");
      expect(await kubectl("logs deployment/web")).toBe("blue");
    });

    test("a disruption budget blocks a drain, which otherwise moves the pod", async () => {
      const [before] = await podsOf("web", "spec.nodeName");
      const drain = `drain ${before} --ignore-daemonsets --pod-selector=app=web`;
      await kubectl("create pdb web --selector=app=web --min-available=1");
      const blocked = await cluster.kubectl(`${drain} --timeout=3s`.split(" "));
      expect(blocked).toMatchObject({ code: 1, stderr: expect.stringContaining("disruption budget") });
      await kubectl("delete pdb web");
      await kubectl(`${drain} --timeout=60s`);
      await rolledOut("deployment/web");
      expect(await podsOf("web", "spec.nodeName")).toEqual([before === "ncn-w001" ? "ncn-w002" : "ncn-w001"]);
      await kubectl(`uncordon ${before}`);
    });

    test("pods come back after their node reboots", async () => {
      const node = cluster.lab.host(await kubectl("get pod db-0 -o jsonpath={.spec.nodeName}"));
      await node.reboot();
      await until(async () => (await inPod("db-0", "true")).code === 0, "db-0", {
        timeout: 90_000,
        every: 1000,
      });
    });

    test("pods and nodes are confined", async () => {
      const mounts = (await inPod("db-0", "cat /proc/mounts")).stdout;
      for (const path of ["/proc/sys", "/sys", "/kernel"])
        expect(mounts).toMatch(new RegExp(` ${path} \\w+ ro,`));
      const capabilities = /CapBnd:\s*(\w+)/.exec((await inPod("db-0", "cat /proc/1/status")).stdout)?.[1];
      const mknod = 1n << 27n;
      expect(BigInt(`0x${capabilities}`) & mknod).toBe(0n);
      const privileged = await cluster.kubectl(["run", "root", "--privileged", `--image=${cluster.image}`]);
      expect(privileged.stderr).toContain("disallowed by cluster policy");
      for (const node of cluster.nodes) expect(await node.sh("ip route show default")).toBe("");
      expect(machineState()).toEqual(machineAtFirst);
    });

    test("nothing is left when the lab stops", async () => {
      const { state, cgroup, memoryCgroup } = cluster.lab.keeper;
      const traces = [state, cgroup, memoryCgroup].filter(Boolean);
      expect(traces.filter(existsSync)).toEqual(traces);
      expect(processesIn(cgroup)).toEqual(expect.arrayContaining(["kubelet", "containerd-shim", "httpd"]));
      await cluster.lab.stop();
      expect(traces.filter(existsSync)).toEqual([]);
      await until(() => processesIn(cgroup).length === 0, "the dead to be reaped", { timeout: 10_000 });
      expect(machineState()).toEqual(machineAtFirst);
    });
  });
});

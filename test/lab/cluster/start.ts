import { type HostSpec, type Lab, type LabHost, type LabOptions, startLab } from "../lab.ts";
import type { Files } from "../machine/disk.ts";
import { outputOf, type Result, until } from "../machine/process.ts";
import { type Identity, identify } from "../network.ts";
import { adminConf, apiserverReady, KubeadmFiles, kubectlFiles, nodeObject } from "../site/kubernetes.ts";
import { etcdVersions, type KubernetesVersion, kubernetesVersions } from "../site/versions.ts";
import { apiserverFlags, componentConf, controllerFiles } from "./control-plane.ts";
import { image, importImages, nodeFiles, otherImage, runtimePackages } from "./node.ts";

export interface ClusterOptions extends LabOptions {
  /** How many hosts there are beside the master. */
  nodes?: number;
  /** Runs the controller manager and the scheduler, and kubelet and containerd on the nodes. */
  pods?: boolean;
  version?: KubernetesVersion;
  apiserverFlags?: string[];
}

export interface LabCluster {
  lab: Lab;
  master: LabHost;
  nodes: LabHost[];
  /** A busybox. Unless given a command, it sleeps until it is told to end. */
  image: string;
  /** The same under another tag, for a rollout. */
  otherImage: string;
  /** Runs kubectl as the administrator, by default on the master. */
  kubectl(args: string[], options?: { input?: string; on?: LabHost }): Promise<Result>;
}

export async function startCluster(options: ClusterOptions = {}): Promise<LabCluster> {
  const { pods = false, version = "1.34" } = options;
  const master = identify("ncn-m001", 1);
  const nodes = Array.from({ length: options.nodes ?? 2 }, (_, index) =>
    identify(`ncn-w${String(index + 1).padStart(3, "0")}`, index + 2),
  );
  const kubeadm = await KubeadmFiles.of([master]);
  const kubernetes = kubernetesVersions[version];
  const kubeconfig = kubeadm.kubeconfig(`${master.address}:6443`);
  const client: Files = { ...kubectlFiles, [adminConf]: kubeconfig };
  const component: Files = { [componentConf]: kubeconfig, ...kubeadm.authority() };

  const masterSpec: HostSpec = {
    name: master.name,
    systemd: true,
    packages: [etcdVersions["3.5"], kubernetes],
    files: {
      ...client,
      ...kubeadm.keys(master),
      // A lone member waits out most of an election timeout before it leads.
      ...kubeadm.etcd(master, ["--heartbeat-interval=50 --election-timeout=250"]),
      ...kubeadm.apiserver(master, [...apiserverFlags(version, pods), ...(options.apiserverFlags ?? [])]),
      ...(pods && { ...component, ...controllerFiles }),
    },
  };
  const nodeSpec = (node: Identity): HostSpec => ({
    name: node.name,
    systemd: pods,
    packages: pods ? [runtimePackages, kubernetes] : kubernetes,
    files: { ...client, ...(pods && { ...component, ...nodeFiles(node, nodes, version) }) },
  });
  const lab = await startLab({
    ...options,
    operator: {
      ...options.operator,
      packages: [options.operator?.packages ?? [], kubernetes].flat(),
      files: { ...client, ...options.operator?.files },
    },
    hosts: [masterSpec, ...nodes.map(nodeSpec), ...(options.hosts ?? [])],
  });
  const cluster: LabCluster = {
    lab,
    master: lab.host(master.name),
    nodes: nodes.map(({ name }) => lab.host(name)),
    image,
    otherImage,
    kubectl: (args, { input = "", on = cluster.master } = {}) =>
      on.start(["kubectl", `--kubeconfig=${adminConf}`, ...args], { input }).done,
  };
  return lab.prepare(async () => {
    const importing = pods ? cluster.nodes.map((node) => node.sh(whenContainerdIsUp + importImages)) : [];
    await Promise.all([apiserverReady(cluster.master), ...importing]);
    await (pods ? startPods(cluster) : registerNodes(cluster, version));
    return cluster;
  });
}

const whenContainerdIsUp = "systemctl start containerd\n";

async function registerNodes({ nodes, kubectl }: LabCluster, version: KubernetesVersion): Promise<void> {
  const items = nodes.map(({ name }) => nodeObject(name, version));
  if (items.length > 0) {
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    await outputOf("Registering the nodes", kubectl(["create", "--validate=false", "-f", "-"], { input }));
  }
  // 1.24 is ready before it has made this namespace.
  await until(async () => (await kubectl(["get", "namespace/default"])).code === 0, "the default namespace");
}

async function startPods({ master, nodes, kubectl }: LabCluster): Promise<void> {
  // Started before the API server, these would back off from it for many seconds.
  await Promise.all([
    master.sh("systemctl enable --now kube-controller-manager kube-scheduler"),
    ...nodes.map((node) => node.sh("systemctl enable --now kubelet")),
  ]);
  const wait = (host: LabHost, unit: string, args: string[], output: string) =>
    until(
      async () => {
        const { code, stdout } = await kubectl(["get", ...args]);
        return code === 0 && stdout === output;
      },
      async () => `${unit} on ${host.name}:\n${await host.sh(`journalctl -n 30 -u ${unit}`)}`,
      { timeout: 120_000, every: 400 },
    );
  // No pod is admitted without the first, or starts without the second.
  const needed = ["serviceaccount/default", "configmap/kube-root-ca.crt"];
  await wait(master, "kube-controller-manager", [...needed, "-o", "name"], `${needed.join("\n")}\n`);
  const readyAndTaints = 'jsonpath={.status.conditions[?(@.type=="Ready")].status}{.spec.taints}';
  for (const node of nodes) await wait(node, "kubelet", ["node", node.name, "-o", readyAndTaints], "True");
}

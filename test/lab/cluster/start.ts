import { type HostSpec, type Lab, type LabHost, type LabOptions, startLab } from "../lab.ts";
import type { Files } from "../machine/disk.ts";
import { LabError, type Result } from "../machine/process.ts";
import { type Identity, identify } from "../network.ts";
import { adminConf, apiserverReady, Cluster, kubectlFiles, nodeObject } from "../site/kubernetes.ts";
import { etcdVersions, type KubernetesVersion, kubernetesVersions } from "../site/versions.ts";

export interface ClusterOptions extends LabOptions {
  /** How many hosts there are beside the master. */
  nodes?: number;
  apiserverFlags?: string[];
}

export interface LabCluster {
  lab: Lab;
  master: LabHost;
  nodes: LabHost[];
  /** Runs kubectl as the administrator, by default on the master. */
  kubectl(args: string[], options?: { input?: string; on?: LabHost }): Promise<Result>;
}

const apiserverFlags = [
  // Without it, open watches hold up a restart for 60 s.
  "--shutdown-watch-termination-grace-period=2s",
  // No controller would make the service account that this plugin demands of a pod.
  "--disable-admission-plugins=ServiceAccount",
];

export async function startCluster(options: ClusterOptions = {}): Promise<LabCluster> {
  const version = "1.34";
  const master = identify("ncn-m001", 1);
  const nodes = Array.from({ length: options.nodes ?? 2 }, (_, index) =>
    identify(`ncn-w${String(index + 1).padStart(3, "0")}`, index + 2),
  );
  const layout = await Cluster.of([master]);
  const kubernetes = kubernetesVersions[version];
  const kubeconfig = layout.kubeconfig(`${master.address}:6443`);
  const client: Files = { ...kubectlFiles, [adminConf]: kubeconfig };

  const masterSpec: HostSpec = {
    name: master.name,
    systemd: true,
    packages: [etcdVersions["3.5"], kubernetes],
    files: {
      ...client,
      ...layout.keys(master),
      // A lone member waits out most of an election timeout before it leads.
      ...layout.etcd(master, ["--heartbeat-interval=50 --election-timeout=250"]),
      ...layout.apiserver(master, [...apiserverFlags, ...(options.apiserverFlags ?? [])]),
    },
  };
  const nodeSpec = (node: Identity): HostSpec => ({
    name: node.name,
    packages: kubernetes,
    files: client,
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
    kubectl: (args, { input = "", on = cluster.master } = {}) =>
      on.start(["kubectl", `--kubeconfig=${adminConf}`, ...args], { input }).done,
  };
  try {
    await apiserverReady(cluster.master);
    await registerNodes(cluster, version);
    return cluster;
  } catch (error) {
    await lab.stop();
    throw error;
  }
}

async function registerNodes({ nodes, kubectl }: LabCluster, version: KubernetesVersion): Promise<void> {
  const items = nodes.map(({ name }) => nodeObject(name, version));
  if (items.length > 0) {
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    const { code, stderr } = await kubectl(["create", "--validate=false", "-f", "-"], { input });
    if (code !== 0) throw new LabError(`Could not register the nodes: ${stderr}`);
  }
}

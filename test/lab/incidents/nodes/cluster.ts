import { type ClusterOptions, type LabCluster, startCluster } from "../../cluster/start.ts";
import type { LabHost } from "../../lab.ts";
import { outputOf, until } from "../../machine/process.ts";

/** A cluster with pods, for the incidents of its nodes. Its inventory is in the default place. */
export class NodeLab {
  constructor(readonly cluster: LabCluster) {}

  static async start(options: ClusterOptions = {}): Promise<NodeLab> {
    const nodes = new NodeLab(await startCluster({ pods: true, ...options }));
    await nodes.cluster.lab.prepare(() => nodes.nameHosts(({ name }) => name));
    return nodes;
  }

  /** Writes the inventory, with the line that `entry` gives for each host. */
  nameHosts(entry: (host: LabHost) => string): Promise<void> {
    const { lab, master, nodes } = this.cluster;
    const storage = lab.hosts.filter(({ name }) => name.startsWith("ncn-s"));
    const groups = Object.entries({ masters: [master], workers: nodes, storage });
    const lines = groups.flatMap(([group, hosts]) => [`[${group}]`, ...hosts.map(entry)]);
    return lab.operator.write("/etc/runbook/inventory", `${lines.join("\n")}\n`);
  }

  /** Takes the words of a command line. Throws if kubectl fails. */
  async kubectl(line: string, input?: object): Promise<string> {
    const result = this.cluster.kubectl(line.split(" "), { input: input ? JSON.stringify(input) : "" });
    return (await outputOf(`kubectl ${line}`, result)).trim();
  }

  async await(line: string, wanted: (output: string) => boolean): Promise<void> {
    const holds = () => this.kubectl(line).then(wanted, () => false);
    await until(holds, `kubectl ${line}`, { timeout: 150_000, every: 1000 });
  }

  awaitReady({ name }: LabHost, isReady = true): Promise<void> {
    const status = 'jsonpath={.status.conditions[?(@.type=="Ready")].status}';
    return this.await(`get node ${name} -o ${status}`, (output) => (output === "True") === isReady);
  }

  /** Starts a workload of one pod on the node. The pod is given up a second after its node is. */
  async run(kind: "StatefulSet" | "Deployment", name: string, node: LabHost): Promise<void> {
    const labels = { app: name };
    const preference = { matchFields: [{ key: "metadata.name", operator: "In", values: [node.name] }] };
    const spec = {
      containers: [{ name, image: this.cluster.image }],
      terminationGracePeriodSeconds: 2,
      affinity: {
        nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }] },
      },
      tolerations: ["not-ready", "unreachable"].map((state) => ({
        key: `node.kubernetes.io/${state}`,
        operator: "Exists",
        effect: "NoExecute",
        tolerationSeconds: 1,
      })),
    };
    await this.await(`get node ${node.name} -o jsonpath={.spec.taints}`, (taints) => taints === "");
    await this.kubectl("create -f -", {
      apiVersion: "apps/v1",
      kind,
      metadata: { name },
      spec: {
        ...(kind === "StatefulSet" && { serviceName: name }),
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec },
      },
    });
    const where = "jsonpath={.items[*].spec.nodeName},{.items[*].status.containerStatuses[0].ready}";
    await this.await(`get pods -l app=${name} -o ${where}`, (output) => output === `${node.name},true`);
  }

  awaitTerminating(pod: string): Promise<void> {
    return this.await(`get pod ${pod} -o jsonpath={.metadata.deletionTimestamp}`, Boolean);
  }
}

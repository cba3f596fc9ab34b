import type { HostSpec, LabHost } from "../lab.ts";
import { until } from "../machine/process.ts";
import { adminConf, kubectlFiles } from "../site/kubernetes.ts";
import { kubernetesVersions } from "../site/versions.ts";
import { type ClusterOptions, type LabCluster, startCluster } from "./start.ts";
import { FIRST_PASSWORD, LEDGER_FOLDER, ledgerPod, tenantObjects } from "./tenant-objects.ts";

/** `kubectl proxy`, on the master's loopback. A curl costs a tenth of what a kubectl does. */
const PROXY = "http://127.0.0.1:8001";
const AUDIT = { policy: "/etc/kubernetes/audit.json", log: "/var/log/audit.jsonl" };

const auditPolicy = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  omitManagedFields: true,
  rules: [
    // What only the controllers and kubelet write.
    { level: "None", namespaces: ["kube-node-lease"] },
    {
      level: "None",
      resources: ["", "apps", "events.k8s.io"].map((group) => ({
        group,
        resources: ["*/status", "events", "replicasets", "pods/binding", "serviceaccounts/token"],
      })),
    },
    { level: "Request", verbs: ["create", "update", "patch", "delete", "deletecollection"] },
  ],
};

const PLURALS = { ConfigMap: "configmaps", Secret: "secrets", Deployment: "deployments", Pod: "pods" };
/** A restart leaves its time behind, and so does the restart that undoes it. */
const MANAGED = /^(deployment.kubernetes.io\/revision|kubectl.kubernetes.io\/restartedAt)$/;

function contentOf({ metadata: { labels, annotations, finalizers, deletionTimestamp }, status, ...rest }) {
  const isEmpty = (value) => JSON.stringify(value, kept) === "{}";
  const kept = (key, value) =>
    MANAGED.test(key) || (key === "annotations" && isEmpty(value)) ? undefined : value;
  return JSON.stringify({ labels, annotations, finalizers, deletionTimestamp, ...rest }, kept);
}

/** A host with kubectl, and a namespace and a node that no other tenant uses. It shares no code with the product. */
export class Tenant {
  /** The reading of the untouched namespace. */
  original: Record<string, string> = {};
  /** The start of a password, as a Secret spells it. */
  readonly withheld = btoa(FIRST_PASSWORD).slice(0, 10);
  /** How many of the host's writes came before the last reset. */
  private earlier = 0;

  constructor(
    readonly cluster: LabCluster,
    readonly host: LabHost,
    /** Its pods run here, unless it is cordoned. Then they go to the spare, which all tenants share. */
    readonly node: string,
    private readonly spare: LabHost,
  ) {}

  get namespace(): string {
    return this.host.name;
  }

  async build(): Promise<void> {
    await this.send("POST", "/api/v1/namespaces", { metadata: { name: this.namespace } });
    await this.send("POST", `${this.path("serviceaccounts")}`, { metadata: { name: "pods" } });
    await this.create(ledgerPod(this.cluster.image, this.spare.name, this.namespace));
    await this.rebuild();
    this.original = await this.read();
  }

  /** The objects without what the server manages, and the configuration that each pod started with. */
  async read(): Promise<Record<string, string>> {
    const { objects, pods } = await this.settled();
    const reading = {};
    const add = (key, value) => {
      reading[key] = [reading[key] ?? [], value].flat().sort().join("\n");
    };
    for (const { metadata } of pods.filter(({ metadata }) => metadata.ownerReferences)) {
      const log = () => this.curl(`${PROXY}${this.path("pods")}/${metadata.name}/log`);
      add(`pods of ${metadata.labels.app}`, (await until(log, `the log of ${metadata.name}`)).trim());
    }
    for (const object of objects) {
      const { name, generateName } = object.metadata;
      add(`${object.kind} ${generateName ? `${generateName}*` : name}`, contentOf(object));
    }
    add("ledger", await this.spare.sh(`cat ${this.ledger} 2>/dev/null || :`));
    return reading;
  }

  /** Each write that the API server has stored for this host since the last reset, as in `patch secrets login`. */
  async writes(): Promise<string[]> {
    return (await this.allWrites()).slice(this.earlier);
  }

  /** Makes all as it first was, with `shell` as the host's /bin/sh. */
  async reset(shell: string): Promise<void> {
    await this.host.sh(`flock /run/lock/runbook.lock true
      rm -rf /var/lib/runbook /run/runbook /root/runs; ln -sf "$(command -v ${shell})" /bin/sh`);
    // The Lease of a run that was killed would keep the next one out until it lapsed.
    const leases = (await this.writes()).flatMap((write) => /^create leases (.*)/.exec(write)?.[1] ?? []);
    for (const name of new Set(leases))
      await this.cluster.master.sh(
        `curl -s -X DELETE ${PROXY}/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/${name}`,
      );
    const isOriginal = async () => JSON.stringify(await this.read()) === JSON.stringify(this.original);
    const { pods, pending } = await this.look();
    const hasMoved = pods.some(
      ({ metadata, spec }) => metadata.ownerReferences && spec.nodeName !== this.node,
    );
    if (pending || hasMoved || !(await isOriginal())) {
      await this.rebuild();
      if (!(await isOriginal())) throw new Error(`${this.namespace} could not be reset`);
    }
    this.earlier = (await this.allWrites()).length;
  }

  private get ledger(): string {
    return `${LEDGER_FOLDER}/${this.namespace}`;
  }

  private async rebuild(): Promise<void> {
    const others = "?fieldSelector=metadata.name!=kube-root-ca.crt,metadata.name!=ledger";
    const plurals = ["deployments", "replicasets", "pods", "configmaps", "secrets"];
    await this.curl(`-X DELETE ${plurals.map((one) => `'${PROXY}${this.path(one)}${others}'`).join(" ")}`);
    await this.send("PATCH", `/api/v1/nodes/${this.node}`, { spec: { unschedulable: null } });
    await this.spare.sh(`rm -f ${this.ledger}`);
    // The scheduler would pass over a node that still has the taint of its cordon.
    await this.settled();
    for (const object of tenantObjects(this.cluster.image, this.node, this.spare.name))
      await this.create(object);
  }

  private async look() {
    const urls = [`/api/v1/nodes/${this.node}`, ...Object.values(PLURALS).map((one) => this.path(one))];
    const answers = await this.curl(urls.map((url) => PROXY + url).join(" "));
    const [node, ...lists] = answers
      .trim()
      .split(/\n(?=\{)/)
      .map((text) => JSON.parse(text));
    const all = lists.flatMap(({ kind, items }) => items.map((one) => ({ kind: kind.slice(0, -4), ...one })));
    const pods = all.filter(({ kind }) => kind === "Pod");
    const workloads = all.filter(({ kind }) => kind === "Deployment");
    const isUp = ({ metadata, status }) =>
      !metadata.deletionTimestamp && status.containerStatuses?.every(({ ready }) => ready);
    const isDone = ({ metadata, spec, status }) =>
      status.observedGeneration === metadata.generation &&
      ["replicas", "updatedReplicas", "readyReplicas"].every((key) => (status[key] ?? 0) === spec.replicas);
    const { taints, ...spec } = node.spec;
    const pending =
      pods.find((pod) => !isUp(pod)) ??
      workloads.find((one) => !isDone(one)) ??
      (Boolean(taints) !== Boolean(spec.unschedulable) ? node : undefined) ??
      (pods.filter(({ metadata }) => metadata.ownerReferences).length !==
        workloads.reduce((sum, one) => sum + one.spec.replicas, 0) && { pods });
    const objects = all.filter(({ metadata }) => !metadata.ownerReferences && !/^kube-/.test(metadata.name));
    return { objects: [...objects, { ...node, spec }], pods, pending };
  }

  /** Waits until the controllers have nothing left to do. */
  private async settled() {
    let seen = await this.look();
    if (!seen.pending) return seen;
    await until(
      async () => {
        seen = await this.look();
        return !seen.pending;
      },
      async () => `${this.namespace} to settle: ${JSON.stringify(seen.pending.status ?? seen.pending)}`,
      { timeout: 60_000, every: 300 },
    );
    return seen;
  }

  private async allWrites(): Promise<string[]> {
    const lines = await this.cluster.master.sh(
      `grep -F '"sourceIPs":["${this.host.address}"]' ${AUDIT.log} || [ $? = 1 ]`,
    );
    return lines
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter(({ requestURI, requestObject }) => !/dryRun/.test(requestURI + JSON.stringify(requestObject)))
      .filter(({ responseStatus }) => responseStatus.code < 300)
      .map(({ verb, objectRef: { resource, subresource, name }, requestObject }) =>
        [verb, subresource ?? resource, name ?? `${requestObject?.metadata?.generateName}*`].join(" "),
      );
  }

  private path(plural: string): string {
    const group = /^(deployments|replicasets)$/.test(plural) ? "/apis/apps/v1" : "/api/v1";
    return `${group}/namespaces/${this.namespace}/${plural}`;
  }

  private create(object) {
    return this.send("POST", this.path(PLURALS[object.kind]), object);
  }

  private send(method: "POST" | "PATCH", path: string, body: object) {
    const type = method === "PATCH" ? "merge-patch+json" : "json";
    return this.curl(`-X ${method} -H 'Content-Type: application/${type}' -d @- ${PROXY}${path}`, body);
  }

  private curl(words: string, body?: object): Promise<string> {
    return this.cluster.master.sh(`curl -sS -A tenant --fail-early --fail-with-body ${words}`, {
      input: JSON.stringify(body ?? {}),
    });
  }
}

/** A cluster with pods, and so many tenants. Their hosts run nothing but sshd, so no file there changes by itself. */
export async function startTenants(count: number, options: ClusterOptions = {}) {
  const hosts = Array.from(
    { length: count },
    (_, index): HostSpec => ({
      name: `tenant${index + 1}`,
      node: true,
      packages: kubernetesVersions[options.version ?? "1.34"],
      files: kubectlFiles,
    }),
  );
  const cluster = await startCluster({
    ...options,
    ...{ pods: true, nodes: count + 1, hosts },
    files: { [AUDIT.policy]: JSON.stringify(auditPolicy) },
    apiserverFlags: [
      `--audit-policy-file=${AUDIT.policy} --audit-log-path=${AUDIT.log} --audit-log-maxsize=4000`,
    ],
  });
  const { lab, master, nodes } = cluster;
  return lab.prepare(async () => {
    await master.sh(`setsid -f kubectl --kubeconfig ${adminConf} proxy >/dev/null 2>&1`);
    await until(async () => (await master.run(`curl -sf ${PROXY}/version`)).code === 0, "kubectl proxy");
    const tenants = hosts.map(
      ({ name }, at) => new Tenant(cluster, lab.host(name), nodes[at].name, nodes[count]),
    );
    const kubeconfig = await master.read(adminConf);
    for (const { host } of tenants) {
      await host.sh("mkdir -p /etc/kubernetes");
      await host.write(adminConf, kubeconfig);
    }
    await Promise.all(tenants.map((tenant) => tenant.build()));
    return { lab, tenants };
  });
}

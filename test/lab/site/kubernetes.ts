import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cached, cacheFolder } from "../cache/cache.ts";
import { baseImage, type Packages } from "../cache/layers.ts";
import type { LabHost } from "../lab.ts";
import type { Files } from "../machine/disk.ts";
import { LabError, until } from "../machine/process.ts";
import { type Identity, virtualAddress } from "../network.ts";
import { command, program, restarts, service } from "./units.ts";
import { etcdVersions, kubernetesVersions } from "./versions.ts";

export const kubernetesWithoutEtcd: Packages = kubernetesVersions["1.34"];
export const kubernetesPackages: Packages = { ...kubernetesWithoutEtcd, ...etcdVersions["3.5"] };

export const adminConf = "/etc/kubernetes/admin.conf";
export const pki = "/etc/kubernetes/pki";

/** The files of a cluster's control plane and clients, laid out as kubeadm does. */
export class KubeadmFiles {
  private constructor(
    private readonly masters: Identity[],
    private readonly certificates: string,
  ) {}

  static async of(masters: Identity[]): Promise<KubeadmFiles> {
    const entry = await cached({
      kind: "certificates",
      doing: "making the cluster's certificates",
      script: "certificates.sh",
      args: [
        (await baseImage()).base,
        virtualAddress,
        ...masters.map(({ name, address }) => `${name}=${address}`),
      ],
    });
    return new KubeadmFiles(masters, join(cacheFolder, entry));
  }

  /** The administrator's kubeconfig. By default it goes through a site's HAProxy. */
  kubeconfig(server = `${virtualAddress}:6442`): Files[string] {
    const data = (name: string) => readFileSync(join(this.certificates, name), "base64");
    const content = `apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: ${data("ca.crt")}
    server: https://${server}
  name: kubernetes
contexts:
- context:
    cluster: kubernetes
    user: kubernetes-admin
  name: kubernetes-admin@kubernetes
current-context: kubernetes-admin@kubernetes
kind: Config
preferences: {}
users:
- name: kubernetes-admin
  user:
    client-certificate-data: ${data("admin.crt")}
    client-key-data: ${data("admin.key")}
`;
    return { content, mode: 0o600 };
  }

  keys({ name }: Identity): Files {
    return this.#pairs({
      ca: "ca",
      sa: "sa",
      apiserver: `apiserver-${name}`,
      "apiserver-etcd-client": "etcd-client",
      "apiserver-kubelet-client": "kubelet-client",
      "front-proxy-ca": "front-proxy-ca",
      "front-proxy-client": "front-proxy-client",
      "etcd/ca": "etcd-ca",
      "etcd/healthcheck-client": "etcd-healthcheck",
      "etcd/server": `etcd-${name}`,
      "etcd/peer": `etcd-${name}`,
    });
  }

  /** The certificate by which a kubelet knows its clients. */
  authority(): Files {
    return { [`${pki}/ca.crt`]: readFileSync(join(this.certificates, "ca.crt")) };
  }

  /** Takes the place of each certificate and key, mapped to its name in certificates.sh. */
  #pairs(pairs: Record<string, string>): Files {
    const read = (file: string) => readFileSync(join(this.certificates, file));
    return Object.fromEntries(
      Object.entries(pairs).flatMap(([place, made]) => [
        [`${pki}/${place}.crt`, read(`${made}.crt`)],
        [`${pki}/${place}.key`, { content: read(`${made}.key`), mode: 0o600 }],
      ]),
    );
  }

  etcd({ name, address }: Identity, flags: string[]): Files {
    const members = this.masters.map((master) => `${master.name}=https://${master.address}:2380`);
    const start = command([
      "/usr/bin/etcd",
      `--name=${name}`,
      "--data-dir=/var/lib/etcd",
      `--listen-client-urls=https://${address}:2379,https://127.0.0.1:2379`,
      `--advertise-client-urls=https://${address}:2379`,
      `--listen-peer-urls=https://${address}:2380`,
      `--initial-advertise-peer-urls=https://${address}:2380`,
      `--initial-cluster=${members.join(",")}`,
      "--initial-cluster-state=new",
      `--client-cert-auth --trusted-ca-file=${pki}/etcd/ca.crt`,
      `--cert-file=${pki}/etcd/server.crt --key-file=${pki}/etcd/server.key`,
      `--peer-client-cert-auth --peer-trusted-ca-file=${pki}/etcd/ca.crt`,
      `--peer-cert-file=${pki}/etcd/peer.crt --peer-key-file=${pki}/etcd/peer.key`,
      // A busy machine must not pass for a lost leader.
      "--heartbeat-interval=300 --election-timeout=3000",
      ...flags,
    ]);
    return service("etcd", "etcd", [start, ...restarts]);
  }

  apiserver({ address }: Identity, flags: string[]): Files {
    const start = command([
      "/usr/local/bin/kube-apiserver",
      `--advertise-address=${address}`,
      `--etcd-servers=${this.masters.map((master) => `https://${master.address}:2379`).join(",")}`,
      `--etcd-cafile=${pki}/etcd/ca.crt`,
      `--etcd-certfile=${pki}/apiserver-etcd-client.crt --etcd-keyfile=${pki}/apiserver-etcd-client.key`,
      `--tls-cert-file=${pki}/apiserver.crt --tls-private-key-file=${pki}/apiserver.key`,
      `--client-ca-file=${pki}/ca.crt --authorization-mode=RBAC`,
      `--service-account-key-file=${pki}/sa.crt --service-account-signing-key-file=${pki}/sa.key`,
      "--service-account-issuer=https://kubernetes.default.svc --service-cluster-ip-range=10.16.0.0/12",
      // Nothing here needs these, and they cost time at boot.
      "--watch-cache=false --profiling=false",
      ...flags,
    ]);
    return service("kube-apiserver", "Kubernetes API server", [start, "Environment=GOGC=200", ...restarts]);
  }
}

export function apiserverReady(master: LabHost): Promise<unknown> {
  const what = async () => `the API server on ${master.name}:\n${await master.sh("journalctl -n 20")}`;
  const ready = async () => {
    if ((await master.run(`curl -skfm 10 https://${master.address}:6443/readyz`)).code === 0) return true;
    const restarts = Number(await master.sh("systemctl show --value -p NRestarts kube-apiserver"));
    if (restarts > 3) throw new LabError(`Gave up on ${await what()}`);
    return false;
  };
  return until(ready, what, { timeout: 200_000, every: 400 });
}

export const kubectlFiles: Files = { "/usr/bin/kubectl": { link: "/usr/local/bin/kubectl" } };

export const standInKubectlFiles: Files = {
  "/usr/bin/kubectl": program("stand-in/kubectl.sh"),
  "/opt/stand-in/kubectl": { link: "/usr/bin/python3" },
  "/opt/stand-in/rollout": program("stand-in/client.py"),
};

export const standInApiserver = (nodes: string[]): Files => ({
  "/opt/stand-in/server.py": program("stand-in/server.py"),
  ...service("kube-apiserver", "Stand-in for the Kubernetes API server", [
    `ExecStart=/usr/bin/python3 /opt/stand-in/server.py ${nodes.join(" ")}`,
    ...restarts,
  ]),
});

/** Listens where an API server would, and hands each connection to a real one. */
export const relayTo = ({ name, address }: Identity): Files =>
  service("kube-apiserver", `Stand-in for the Kubernetes API server: a relay to ${name}`, [
    `ExecStart=/usr/bin/socat TCP-LISTEN:6443,fork,reuseaddr,backlog=256 TCP:${address}:6443`,
    ...restarts,
  ]);

/** A node that is Ready without a kubelet. */
export const nodeObject = (name: string, version = "1.34") => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: {
    name,
    labels: name.startsWith("ncn-m") ? { "node-role.kubernetes.io/control-plane": "" } : {},
  },
  status: { conditions: [{ type: "Ready", status: "True" }], nodeInfo: { kubeletVersion: `v${version}` } },
});

/** The nodes, and the DaemonSet that never rolls out, since no controller runs. */
export function clusterObjects(nodes: string[]): string {
  const labels = { name: "weave-net" };
  const daemonSet = {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { name: "weave-net", namespace: "kube-system" },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "weave", image: "weave" }] } },
    },
  };
  return JSON.stringify({
    apiVersion: "v1",
    kind: "List",
    items: [...nodes.map((name) => nodeObject(name)), daemonSet],
  });
}

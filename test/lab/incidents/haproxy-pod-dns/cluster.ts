import { type Lab, type LabHost, startLab, until } from "../../lab.ts";
import type { Files } from "../../machine/disk.ts";
import { identify } from "../../network.ts";
import { program, service } from "../../site/units.ts";
import { apiServerFiles } from "../octavia-timeouts/api-server.ts";

export const API_NAME = "api-int.ocp.example.com";
export const MANIFEST = "/etc/kubernetes/manifests/haproxy.yaml";
/** The site's name server, which knows nothing of the cluster. */
export const SITE_DNS = "127.0.0.53";

/** From 4.5.15 to 4.7 the monitor starts by copying the node's file. That one has no liveness probe here. */
export function manifest({ copies, platform = "kni" }: { copies: boolean; platform?: string }): string {
  const watch = `while getent hosts ${API_NAME} >/dev/null; do sleep 1; done; exit 1`;
  const monitor = copies ? `cp /host/etc/resolv.conf /etc/resolv.conf; exec sleep infinity` : watch;
  const containers = [
    { name: "haproxy", command: ["haproxy", "-db", "-f", "/etc/haproxy/haproxy.cfg"] },
    { name: "haproxy-monitor", command: ["sh", "-c", monitor] },
  ];
  const metadata = { name: "haproxy", namespace: `openshift-${platform}-infra` };
  return JSON.stringify({ kind: "Pod", metadata, spec: { containers } }, null, 2);
}

const haproxyConfig = `global
  maxconn 100
  nbthread 1
defaults
  mode tcp
  timeout connect 10s
  timeout client 1d
  timeout server 1d
frontend  main
  bind :9445
  default_backend masters
listen health_check_http_url
  bind :50936
  mode http
  monitor-uri /readyz
backend masters
  server api ${API_NAME}:6443
`;

const kubeconfig = `clusters:
- cluster:
    server: https://${API_NAME}:6443
  name: default-cluster
contexts:
- context:
    cluster: default-cluster
  name: default-context
current-context: default-context
`;

/** A real site has one platform. Here each master has another, and so another namespace for its pod. */
const PLATFORMS = ["kni", "vsphere", "openstack"];

const nameServer = (unit: string, address: string, records: string) =>
  service(unit, "A name server", [
    "Type=forking",
    `ExecStart=/usr/sbin/dnsmasq --conf-file= --pid-file= --no-resolv --no-hosts --local=/#/ --bind-interfaces --listen-address=${address} ${records}`,
  ]);

const resolvConf = (...servers: string[]) => servers.map((server) => `nameserver ${server}\n`).join("");

const masterFiles = (address: string, platform: string): Files => ({
  ...apiServerFiles,
  ...nameServer("site-dns", SITE_DNS, ""),
  ...nameServer("node-dns", address, `--host-record=${API_NAME},${address}`),
  ...service("kubelet", "Stand-in for kubelet", ["ExecStart=/usr/local/bin/kubelet", "KillSignal=SIGKILL"]),
  "/usr/local/bin/kubelet": program("../incidents/haproxy-pod-dns/kubelet.py"),
  "/usr/local/bin/crictl": program("../incidents/haproxy-pod-dns/crictl.sh"),
  "/etc/resolv.conf": resolvConf(address, SITE_DNS),
  "/etc/haproxy/haproxy.cfg": haproxyConfig,
  "/var/lib/kubelet/kubeconfig": {
    content: kubeconfig,
    mode: 0o600,
  },
  "/etc/sudoers.d/core": { content: "core ALL=(ALL) NOPASSWD: ALL\n", mode: 0o440 },
  [MANIFEST]: manifest({ copies: false, platform }),
});

const addCore = "useradd -m -p '*' core; cp -r /root/.ssh /home/core; chown -R core /home/core";

export const requestThrough = ({ name }: LabHost) => `curl -sSk https://${name}:9445/readyz`;

export const podId = (master: LabHost) =>
  master.sh(`crictl pods | jq -j '.items[] | select(.state == "SANDBOX_READY").id'`);

/** Three masters, each with its own name server and an HAProxy pod. */
export async function startMasters(): Promise<Lab> {
  const lab = await startLab({
    hosts: ["master-0", "master-1", "master-2"].map((name, index) => ({
      name,
      systemd: true,
      packages: [{ debian: ["haproxy"] }, { debian: ["dnsmasq-base", "runc"] }],
      files: masterFiles(identify(name, index + 1).address, PLATFORMS[index]),
    })),
    operator: { files: { "/etc/runbook/inventory": "[masters]\nmaster-[0:2] ansible_user=core\n" } },
  });
  return lab.prepare(async () => {
    await Promise.all(lab.hosts.map((master) => master.sh(addCore)));
    for (const master of lab.hosts) {
      await until(
        async () => (await master.run(requestThrough(master))).code === 0,
        `HAProxy on ${master.name}`,
      );
    }
    return lab;
  });
}

/** Has the pod made while the node's file lacks its own name server, which is then put first. */
export async function makeStale(master: LabHost): Promise<void> {
  const old = await podId(master);
  await master.write("/etc/resolv.conf", resolvConf(SITE_DNS));
  await master.sh(`crictl stopp ${old} && crictl rmp ${old}`);
  await until(() => podId(master), `a new pod on ${master.name}`);
  await master.write("/etc/resolv.conf", resolvConf(master.address, SITE_DNS));
}

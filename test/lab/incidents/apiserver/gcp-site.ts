import { type Lab, type LabHost, startLab, until } from "../../lab.ts";
import type { Files } from "../../machine/disk.ts";
import { identify, virtualAddress } from "../../network.ts";
import { KubeadmFiles, kubectlFiles, kubernetesPackages } from "../../site/kubernetes.ts";
import { program, service } from "../../site/units.ts";

export const KUBECONFIG = "/var/lib/kubelet/kubeconfig";
export const DOWNFILE = `/run/cloud-routes/${virtualAddress}.down`;
/** Read when an API server starts. */
export const SHUTDOWN_DELAY = "/etc/default/kube-apiserver";
/** The pod's grace period, as the stand-in for crictl gives it. */
export const GRACE_PERIOD = "/etc/default/grace-period";
/** The lab's API servers serve for 2 seconds after SIGTERM, where OpenShift's serve for 70. */
export const SHORT_WAITS = "grace=4 readmit=2 request_timeout=3";

const NAMES = ["ncn-m001", "ncn-m002", "ncn-m003"];
/** This master is like OpenShift 4.18, with nft alone. The others have both programs, and rules in iptables. */
const NFT_MASTER = "ncn-m002";
const standIn = (name: string) => program(`../incidents/apiserver/${name}`);

export const isReady = async (master: LabHost) =>
  (await master.run("curl -skfm 5 https://localhost:6443/readyz")).code === 0;

export const hasLocalRule = async (master: LabHost) =>
  /redirect/i.test(
    (
      await master.run(
        master.name === NFT_MASTER
          ? "nft list chain ip gcp-vips local-vips"
          : "iptables -w -t nat -S gcp-vips-local",
      )
    ).stdout,
  );

function cloudFiles(master: string, balancer: string): Files {
  return {
    "/opt/stand-in/routes": standIn(master === NFT_MASTER ? "routes-nft.sh" : "routes.sh"),
    [GRACE_PERIOD]: "4\n",
    "/opt/stand-in/watcher": standIn("watcher.sh"),
    "/usr/bin/crictl": standIn("crictl.sh"),
    ...service("openshift-gcp-routes", "Stand-in for the routes service", [
      `ExecStart=/opt/stand-in/routes start ${virtualAddress}`,
      `ExecStopPost=/opt/stand-in/routes cleanup ${virtualAddress}`,
    ]),
    ...service("apiserver-watcher", "Stand-in for the watcher", [
      `ExecStart=/opt/stand-in/watcher ${virtualAddress}`,
    ]),
    ...service("kubelet", "Stand-in for the kubelet, whose restarts systemd makes", [
      "ExecStart=/usr/bin/sleep infinity",
    ]),
    ...service("vip-route", "Sends the virtual IP's traffic to the balancer", [
      "Type=oneshot",
      `ExecStart=/usr/bin/ip route add ${virtualAddress} via ${balancer}`,
    ]),
  };
}

/** Three masters behind a balancer that forwards the virtual IP unchanged, as on GCP. The first has `runbook`. */
export async function startGcpSite(): Promise<{ lab: Lab; masters: LabHost[] }> {
  const identities = NAMES.map((name, index) => identify(name, index + 1));
  const kubeadm = await KubeadmFiles.of(identities);
  const { content } = kubeadm.kubeconfig() as { content: string };
  const kubeconfig = { content: content.replace(":6442", ":6443"), mode: 0o600 };
  const lab = await startLab({
    memoryMiB: 6144,
    files: { "/etc/runbook/inventory": `[masters]\n${NAMES.join("\n")}\n` },
    operator: { files: { "/opt/stand-in/balancer.py": standIn("balancer.py") } },
    hosts: identities.map((master) => ({
      name: master.name,
      systemd: true,
      node: master.index === 1,
      packages: [
        kubernetesPackages,
        { debian: ["nftables"] },
        ...(master.name === NFT_MASTER ? [] : [{ debian: ["iptables"] }]),
      ],
      files: {
        ...kubectlFiles,
        ...kubeadm.keys(master),
        ...kubeadm.etcd(master, []),
        ...kubeadm.apiserver(master, ["--shutdown-delay-duration=${DELAY}"]),
        ...cloudFiles(master.name, identify("operator", 0).address),
        "/etc/systemd/system/kube-apiserver.service.d/delay.conf": `[Service]\nEnvironmentFile=${SHUTDOWN_DELAY}\nRestartSec=0.2\n`,
        [SHUTDOWN_DELAY]: "DELAY=2s\n",
        [KUBECONFIG]: kubeconfig,
        "/etc/profile.d/kubernetes.sh": `export KUBECONFIG=${KUBECONFIG}\n`,
      },
    })),
  });
  return lab.prepare(async () => {
    const settled = async (master: LabHost) => (await isReady(master)) && hasLocalRule(master);
    for (const master of lab.hosts)
      await until(() => settled(master), `the API server on ${master.name}`, {
        timeout: 200_000,
        every: 400,
      });
    const addresses = identities.map(({ address }) => address);
    lab.operator.start(["python3", "/opt/stand-in/balancer.py", virtualAddress, ...addresses]);
    const routes = async () =>
      (await lab.operator.sh("ip route show table all")).split(`${virtualAddress} via`);
    await until(async () => (await routes()).length > NAMES.length, "the balancer's routes");
    return { lab, masters: lab.hosts };
  });
}

/** The API server hangs, and no watcher is there to lead the master's clients away from it. */
export async function hang(master: LabHost): Promise<void> {
  await master.sh("systemctl stop apiserver-watcher; systemctl kill --signal STOP kube-apiserver");
}

export const ONE_READ = "kubectl --request-timeout 3s get --raw /readyz && echo";

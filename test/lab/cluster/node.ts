import { stringify } from "yaml";
import type { Packages } from "../cache/layers.ts";
import type { Files } from "../machine/disk.ts";
import type { Identity } from "../network.ts";
import { pki } from "../site/kubernetes.ts";
import { command, disabledService, program, restarts, service } from "../site/units.ts";
import type { KubernetesVersion } from "../site/versions.ts";
import { componentConf } from "./control-plane.ts";

export const runtimePackages: Packages = {
  debian: ["containerd", "runc", "containernetworking-plugins", "busybox-static"],
};

export const image = "lab.invalid/busybox:1";
export const otherImage = "lab.invalid/busybox:2";
const pauseImage = "lab.invalid/pause:1";

const scripts = "/usr/local/lib/lab";
export const importImages = `${scripts}/import-image.sh ${image} ${otherImage} ${pauseImage}`;

const podSubnet = ({ index }: Identity) => `10.32.${index}.0/24`;

// A host has no cgroup controllers, and may not lower an OOM score. Its disk is an overlay already.
const containerdConfig = `version = 2
# Looking for aufs runs modprobe.
disabled_plugins = ["io.containerd.snapshotter.v1.aufs"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${pauseImage}"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"

[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "native"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = { BinaryName = "${scripts}/runc.sh", NoNewKeyring = true }
`;

function podNetwork(node: Identity): string {
  const ipam = { type: "host-local", subnet: podSubnet(node), routes: [{ dst: "0.0.0.0/0" }] };
  const plugins = [{ type: "bridge", bridge: "cni0", isGateway: true, ipam }];
  return JSON.stringify({ cniVersion: "0.4.0", name: "pods", plugins });
}

function kubeletConfig(version: KubernetesVersion): string {
  return stringify({
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    authentication: { x509: { clientCAFile: `${pki}/ca.crt` } },
    staticPodPath: "/etc/kubernetes/manifests",
    cgroupDriver: "cgroupfs",
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    protectKernelDefaults: true,
    oomScoreAdj: 0,
    failSwapOn: false,
    makeIPTablesUtilChains: false,
    // Nothing answers here, but without an address every pod gets a warning event.
    clusterDNS: ["127.0.0.1"],
    // The image cannot be pulled again, and the machine's memory and disk are not the node's.
    imageGCHighThresholdPercent: 100,
    evictionHard: { "memory.available": "0%" },
    // A changed ConfigMap reaches a running pod's volume within this time. The default is a minute.
    syncFrequency: "5s",
    ...(version === "1.24"
      ? {
          featureGates: { LocalStorageCapacityIsolation: false },
          // This kubelet says Ready only at its next look at the node, by default after 10 s.
          nodeStatusUpdateFrequency: "1s",
          nodeStatusReportFrequency: "5m",
        }
      : { localStorageCapacityIsolation: false }),
  });
}

/** containerd and kubelet, and routes to the pods of the other nodes. */
export function nodeFiles(node: Identity, nodes: Identity[], version: KubernetesVersion): Files {
  const routes = nodes
    .filter((other) => other !== node)
    .map((other) => `ExecStartPre=/usr/bin/ip route replace ${podSubnet(other)} via ${other.address}`);
  return {
    ...Object.fromEntries(
      ["runc.sh", "import-image.sh", "prepare-kubelet.sh"].map((name) => [
        `${scripts}/${name}`,
        program(`../cluster/${name}`),
      ]),
    ),
    "/etc/containerd/config.toml": containerdConfig,
    "/etc/cni/net.d/10-pods.conflist": podNetwork(node),
    "/etc/kubernetes/manifests/.keep": "",
    "/var/lib/kubelet/config.yaml": kubeletConfig(version),
    ...service(
      "containerd",
      "containerd",
      ["Type=notify", "ExecStart=/usr/bin/containerd", "Delegate=yes", "KillMode=process", ...restarts],
      "kubelet.service",
    ),
    ...disabledService("kubelet", "Kubernetes node agent", [
      `ExecStartPre=${scripts}/prepare-kubelet.sh`,
      ...routes,
      command([
        "/usr/local/bin/kubelet",
        `--config=/var/lib/kubelet/config.yaml --kubeconfig=${componentConf}`,
        `--container-runtime-endpoint=unix:///run/containerd/containerd.sock --node-ip=${node.address}`,
      ]),
      ...restarts,
    ]),
  };
}

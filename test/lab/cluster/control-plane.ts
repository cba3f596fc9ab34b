import type { Files } from "../machine/disk.ts";
import { pki } from "../site/kubernetes.ts";
import { command, disabledService, restarts } from "../site/units.ts";
import type { KubernetesVersion } from "../site/versions.ts";

/** The kubeconfig of kubelet and the controllers. It is a copy, so that a test may spoil admin.conf. */
export const componentConf = "/etc/kubernetes/components.conf";

export function apiserverFlags(version: KubernetesVersion, pods: boolean): string[] {
  return [
    // Without it, open watches hold up a restart for 60 s. 1.24 lacks the flag.
    ...(version === "1.24" ? [] : ["--shutdown-watch-termination-grace-period=2s"]),
    ...(pods
      ? [
          `--kubelet-client-certificate=${pki}/apiserver-kubelet-client.crt`,
          `--kubelet-client-key=${pki}/apiserver-kubelet-client.key`,
          "--kubelet-preferred-address-types=InternalIP",
        ]
      : // No controller would make the service account that this plugin demands of a pod.
        ["--disable-admission-plugins=ServiceAccount"]),
  ];
}

function controller(name: string, description: string, flags: string[]): Files {
  const common = `--kubeconfig=${componentConf} --leader-elect=false --secure-port=0`;
  return disabledService(name, description, [
    command([`/usr/local/bin/${name}`, common, ...flags]),
    ...restarts,
  ]);
}

export const controllerFiles: Files = {
  ...controller("kube-controller-manager", "Kubernetes controller manager", [
    `--service-account-private-key-file=${pki}/sa.key --root-ca-file=${pki}/ca.crt`,
    "--node-monitor-grace-period=20s",
    // All controllers share one identity, and the default rate slows their start.
    "--kube-api-qps=200 --kube-api-burst=400",
  ]),
  ...controller("kube-scheduler", "Kubernetes scheduler", []),
};

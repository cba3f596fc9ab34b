import { stringify } from "yaml";
import { image, importImages, nodeFiles, runtimePackages } from "../../cluster/node.ts";
import type { HostSpec } from "../../lab.ts";
import type { Identity } from "../../network.ts";
import { pki } from "../../site/kubernetes.ts";

export const kubeletConf = "/etc/kubernetes/kubelet.conf";

/** No image of the control plane can be pulled, so the host's programs run in the busybox image. */
const PROGRAMS = { "/usr": "/usr", "/lib": "/usr/lib", "/lib64": "/usr/lib64", "/opt": "/opt" };

/** What kubeadm's manifests mount. A kubeconfig is mounted as a file, so its pod does not see a new one. */
const MOUNTS: Record<string, string[]> = {
  etcd: [`${pki}/etcd`, "/var/lib/etcd"],
  "kube-apiserver": [pki],
  "kube-controller-manager": [pki, "/etc/kubernetes/controller-manager.conf"],
  "kube-scheduler": ["/etc/kubernetes/scheduler.conf"],
};

function manifest(name: string, command: string[], paths: string[]): string {
  const mounts = [...Object.entries(PROGRAMS), ...paths.map((path) => [path, path])];
  const volumeMounts = mounts.map(([mountPath], index) => ({ name: `v${index}`, mountPath }));
  const volumes = mounts.map(([, path = ""], index) => ({
    name: `v${index}`,
    hostPath: { path, type: path.endsWith(".conf") ? "File" : "DirectoryOrCreate" },
  }));
  return stringify({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace: "kube-system" },
    spec: { hostNetwork: true, containers: [{ name, image, command, volumeMounts }], volumes },
  });
}

/** Gives a master a kubelet, and makes a static pod of each of its control plane's units. */
export function withStaticPods(master: Required<HostSpec>, identity: Identity): HostSpec {
  const files = { ...master.files, ...nodeFiles(identity, [identity], "1.34") };
  for (const [name, paths] of Object.entries(MOUNTS)) {
    const unit = `/etc/systemd/system/${name}.service`;
    const [, start = ""] = /^ExecStart=(.*)$/m.exec(`${files[unit]}`.replaceAll("\\\n", "")) ?? [];
    files[`/etc/kubernetes/manifests/${name}.yaml`] = manifest(name, start.split(/ +/), paths);
    delete files[unit];
    delete files[`/etc/systemd/system/multi-user.target.wants/${name}.service`];
  }
  const kubelet = "/etc/systemd/system/kubelet.service";
  // As under kubeadm, a kubelet whose certificate has expired looks for a bootstrap file, and exits.
  const credentials = `--kubeconfig=${kubeletConf} --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf`;
  // The site creates the Node.
  files[kubelet] = `${files[kubelet]}`.replace(/--kubeconfig=\S+/, `${credentials} --register-node=false`);
  files["/usr/local/lib/lab/start-pods"] = {
    content: `#!/bin/sh -e\nsystemctl start containerd\n${importImages}\nsystemctl enable --now kubelet\n`,
    mode: 0o755,
  };
  return { ...master, packages: [master.packages, runtimePackages].flat(), files };
}

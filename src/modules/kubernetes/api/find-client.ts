import { basename } from "node:path/posix";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../../base/shell.ts";
import { type HostReader, sharing } from "../../../host/reader.ts";
import functions from "./find-client.sh?raw";

/** The administrator's kubeconfig of kubeadm, k3s, RKE2, OpenShift 4 and 3, and k0s. */
export const KUBECONFIGS = [
  "/etc/kubernetes/admin.conf",
  "/etc/rancher/k3s/k3s.yaml",
  "/etc/rancher/rke2/rke2.yaml",
  "/etc/kubernetes/static-pod-resources/kube-apiserver-certs/secrets/node-kubeconfigs/lb-int.kubeconfig",
  "/etc/origin/master/admin.kubeconfig",
  "/var/lib/k0s/pki/admin.conf",
  // The kubelet's, which every node of OpenShift 4 has.
  "/var/lib/kubelet/kubeconfig",
];

/** What a node has even when its kubeconfig is lost and nothing runs. */
const SIGNS = [
  "/etc/kubernetes/kubelet.conf",
  "/etc/kubernetes/manifests/kube-apiserver.yaml",
  "/var/lib/rancher/k3s",
  "/var/lib/rancher/rke2",
];

/** These have kubectl as a subcommand. */
export const BUNDLES = ["k3s", "k0s"];
const CLIENTS = ["kubectl", "oc", ...BUNDLES];

export interface Wanted {
  /** Empty, to search for it. */
  kubeconfig: string;
  kubectl: string;
  /** A user's own kubeconfig does not count as Kubernetes on the host. */
  nodesOnly?: boolean;
}

export interface FoundClient {
  kubeconfig: string;
  /** The words that start the client, such as `k3s kubectl`. */
  command: string[];
}

/** Undefined if the host has no Kubernetes. Throws if it has, and no request can be made from it. */
export async function findClient(host: HostReader, wanted: Wanted): Promise<FoundClient | undefined> {
  const { home, uid } = await sharing(host).identity();
  const given = wanted.kubeconfig.replace(/^~(?=\/)/, () => home);
  const { stdout, stderr, code } = await sharing(host).run(sh`${shellCode(functions)}
kubeconfigs given ${given ? [given] : []}
kubeconfigs_in_environment
kubeconfigs node ${KUBECONFIGS}
kubeconfigs own ${`${home}/.kube/config`}
signs ${SIGNS}
clients ${wanted.kubectl ? [wanted.kubectl] : CLIENTS}`);
  if (code !== 0) throw new TaskFailure(`the search for a kubeconfig failed: ${stderr}`.trim());
  const found = (kind: string) => new RegExp(`^${kind} (.+)$`, "m").exec(`${stdout}`)?.[1];

  const isNode = found("(?:sign|\\w+-node|\\w+-given)") !== undefined;
  if (!isNode && (wanted.nodesOnly || !(given || found("\\w+-own")))) return undefined;
  const kind = given ? "given" : "(?:own|node)";
  const kubeconfig = found(`readable-${kind}`);
  if (!kubeconfig) {
    const denied = found(`denied-${kind}`);
    if (denied)
      throw new TaskFailure(`cannot read ${denied}: permission denied${uid ? "; it needs -b" : ""}`);
    if (given) throw new TaskFailure(`there is no kubeconfig at ${given}`);
    throw new TaskFailure(
      `this host has Kubernetes (${found("sign")}), but no kubeconfig in a usual place; name one as kubeconfig`,
    );
  }
  const client = found("client");
  if (!client) {
    const names = wanted.kubectl || CLIENTS.join(", ");
    throw new TaskFailure(`this host has the kubeconfig ${kubeconfig}, but no client (looked for ${names})`);
  }
  return { kubeconfig, command: BUNDLES.includes(basename(client)) ? [client, "kubectl"] : [client] };
}

import { until } from "../../lab.ts";
import { type Site, startSite } from "../../site/start.ts";

const CONFIG = "/etc/haproxy/haproxy.cfg";
const WEBHOOK_PORT = 8443;

/** A site whose HAProxy only checks that the port is open, and so keeps a server that has lost etcd. */
export function startPlainCheckSite(apiservers: number): Promise<Site> {
  return startSite({
    apiservers,
    workers: 1,
    storage: 0,
    maxconn: 4,
    customise(node) {
      if (!node.name.startsWith("ncn-m")) return node;
      const config = String(node.files[CONFIG]).replace(/ *(option httpchk|http-check) .*\n|check-ssl /g, "");
      // A group of its own lets iptables tell its packets from those of etcd's other clients.
      const group = {
        "/etc/systemd/system/kube-apiserver.service.d/group.conf": "[Service]\nGroup=nogroup\n",
      };
      const packages = [node.packages, { debian: ["iptables"] }].flat();
      return { ...node, packages, files: { ...node.files, ...group, [CONFIG]: config } };
    },
  });
}

/** Stands in for the unknown fault. */
export async function silence(site: Site, name: string): Promise<void> {
  await site.lab.host(name).sh("iptables -A OUTPUT -p tcp --dport 2379 -m owner --gid-owner nogroup -j DROP");
}

/** Three webhook configurations for one TLS listener: one trusts it, one does not, and one has the wrong port. */
export async function addWebhooks(site: Site): Promise<void> {
  const [master] = site.masters;
  const pki = "/etc/kubernetes/pki";
  await master.sh(`systemd-run -q --unit webhook openssl s_server -www -accept ${WEBHOOK_PORT} \
    -cert ${pki}/apiserver.crt -key ${pki}/apiserver.key`);
  await until(() => master.sh(`ss -Hltn sport = :${WEBHOOK_PORT}`), "the webhook to listen");
  const configuration = async (name: string, authority: string, port: number) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name, labels: { owner: "lab" } },
    webhooks: [
      {
        name,
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        failurePolicy: "Ignore",
        clientConfig: {
          url: `https://${master.address}:${port}/validate`,
          caBundle: (await master.readBytes(`${pki}/${authority}.crt`)).toString("base64"),
        },
      },
    ],
  });
  const items = await Promise.all([
    configuration("policy.example.com", "ca", WEBHOOK_PORT),
    configuration("multus.openshift.io", "etcd/ca", WEBHOOK_PORT),
    configuration("asleep.example.com", "etcd/ca", WEBHOOK_PORT + 1),
  ]);
  await site.lab.operator.sh("kubectl --kubeconfig /etc/kubernetes/admin.conf create --validate=false -f -", {
    input: JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  });
}

/** Twice round the servers, each time on a new connection. */
export const SIX_READS =
  "(for n in 1 2 3 4 5 6; do kubectl --request-timeout 3s get --raw /api/v1/nodes >/dev/null && echo read $n || exit; done)";

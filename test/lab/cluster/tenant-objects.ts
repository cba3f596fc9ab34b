import { adminConf } from "../site/kubernetes.ts";

/** For a playbook that runs on a tenant's host. */
export const NAMESPACE = "{{ inventory_hostname }}";
export const NODE = "{{ inventory_hostname | replace('tenant', 'ncn-w00') }}";

/** For shell code on a tenant's host. It leaves no cache there. */
export const KUBECTL = `kubectl --kubeconfig ${adminConf} --cache-dir /dev/null --namespace "$(uname -n)"`;

/** On the spare node. The pod `ledger` has it too, and knows its tenant's file in it as `$LEDGER`. */
export const LEDGER_FOLDER = "/srv/ledgers";

/** In the Secrets that are there from the start. No run may show or record it. */
export const FIRST_PASSWORD = "q7secret-first";

const common = {
  serviceAccountName: "pods",
  automountServiceAccountToken: false,
  terminationGracePeriodSeconds: 2,
};

export const ledgerPod = (image: string, nodeName: string, tenant: string) => ({
  kind: "Pod",
  metadata: { name: "ledger" },
  spec: {
    ...{ ...common, nodeName },
    volumes: [{ name: "ledger", hostPath: { path: LEDGER_FOLDER, type: "DirectoryOrCreate" } }],
    containers: [
      {
        ...{ name: "ledger", image },
        env: [{ name: "LEDGER", value: `${LEDGER_FOLDER}/${tenant}` }],
        volumeMounts: [{ name: "ledger", mountPath: LEDGER_FOLDER }],
      },
    ],
  },
});

/** The pod of `web` logs what it read, at its start, from the ConfigMap `web`, the Secret `login` and its template. */
export function tenantObjects(image: string, node: string, spare: string) {
  const on = (...values: string[]) => ({
    matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values }],
  });
  const nodeAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [on(node, spare)] },
    preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: on(node) }],
  };
  const container = {
    ...{ name: "web", image },
    command: ["sh", "-c", 'trap "exit 0" TERM; echo "mode $MODE, tier $TIER, $PASSWORD"; sleep 9999 & wait'],
    env: [{ name: "TIER", value: "old" }],
    envFrom: [{ configMapRef: { name: "web" } }, { secretRef: { name: "login" } }],
  };
  const labels = { app: "web" };
  const spec = { ...common, affinity: { nodeAffinity }, containers: [container] };
  return [
    { kind: "ConfigMap", metadata: { name: "web", labels }, data: { MODE: "old", OTHER: "kept" } },
    { kind: "ConfigMap", metadata: { name: "old", labels: { age: "old" } }, data: { note: "café\n" } },
    { kind: "Secret", metadata: { name: "login" }, stringData: { PASSWORD: FIRST_PASSWORD } },
    {
      kind: "Secret",
      metadata: { name: "old", labels: { age: "old" } },
      stringData: { key: FIRST_PASSWORD },
    },
    {
      kind: "Deployment",
      metadata: { name: "web", labels },
      spec: { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
  ];
}

import { image } from "../../cluster/node.ts";
import type { HostSpec, LabHost } from "../../lab.ts";
import type { Files } from "../../machine/disk.ts";
import { until } from "../../machine/process.ts";
import { identify } from "../../network.ts";
import { adminConf, pki } from "../../site/kubernetes.ts";
import { type Site, startSite } from "../../site/start.ts";
import { command, disabledService, program, restarts, service } from "../../site/units.ts";
import { withStaticPods } from "./static-pods.ts";

const sign = "/usr/local/lib/lab/sign";
const WITH_PODS = "ncn-m003";

function controller(name: string, flags: string[]): Files {
  const own = `--kubeconfig=/etc/kubernetes/${name}.conf --leader-elect=false --secure-port=0`;
  return disabledService(`kube-${name}`, name, [
    command([`/usr/local/bin/kube-${name}`, own, ...flags]),
    ...restarts,
  ]);
}

const scheduler = controller("scheduler", []);
/** Without the node controller, the nodes that have no kubelet stay Ready. */
const controllerManager = controller("controller-manager", [
  "--controllers=deployment,replicaset,serviceaccount,root-ca-cert-publisher",
  `--use-service-account-credentials --root-ca-file=${pki}/ca.crt`,
]);

function customise(node: Required<HostSpec>): HostSpec {
  if (!node.name.startsWith("ncn-m")) return node;
  const isFirst = node.name === "ncn-m001";
  const hasPods = node.name === WITH_PODS;
  const files = {
    ...node.files,
    "/etc/cray/.keep": "",
    [sign]: program("../incidents/certs-expired/sign.sh"),
    ...((isFirst || hasPods) && scheduler),
    ...(hasPods && controllerManager),
    ...service("first-boot", "What kubeadm does for a new master", [
      "Type=oneshot",
      "RemainAfterExit=yes",
      `ExecStart=${sign} first`,
      ...(isFirst ? ["ExecStart=/usr/bin/systemctl start --no-block kube-scheduler"] : []),
      ...(hasPods ? ["ExecStart=/usr/local/lib/lab/start-pods"] : []),
    ]),
  };
  return hasPods ? withStaticPods({ ...node, files }, identify(node.name, 3)) : { ...node, files };
}

const labels = { app: "vmagent" };
const vmagent = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "vmagent-vms-0", namespace: "sysmgmt-health" },
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { tolerations: [{ operator: "Exists" }], containers: [{ name: "vmagent", image }] },
    },
  },
};

/** What CSM's manual does with the first master's files. */
const copySecrets = `cd ${pki}
secret() { kubectl create secret generic "$@" --dry-run=client -o yaml | kubectl apply -f -; }
secret -n kube-system kube-etcdbackup-etcd --from-file=etcd/ca.crt --from-file=tls.crt=etcd/server.crt --from-file=tls.key=etcd/server.key
secret -n sysmgmt-health etcd-client-cert --from-file=etcd-ca=etcd/ca.crt \\
  --from-file=etcd-client=apiserver-etcd-client.crt --from-file=etcd-client-key=apiserver-etcd-client.key`;

/**
 * A CSM site with all of kubeadm's certificates. The control plane is made of units on the first two masters,
 * and of a kubelet's static pods on the third.
 */
export class KubeadmSite {
  private constructor(readonly site: Site) {}

  static async start(): Promise<KubeadmSite> {
    const site = await startSite({
      workers: 1,
      maxconn: 250,
      apiserverFlags: ["--authorization-mode=Node --shutdown-watch-termination-grace-period=2s"],
      customise,
    });
    const started = new KubeadmSite(site);
    return site.lab.prepare(async () => {
      await started.#asAdmin(
        `kubectl create namespace sysmgmt-health\n${copySecrets}\necho '${JSON.stringify(vmagent)}' | kubectl create -f -`,
      );
      return started;
    });
  }

  get withPods(): LabHost {
    return this.site.lab.host(WITH_PODS);
  }

  /** Has kubeadm sign every master's certificates anew, to last as long as `period`, and hands the copies out. */
  async #signFor(period: string): Promise<void> {
    const { masters, workers, storage } = this.site;
    const [first] = masters;
    // The secrets are written while the API still works, from files that no program reads yet.
    await this.#asAdmin(`cp ${adminConf} /run/admin.conf; export KUBECONFIG=/run/admin.conf
unshare -m sh -ec "cp -a /etc/kubernetes /run/signed; mount --bind /run/signed /etc/kubernetes; ${sign} all ${period}"
${copySecrets.replace(pki, "/run/signed/pki")}
cp -a /run/signed/. /etc/kubernetes; rm -r /run/signed /run/admin.conf`);
    await Promise.all(masters.slice(1).map((master) => master.sh(`${sign} all ${period}`)));
    const admin = await first.read(adminConf);
    const places: [LabHost, string][] = [
      [first, "/root/.kube/config"],
      ...[...workers, ...storage].map((host): [LabHost, string] => [host, adminConf]),
    ];
    for (const [host, path] of places) {
      await host.sh(`mkdir -p "$(dirname ${path})"`);
      await host.write(path, admin, 0o600);
    }
  }

  /** Leaves every certificate ten days, while all keeps running. */
  nearExpiry(): Promise<void> {
    return this.#signFor("240h");
  }

  /** Lets every certificate run out, and starts etcd and the kubelet again, as after a power cut. */
  async expire(): Promise<void> {
    const { masters } = this.site;
    await this.#signFor("1s");
    await this.withPods.sh(`${sign} kubelet 1s; sleep 2; systemctl restart --no-block kubelet`);
    for (const master of masters.slice(0, 2)) await master.sh("systemctl restart --no-block etcd");
    const read = () => this.site.kubectl(["get", "--raw=/readyz", "--request-timeout=3s"]);
    await until(async () => (await read()).code !== 0, "the API to fail", { timeout: 120_000, every: 1000 });
  }

  #asAdmin(script: string): Promise<string> {
    return this.site.masters[0].sh(script, { env: { KUBECONFIG: adminConf } });
  }
}

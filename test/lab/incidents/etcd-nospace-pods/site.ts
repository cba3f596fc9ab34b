import { join } from "node:path";
import { cacheFolder } from "../../cache/cache.ts";
import { layersFor, type Packages } from "../../cache/layers.ts";
import { type LabCluster, startCluster } from "../../cluster/start.ts";
import { outputOf, type Result, until } from "../../machine/process.ts";
import { etcdVersions } from "../../site/versions.ts";

const NAMESPACE = "services";
const QUOTA = 4 * 2 ** 20;
/** A StatefulSet of three, set up as CSM's chart does. */
export const BSS = "cray-bss-bitnami-etcd";
/** One pod each, as etcd-operator makes them, with etcd 3.3. The second takes only the operator's certificate. */
export const FAS = "cray-fas-etcd-x7k2p";
export const VAULT = "cray-vault-etcd-q9m4z";

const TLS = "/etc/etcdtls/operator/etcd-tls";
const oldEtcd: Packages = { debian: ["etcd-server", "etcd-client"], suite: "bullseye" };

const binariesOf = async (packages: Packages) =>
  join(cacheFolder, (await layersFor(packages))[1], "root/usr/bin");

/** Busybox with etcd and etcdctl. Like the real images, it has no curl. */
function specOf(
  image: string,
  binaries: string,
  command: string[],
  env: object[],
  more: Record<string, string>,
) {
  const paths = Object.entries({ "/usr/local/bin": binaries, "/lib": "/lib", "/lib64": "/lib64", ...more });
  return {
    terminationGracePeriodSeconds: 2,
    containers: [
      {
        ...{ name: "etcd", image, command },
        env: [{ name: "PATH", value: "/usr/local/bin:/bin" }, ...env],
        volumeMounts: paths.map(([mountPath], index) => ({ name: `v${index}`, mountPath })),
      },
    ],
    volumes: paths.map(([, path], index) => ({ name: `v${index}`, hostPath: { path } })),
  };
}

function statefulSet(image: string, binaries: string) {
  const peers = [0, 1, 2].map((index) => `${BSS}-${index}=http://${BSS}-${index}.headless:2380`);
  // The lab has no cluster DNS, so the pods note their addresses in a hosts file that they share.
  const start = `until mkdir /volumes/lock 2>/dev/null; do sleep 0.2; done
others=$(grep -v " $MY_POD_NAME" /etc/hosts)
printf '%s\\n' "$others" "$MY_POD_IP $MY_POD_NAME.headless" >/etc/hosts
rmdir /volumes/lock
until [ "$(grep -c headless /etc/hosts)" = 3 ]; do sleep 0.2; done
mkdir -p /bitnami "/volumes/$MY_POD_NAME"
ln -s "/volumes/$MY_POD_NAME" /bitnami/etcd
cat >/tmp/etcd.yaml <<END
name: $MY_POD_NAME
initial-cluster: "${peers}"
initial-advertise-peer-urls: http://$MY_POD_NAME.headless:2380
listen-peer-urls: http://0.0.0.0:2380
advertise-client-urls: http://$MY_POD_NAME.headless:2379
listen-client-urls: http://0.0.0.0:2379
data-dir: /bitnami/etcd/data
heartbeat-interval: 300
election-timeout: 3000
quota-backend-bytes: $ETCD_QUOTA_BACKEND_BYTES
END
exec etcd --config-file /tmp/etcd.yaml`;
  const env = [
    { name: "MY_POD_NAME", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
    { name: "MY_POD_IP", valueFrom: { fieldRef: { fieldPath: "status.podIP" } } },
    { name: "ETCD_QUOTA_BACKEND_BYTES", value: `${QUOTA}` },
  ];
  const labels = { "app.kubernetes.io/name": BSS };
  const spec = specOf(image, binaries, ["sh", "-ec", start], env, {
    "/etc/hosts": "/srv/etcd/hosts",
    "/volumes": "/srv/etcd",
  });
  return {
    ...{ apiVersion: "apps/v1", kind: "StatefulSet", metadata: { name: BSS } },
    spec: {
      ...{ replicas: 3, podManagementPolicy: "Parallel", selector: { matchLabels: labels } },
      template: { metadata: { labels }, spec },
    },
  };
}

function operatorPod(image: string, binaries: string, name: string, secure: boolean) {
  const scheme = secure ? "https" : "http";
  const command = `etcd --name=${name} --data-dir=/var/etcd/data --quota-backend-bytes=${QUOTA}
    --listen-client-urls=${scheme}://0.0.0.0:2379 --advertise-client-urls=${scheme}://127.0.0.1:2379`;
  const tls = ` --client-cert-auth=true --trusted-ca-file=${TLS}/etcd-client-ca.crt
    --cert-file=${TLS}/server.crt --key-file=${TLS}/server.key`;
  const words = (secure ? command + tls : command).split(/\s+/);
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, labels: { app: "etcd", etcd_cluster: name.replace(/-\w+$/, ""), etcd_node: name } },
    spec: specOf(image, binaries, words, [], secure ? { [TLS]: "/srv/etcd/tls" } : {}),
  };
}

const makeCertificates = `mkdir -p /srv/etcd/tls; cd /srv/etcd/tls
make() {
  name=$1; shift
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=$name -keyout $name.key -out $name.crt "$@"
}
signed="-CA etcd-client-ca.crt -CAkey etcd-client-ca.key -addext basicConstraints=CA:FALSE"
make etcd-client-ca
make server $signed -addext extendedKeyUsage=serverAuth -addext subjectAltName=IP:127.0.0.1
make etcd-client $signed -addext extendedKeyUsage=clientAuth`;

/** A Kubernetes cluster whose services have etcd clusters of their own, with a quota of 4 MiB. */
export class EtcdPodsSite {
  private constructor(readonly cluster: LabCluster) {}

  static async start({ operator = false } = {}): Promise<EtcdPodsSite> {
    const current = await binariesOf(etcdVersions["3.5"]);
    const old = operator ? [await binariesOf(oldEtcd)] : [];
    const cluster = await startCluster({
      pods: true,
      nodes: 1,
      share: [current, ...old],
      files: { "/etc/runbook/inventory": "[masters]\nncn-m001\n[workers]\nncn-w001\n" },
    });
    const site = new EtcdPodsSite(cluster);
    return cluster.lab.prepare(async () => {
      const { image, nodes } = cluster;
      await nodes[0].sh(`${makeCertificates}\necho 127.0.0.1 localhost >/srv/etcd/hosts`);
      await site.kubectl(["create", "namespace", NAMESPACE]);
      await until(
        async () => (await site.run(["get", "serviceaccount/default"])).code === 0,
        "the namespace",
      );
      const pods = old.flatMap((folder) =>
        [FAS, VAULT].map((name) => operatorPod(image, folder, name, name === VAULT)),
      );
      const items = [statefulSet(image, current), ...pods];
      await site.kubectl(["create", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
      for (const pod of [`${BSS}-0`, ...pods.map(({ metadata }) => metadata.name)]) await site.serving(pod);
      return site;
    });
  }

  private run(args: string[], input?: string): Promise<Result> {
    return this.cluster.kubectl(["-n", NAMESPACE, ...args], { input });
  }

  async kubectl(args: string[], input?: string): Promise<string> {
    return (await outputOf(`kubectl ${args.join(" ")}`, this.run(args, input))).trim();
  }

  /** Runs a script in a pod, where `etcdctl` reaches its own member. */
  sh(pod: string, script: string): Promise<Result> {
    const tls = `ETCDCTL_ENDPOINTS=https://127.0.0.1:2379 ETCDCTL_CACERT=${TLS}/etcd-client-ca.crt ETCDCTL_CERT=${TLS}/etcd-client.crt ETCDCTL_KEY=${TLS}/etcd-client.key`;
    return this.run([
      "exec",
      pod,
      "--",
      "sh",
      "-c",
      `export ETCDCTL_API=3 ${pod === VAULT ? tls : ""}\n${script}`,
    ]);
  }

  /** Waits until every member of the pod's cluster serves. */
  async serving(pod: string): Promise<void> {
    const urls = pod.startsWith(BSS)
      ? [0, 1, 2].map((index) => `--endpoints=${BSS}-${index}.headless:2379`)
      : [""];
    await until(
      async () =>
        (await this.sh(pod, urls.map((url) => `etcdctl ${url} get health`).join(" && "))).code === 0,
      async () => `etcd in ${pod}:\n${JSON.stringify(await this.run(["logs", pod, "--tail=8"]))}`,
      { every: 1000, timeout: 50_000 },
    );
  }

  /** Puts 200 kB values until etcd refuses. `key` is a shell word, in which `$n` counts them. */
  async fill(pod: string, key = "/busy"): Promise<void> {
    const put = `head -c 200000 /dev/zero | tr '\\0' x | etcdctl put ${key}`;
    const script = `n=0; while ${put}; do n=$((n + 1)); done; etcdctl alarm list`;
    await until(async () => (await this.sh(pod, script)).stdout.includes("NOSPACE"), `the alarm in ${pod}`);
  }
}

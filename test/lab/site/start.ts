import { stringify } from "yaml";
import { type HostSpec, type LabOptions, startLab } from "../lab.ts";
import type { Files } from "../machine/disk.ts";
import { LabError, outputOf } from "../machine/process.ts";
import { type Identity, identify } from "../network.ts";
import { gossFiles, gossPackages } from "./goss.ts";
import { masterHaproxyFiles, storageHaproxyFiles } from "./haproxy.ts";
import { keepalivedFiles, keepalivedPackages } from "./keepalived.ts";
import {
  adminConf,
  apiserverReady,
  clusterObjects,
  KubeadmFiles,
  kubectlFiles,
  kubernetesWithoutEtcd,
  relayTo,
  standInApiserver,
  standInKubectlFiles,
} from "./kubernetes.ts";
import { inventoryPath, Site } from "./site.ts";
import { etcdVersions, haproxyVersions, userlands } from "./versions.ts";

export type { Site };

export interface SiteOptions extends LabOptions {
  masters?: number;
  workers?: number;
  storage?: number;
  /** HAProxy's limit for each API server. A real site has 250. */
  maxconn?: number;
  /** How many masters run a real kube-apiserver. The others relay to the first. 0 means stand-ins. */
  apiservers?: number;
  /** Whether the masters run etcd. They do when any API server is real. */
  etcd?: boolean;
  etcdVersion?: keyof typeof etcdVersions;
  /** HAProxy's version. The default is that of the machine's own Debian. */
  haproxy?: keyof typeof haproxyVersions;
  /** The nodes' shell and basic tools. */
  userland?: keyof typeof userlands;
  etcdFlags?: string[];
  apiserverFlags?: string[];
  /** Changes a node before it boots. */
  customise?: (node: Required<HostSpec>) => HostSpec;
}

export async function startSite(options: SiteOptions = {}): Promise<Site> {
  const { maxconn = 10, etcdFlags = [], apiserverFlags = [], customise = (node) => node } = options;
  let count = 0;
  const role = (letter: string, length: number) =>
    Array.from({ length }, (_, index) =>
      identify(`ncn-${letter}${String(index + 1).padStart(3, "0")}`, ++count),
    );
  const masters = role("m", options.masters ?? 3);
  const workers = role("w", options.workers ?? 2);
  const storage = role("s", options.storage ?? 1);
  const [first] = masters;
  if (!first) throw new LabError("A site needs a master");
  const nodeNames = [...masters, ...workers].map(({ name }) => name);
  const apiservers = options.apiservers ?? masters.length;
  const real = apiservers > 0;
  const etcd = real || options.etcd;
  const healthCheckFiles = await gossFiles();
  const kubeadm = await KubeadmFiles.of(masters);

  const client: Files = {
    ...(real ? kubectlFiles : standInKubectlFiles),
    [adminConf]: kubeadm.kubeconfig(),
    "/etc/profile.d/kubernetes.sh": `export KUBECONFIG=${adminConf}\n`,
  };
  const apiserver = (master: Identity) => {
    if (!real) return standInApiserver(nodeNames);
    return master.index <= apiservers ? kubeadm.apiserver(master, apiserverFlags) : relayTo(first);
  };
  const masterFiles = (master: Identity) => ({
    ...masterHaproxyFiles(masters, maxconn),
    ...keepalivedFiles(master, masters),
    ...kubeadm.keys(master),
    ...(etcd && kubeadm.etcd(master, etcdFlags)),
    ...apiserver(master),
  });
  const haproxy = options.haproxy ? haproxyVersions[options.haproxy] : { debian: ["haproxy"] };
  const etcdPackages = etcd ? etcdVersions[options.etcdVersion ?? "3.5"] : [];
  const userland = userlands[options.userland ?? "debian"];
  const kubernetes = real ? [kubernetesWithoutEtcd] : [];
  const node = ({ name }: Identity, packages: LabOptions["packages"][], files: Files) =>
    customise({
      name,
      systemd: true,
      node: false,
      packages: [...userland.packages, ...packages.flatMap((some) => some ?? [])],
      files: { ...userland.files, ...files },
    });
  const group = (members: Identity[]) => ({
    hosts: Object.fromEntries(members.map(({ name }) => [name, null])),
  });
  const groups = { masters: group(masters), workers: group(workers), storage: group(storage) };

  const lab = await startLab({
    memoryMiB: 6144 + 24 * masters.length * maxconn,
    ...options,
    files: { [inventoryPath]: stringify({ all: { children: groups } }, { nullStr: "" }), ...options.files },
    operator: {
      ...options.operator,
      packages: [options.operator?.packages ?? [], kubernetes].flat(),
      files: { ...client, ...options.operator?.files },
    },
    hosts: [
      ...masters.map((master) =>
        node(master, [haproxy, keepalivedPackages, gossPackages, etcdPackages, kubernetes], {
          ...client,
          ...healthCheckFiles,
          ...masterFiles(master),
        }),
      ),
      ...workers.map((worker) =>
        node(worker, [gossPackages, kubernetes], { ...client, ...healthCheckFiles }),
      ),
      ...storage.map((host) => node(host, [haproxy], storageHaproxyFiles(host))),
      ...(options.hosts ?? []),
    ],
  });
  const hosts = (members: Identity[]) => members.map(({ name }) => lab.host(name));
  const site = new Site(
    lab,
    [lab.host(first.name), ...hosts(masters.slice(1))],
    hosts(workers),
    hosts(storage),
  );
  await lab.prepare(() => open(site, real ? clusterObjects(nodeNames) : undefined));
  return site;
}

async function open(site: Site, objects: string | undefined): Promise<void> {
  // HAProxy comes last: a server that it has seen down gets its full limit only after a minute.
  for (const master of site.masters) await apiserverReady(master);
  await Promise.all([
    site.restoreVip(),
    ...[...site.masters, ...site.storage].map((host) => host.sh("systemctl -q enable --now haproxy")),
    ...site.nodes.map((host) => host.sh("systemctl start goss-servers")),
  ]);
  if (objects === undefined) return;
  const created = site.kubectl(["create", "--validate=false", "-f", "-"], { input: objects });
  await outputOf("Filling the cluster", created);
}

import { sh } from "../../../base/shell.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { plainAddress, portOf, unbracketed } from "../../network/address.ts";
import { connect } from "../../network/connect.ts";
import { certificateDates } from "../api/client-certificate.ts";
import { currentServer, parseKubeconfig } from "../kubeconfig-file.ts";
import type { Machine } from "./machine.ts";

/** Not `/` itself, which is read-only and always full on some systems. */
const FOLDERS = ["/var/lib/kubelet", "/var/lib/containerd", "/var/log", "/run"];
const KUBECONFIGS = ["/etc/kubernetes/kubelet.conf", "/var/lib/kubelet/kubeconfig"];
const CONNECT_SECONDS = 5;

/** A disk is full with under a hundredth left, unless that is still more than this many KiB or inodes. */
const ENOUGH = { space: 262_144, inodes: 10_000 };

/** The mount points in the output of `df -P` that have run out. */
export function fullDisks(table: string, enough: number): string[] {
  const rows = [...table.matchAll(/ (\d+) +\d+ +(-?\d+) +\S+ +(\/.*)$/gm)];
  const full = rows.filter(([, total, free]) => Number(free) < Math.min(Number(total) / 100, enough));
  return [...new Set(full.map(([, , , mount = ""]) => mount))];
}

async function diskObstacles(host: HostReader): Promise<string[]> {
  const ask = async (option: string, lacking: keyof typeof ENOUGH) => {
    const df = sh`for folder in ${FOLDERS}; do [ ! -d "$folder" ] || timeout 10 df -P ${option} "$folder" || exit; done`;
    const table = outputOf(await host.run(df), "see how full the disks are");
    return fullDisks(table, ENOUGH[lacking]).map(
      (mount) => `The disk ${mount} is out of ${lacking}: run root-disk-full first.`,
    );
  };
  return (await Promise.all([ask("-k", "space"), ask("-i", "inodes")])).flat();
}

async function kubeconfigOf(host: HostReader) {
  const { stdout } = await host.run(sh`timeout 10 systemctl show -p ExecStart,Environment kubelet`);
  const [, named] = /--kubeconfig[= ](\/[^\s";]+)/.exec(`${stdout}`) ?? [];
  for (const path of named ? [named] : KUBECONFIGS) {
    const { content } = await host.path(path, { content: true, follow: true });
    if (content) return { path, content };
  }
  return undefined;
}

async function apiObstacles(host: HostReader, machine: Machine): Promise<string[]> {
  const kubeconfig = await kubeconfigOf(host);
  // A kubelet that has none asks for one when it starts.
  if (!kubeconfig) return [];
  const { path, content } = kubeconfig;
  const obstacles: string[] = [];
  const dates = await certificateDates(host, parseKubeconfig(content, path).user, path);
  const now = new Date(1000 * Number(outputOf(await host.run(sh`date +%s`), "read the clock")));
  if (dates && dates.to < now)
    obstacles.push(
      `The certificate in ${path} expired at ${dates.to.toISOString()}: run certs-expired first.`,
    );
  if (dates && dates.from > now)
    obstacles.push(`The certificate in ${path} is not valid yet by this host's clock: run clock-skew first.`);

  const url = currentServer(content, path);
  if (!URL.canParse(url)) return [...obstacles, `The server in ${path} is not a URL.`];
  const server = new URL(url);
  const address = plainAddress(unbracketed(server.hostname));
  // A server or proxy on this host may be a pod, which only kubelet brings back.
  const isOwn = /^(localhost$|127\.|::1$)/.test(address) || machine.addresses.includes(address);
  if (!isOwn && !(await connect(host, { address, port: portOf(server), seconds: CONNECT_SECONDS })))
    obstacles.push(
      `kubelet's API address ${server.host} takes no connection from here. If it is the virtual IP, run vip-lost first.`,
    );
  return obstacles;
}

/** What a restart of kubelet cannot cure, as sentences. `state` is that of its unit. */
export async function obstaclesOn(host: HostReader, machine: Machine, state?: string): Promise<string[]> {
  if (state === undefined) return ["It has no systemd unit named kubelet."];
  if (state === "masked") return ["Somebody has masked kubelet."];
  return [...(await diskObstacles(host)), ...(await apiObstacles(host, machine))];
}

import { type LabCluster, startCluster } from "../../cluster/start.ts";
import { type LabHost, until } from "../../lab.ts";
import { outputOf } from "../../machine/process.ts";
import { program } from "../../site/units.ts";
import { chartObjects, goodRecords, NAME, SOURCES } from "./chart.ts";

export const RESOLVER = "10.92.100.225";

const siteServer = (address: string) => `server:
  interface: ${address}
  username: ""
  chroot: ""
  pidfile: ""
  module-config: "iterator"
  access-control: 10.0.0.0/8 allow
  local-zone: "." static
  local-data: "www.site.example. A 192.0.2.80"
`;

/** A cluster with CSM's resolver, and two name servers of the site. It forwards to the first. */
export class UnboundSite {
  readonly inventory = "/root/site.ini";

  private constructor(
    readonly cluster: LabCluster,
    readonly worker: LabHost,
    readonly servers: [LabHost, LabHost],
  ) {}

  static async start({ schedule = "*/2 * * * *" } = {}): Promise<UnboundSite> {
    const cluster = await startCluster({
      pods: true,
      nodes: 1,
      hosts: ["dns1", "dns2"],
      packages: { debian: ["unbound"] },
      files: {
        "/root/site.ini": "[masters]\nncn-m001\n[workers]\nncn-w001\n",
        "/opt/stand-in/service.py": program("../incidents/unbound-dns/service.py"),
        [`${SOURCES}/records.json`]: JSON.stringify(goodRecords),
      },
    });
    const { lab } = cluster;
    const site = new UnboundSite(cluster, lab.host("ncn-w001"), [lab.host("dns1"), lab.host("dns2")]);
    await lab.prepare(() => site.open(schedule));
    return site;
  }

  private async open(schedule: string): Promise<void> {
    const { cluster, worker, servers } = this;
    await Promise.all([
      worker.sh(`ip address add ${RESOLVER}/32 dev lo
        setsid -f python3 /opt/stand-in/service.py ${RESOLVER} >/dev/null 2>&1`),
      ...[cluster.master, cluster.lab.operator].map((host) =>
        host.sh(`ip route add ${RESOLVER} via ${worker.address}
          echo 'nameserver ${RESOLVER}\noptions timeout:1' >/etc/resolv.conf`),
      ),
      ...servers.map(async (server) => {
        await server.write("/root/unbound.conf", siteServer(server.address));
        await server.sh(`ip route add 10.32.0.0/16 via ${worker.address}
          setsid -f unbound -d -c /root/unbound.conf >/dev/null 2>&1`);
      }),
    ]);
    const items = chartObjects(cluster.image, servers[0].address, schedule);
    await this.kubectl(
      ["create", "--validate=false", "-f", "-"],
      JSON.stringify({ apiVersion: "v1", kind: "List", items }),
    );
    await this.awaitLookup("www.site.example", true);
  }

  /** In the chart's namespace. Throws if it fails. */
  kubectl(args: string[], input?: string): Promise<string> {
    return outputOf(
      `kubectl ${args.join(" ")}`,
      this.cluster.kubectl(["-n", "services", ...args], { input }),
    );
  }

  patch(object: string, patch: object): Promise<string> {
    return this.kubectl(["patch", object, "--type=merge", "-p", JSON.stringify(patch)]);
  }

  setRecords(stored: string): Promise<string> {
    return this.patch(`configmap/${NAME}`, { binaryData: { "records.json.gz": stored } });
  }

  /** The real pods read the ConfigMap again every 90 seconds. The stand-in reads it when it starts. */
  reload(): Promise<string> {
    return this.kubectl(["delete", "pod", "-l", `app.kubernetes.io/name=${NAME}`]);
  }

  async resolves(name: string): Promise<boolean> {
    return (await this.cluster.lab.operator.run(`getent ahostsv4 ${name}`)).code === 0;
  }

  async awaitLookup(name: string, resolves: boolean): Promise<void> {
    await until(
      async () => (await this.resolves(name)) === resolves,
      async () => `${name} to ${resolves ? "resolve" : "fail"}:\n${await this.kubectl(["describe", "pods"])}`,
      { timeout: 120_000, every: 500 },
    );
  }
}

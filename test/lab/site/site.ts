import { setTimeout as sleep } from "node:timers/promises";
import type { LabHost, RunOptions } from "../host.ts";
import type { Lab } from "../lab.ts";
import { type Result, until } from "../machine/process.ts";
import { virtualAddress } from "../network.ts";
import { askForHealth } from "./goss.ts";
import { type ApiServerRow, apiServerRows } from "./haproxy.ts";
import { adminConf } from "./kubernetes.ts";

/** Starting more kubectl at once makes their handshakes time out on a small machine. */
const leakBatch = 30;

/** An inventory with the groups masters, workers and storage, on every host. */
export const inventoryPath = "/root/site.yml";

/** A running CSM site. */
export class Site {
  readonly inventory = inventoryPath;
  readonly vip = virtualAddress;

  constructor(
    readonly lab: Lab,
    /** The first holds the virtual IP whenever it can. */
    readonly masters: [LabHost, ...LabHost[]],
    readonly workers: LabHost[],
    readonly storage: LabHost[],
  ) {}

  /** The hosts that run health checks. */
  get nodes(): LabHost[] {
    return [...this.masters, ...this.workers];
  }

  /** Runs kubectl through the virtual IP, on the operator's host unless `on` is given. */
  kubectl(args: string[], options: RunOptions & { on?: LabHost } = {}): Promise<Result> {
    const { on = this.lab.operator, env, input = "" } = options;
    return on.start(["kubectl", ...args], { ...options, input, env: { KUBECONFIG: adminConf, ...env } }).done;
  }

  /** Which of these running masters have the virtual IP. */
  async vipHolders(masters: LabHost[] = this.masters): Promise<LabHost[]> {
    const addresses = await Promise.all(
      masters.map((master) => master.sh(`ip -o address show to ${this.vip}`)),
    );
    return masters.filter((_, index) => addresses[index] !== "");
  }

  /** Stops keepalived on every master, which leaves the virtual IP with no holder. */
  async dropVip(): Promise<void> {
    // The holder goes last, or another would take over.
    for (const master of this.masters.toReversed()) await master.sh("systemctl stop keepalived");
    await until(async () => (await this.vipHolders()).length === 0, "the virtual IP to go");
  }

  /** Starts keepalived on every master, and waits until the first alone has the virtual IP. */
  async restoreVip(): Promise<void> {
    const [first, ...others] = this.masters;
    const start = (master: LabHost) => master.sh("systemctl -q enable --now keepalived");
    await start(first);
    await Promise.all(others.map(start));
    const settled = async () => {
      const holders = await this.vipHolders();
      return holders.length === 1 && holders[0] === first;
    };
    await until(settled, `${first.name} to hold the virtual IP`);
  }

  servers(master = this.masters[0]): Promise<ApiServerRow[]> {
    return apiServerRows(master);
  }

  /** The connections that HAProxy has to the API servers, those of its old workers included. */
  async connections(): Promise<number> {
    const sockets = await this.masters[0].sh("ss -Htnp state established dport = :6443");
    return sockets.split("\n").filter((line) => line.includes('"haproxy"')).length;
  }

  /** The process IDs of a host's `kubectl rollout status`, without their wrappers. */
  async leaked(host: LabHost): Promise<number[]> {
    const found = await host.sh("pgrep -f '^/usr/bin/kubectl rollout status' || [ $? = 1 ]");
    return found.split("\n").filter(Boolean).map(Number);
  }

  /** Starts `count` health checks that hang, dealt out over `hosts`, and waits until each holds a connection. */
  async leak(count: number, hosts = this.nodes): Promise<void> {
    const holders = async (host: LabHost) => {
      const sockets = await host.sh("ss -Htnp state established dport = :6442");
      return [...sockets.matchAll(/"kubectl",pid=(\d+)/g)].map(([, pid]) => `${host.name} ${pid}`);
    };
    const holding = async () => (await Promise.all(hosts.map(holders))).flat();
    const older = new Set(await holding());
    for (let started = 0; started < count; ) {
      const batch = Array.from(
        { length: Math.min(leakBatch, count - started) },
        () => hosts[started++ % hosts.length],
      );
      const start = (host: LabHost) => askForHealth(host, batch.filter((h) => h === host).length);
      await Promise.all(hosts.map(start));
      const connected = async () =>
        new Set((await holding()).filter((holder) => !older.has(holder))).size >= started;
      await until(connected, `${started} kubectl to connect`, { every: 250 });
    }
  }

  /** Leaks until every server of `backend k8s-api` is at its limit. */
  async exhaust(): Promise<void> {
    // A health check or a client that is leaving can hold a place for a moment, so look twice.
    for (let fullLooks = 0; fullLooks < 2; ) {
      const free = (await this.servers()).reduce((sum, { scur, slim, qcur }) => sum + slim - scur - qcur, 0);
      fullLooks = free > 0 ? 0 : fullLooks + 1;
      if (free > 0) await this.leak(free);
      else await sleep(200);
    }
  }

  /** Ends the leaked processes, and waits until they are gone. */
  async clearLeak(): Promise<void> {
    await Promise.all(this.nodes.map((host) => host.sh("systemctl restart goss-servers")));
  }

  stop(): Promise<void> {
    return this.lab.stop();
  }
}

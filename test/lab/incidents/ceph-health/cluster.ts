import { type Lab, type LabHost, type LabOptions, startLab, until } from "../../lab.ts";
import type { Files } from "../../machine/disk.ts";
import { program } from "../../site/units.ts";

export const FSID = "5e1f7c3a-9b2d-4c68-a0f4-7d3b8e6c1a29";

/** The first two hosts have cephadm's units and folders. The third has those of Debian's packages. */
const DAEMONS: Record<string, string[]> = {
  "ncn-s001": ["mon.ncn-s001", "mgr.ncn-s001.qxwzrt", "osd.0"],
  "ncn-s002": ["mon.ncn-s002", "osd.1", "mds.cephfs.ncn-s002.kyayma"],
  "ncn-s003": ["mon.ncn-s003", "mgr.ncn-s003", "osd.2", "mds.ncn-s003"],
};
const NAMES = Object.keys(DAEMONS);
const PACKAGED = "ncn-s003";
const ADDRESSES = NAMES.map((_, index) => `[v2:10.252.1.${21 + index}:3300]`);

/** The manager loads only the modules that it cannot do without, since each takes time to import. */
const UNUSED_MODULES = `alerts influx insights iostat localpool mirroring nfs osd_perf_query osd_support prometheus \
restful selftest snap_schedule stats telegraf test_orchestrator zabbix`;

const CONFIGURATION = `[global]
fsid = ${FSID}
mon_host = ${ADDRESSES.join(",")}
ms_bind_msgr1 = false
ms_async_op_threads = 1
auth_allow_insecure_global_id_reclaim = false
log_to_file = false
mon_cluster_log_to_file = false
log_max_recent = 50
mon_data_avail_warn = 1
mon_data_avail_crit = 0
mon_clock_drift_allowed = 5
mon_election_timeout = 2
mon_lease = 3
paxos_propose_interval = 0.1
mon_client_hunt_parallel = 3
mon_mgr_beacon_grace = 15
mgr_stats_period = 1
mgr_tick_period = 1
mgr_initial_modules = ""
mgr_disabled_modules = ${UNUSED_MODULES.replaceAll(" ", ",")}
osd_objectstore = memstore
memstore_device_bytes = 268435456
osd_op_num_shards = 1
osd_op_num_threads_per_shard = 1
osd_mon_report_interval = 1
osd_heartbeat_interval = 2
osd_heartbeat_grace = 10
osd_class_load_list = ""
osd_fast_shutdown = false
osd_pool_default_pg_autoscale_mode = off
osd_pool_default_read_lease_ratio = 0.2
`;

/** One crash uses up the start limit, where a real site allows three or five. */
const START_LIMIT = "[Unit]\nStartLimitIntervalSec=30min\nStartLimitBurst=1\n[Service]\nRestartSec=100ms\n";

const cephadmUnits: Files = {
  [`/etc/systemd/system/ceph-${FSID}@.service`]: `[Unit]
PartOf=ceph-${FSID}.target
[Service]
ExecStart=/bin/sh /var/lib/ceph/${FSID}/%i/unit.run
Restart=on-failure
${START_LIMIT}[Install]
WantedBy=ceph-${FSID}.target
`,
  [`/etc/systemd/system/ceph-${FSID}.target`]: "[Install]\nWantedBy=multi-user.target\n",
};

const packageUnits: Files = Object.fromEntries(
  ["mon", "mgr", "osd", "mds"].map((type) => [
    `/etc/systemd/system/ceph-${type}@.service.d/lab.conf`,
    START_LIMIT,
  ]),
);

/** Three storage nodes with a real Ceph: three monitors, two managers, three OSDs in memory, and a CephFS. */
export class CephCluster {
  private constructor(readonly lab: Lab) {}

  /** The `hosts` of the options come after the cluster's own. */
  static async start(options: LabOptions = {}): Promise<CephCluster> {
    const nodes = NAMES.map((name) => ({
      name,
      systemd: true,
      packages: { debian: ["ceph-mon", "ceph-mgr", "ceph-osd", "ceph-mds"] },
      files: {
        "/etc/ceph/ceph.conf": CONFIGURATION,
        "/usr/local/sbin/deploy-ceph": program("../incidents/ceph-health/deploy.sh"),
        ...(name === PACKAGED ? packageUnits : cephadmUnits),
      },
    }));
    const cluster = new CephCluster(
      await startLab({ ...options, hosts: [...nodes, ...(options.hosts ?? [])] }),
    );
    await cluster.lab.prepare(() => cluster.deploy());
    return cluster;
  }

  get nodes(): LabHost[] {
    return NAMES.map((name) => this.lab.host(name));
  }

  hostOf(daemon: string): LabHost {
    return this.lab.host(NAMES.find((name) => DAEMONS[name].includes(daemon)) ?? daemon);
  }

  unitOf(daemon: string): string {
    return this.hostOf(daemon).name === PACKAGED
      ? `ceph-${daemon.replace(".", "@")}.service`
      : `ceph-${FSID}@${daemon}.service`;
  }

  ceph(args: string): Promise<string> {
    return this.nodes[0].sh(`timeout 60 ceph ${args}`);
  }

  systemctl(verb: string, daemon: string): Promise<string> {
    return this.hostOf(daemon).sh(`systemctl ${verb} ${this.unitOf(daemon)}`);
  }

  /** Kills a daemon until systemd gives it up. With ABRT it leaves a crash report, which is posted. */
  async kill(daemon: string, signal: "KILL" | "ABRT" = "KILL"): Promise<void> {
    const host = this.hostOf(daemon);
    const unit = this.unitOf(daemon);
    await until(async () => {
      await host.run(`systemctl kill -s ${signal} ${unit}; sleep 0.5`);
      return (await host.run(`systemctl is-failed ${unit}`)).code === 0;
    }, `${unit} to fail`);
    if (signal === "KILL") return;
    await host.sh(
      'for report in /var/lib/ceph/crash/*Z_*; do ceph crash post -i "$report/meta"; rm -r "$report"; done',
    );
  }

  async revive(daemon: string): Promise<void> {
    await this.hostOf(daemon).run(`systemctl reset-failed ${this.unitOf(daemon)}`);
    await this.systemctl("start", daemon);
  }

  /** Waits until `ceph status` prints this. */
  async awaitStatus(...texts: (string | RegExp)[]): Promise<void> {
    await until(
      async () => {
        const { stdout } = await this.nodes[0].run("sleep 0.5; timeout 10 ceph status");
        return texts.every((text) => stdout.match(text));
      },
      `ceph status to say ${texts.join(" and ")}`,
      { timeout: 120_000 },
    );
  }

  awaitHealth(): Promise<void> {
    return this.awaitStatus(
      "HEALTH_OK",
      "3 up",
      "standbys: ",
      "1 standby",
      /pgs: +5 active\+clean\n\s*(\n|$)/,
    );
  }

  private async deploy(): Promise<void> {
    const [first] = this.nodes;
    const monitors = NAMES.map((name, index) => `--addv ${name} ${ADDRESSES[index]}`).join(" ");
    await first.sh(`deploy-ceph keys ${Object.values(DAEMONS).flat().join(" ")}
      set -f; monmaptool --create --fsid ${FSID} ${monitors} /etc/ceph/monmap`);
    for (const file of ["monmap", "all.keyring", "ceph.client.admin.keyring"]) {
      const content = await first.readBytes(`/etc/ceph/${file}`);
      await Promise.all(this.nodes.slice(1).map((node) => node.write(`/etc/ceph/${file}`, content)));
    }
    const deploy = (types: RegExp) =>
      Promise.all(
        this.nodes.map((node) => {
          const daemons = DAEMONS[node.name].filter((daemon) => types.test(daemon)).join(" ");
          return node.sh(`deploy-ceph ${node.name === PACKAGED ? "packages" : FSID} ${daemons}`);
        }),
      );
    await deploy(/^mon/);
    for (const id of [0, 1, 2]) await this.ceph(`osd create 00000000-0000-4000-8000-00000000000${id} ${id}`);
    await deploy(/^(mgr|osd|mds)/);
    for (const pool of ["metadata", "data"]) await this.ceph(`osd pool create ${pool} 2`);
    await this.ceph("fs new cephfs metadata data");
    await this.awaitHealth();
  }
}

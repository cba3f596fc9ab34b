import type { LabHost } from "../lab.ts";
import { type Result, until } from "../machine/process.ts";
import { type Site, type SiteOptions, startSite } from "./start.ts";

export const etcdUnit = "/etc/systemd/system/etcd.service";
export const etcdUnitTemplate = "/srv/cray/resources/common/etcd/etcd.service";
const etcdQuota = 4 * 2 ** 20;

const pki = "/etc/kubernetes/pki/etcd";

/** The start of a command line for a master's own member. */
export const etcdctl = `etcdctl --endpoints https://127.0.0.1:2379 --cacert ${pki}/ca.crt --cert ${pki}/peer.crt --key ${pki}/peer.key`;

/** Three masters with a small etcd, and no real Kubernetes. */
export class EtcdSite {
  /** Where the masters have etcdctl. */
  folder = "/usr/bin";

  private constructor(readonly site: Site) {}

  static async start(options: SiteOptions = {}): Promise<EtcdSite> {
    const site = await startSite({
      workers: 0,
      storage: 0,
      apiservers: 0,
      etcd: true,
      etcdFlags: [`--quota-backend-bytes=${etcdQuota}`],
      customise(node) {
        // A member that has crashed stays so, and does not seem to run now and then.
        const unit = String(node.files[etcdUnit]).replace(/RestartSec=.*/, "RestartSec=1h");
        return { ...node, files: { ...node.files, [etcdUnit]: unit, [etcdUnitTemplate]: unit } };
      },
      ...options,
    });
    const started = new EtcdSite(site);
    await site.lab.prepare(() => started.serving());
    return started;
  }

  ctl(words: string, on: LabHost = this.site.masters[0]): Promise<Result> {
    return on.run(`${this.folder}/${etcdctl} ${words}`);
  }

  async serving(masters: LabHost[] = this.site.masters): Promise<void> {
    for (const master of masters) {
      await until(async () => (await this.ctl("get health", master)).code === 0, `etcd on ${master.name}`);
    }
  }

  /** Puts 200 kB values until etcd refuses. `key` is a shell word, in which `$n` counts them. */
  async fill(key = "/registry/leases/busy"): Promise<void> {
    const put = `head -c 200000 /dev/zero | tr '\\0' x | ${this.folder}/${etcdctl} put ${key}`;
    await this.site.masters[0].sh(`n=0; while ${put}; do n=$((n + 1)); done`);
    await until(async () => (await this.ctl("alarm list")).stdout.includes("NOSPACE"), "the alarm");
  }

  /** Overwrites a part of a member's write-ahead log, and waits until it has crashed on that. */
  async damage(master: LabHost, unit = "etcd"): Promise<void> {
    await master.sh(`systemctl stop ${unit}
      for log in /var/lib/etcd/member/wal/*.wal; do
        yes | dd of="$log" bs=100 seek=1 count=2 iflag=fullblock conv=notrunc
      done
      systemctl start --no-block ${unit}`);
    await this.crashed(master, unit);
  }

  async crashed(master: LabHost, unit = "etcd"): Promise<void> {
    const crashed = async () => (await master.sh(`systemctl show --value -p Result ${unit}`)) !== "success";
    await until(crashed, `etcd to crash on ${master.name}`);
  }
}

/**
 * A stand-in for a static pod: the member runs outside any unit, in a mount namespace that alone has its
 * certificates. The host keeps no unit, certificate or etcdctl. Gives a function that puts all that back.
 */
export async function startEtcdInPod(master: LabHost): Promise<() => Promise<unknown>> {
  const inPod = "/etc/kubernetes/static-pod-certs";
  const command = /ExecStart=(.*?)\nRestart/s.exec(await master.read(etcdUnit))?.[1]?.replaceAll(pki, inPod);
  const manifest = "/etc/kubernetes/manifests/etcd-pod.yaml";
  const hidden = { [pki]: "/root/pod-certs", [etcdUnit]: "/root/unit", "/usr/bin/etcdctl": "/root/etcdctl" };
  const moves = Object.entries(hidden);
  await master.write("/root/pod.sh", `mount --bind ${hidden[pki]} ${inPod}\nexec ${command}\n`);
  await master.sh(`systemctl stop etcd
    ${moves.map(([from, to]) => `mv ${from} ${to}`).join("\n")}
    systemctl mask --runtime etcd 2>/dev/null
    mkdir -p ${inPod} /etc/kubernetes/manifests
    cp /root/pod.sh ${manifest}
    setsid -f systemd-run -q --scope --unit pod unshare -m sh /root/pod.sh >/dev/null 2>&1`);
  return () =>
    master.sh(`systemctl stop pod.scope || :
      ${moves.map(([from, to]) => `mv ${to} ${from}`).join("\n")}
      rm ${manifest}
      systemctl unmask --runtime etcd 2>/dev/null
      systemctl start --no-block etcd`);
}

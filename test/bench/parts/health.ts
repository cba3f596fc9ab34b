import type { Check, Diagnosis } from "../../../src/journal/diagnosis.ts";
import { componentConf } from "../../lab/cluster/control-plane.ts";
import { nodeFiles, runtimePackages } from "../../lab/cluster/node.ts";
import { follows } from "../../lab/incidents/clock-skew/site.ts";
import { type HostSpec, until } from "../../lab/lab.ts";
import type { Files } from "../../lab/machine/disk.ts";
import { identify } from "../../lab/network.ts";
import { adminConf, KubeadmFiles } from "../../lab/site/kubernetes.ts";
import { type Site, startSite } from "../../lab/site/start.ts";
import { service } from "../../lab/site/units.ts";
import { BenchLab, check, interleaved } from "../bench-lab.ts";
import type { Figures } from "../results.ts";

const SIZE = { masters: 3, workers: 14, storage: 3 };
const ROUNDS = 7;

/** The playbooks whose subjects the site has. Each must be ruled out by a look at the real thing. */
const PRESENT = [
  ...["apiserver-timeouts", "certs-expired", "clock-skew", "etcd-nospace", "etcd-rejoin"],
  ...["haproxy-exhaustion", "node-notready", "pods-terminating", "root-disk-full", "vip-lost"],
];
/** Each of these must look for its subject, and find that no host has it. */
const ABSENT = ["apiserver-switchover", "ceph-health", "haproxy-pod-dns", "patroni-replica", "unbound-dns"];

/** ncn-m001 gives the others their time. All hosts share the machine's clock, and -x keeps chronyd away from it. */
function chronyFiles(name: string): Files {
  const source = name === "ncn-m001" ? "local stratum 8" : "server ncn-m001 iburst minpoll 0 maxpoll 2";
  return {
    ...service("chronyd", "Time", ["ExecStart=/usr/sbin/chronyd -x -n"]),
    "/etc/chrony/chrony.conf": `user root\nallow all\n${source}\n`,
  };
}

export async function startHealthySite(): Promise<Site> {
  const masters = Array.from({ length: SIZE.masters }, (_, at) => identify(`ncn-m00${at + 1}`, at + 1));
  const authority = (await KubeadmFiles.of(masters)).authority();
  let index = 0;
  const customise = ({ name, packages, files, ...rest }: Required<HostSpec>): HostSpec => {
    const identity = identify(name, ++index);
    const isNode = !name.startsWith("ncn-s");
    const kubelet = isNode && {
      ...authority,
      [componentConf]: files[adminConf],
      ...nodeFiles(identity, [], "1.34"),
    };
    return {
      ...{ ...rest, name },
      packages: [packages, { debian: ["chrony"] }, isNode ? runtimePackages : []].flat(),
      files: { ...files, ...chronyFiles(name), ...kubelet },
    };
  };
  const operator = { packages: { debian: ["time"] } };
  const site = await startSite({ ...SIZE, maxconn: 250, customise, operator });
  try {
    // The site's own Node objects have no kubelet behind them.
    await site.kubectl(["delete", "nodes", "--all"]);
    await Promise.all(site.nodes.map((node) => node.sh("systemctl start kubelet")));
    const ready = async () => (await site.kubectl(["get", "nodes"])).stdout.match(/ Ready /g)?.length;
    await until(async () => (await ready()) === site.nodes.length, "every node to be Ready", {
      timeout: 120_000,
      every: 1000,
    });
    await Promise.all(site.lab.hosts.slice(1).map(follows));
    return site;
  } catch (error) {
    await site.stop();
    throw error;
  }
}

function checkVerdicts(printed: string): void {
  const events = printed
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const checks: Check[] = events.filter(({ type }) => type === "check");
  const { api, untried }: Diagnosis = events.at(-1);
  check(api?.verdict === "works" && untried.length === 0, "the health check left something out");
  const ruledOut = checks.filter(({ verdict }) => verdict === "ruled-out");
  for (const [wanted, isAbsent] of [
    [PRESENT, false],
    [ABSENT, true],
  ] as const) {
    const found = ruledOut.filter(({ notInstalled = false }) => notInstalled === isAbsent);
    const names = found.map(({ playbook }) => playbook).sort();
    check(`${names}` === `${wanted}`, `the health check ruled out ${names}, and not ${wanted}`);
  }
}

/** On a lab of its own, as the incident is. */
export async function health(): Promise<Figures["health"]> {
  const site = await startHealthySite();
  try {
    const { lab, inventory } = site;
    const bench = new BenchLab(lab);
    const samples = await interleaved(ROUNDS, {
      async diagnose() {
        const sample = await bench.time(["runbook", "diagnose", "-i", inventory, "--json"]);
        checkVerdicts(sample.stdout);
        return sample;
      },
      async exec() {
        const sample = await bench.time(["runbook", "exec", "-i", inventory, "all", "--", "uname -sn"]);
        const isSilent = lab.hosts.some(({ name }) => !sample.stdout.includes(`Linux ${name}`));
        check(!isSilent, `exec lacks a host's answer:\n${sample.stdout}`);
        return sample;
      },
    });
    return { ...SIZE, present: PRESENT, absent: ABSENT, samples };
  } finally {
    await site.stop();
  }
}

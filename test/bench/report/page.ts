import { type Figures, type Growth, median, peakOf, type Results, secondsOf } from "../results.ts";
import { rankingsOf } from "./rankings.ts";
import { rounded, table, targetsTable } from "./targets.ts";

export function timesTable(results: Results): string {
  const rows = rankingsOf(results).flatMap(({ work, hosts, times }) =>
    times.map(({ name, seconds }, index) => [
      index ? "" : `${work}, ${hosts} hosts`,
      name,
      `${rounded(seconds)} s`,
    ]),
  );
  return rows.length > 0 ? table(["Work", "Program", "Time"], rows) : "";
}

const growthRows = (kind: string, { few, many }: Growth) =>
  [few, many].map(({ hosts, samples }) => [
    `${rounded(hosts)} ${kind}`,
    `${rounded(secondsOf(samples))} s`,
    `${rounded(peakOf(samples))} MB`,
  ]);

function healthSection({ masters, workers, storage, present, absent, samples }: Figures["health"]): string {
  const names = (playbooks: string[]) => playbooks.map((name) => `\`${name}\``).join(", ");
  return `## The health check

\`runbook diagnose\` with no message takes ${rounded(secondsOf(samples.diagnose))} s on a healthy site of ${masters} masters, ${workers} workers and ${storage} storage nodes. \`runbook exec\` of \`uname -sn\` takes ${rounded(secondsOf(samples.exec))} s on the same nodes. Each is a whole process, and the median of ${samples.exec.length} runs taken in turns. A run counts only if the API answers and every check comes to the verdict in the table below.

All the nodes share the runner's cores here, so the time is mostly that of the programs which the checks start on them. No one program is most of it. The largest are \`curl\`, which starts anew for each read from the API and for each member of etcd, and \`systemctl\`. Each API server is read five times, on a new connection each time.

| Playbooks | Verdict | What the site has |
|---|---|---|
| ${names(present)} | Ruled out | The masters run real HAProxy, keepalived, etcd and API servers. The masters and workers run kubelet and containerd, with no pods. Every node runs chrony |
| ${names(absent)} | Not installed | It has no GCP routes service, Ceph, HAProxy pod, Patroni or Unbound. These checks search for their subject and stop there, so they take longer on a site that has it |
| \`octavia-timeouts\` | Not for this inventory | It has no OpenStack hosts |`;
}

/** The whole of docs/performance.md. It needs every part's figures. */
export function pageOf(results: Results): string {
  const { scale, simulated, delay, startup, incident, health } = results.figures as Figures;
  const milliseconds = (times: number[]) => `${Math.round(median(times) * 1000)} ms`;
  return `# Performance

This page shows how fast \`runbook\` is beside Ansible, Mitogen and pdsh, and how it copes with many hosts and a slow link. [\`npm run bench\`](development/benchmarks.md) measures the figures and writes the page.

The figures come from one run on ${results.date}, on ${results.machine}. The runner, which is the \`runbook\` process, shares those cores with all the hosts. Times differ between machines, so compare ratios from one run.

![Seconds that runbook and its peers take for the same work](performance.svg)

## Targets

A bar is the figure that the project aims for. The floor is the least that SSH can cost from Node: the ssh2 library alone, with one shell for each host and one round trip for each command. It checks no host key, and has no time limit, lock or journal.

${targetsTable(results)}

## Beside its peers

${timesTable(results)}

All the programs run in one [lab](development/lab.md), whose hosts have a real \`sshd\` and keep their files on the machine's disk, so \`fsync\` has its real cost. Each time covers a whole process, including its logins. It is the median of three runs for \`runbook\` and the floor, and one run for each other peer. \`runbook\` has its defaults, with the journal, locks, receipts and backups on.

| Work | What it is | A run counts if |
|---|---|---|
| Probes | \`test/bench/playbooks/probes.yaml\`: 20 read-only commands | The journal, or Ansible's recap, has every task done on every host |
| Repair | \`test/bench/playbooks/repair.yaml\`: commands, checks and six changes to files | The same, and every host's files hold this run's result |
| One command | \`uname -sn\`, by \`runbook exec\` | Every host's own answer is printed |

- For the repair, the floor sends the same work as shell commands (\`test/bench/parts/repair-by-hand.ts\`). It backs up, syncs and renames each file, but checks nothing and keeps no attributes.
- Both Ansibles run the same playbook files with 64 forks, pipelining, \`ControlPersist\` and a named Python, and gather no facts.
- pdsh and ClusterShell have a fan-out of 64. Like Ansible, they start OpenSSH's \`ssh\` for each host, with its default key exchange. From OpenSSH 9.0 on that is a post-quantum one, which costs more than the Curve25519 that \`runbook\` and the floor use.
- pyinfra is not measured: the lab installs from Debian and conda-forge, and neither has it.

## More hosts

${table(["Hosts", "Time", "The runner's peak memory"], [...growthRows("real", scale), ...growthRows("simulated", simulated)])}

Real hosts run the probes. The smaller size of each pair is the median of three runs, and the larger is one run. Memory is the peak resident size. From the 500th connection on, the runner collects its garbage more often, which saves memory and costs some speed.

The simulated hosts are a stand-in: one process on the same cores, which speaks real SSH on a loopback address for each host, runs no shell and makes up its replies. The real CLI takes them through \`test/bench/playbooks/simulated.yaml\`: three commands, a check and a file written under the lock.

The runner holds one open file for each host. It starts here with the usual soft limit of ${rounded(simulated.openFiles.soft)}, which Node raises to the hard limit (${rounded(simulated.openFiles.hard)} on this machine). \`ulimit -Hn\` must therefore be above the number of hosts.

## A slow link

A TCP relay stands in for the link, and adds ${delay.milliseconds} ms to each round trip. One host runs 15 commands and 15 \`lineinfile\` edits through it, with and without the delay. The figure is what the delay adds to the median task, divided by ${delay.milliseconds} ms. It is rounded to a whole number before it is compared with its bar.

An edit takes one round trip to read the file, and one to back it up and write it. The first is saved when a task edits the file that was just written, so the benchmark edits two files in turn.

## Start-up

\`runbook --help\` takes ${milliseconds(startup.runbook)} and \`node -e ''\` takes ${milliseconds(startup.node)}, as medians of ${startup.node.length} runs taken in turns.

## The incident

The lab's CSM site has real HAProxy, etcd, API servers and kubectl, and hung kubectl processes hold all of HAProxy's ${incident.connections} connections (a real site has 750). The clock starts with \`runbook apply haproxy-exhaustion --yes\`. A new \`kubectl get nodes\` starts every 250 ms, and the first that lists the nodes stops the clock. The whole run, verifying included, takes ${rounded(incident.finished)} s with the three masters as [keepers](handover.md#keepers), and ${rounded(incident.finishedLocally)} s with \`--local\`. Each is the median of five, taken in turns on one site.

${healthSection(health)}
`;
}

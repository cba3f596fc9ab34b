import { randomUUID } from "node:crypto";
import { parse } from "yaml";
import type { LabHost } from "../../lab/lab.ts";
import {
  type BenchLab,
  check,
  interleaved,
  listOf,
  playbookPath,
  playbookText,
  program,
} from "../bench-lab.ts";
import { FORKS, timeAnsible } from "../peers.ts";
import type { Comparison, Growth, Sample } from "../results.ts";
import { repairByHand } from "./repair-by-hand.ts";

export interface BenchOptions {
  hosts: number;
  peers: boolean;
}

const ROUNDS = 3;
const TASKS = 20;
const REPAIR_CHANGES = 6;

async function timeFloor(bench: BenchLab, hosts: LabHost[], commands: string[]) {
  const sample = await bench.time([...program("floor"), listOf(hosts), ...commands]);
  const answers = sample.stdout.trimEnd().split("\n").length;
  check(answers === hosts.length * commands.length, `the floor got ${answers} answers`);
  return sample;
}

const timeProbes = (bench: BenchLab, hosts: LabHost[]) =>
  bench.apply([playbookPath("probes"), "-i", `${listOf(hosts)},`], hosts.length * TASKS);

export async function probes(bench: BenchLab, options: BenchOptions): Promise<Comparison> {
  const hosts = bench.hosts(options.hosts);
  const commands = parse(playbookText("probes"))[0].tasks.map((task: { command: string }) => task.command);
  const peer = (kind: "ansible" | "mitogen") => () =>
    timeAnsible(bench, kind, hosts, [playbookPath("probes")], { ok: TASKS, changed: 0 });
  const samples = {
    ...(await interleaved(ROUNDS, {
      runbook: () => timeProbes(bench, hosts),
      floor: () => timeFloor(bench, hosts, commands),
    })),
    ...(options.peers && (await interleaved(1, { ansible: peer("ansible"), mitogen: peer("mitogen") }))),
  };
  return { hosts: hosts.length, samples };
}

export async function repair(bench: BenchLab, options: BenchOptions): Promise<Comparison> {
  const hosts = bench.hosts(options.hosts);
  await Promise.all(hosts.map((host) => host.sh("install -d -m 750 /srv/queue")));
  const checked = (run: (args: string[], ticket: string) => Promise<Sample>) => async () => {
    const ticket = `ticket-${randomUUID()}`;
    const sample = await run([playbookPath("repair"), "-e", `ticket=${ticket}`], ticket);
    const wanted = new RegExp(`^ticket ${ticket}\npool 200\npatience 300\narchitecture \\w+$`);
    for (const host of hosts) {
      const left = await host.sh("cat /srv/queue/*");
      check(wanted.test(left), `${host.name} was not repaired:\n${left}`);
    }
    return sample;
  };
  const peer = (kind: "ansible" | "mitogen") =>
    checked((args) => timeAnsible(bench, kind, hosts, args, { ok: TASKS, changed: REPAIR_CHANGES }));
  const runbook = checked((args) => bench.apply([...args, "-i", `${listOf(hosts)},`], hosts.length * TASKS));
  const floor = checked((_, ticket) => timeFloor(bench, hosts, repairByHand(ticket)));
  const samples = {
    ...(await interleaved(ROUNDS, { runbook, floor })),
    ...(options.peers && (await interleaved(1, { ansible: peer("ansible"), mitogen: peer("mitogen") }))),
  };
  return { hosts: hosts.length, samples };
}

export async function exec(bench: BenchLab, options: BenchOptions): Promise<Comparison> {
  const hosts = bench.hosts(options.hosts);
  const [list, command] = [listOf(hosts), "uname -sn"];
  const checked = (argv: string[]) => async () => {
    const sample = await bench.time([...argv, command]);
    const silent = hosts.filter(({ name }) => !sample.stdout.includes(`Linux ${name}`));
    check(silent.length === 0, `${argv[0]} has no answer from ${listOf(silent)}`);
    return sample;
  };
  const peers = {
    pdsh: checked(["pdsh", "-S", "-R", "ssh", "-f", FORKS, "-w", list]),
    clush: checked(["clush", "-S", "--nostdin", "-f", FORKS, "-w", list]),
  };
  const samples = {
    ...(await interleaved(ROUNDS, {
      runbook: checked(["runbook", "exec", "-i", `${list},`, "all", "--"]),
      floor: checked([...program("floor"), list]),
    })),
    ...(options.peers && (await interleaved(1, peers))),
  };
  return { hosts: hosts.length, samples };
}

/** The probes on some hosts, and on ten times as many. */
export async function scale(bench: BenchLab, most: number): Promise<Growth> {
  const measure = async (count: number, rounds: number) => {
    const { runbook } = await interleaved(rounds, { runbook: () => timeProbes(bench, bench.hosts(count)) });
    return { hosts: count, samples: runbook };
  };
  return { few: await measure(Math.ceil(most / 10), ROUNDS), many: await measure(most, 1) };
}

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { bundling, commonJsNames } from "../../build/options.js";
import type { TaskFinished } from "../../src/journal/events.ts";
import { decodeLines } from "../../src/journal/lines.ts";
import { type Lab, type LabHost, startLab } from "../lab/lab.ts";
import { LabError, type Running } from "../lab/machine/process.ts";
import type { Sample } from "./results.ts";

const PROGRAMS = ["floor", "relay", "simulator"] as const;
type Program = (typeof PROGRAMS)[number];

const PEERS = [
  { debian: ["ansible-core", "ansible-mitogen", "pdsh", "clustershell"] },
  { conda: ["ansible-core=2.20"] },
];

export const playbookPath = (name: string): string => join(import.meta.dirname, "playbooks", `${name}.yaml`);
export const playbookText = (name: string): string => readFileSync(playbookPath(name), "utf8");
export const program = (name: Program): string[] => ["node", `/opt/bench/${name}.mjs`];

/** Fails the measurement unless the timed work was really done. */
export function check(condition: boolean, message: string): void {
  if (!condition) throw new LabError(message);
}

/** Bundled as the product is, so that the floor gains and loses nothing by how it loads. */
async function bundled(name: Program): Promise<[string, string]> {
  const { outputFiles } = await build({
    ...bundling,
    entryPoints: [join(import.meta.dirname, "programs", `${name}.ts`)],
    format: "esm",
    banner: { js: commonJsNames },
    write: false,
  });
  return [`/opt/bench/${name}.mjs`, outputFiles[0].text];
}

/** The lab that every tool is timed on. */
export class BenchLab {
  constructor(readonly lab: Lab) {}

  static async open(hosts: number, peers: boolean): Promise<BenchLab> {
    const lab = await startLab({
      hosts: Array.from({ length: hosts }, (_, index) => `node${String(index + 1).padStart(3, "0")}`),
      operator: {
        packages: [{ debian: ["time"] }, ...(peers ? PEERS : [])],
        files: Object.fromEntries(await Promise.all(PROGRAMS.map(bundled))),
      },
      disks: "disk",
      // Room for 64 forks of Ansible.
      memoryMiB: 12_288 + 32 * hosts,
    });
    return new BenchLab(lab);
  }

  hosts(count: number): LabHost[] {
    return this.lab.hosts.slice(0, count);
  }

  /** Runs a program on the operator's host, timed there. It must succeed. */
  async time(argv: string[], env: Record<string, string> = {}): Promise<Sample & { stdout: string }> {
    const { operator } = this.lab;
    const timed = ["/usr/bin/time", "-o", "/run/time", "-f", "%e %M", ...argv];
    const { code, stdout, stderr } = await operator.start(timed, { env, input: "" }).done;
    check(code === 0, `${argv.join(" ").slice(0, 200)} exited ${code}:\n${(stdout + stderr).slice(-2000)}`);
    const [seconds = 0, kibibytes = 0] = (await operator.read("/run/time")).split(" ").map(Number);
    return { seconds, megabytes: (kibibytes * 1024) / 1e6, stdout };
  }

  /** Times `runbook apply`, and checks in its journal that `tasks` tasks succeeded, over all hosts. */
  async apply(args: string[], tasks: number, wrapper: string[] = []) {
    const state = `/root/runs/${randomUUID()}`;
    const sample = await this.time([...wrapper, "runbook", "apply", "--yes", ...args], {
      RUNBOOK_STATE_DIR: state,
    });
    const { operator } = this.lab;
    const journal = await operator.sh(`find ${state} -name '*.jsonl'`);
    const finished = decodeLines(await operator.readBytes(journal), journal).events.filter(
      (event): event is TaskFinished & { at: string } =>
        event.type === "task-finished" && ["ok", "changed"].includes(event.status),
    );
    check(finished.length === tasks, `runbook finished ${finished.length} tasks, not ${tasks}`);
    return { ...sample, finished };
  }

  /** Runs `work` while one of the benchmark's servers listens on the operator's host. */
  async withServer<T>(name: Program, args: string[], work: (server: Running) => Promise<T>): Promise<T> {
    const server = this.lab.operator.start([...program(name), ...args]);
    try {
      await server.waitFor("listening");
      return await work(server);
    } finally {
      server.kill();
      await server.done;
    }
  }
}

export const listOf = (hosts: LabHost[]): string => hosts.map(({ name }) => name).join(",");

/** Runs the tools in alternation, so that a slow minute of the machine affects all alike. */
export async function interleaved<Name extends string>(
  rounds: number,
  runs: Partial<Record<Name, () => Promise<Sample>>>,
): Promise<Record<Name, Sample[]>> {
  const samples = {} as Record<Name, Sample[]>;
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(runs) as [Name, () => Promise<Sample>][]) {
      const { seconds, megabytes } = await run();
      samples[name] = [...(samples[name] ?? []), { seconds, megabytes }];
      console.error(`  ${name}: ${seconds} s, ${Math.round(megabytes)} MB`);
    }
  }
  return samples;
}

// Times runbook beside its peers. docs/performance.md, which a whole run writes, says how.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, release, totalmem } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { count } from "../../src/cli/flags.ts";
import { checkout } from "../lab/lab.ts";
import { UnmetNeed } from "../lab/machine/needs.ts";
import { LabError } from "../lab/machine/process.ts";
import { BenchLab } from "./bench-lab.ts";
import { type BenchOptions, exec, probes, repair, scale } from "./parts/comparisons.ts";
import { delay } from "./parts/delay.ts";
import { health } from "./parts/health.ts";
import { incident } from "./parts/incident.ts";
import { simulated } from "./parts/simulated.ts";
import { startup } from "./parts/startup.ts";
import { peerVersions } from "./peers.ts";
import { chartOf } from "./report/chart.ts";
import { pageOf, timesTable } from "./report/page.ts";
import { targetsOf, targetsTable } from "./report/targets.ts";
import type { Figures, Results } from "./results.ts";

type Part = keyof Figures;

/** The quick parts come first, so that a fault shows before Ansible has had its minutes. */
const PARTS: Part[] = [
  "startup",
  "incident",
  "health",
  "delay",
  "simulated",
  "scale",
  "exec",
  "probes",
  "repair",
];
const COMPARISONS: Part[] = ["exec", "probes", "repair"];
const FULL_SIZE = 50;
const KEPT = join(checkout, "dist/bench");

function machine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB of memory`;
  const software = `Linux ${/^\d+\.\d+/.exec(release())?.[0]} and Node ${process.versions.node}`;
  return `${availableParallelism()} cores (${cpus()[0]?.model.trim()}) with ${memory}, ${software}`;
}

function keep(name: "last" | "whole", results: Results): void {
  mkdirSync(KEPT, { recursive: true });
  writeFileSync(join(KEPT, `${name}.json`), JSON.stringify(results, null, 2));
}

async function measure(parts: Part[], options: BenchOptions): Promise<Results> {
  const date = new Date().toISOString().slice(0, 10);
  const results: Results = { date, machine: machine(), versions: {}, figures: {} };
  const comparing = parts.some((part) => COMPARISONS.includes(part));
  const most = { real: options.hosts * 5, simulated: options.hosts * 100 };

  let bench: BenchLab | undefined;
  const openLab = async () => {
    if (bench) return bench;
    const peers = options.peers && comparing;
    bench = await BenchLab.open(parts.includes("scale") ? most.real : comparing ? options.hosts : 1, peers);
    if (peers) results.versions = await peerVersions(bench);
    return bench;
  };
  const measures: { [Name in Part]: () => Promise<Figures[Name]> } = {
    startup: async () => startup(),
    incident,
    health,
    delay: async () => delay(await openLab()),
    simulated: async () => simulated(await openLab(), most.simulated),
    scale: async () => scale(await openLab(), most.real),
    exec: async () => exec(await openLab(), options),
    probes: async () => probes(await openLab(), options),
    repair: async () => repair(await openLab(), options),
  };
  /** For each thing that the machine lacks, the parts that it stopped. */
  const leftOut = new Map<string, Part[]>();
  try {
    for (const part of parts) {
      console.error(`${part}, after ${Math.round(process.uptime())} s`);
      try {
        Object.assign(results.figures, { [part]: await measures[part]() });
      } catch (error) {
        if (!(error instanceof LabError)) throw error;
        const { message } = error;
        if (error instanceof UnmetNeed) leftOut.set(message, [...(leftOut.get(message) ?? []), part]);
        else console.error(`${part} failed: ${message}`);
        process.exitCode = 1;
      }
      keep("last", results);
    }
  } finally {
    await bench?.lab.stop();
  }
  for (const [why, names] of leftOut) console.error(`\nNot measured: ${names.join(", ")}.\n${why}`);
  return results;
}

function redraw(): void {
  const file = join(KEPT, "whole.json");
  if (!existsSync(file)) command.error(`error: ${file} is missing; npm run bench makes it`, { exitCode: 2 });
  const results: Results = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(join(checkout, "docs/performance.md"), pageOf(results));
  writeFileSync(join(checkout, "docs/performance.svg"), chartOf(results));
  console.log("Wrote docs/performance.md and docs/performance.svg.");
}

async function main(chosen: Part[], flags: BenchOptions & { redraw?: boolean }): Promise<void> {
  if (flags.redraw) return redraw();
  const results = await measure(
    PARTS.filter((part) => chosen.includes(part)),
    flags,
  );
  if (Object.keys(results.figures).length === 0) return;
  console.log(`\n${[timesTable(results), targetsTable(results)].filter(Boolean).join("\n\n")}\n`);
  if (targetsOf(results).some(({ holds }) => !holds)) process.exitCode = 1;
  if (flags.peers && flags.hosts === FULL_SIZE && PARTS.every((part) => part in results.figures)) {
    keep("whole", results);
    redraw();
  }
}

const command: Command = new Command("npm run bench --")
  .addArgument(new Argument("[part...]", "what to measure").choices(PARTS).default(PARTS, "all"))
  .option("--hosts <count>", "how many real hosts the peers work on", count, FULL_SIZE)
  .option("--no-peers", "time only runbook and the floor")
  .option("--redraw", "write the page from the last whole run, and measure nothing")
  .action(main);
await command.parseAsync();

// Times runbook beside its peers. docs/performance.md, which a whole run writes, says how.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, release, totalmem } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { count } from "../../src/cli/flags.ts";
import { checkout } from "../lab/lab.ts";
import { LabError } from "../lab/machine/process.ts";
import { delay } from "./parts/delay.ts";
import { incident } from "./parts/incident.ts";
import { exec, type Field, probes, repair, scale } from "./parts/races.ts";
import { simulated } from "./parts/simulated.ts";
import { startup } from "./parts/startup.ts";
import { peerVersions } from "./peers.ts";
import { barsOf, barsTable } from "./report/bars.ts";
import { chartOf } from "./report/chart.ts";
import { pageOf, timesTable } from "./report/page.ts";
import type { Figures, Results } from "./results.ts";
import { Track } from "./track.ts";

type Part = keyof Figures;

/** The quick parts come first, so that a fault shows before Ansible has had its minutes. */
const PARTS: Part[] = ["startup", "incident", "delay", "simulated", "scale", "exec", "probes", "repair"];
const RACES: Part[] = ["exec", "probes", "repair"];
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

async function measure(parts: Part[], field: Field): Promise<Results> {
  const date = new Date().toISOString().slice(0, 10);
  const results: Results = { date, machine: machine(), versions: {}, figures: {} };
  const racing = parts.some((part) => RACES.includes(part));
  const most = { real: field.hosts * 5, simulated: field.hosts * 100 };

  let track: Track | undefined;
  const onTrack = async () => {
    if (track) return track;
    const peers = field.peers && racing;
    track = await Track.open(parts.includes("scale") ? most.real : racing ? field.hosts : 1, peers);
    if (peers) results.versions = await peerVersions(track);
    return track;
  };
  const measures: { [Name in Part]: () => Promise<Figures[Name]> } = {
    startup: async () => startup(),
    incident,
    delay: async () => delay(await onTrack()),
    simulated: async () => simulated(await onTrack(), most.simulated),
    scale: async () => scale(await onTrack(), most.real),
    exec: async () => exec(await onTrack(), field),
    probes: async () => probes(await onTrack(), field),
    repair: async () => repair(await onTrack(), field),
  };
  try {
    for (const part of parts) {
      console.error(`${part}, after ${Math.round(process.uptime())} s`);
      try {
        Object.assign(results.figures, { [part]: await measures[part]() });
      } catch (error) {
        if (!(error instanceof LabError)) throw error;
        console.error(`${part} failed: ${error.message}`);
        process.exitCode = 1;
      }
      keep("last", results);
    }
  } finally {
    await track?.lab.stop();
  }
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

async function bench(chosen: Part[], flags: Field & { redraw?: boolean }): Promise<void> {
  if (flags.redraw) return redraw();
  const results = await measure(
    PARTS.filter((part) => chosen.includes(part)),
    flags,
  );
  console.log(`\n${[timesTable(results), barsTable(results)].filter(Boolean).join("\n\n")}\n`);
  if (barsOf(results).some(({ holds }) => !holds)) process.exitCode = 1;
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
  .action(bench);
await command.parseAsync();

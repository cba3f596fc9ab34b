import { dirname, join } from "node:path";
import { expect } from "vitest";
import { checkout } from "../../lab/lab.ts";
import { Dice } from "./dice.ts";
import { type Family, generatePlaybook } from "./playbook/generate.ts";
import { shrink } from "./shrink.ts";
import { Fault, type Site, Trial, toYaml } from "./trial.ts";

const { RUNBOOK_SEED = 1, RUNBOOK_CASES, RUNBOOK_SEEDS, RUNBOOK_SHRINK, RUNBOOK_CLI } = process.env;

/** One seed in so many goes through the built CLI and SSH, which takes several times as long. */
const CLI_EVERY = 20;

/** The seeds that the environment asks for, or else the sample. */
export const seedsOr = (sample: number[]) =>
  RUNBOOK_SEEDS?.split(",").map(Number) ??
  (RUNBOOK_CASES
    ? Array.from({ length: Number(RUNBOOK_CASES) }, (_, at) => Number(RUNBOOK_SEED) + at)
    : sample);

/** What the lab must share with its hosts, if the playbooks are in `folder`. */
export const sharedWith = (folder: string) => [folder, ...(RUNBOOK_CLI ? [dirname(RUNBOOK_CLI)] : [])];

interface Batch {
  family: Family;
  sites: Site[];
  folder: string;
  seeds: number[];
}

const print = (text: string) => process.stdout.write(`${text}\n`);

/** Prints what is wrong with the seed's case, and gives it in a few words. */
async function tryCase({ family, folder }: Batch, seed: number, site: Site, count: (what: string) => void) {
  const cli = RUNBOOK_CLI ?? (seed % CLI_EVERY === 0 ? join(checkout, "dist/cli/runbook.js") : undefined);
  const setup = { site, folder: join(folder, site.host.name), seed, cli, count };
  const errorOf = (playbook, more = {}) =>
    new Trial(playbook, { ...setup, ...more }).carryOut().catch((error) => error);
  count(cli ? "cases through the CLI" : "cases in process");
  let playbook = generatePlaybook(new Dice(seed), family);
  let error = await errorOf(playbook);
  if (!error) return undefined;
  if (RUNBOOK_SHRINK && error instanceof Fault) {
    playbook = await shrink(playbook, async (shorter) => {
      const other = await errorOf(shorter, { count() {} });
      if (other?.stage !== error.stage) return false;
      error = other;
      return true;
    });
  }
  print(`\n=== Seed ${seed}: ${error instanceof Fault ? error.message : error.stack}\n${toYaml(playbook)}`);
  return error.stage ?? "the test itself failed";
}

/** Tries each seed on whichever site is free. */
export async function expectSeedsToPass(batch: Batch): Promise<void> {
  const { sites, seeds } = batch;
  const counts = new Map<string, number>();
  const count = (what: string) => counts.set(what, (counts.get(what) ?? 0) + 1);
  const failures: string[] = [];
  const [waiting, start] = [seeds.entries(), Date.now()];
  await Promise.all(
    sites.map(async (site) => {
      for (const [index, seed] of waiting) {
        if (index > 0 && index % 100 === 0) print(`${index} cases begun, ${failures.length} failed`);
        const stage = await tryCase(batch, seed, site, count);
        if (stage) failures.push(`seed ${seed}: ${stage}`);
      }
    }),
  );
  const seconds = ((Date.now() - start) / 1000 / seeds.length).toFixed(2);
  print(`\n${seeds.length - failures.length} passed, ${failures.length} failed, ${seconds} s a case`);
  for (const [what, number] of [...counts].sort()) print(`${String(number).padStart(6)} ${what}`);
  expect(failures).toEqual([]);
}

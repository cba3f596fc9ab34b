import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { Exit, messageOf, Refusal } from "../../base/errors/problem.ts";
import { keyring } from "../../base/vault/keyring.ts";
import { findPlaybook } from "../../playbook/catalogue.ts";
import { findSuites, runSuite, type Suite, type SuiteResult } from "../../scenario/suite.ts";
import {
  PROVES,
  shortPath,
  suiteBlocks,
  suiteEvents,
  toJUnit,
  totalBlocks,
  totalsOf,
} from "../../views/commands/scenarios.ts";
import { type Block, item } from "../../views/layout/blocks.ts";
import { print, toJsonLines } from "../../views/layout/output.ts";
import { type ConnectionFlags, examples, type HistoryFlags, readingFlags } from "../flags.ts";

interface Flags extends HistoryFlags, ConnectionFlags {
  record?: string;
  junit?: string;
  json?: boolean;
  verbose?: boolean;
}

function show({ json }: Flags, events: object[], blocks: Block[]): void {
  if (json) process.stdout.write(toJsonLines(events));
  else print(blocks, process.stdout);
}

/** Gives the new scenario, which is then run like any other. */
async function record(names: string[], name: string, flags: Flags): Promise<Suite> {
  if (names[0] === undefined || names.length > 1)
    throw new Refusal({
      message: "--record takes one playbook",
      hint: `write runbook test PLAYBOOK --record ${name}`,
    });
  const playbook = findPlaybook(names[0]);
  const [{ withHistory }, { recordScenario }] = await Promise.all([
    import("../history.ts"),
    import("../../scenario/record/record.ts"),
  ]);
  const { file, withheld } = await withHistory(flags, async (history, store) => {
    const run = await history.find(name, { forChange: false });
    await history.update(run, { alone: true });
    return recordScenario(playbook, store, run);
  });
  const secret = withheld.map((task) =>
    item(`The result of "${task}" was secret. If the playbook reads it, make one up.`, { mark: "warning" }),
  );
  show(flags, [{ type: "recorded", file, withheld }], [item(`Wrote ${shortPath(file)}`), ...secret]);
  return { playbook, scenarios: [file], isPartial: true };
}

function writeJUnit(file: string, results: SuiteResult[]): void {
  try {
    writeFileSync(file, toJUnit(results));
  } catch (error) {
    throw new Refusal({ message: `cannot write ${file}: ${messageOf(error)}` });
  }
}

async function test(names: string[], flags: Flags): Promise<void> {
  if (flags.record === undefined && flags.inventory)
    throw new Refusal({
      message: "-i is only for --record",
      hint: 'a scenario names its own hosts, under "hosts"',
    });
  // Not even the script that an ansible.cfg names for Vault's password is run.
  keyring().runsNoScripts = true;
  const suites = flags.record === undefined ? findSuites(names) : [await record(names, flags.record, flags)];
  const results: SuiteResult[] = [];
  for (const suite of suites) {
    const result = await runSuite(suite);
    results.push(result);
    show(flags, suiteEvents(result), suiteBlocks(result, flags.verbose === true));
  }
  const totals = totalsOf(results);
  show(flags, [{ type: "summary", ...totals, note: PROVES }], totalBlocks(results));
  if (flags.junit !== undefined) writeJUnit(flags.junit, results);
  if (totals.failed > 0) process.exitCode = Exit.failed;
}

export function define(command: Command): void {
  command
    .argument("[playbook...]", "names or paths, or scenario files; by default, all that runbook list shows")
    .option("--record <run>", "write a scenario from this run: an id, the start of one, or last")
    .option("--junit <file>", "also write the results as JUnit XML")
    .option("--json", "print the results as JSON Lines")
    .option("-v, --verbose", "list the scenarios that pass too");
  readingFlags(command).action(test);
  examples(
    command,
    "runbook test fix-queue",
    "runbook test fix-queue --record last",
    "runbook test --junit report.xml",
  );
}

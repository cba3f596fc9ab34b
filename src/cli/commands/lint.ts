import { dirname } from "node:path";
import type { Command } from "commander";
import { Exit, type Problem, Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import type { Dict } from "../../base/values/value.ts";
import { MAGIC_NAMES } from "../../engine/variables/variables.ts";
import { loadInventory, NoInventory } from "../../inventory/load.ts";
import { findPlaybook, listPlaybooks } from "../../playbook/catalogue.ts";
import { parseExtraVars, problemsOfGiven } from "../../playbook/inputs.ts";
import { lint } from "../../playbook/lint/lint.ts";
import { loadPlaybook } from "../../playbook/load/load.ts";
import type { Playbook } from "../../playbook/model.ts";
import { isBuiltIn } from "../../playbook/paths.ts";
import { Sources } from "../../playbook/sources.ts";
import { lintReport } from "../../views/commands/catalogue.ts";
import { toJsonLines } from "../../views/layout/output.ts";
import { collect, examples, type VariableFlags, variableFlags } from "../flags.ts";

interface Flags extends VariableFlags {
  inventory?: string[];
  json?: boolean;
}

async function inventoryNames(file: string, given: string[]): Promise<Set<string>> {
  const playbookFolder = isBuiltIn(file) ? undefined : dirname(file);
  const { hosts, localhost } = await loadInventory(given, { playbookFolder }).catch((error: unknown) => {
    if (error instanceof NoInventory) return error.hostless;
    throw error;
  });
  const sets = new Set([...hosts.values(), ...(localhost ? [localhost] : [])]);
  return new Set([...sets].flatMap((variables) => [...variables.keys()]));
}

function unknownCauses({ name, causedBy }: Playbook): Problem[] {
  const known = listPlaybooks().map((playbook) => playbook.name);
  return [...causedBy.keys()]
    .filter((cause) => !known.includes(cause))
    .map((cause) => ({
      message: `the caused_by of ${name} names "${cause}", and there is no such playbook here`,
      hint: didYouMean(cause, known) ?? "runbook list shows the playbooks that have a name",
      warning: true,
    }));
}

async function problemsOf(file: string, extraVars: Dict, inventory: string[]): Promise<Problem[]> {
  const known = [...MAGIC_NAMES, ...(await inventoryNames(file, inventory)), ...extraVars.keys()].map(String);
  try {
    const playbook = loadPlaybook(file, new Sources(), extraVars);
    return [...problemsOfGiven(playbook, extraVars), ...lint(playbook, known), ...unknownCauses(playbook)];
  } catch (error) {
    if (error instanceof Refusal) return error.problems;
    throw error;
  }
}

async function lintAll(names: string[], flags: Flags): Promise<void> {
  const extraVars = parseExtraVars(flags.extraVars ?? []);
  const files = new Set(names.length > 0 ? names.map(findPlaybook) : listPlaybooks().map(({ file }) => file));
  const problems: Problem[] = [];
  for (const file of files) problems.push(...(await problemsOf(file, extraVars, flags.inventory ?? [])));
  const { stdout } = process;
  stdout.write(flags.json ? toJsonLines(problems) : lintReport(problems, files.size, stdout));
  if (problems.some(({ warning }) => !warning)) process.exitCode = Exit.failed;
}

export function define(command: Command): void {
  variableFlags(command)
    .argument("[playbook...]", "names or paths; by default, all that runbook list shows")
    .option("-i, --inventory <source>", "the inventory whose variables count as set; repeatable", collect)
    .option("--json", "print the problems as JSON Lines")
    .action(lintAll);
  examples(command, "runbook lint fix-queue.yaml", "runbook lint -i site.yaml playbooks/*.yaml");
}

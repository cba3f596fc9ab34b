import { dirname } from "node:path";
import type { Command } from "commander";
import { Exit, type Problem, Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import type { Dict } from "../../base/values/value.ts";
import { keyring } from "../../base/vault/keyring.ts";
import { MAGIC_NAMES } from "../../engine/variables/variables.ts";
import { loadInventory, NoInventory } from "../../inventory/load.ts";
import { findPlaybook, listPlaybooks, unreadPlaybookFolders } from "../../playbook/catalogue.ts";
import { configureFor, inventorySources } from "../../playbook/config/configure.ts";
import type { Configured } from "../../playbook/config/read.ts";
import { parseExtraVars, problemsOfGiven } from "../../playbook/inputs.ts";
import { lint } from "../../playbook/lint/lint.ts";
import { type Support, supportOf } from "../../playbook/lint/support.ts";
import { loadPlaybook } from "../../playbook/load/load.ts";
import type { Playbook } from "../../playbook/model.ts";
import { isBuiltIn } from "../../playbook/paths.ts";
import { Sources } from "../../playbook/sources.ts";
import { lintReport } from "../../views/commands/catalogue.ts";
import { supportReport } from "../../views/commands/support.ts";
import { toJsonLines } from "../../views/layout/output.ts";
import { collect, examples, type VariableFlags, variableFlags, vaultFlags } from "../flags.ts";

interface Flags extends VariableFlags {
  inventory?: string[];
  json?: boolean;
  support?: boolean;
}

async function inventoryNames(file: string, given: string[], configured?: Configured): Promise<Set<string>> {
  const { paths } = inventorySources(given, configured);
  // A repository's ansible.cfg must not have `lint` run a program.
  const options = { ignored: configured?.ignored, skipsPrograms: given.length === 0 && paths.length > 0 };
  const playbookFolder = isBuiltIn(file) ? undefined : dirname(file);
  const { hosts, localhost } = await loadInventory(paths, { ...options, playbookFolder }).catch(
    (error: unknown) => {
      if (error instanceof NoInventory) return error.hostless;
      throw error;
    },
  );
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

interface Checked {
  problems: Problem[];
  support?: Support;
}

function refused(error: unknown): Checked {
  if (error instanceof Refusal) return { problems: error.problems };
  throw error;
}

async function check(file: string, extraVars: Dict, inventory: string[]): Promise<Checked> {
  const sources = new Sources();
  const configured = await configureFor(file, sources).catch(refused);
  if (configured && "problems" in configured) return configured;
  const known = [
    ...MAGIC_NAMES,
    ...(await inventoryNames(file, inventory, configured)),
    ...extraVars.keys(),
  ].map(String);
  const warnings = [...(configured?.warnings ?? []), ...inventorySources(inventory, configured).missing];
  try {
    const playbook = loadPlaybook(file, sources, extraVars);
    if (keyring().passedOver.length > 0) playbook.usage.incomplete = true;
    return {
      problems: [
        ...warnings.map((problem) => ({ ...problem, warning: true })),
        ...problemsOfGiven(playbook, extraVars),
        ...lint(playbook, known),
        ...unknownCauses(playbook),
      ],
      support: supportOf(playbook, playbook.plugins),
    };
  } catch (error) {
    return refused(error);
  }
}

async function lintAll(names: string[], flags: Flags): Promise<void> {
  const extraVars = parseExtraVars(flags.extraVars ?? []);
  const files = new Set(names.length > 0 ? names.map(findPlaybook) : listPlaybooks().map(({ file }) => file));
  const problems: Problem[] =
    names.length > 0 ? [] : unreadPlaybookFolders().map(({ message, hint }) => ({ message, hint }));
  const supports: Support[] = [];
  for (const file of files) {
    const found = await check(file, extraVars, flags.inventory ?? []);
    for (const problem of found.problems) problems.push(problem);
    if (found.support) supports.push(found.support);
  }
  problems.push(...new Map(keyring().passedOver.map((problem) => [problem.message, problem])).values());
  // Scripts take each line for a problem, so a native playbook gets no other line unasked.
  const asked = supports.filter(
    ({ ansible, plugins }) => flags.support || ansible.length + plugins.length > 0,
  );
  const { stdout } = process;
  stdout.write(
    flags.json
      ? toJsonLines([...problems, ...asked])
      : lintReport(problems, files.size, stdout, supportReport(supports)),
  );
  if (problems.some(({ warning }) => !warning)) process.exitCode = Exit.failed;
}

export function define(command: Command): void {
  vaultFlags(variableFlags(command), { onlyChecks: true })
    .argument("[playbook...]", "names or paths; by default, all that runbook list shows")
    .option("-i, --inventory <source>", "the inventory whose variables count as set; repeatable", collect)
    .option("--json", "print the problems as JSON Lines")
    .option("--support", "with --json, count the tasks of playbooks that need no Ansible too")
    .action(lintAll);
  examples(command, "runbook lint fix-queue.yaml", "runbook lint -i site.yaml playbooks/*.yaml");
}

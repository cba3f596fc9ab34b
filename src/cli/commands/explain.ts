import type { Command } from "commander";
import { Refusal } from "../../base/errors/problem.ts";
import { didYouMean } from "../../base/errors/suggest.ts";
import { findModule, modules } from "../../modules/index.ts";
import { findPlaybook, listPlaybooks } from "../../playbook/catalogue.ts";
import { configureFor } from "../../playbook/config/configure.ts";
import { procedureOf, referenceOf } from "../../playbook/explain/procedure.ts";
import { insteadOfModule } from "../../playbook/grammar/unsupported.ts";
import { parseExtraVars } from "../../playbook/inputs.ts";
import { STRUCTURAL, shortName } from "../../playbook/load/action.ts";
import { loadPlaybook } from "../../playbook/load/load.ts";
import { Sources } from "../../playbook/sources.ts";
import { explainModule, explainProcedure } from "../../views/commands/explain.ts";
import { print } from "../../views/layout/output.ts";
import { examples, type VariableFlags, variableFlags, vaultFlags } from "../flags.ts";

function playbookFile(name: string): string {
  try {
    return findPlaybook(name);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const near = didYouMean(
      shortName(name),
      modules.map((module) => module.name),
    );
    const hint = insteadOfModule(name) ?? near ?? error.problems[0]?.hint;
    throw new Refusal({ message: `there is no playbook or module "${name}"`, hint });
  }
}

async function explain(name: string, flags: VariableFlags): Promise<void> {
  if ([...STRUCTURAL, "import_playbook"].includes(shortName(name))) {
    throw new Refusal({
      message: `${name} is part of the language, and no module`,
      hint: "see docs/playbooks.md",
    });
  }
  const module = findModule(shortName(name));
  if (module && !listPlaybooks().some((playbook) => playbook.name === name)) {
    print(explainModule(referenceOf(module)), process.stdout);
    return;
  }
  const [file, sources] = [playbookFile(name), new Sources()];
  await configureFor(file, sources);
  const playbook = loadPlaybook(file, sources, parseExtraVars(flags.extraVars ?? []));
  print(explainProcedure(procedureOf(playbook), name), process.stdout);
}

export function define(command: Command): void {
  vaultFlags(variableFlags(command))
    .argument("<name>", "a playbook's name or path, or a module's name")
    .action(explain);
  examples(command, "runbook explain haproxy-exhaustion", "runbook explain lineinfile");
}

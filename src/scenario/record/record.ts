import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, Exit, messageOf, Refusal } from "../../base/errors/problem.ts";
import { type Dict, Unreadable, type Value } from "../../base/values/value.ts";
import { emptyInventory } from "../../inventory/inventory.ts";
import { snapshotSchema, unpackInventory } from "../../inventory/snapshot.ts";
import type { RunStore } from "../../journal/history/store.ts";
import { configureFor } from "../../playbook/config/configure.ts";
import { type LoadedPlaybook, loadPlaybook } from "../../playbook/load/load.ts";
import type { Input } from "../../playbook/model.ts";
import { playbookName } from "../../playbook/paths.ts";
import { Sources } from "../../playbook/sources.ts";
import { optionsSchema, parseCopy } from "../../runs/history/copies/read.ts";
import { loadScenario, scenarioFolders } from "../load.ts";
import { answersPart } from "./answers.ts";
import { documentText, expectPart, factsPart, hostsPart, plain } from "./document.ts";
import { JournalAnswers } from "./journal.ts";
import { replay } from "./replay.ts";

export interface Recording {
  file: string;
  /** The tasks whose answers lack their results, as those were secret. */
  withheld: string[];
}

function madeUp(name: string, input?: Input): Value {
  const text = `made-up-${name}`;
  const values = { string: text, list: [text], int: input?.min ?? 1, duration: input?.min ?? 1, bool: false };
  return input?.choices?.[0] ?? values[input?.type ?? "string"];
}

/** Those that differ from their defaults. A secret is made up. */
function inputsOf(given: Dict, secrets: string[], { inputs, usage }: LoadedPlaybook): Dict {
  const isDefault = (name: string, value: Value) =>
    JSON.stringify(inputs?.get(name)?.default) === JSON.stringify(value);
  const open = [...given].filter(
    ([name, value]) => !(value instanceof Unreadable) && !isDefault(`${name}`, value),
  );
  const needed = secrets.filter((name) => inputs?.has(name) || usage.mentioned.has(name));
  return new Map([...open, ...needed.map((name) => [name, madeUp(name, inputs?.get(name))] as const)]);
}

function write(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    if (codeOf(error) === "EEXIST")
      throw new Refusal({
        message: `${file} is there already`,
        hint: "rename or delete it to record the run again",
      });
    throw new Refusal({ message: `cannot write ${file}: ${messageOf(error)}` }, Exit.failed);
  }
}

/** Writes a scenario from a run's journal and copies, neither of which has a secret. */
export async function recordScenario(playbookFile: string, store: RunStore, run: string): Promise<Recording> {
  const { events, state } = store.read(run);
  const journal = new JournalAnswers(events);
  const name = playbookName(playbookFile);
  if (state.started?.playbook !== name)
    throw new Refusal({
      message: `run ${run} is of ${state.started?.playbook}, not of ${name}`,
      hint: "runbook runs lists the runs",
    });
  if (!journal.trace.summary || ["interrupted", "held"].includes(journal.trace.summary.ending))
    throw new Refusal({
      message: `run ${run} has not come to its end`,
      hint: `finish it first: runbook resume ${run}`,
    });

  const { options, extraVars, secrets } = parseCopy(store, run, "options", optionsSchema);
  // With an empty inventory in its place, the run's own is not read again for its passwords.
  const inventory = await unpackInventory(parseCopy(store, run, "inventory", snapshotSchema), emptyInventory);
  const sources = new Sources();
  await configureFor(playbookFile, sources);
  const playbook = loadPlaybook(playbookFile, sources, extraVars);
  const inputs = inputsOf(extraVars, secrets, playbook);
  const { limitHosts, tags, skipTags, force, onFailure } = options;
  const flags = Object.entries({
    limit: limitHosts,
    tags,
    skip_tags: skipTags,
    force,
    on_failure: onFailure,
  }).filter(([, value]) => value && !(Array.isArray(value) && value.length === 0));
  const head = {
    description: state.started.reason ?? `The run of ${state.started.at.slice(0, 10)}`,
    hosts: hostsPart(inventory, playbook.usage.mentioned),
    inputs: inputs.size > 0 ? plain(inputs) : undefined,
    flags: flags.length > 0 ? new Map(flags) : undefined,
  };
  const file = `${scenarioFolders(playbookFile).at(-1)}/${run}.yaml`;
  const draft = new Sources({ [file]: documentText({ ...head, expect: { exit: 0 } }, "") });
  const { exchanges, facts, trace } = await replay(playbookFile, loadScenario(file, draft), journal);
  const scenario = {
    ...head,
    facts: factsPart(facts),
    answers: answersPart(exchanges),
    expect: expectPart(journal.trace, trace),
  };
  write(file, documentText(scenario, `Recorded from run ${run}.`));
  return { file, withheld: [...journal.withheld] };
}
